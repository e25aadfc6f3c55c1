import type { JsonObject } from "../../base/json.js";
import { objectIn, objectsIn } from "../../base/json.js";
import { countAt, type Protocol, roleOf, settingsIn, toolsIn } from "./protocol.js";

const uncached = (blocks: unknown): JsonObject[] => objectsIn(blocks).filter((block) => !block.cachePoint);

/** Amazon Bedrock's Converse API. The proxy hands its frames over as events. */
export const converse: Protocol = {
  usageIn: ({ usage }) => usage,
  tokensOf: (usage) => ({
    inputTokens: countAt(usage, "inputTokens"),
    outputTokens: countAt(usage, "outputTokens"),
    cacheReadTokens: countAt(usage, "cacheReadInputTokens"),
    cacheCreationTokens: countAt(usage, "cacheWriteInputTokens"),
  }),
  closes: ({ type }) => type === "metadata",
  endingIn: ({ stopReason }) => ({ reason: stopReason }),

  *parts(body) {
    const { tools, ...choice } = objectIn(body.toolConfig);
    yield settingsIn({ ...body, toolConfig: choice }, "system", "messages", "requestMetadata");
    yield toolsIn(uncached(tools));
    for (const value of uncached(body.system)) yield { role: "system", value };
    for (const message of objectsIn(body.messages)) {
      for (const value of uncached(message.content).filter((block) => !block.reasoningContent)) {
        const { toolUseId, name, input } = objectIn(value.toolUse ?? value.toolResult);
        const id = String(toolUseId);
        if (value.toolResult) yield { role: "result", value, callId: id };
        else if (!value.toolUse) yield { role: roleOf(message), value };
        else yield { role: "assistant", value, call: { id, name: String(name), input: objectIn(input) } };
      }
    }
  },

  reachesOut: ({ toolConfig }) => objectsIn(objectIn(toolConfig).tools).some((tool) => tool.systemTool),

  *fragments({ contentBlockIndex: index, delta }) {
    const holder = objectIn(delta);
    yield { holder, key: "text", flow: `${index} text` };
    yield { holder: objectIn(holder.toolUse), key: "input", flow: `${index} input` };
    yield { holder: objectIn(holder.reasoningContent), key: "text", flow: `${index} reasoning` };
  },

  isOnlyFragments: ({ type }) => type === "contentBlockDelta",
  isLast: ({ type }) => type === "messageStop",
  isReasoning: (_, key) => key === "reasoningContent",
};
