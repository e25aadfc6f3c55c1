import type { JsonObject } from "../../base/json.js";
import { at, objectIn, objectsIn, without } from "../../base/json.js";
import { countAt, type Protocol, roleOf, settingsIn, toolsIn, withoutCached } from "./protocol.js";

const partsOf = (content: unknown): JsonObject[] => objectsIn(objectIn(content).parts);

/** Gemini's `generateContent`. */
export const google: Protocol = {
  usageIn: ({ usageMetadata }) => usageMetadata,
  tokensOf: (usage) =>
    withoutCached({
      inputTokens: countAt(usage, "promptTokenCount"),
      outputTokens: countAt(usage, "candidatesTokenCount") + countAt(usage, "thoughtsTokenCount"),
      cacheReadTokens: countAt(usage, "cachedContentTokenCount"),
      cacheCreationTokens: 0,
    }),
  closes: () => false,
  endingIn: (event) => ({
    reason: at(event, "candidates", 0, "finishReason"),
    refusal: at(event, "promptFeedback", "blockReason"),
  }),

  *parts(body) {
    yield settingsIn(body, "tools", "systemInstruction", "contents");
    yield toolsIn(body.tools);
    for (const value of partsOf(body.systemInstruction)) yield { role: "system", value };
    // Most calls come without ids, so the results are in the same order. A client may make ids up: they do not count.
    let calls = 0;
    let results = 0;
    for (const content of objectsIn(body.contents)) {
      for (const part of partsOf(content).filter(({ thought }) => !thought)) {
        const value = without(part, "thoughtSignature");
        const { id, name, args, ...rest } = objectIn(part.functionCall ?? part.functionResponse);
        if (part.functionCall) {
          const call = { id: String(id ?? calls++), name: String(name), input: objectIn(args) };
          yield { role: "assistant", value: { name, args }, call };
        } else if (part.functionResponse) {
          yield { role: "result", value: { name, ...rest }, callId: String(id ?? results++) };
        } else {
          yield { role: roleOf(content), value };
        }
      }
    }
  },

  reachesOut: ({ tools }) => objectsIn(tools).some((tool) => Object.keys(tool).join() !== "functionDeclarations"),

  *fragments({ candidates }) {
    for (const { index, content } of objectsIn(candidates)) {
      for (const holder of partsOf(content)) {
        const name = holder.thought ? "thought" : "text" in holder ? "text" : "other";
        yield { holder, key: "text", flow: String(index), name };
      }
    }
  },

  // Every event has the count so far, and the last one stands.
  isOnlyFragments: ({ candidates }) =>
    objectsIn(candidates).every(
      ({ content, ...rest }) =>
        Object.keys(without(rest, "index", "safetyRatings")).length === 0 &&
        partsOf(content).every((part) => Object.keys(without(part, "text", "thought")).length === 0),
    ),

  isLast: ({ candidates }) => objectsIn(candidates).some(({ finishReason }) => finishReason),
  isReasoning: ({ thought }, key) => thought === true || key === "thoughtSignature",
};
