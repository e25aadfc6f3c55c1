/**
 * A provider that searches, fetches or runs code for a model is a way out of a closed network too. Tools are judged by
 * what is known to run on our side, so that a provider's next one is refused.
 */

import { clip } from "../../base/format.js";
import { type JsonObject, objectIn } from "../../base/json.js";
import { PROVIDER_TOOLS } from "../../hank/hosts.js";
import { type Policy, remedy } from "./policy.js";

/** What a harness must know of a closed network. */
export interface ProviderTools {
  areOffered: boolean;
  /** Why a model call with this body may not be made. The run is told too. */
  refusal(body: JsonObject): string | undefined;
}

const OUR_TOOL_TYPES =
  /^(custom|function|namespace|local_shell|apply_patch|computer(_use_preview)?|(bash|text_editor|computer(_toolset)?|memory)_\d+|tool_search.*)$/;
/** Google and Bedrock tell a tool's kind by its only field. */
const OUR_TOOL_FIELDS = /^(function_?declarations|computer_?use|toolSpec|cachePoint)$/i;
/** OpenAI and Anthropic also take tools in the middle of a conversation. */
const TOOL_BLOCKS = /^(additional_tools|tool_search_output|tool_definition)$/;
const WEB_OPTIONS = ["mcp_servers", "web_search_options", "search_parameters", "plugins", "connectors"];
const WEB_MODELS = /:online\b|-search-|deep-research|(^|\/)(sonar|compound)\b/;
/** An image or a document may be given by a URL, which the provider then fetches. */
const URL_FIELDS = /^(url|uri|image_url|file_url|video_url|document_url|file_data|file_?uri)$/i;
/** What a tool was given or gave back, and the schemas of tools, are never fetched. */
const PLAIN_DATA = /^(tools|definition|args|json)$/;

export function allowsProviderTools(policy: Policy): boolean {
  return policy.every(({ entries }) => entries.includes(PROVIDER_TOOLS));
}

/** Says that a model call is refused and what would allow it, or nothing if it may go on. */
export function providerToolRefusal(policy: Policy, body: JsonObject): string | undefined {
  const lacking = policy.filter((list) => !allowsProviderTools([list]));
  const found = lacking.length > 0 && (webOption(body) ?? toolOrUrl(body));
  if (!found) return undefined;
  const what = `a model call with \`${clip(found, 100)}\`, which would let the provider reach the web`;
  return `the closed network refused ${what}. ${remedy(lacking, PROVIDER_TOOLS)}`;
}

function webOption(body: JsonObject): string | undefined {
  const isSet = (option: string): boolean => [body[option] ?? []].flat().length > 0;
  // OpenRouter and Vercel's gateway take a list of models to fall back on.
  const models = [body.model, body.models, objectIn(objectIn(body.providerOptions).gateway).models].flat();
  return WEB_OPTIONS.find(isSet) ?? models.map(String).find((model) => WEB_MODELS.test(model));
}

function toolOrUrl(body: JsonObject): string | undefined {
  // A loop, since the caller chooses how deep its body is.
  const pending = [body];
  const toolHolders = new Set([body, body.toolConfig, body.additionalModelRequestFields]);
  for (const fields of pending) {
    const holdsTools = toolHolders.has(fields) || TOOL_BLOCKS.test(String(fields.type));
    const [kind] = holdsTools ? [fields.tools, fields.definition].flat().map(objectIn).flatMap(providerKinds) : [];
    if (kind) return kind;
    const isToolUse = fields !== body && (fields.type === "tool_use" || "toolUseId" in fields);
    for (const [name, value] of Object.entries(fields)) {
      if (PLAIN_DATA.test(name) || (isToolUse && name === "input")) continue;
      if (typeof value === "object" && value) pending.push(value as JsonObject);
      else if (URL_FIELDS.test(name) && /^(?!data:)\s*[a-z][\w+.-]*:/i.test(String(value))) return name;
    }
  }
  return undefined;
}

function providerKinds(tool: JsonObject): string[] {
  // Without a local environment, OpenAI's shell may run in a container of the provider's.
  if (tool.type === "shell" && objectIn(tool.environment).type === "local") return [];
  if (tool.type) return OUR_TOOL_TYPES.test(String(tool.type)) ? [] : [String(tool.type)];
  return "input_schema" in tool ? [] : Object.keys(tool).filter((field) => !OUR_TOOL_FIELDS.test(field));
}
