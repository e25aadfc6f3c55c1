import { at, objectsIn, parseObject } from "../../base/json.js";
import { countAt, type Protocol, roleOf, settingsIn, toolsIn, withoutCached } from "./protocol.js";

/** OpenAI's Responses API. */
export const responses: Protocol = {
  usageIn: (event) => at(event.response ?? event, "usage"),
  tokensOf: (usage) =>
    withoutCached({
      inputTokens: countAt(usage, "input_tokens"),
      outputTokens: countAt(usage, "output_tokens"),
      cacheReadTokens: countAt(usage, "input_tokens_details", "cached_tokens"),
      cacheCreationTokens: countAt(usage, "input_tokens_details", "cache_write_tokens"),
    }),
  closes: ({ type }) => /^response\.(completed|incomplete|failed)$/.test(String(type)),
  endingIn: (event) => ({
    reason: at(event.response ?? event, "incomplete_details", "reason"),
    refusal: at(event, "item", "content", 0, "refusal"),
  }),
  errorIn: (event) => at(event, "response", "error"),

  *parts(body) {
    yield settingsIn(body, "tools", "instructions", "input");
    yield toolsIn(body.tools);
    yield { role: "system", value: { text: body.instructions } };
    for (const value of typeof body.input === "string" ? [{ text: body.input }] : objectsIn(body.input)) {
      const { type, call_id: id, name, arguments: input } = value as Record<string, string | undefined>;
      if (type === "reasoning") continue;
      if (!id) yield { role: roleOf(value), value };
      else if (name) yield { role: "assistant", value, call: { id, name, input: parseObject(input ?? "") ?? {} } };
      else yield { role: "result", value, callId: id };
    }
  },

  reachesOut: (body) =>
    objectsIn(body.tools).some(({ type }) => type !== "function" && type !== "custom") ||
    ["conversation", "prompt"].some((key) => key in body),

  *fragments(event) {
    const flow = [event.type, event.output_index, event.content_index, event.summary_index].join(" ");
    yield { holder: event, key: "delta", flow };
  },

  isOnlyFragments: ({ type }) => String(type).endsWith(".delta"),
  isLast: ({ type }) => type === "response.completed" || type === "response.incomplete",
  isReasoning: ({ type }) => /^(response\.)?reasoning/.test(String(type)),
};
