/**
 * A provider that searches, fetches or runs code for a model is a way out of a closed network too. Tools are judged by
 * what is known to run on our side, so that a provider's next one is refused.
 */
import { clip } from "../format.js";
import { PROVIDER_TOOLS } from "../hank/hosts.js";
import { type Policy, remedy } from "./policy.js";

/** What a harness must know of a closed network. */
export interface ProviderTools {
  areAllowed: boolean;
  /** Why a model call with this body may not be made. The run is told too. */
  refusal(body: Fields): string | undefined;
}

type Fields = Record<string, unknown>;

const OUR_TOOL_TYPES =
  /^(custom|function|namespace|local_shell|apply_patch|(bash|text_editor|computer|memory)_\d+|tool_search.*)$/;
/** Google and Bedrock tell a tool's kind by its only field. */
const OUR_TOOL_FIELDS = /^(function_?declarations|toolSpec|cachePoint)$/i;
const WEB_OPTIONS = ["mcp_servers", "web_search_options", "search_parameters", "plugins", "connectors"];
const WEB_MODELS = /:online\b|-search-|deep-research|(^|\/)(sonar|compound)\b/;
/** An image or a document may be given by a URL, which the provider then fetches. */
const URL_FIELDS = /^(url|image_url|file_url|video_url|document_url|file_data|file_?uri)$/i;
/** What a tool was given or gave back, and the schemas of tools, are never fetched. */
const PLAIN_DATA = /^(tools|toolConfig|args|json)$/;

export function allowsProviderTools(policy: Policy): boolean {
  return policy.every(({ entries }) => entries.includes(PROVIDER_TOOLS));
}

/** Says that a model call is refused and what would allow it, or nothing if it may go on. */
export function providerToolRefusal(policy: Policy, body: Fields): string | undefined {
  const lacking = policy.filter((list) => !allowsProviderTools([list]));
  const found = lacking.length > 0 && (providerTool(body) ?? fetchedUrl(body));
  if (!found) return undefined;
  const what = `a model call with \`${clip(found, 100)}\`, which would let the provider reach the web`;
  return `the closed network refused ${what}. ${remedy(lacking, PROVIDER_TOOLS)}`;
}

function providerTool(body: Fields): string | undefined {
  const tools = [body.tools, fieldsOf(body.toolConfig).tools].flat().map(fieldsOf);
  const kinds = tools.flatMap((tool) => {
    if (tool.type) return OUR_TOOL_TYPES.test(String(tool.type)) ? [] : [String(tool.type)];
    return "input_schema" in tool ? [] : Object.keys(tool).filter((field) => !OUR_TOOL_FIELDS.test(field));
  });
  const isSet = (option: string): boolean => [body[option] ?? []].flat().length > 0;
  return kinds[0] ?? WEB_OPTIONS.find(isSet) ?? [String(body.model)].find((model) => WEB_MODELS.test(model));
}

function fetchedUrl(body: Fields): string | undefined {
  // A loop, since the caller chooses how deep its body is.
  const pending = [body];
  for (const fields of pending) {
    const isToolUse = fields.type === "tool_use" || "toolUseId" in fields;
    for (const [name, value] of Object.entries(fields)) {
      if (PLAIN_DATA.test(name) || (isToolUse && name === "input")) continue;
      if (typeof value === "object" && value) pending.push(value as Fields);
      else if (URL_FIELDS.test(name) && /^(?!data:)\s*[a-z][\w+.-]*:/i.test(String(value))) return name;
    }
  }
  return undefined;
}

function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value ? (value as Fields) : {};
}
