import { at, objectIn, objectsIn, parseObject, without } from "../../base/json.js";
import { blocksOf, countAt, type Protocol, roleOf, settingsIn, toolsIn, withoutCached } from "./protocol.js";

/** Servers differ in what they call it. */
const REASONING = ["reasoning", "reasoning_content", "reasoning_text", "reasoning_details"];

/** OpenAI's chat completions, which most other providers speak too. */
export const chat: Protocol = {
  usageIn: (event) => event.usage ?? at(event, "x_groq", "usage") ?? at(event, "choices", 0, "usage"),
  tokensOf: (usage) =>
    withoutCached({
      inputTokens: countAt(usage, "prompt_tokens"),
      outputTokens: countAt(usage, "completion_tokens"),
      cacheReadTokens:
        countAt(usage, "prompt_tokens_details", "cached_tokens") || countAt(usage, "prompt_cache_hit_tokens"),
      cacheCreationTokens: countAt(usage, "prompt_tokens_details", "cache_write_tokens"),
    }),
  // Its streams close with `[DONE]`, which is no event.
  closes: () => false,
  endingIn(event) {
    const { finish_reason, message, delta } = objectIn(at(event, "choices", 0));
    return { reason: finish_reason, refusal: at(message ?? delta, "refusal") };
  },

  *parts(body) {
    yield settingsIn(body, "tools", "messages");
    yield toolsIn(body.tools);
    for (const message of objectsIn(body.messages)) {
      const content = blocksOf(message.content).filter(({ type }) => type !== "thinking");
      const rest = without(message, "role", "content", "tool_calls", ...REASONING);
      if (message.role === "tool") {
        yield { role: "result", value: { ...rest, content }, callId: String(message.tool_call_id) };
        continue;
      }
      for (const block of content) yield { role: roleOf(message), value: { ...rest, ...block } };
      for (const value of objectsIn(message.tool_calls)) {
        const { name, arguments: input } = objectIn(value.function);
        const call = { id: String(value.id), name: String(name), input: parseObject(String(input)) ?? {} };
        yield { role: "assistant", value, call };
      }
    }
  },

  reachesOut: (body) =>
    objectsIn(body.tools).some(({ type }) => type !== "function" && type !== "custom") ||
    ["web_search_options", "search_parameters", "plugins"].some((key) => key in body) ||
    String(body.model).endsWith(":online"),

  *fragments({ choices }) {
    for (const { index: choice, delta } of objectsIn(choices)) {
      const holder = objectIn(delta);
      for (const key of ["content", ...REASONING]) yield { holder, key, flow: `${choice} ${key}` };
      for (const call of objectsIn(holder.tool_calls)) {
        // Some servers number every call 0, and tell them apart by their ids.
        const flow = `${choice} call ${call.index}`;
        yield { holder: objectIn(call.function), key: "arguments", flow, name: call.id };
      }
    }
  },

  isOnlyFragments: ({ choices, usage }) =>
    !usage &&
    objectsIn(choices).every(({ delta, finish_reason }) => {
      const { tool_calls, ...fields } = without(objectIn(delta), "role");
      const namesCall = objectsIn(tool_calls).some((call) => call.id || objectIn(call.function).name);
      return !finish_reason && !namesCall && !Object.values(fields).some(Boolean);
    }),

  isLast: ({ choices }) => objectsIn(choices).some(({ finish_reason }) => finish_reason && finish_reason !== "error"),
  isReasoning: ({ type }, key) => REASONING.includes(key) || type === "thinking",
};
