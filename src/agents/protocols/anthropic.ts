import type { JsonObject } from "../../base/json.js";
import { at, objectIn, objectsIn, without } from "../../base/json.js";
import { blocksOf, countAt, type Part, type Protocol, roleOf, settingsIn, toolsIn } from "./protocol.js";

const REASONING = /^(redacted_)?thinking$|^(thinking|signature)_delta$/;

export const anthropic: Protocol = {
  usageIn: (event) => event.usage ?? at(event, "message", "usage"),
  tokensOf: (usage) => ({
    inputTokens: countAt(usage, "input_tokens"),
    outputTokens: countAt(usage, "output_tokens"),
    cacheReadTokens: countAt(usage, "cache_read_input_tokens"),
    cacheCreationTokens: countAt(usage, "cache_creation_input_tokens"),
  }),
  countsOutputLast: true,
  closes: ({ type }) => type === "message_stop",
  endingIn(event) {
    const end = objectIn(event.delta ?? event);
    return { reason: end.stop_reason, refusal: at(end, "stop_details", "explanation") };
  },

  *parts(body) {
    yield settingsIn(body, "tools", "system", "messages");
    yield toolsIn(body.tools);
    for (const value of blocksOf(body.system)) yield { role: "system", value };
    for (const message of objectsIn(body.messages)) {
      const settings = without(message, "role", "content");
      if (Object.keys(settings).length > 0) yield { role: "settings", value: settings };
      for (const block of blocksOf(message.content)) {
        if (!REASONING.test(String(block.type))) yield partOf(block, roleOf(message));
      }
    }
  },

  reachesOut: (body) =>
    objectsIn(body.tools).some((tool) => !tool.input_schema) || ["mcp_servers", "thread"].some((key) => key in body),

  *fragments({ type, index, delta }) {
    if (type !== "content_block_delta") return;
    const holder = objectIn(delta);
    for (const key of ["text", "partial_json", "thinking"]) yield { holder, key, flow: `${index} ${key}` };
  },

  isOnlyFragments: ({ type }) => type === "content_block_delta",
  isLast: ({ type }) => type === "message_stop",
  isReasoning: ({ type }) => REASONING.test(String(type)),

  eventsOf({ content, stop_reason, stop_sequence, ...message }) {
    const blocks = objectsIn(content).flatMap((block, index) => {
      const [emptied, ...deltas] = takenApart(block);
      return [
        { type: "content_block_start", index, content_block: { ...block, ...emptied } },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    });
    return [
      { type: "message_start", message: { ...message, content: [], stop_reason: null } },
      ...blocks,
      { type: "message_delta", delta: { stop_reason, stop_sequence }, usage: message.usage },
      { type: "message_stop" },
    ];
  },
};

function partOf(value: JsonObject, role: "system" | "user" | "assistant"): Part {
  if (value.type === "tool_result") return { role: "result", value, callId: String(value.tool_use_id) };
  if (value.type !== "tool_use") return { role: role === "system" ? "note" : role, value };
  const call = { id: String(value.id), name: String(value.name), input: objectIn(value.input) };
  return { role: "assistant", value, call };
}

/** The fields that a block starts without, and then the deltas that fill them. */
function takenApart({ type, text, input, thinking, signature }: JsonObject): JsonObject[] {
  if (type === "text") return [{ text: "" }, { type: "text_delta", text }];
  if (input) return [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(input) }];
  if (type !== "thinking") return [{}];
  return [
    { thinking: "", signature: "" },
    { type: "thinking_delta", thinking },
    { type: "signature_delta", signature },
  ];
}
