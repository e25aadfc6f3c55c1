import { expect, test } from "vitest";
import { providerToolRefusal } from "../../src/network/provider-tools.js";

const NONE = [{ source: "sidecar", entries: [] }];
const url = "https://example.org/a.png";
const saying = (...content) => ({ messages: [{ role: "user", content }] });

test.each([
  ["web_search_20250305", { tools: [{ type: "web_search_20250305", name: "web_search" }] }],
  ["web_fetch_20250910", { tools: [{ name: "Read", input_schema: {} }, { type: "web_fetch_20250910" }] }],
  ["not_invented_yet", { tools: [{ type: "not_invented_yet" }] }],
  ["mcp", { tools: [{ type: "mcp", server_url: url }] }],
  ["mcp_servers", { mcp_servers: [{ type: "url", url }] }],
  ["web_search_options", { web_search_options: {} }],
  ["openai/gpt-5:online", { model: "openai/gpt-5:online" }],
  ["google_search", { tools: [{ functionDeclarations: [], google_search: {} }] }],
  ["urlContext", { tools: { urlContext: {} } }],
  ["systemTool", { toolConfig: { tools: [{ systemTool: { name: "nova_grounding" } }] } }],
  ["url", saying({ type: "tool_result", content: [{ type: "image", source: { type: "url", url } }] })],
  ["url", saying({ type: "image_url", image_url: { url } })],
  ["file_url", { input: [{ role: "user", content: [{ type: "input_file", file_url: url }] }] }],
  ["fileUri", { contents: [{ parts: [{ fileData: { fileUri: url } }] }] }],
])("a call with %s is refused unless every list allows provider-tools", (found, body) => {
  const allowing = { source: "input", entries: ["provider-tools"] };
  expect(providerToolRefusal([allowing, ...NONE], body)).toBe(
    `the closed network refused a model call with \`${found}\`, which would let the provider reach the web. To allow it, set \`"network": ["provider-tools"]\` in the sidecar`,
  );
  expect(providerToolRefusal([allowing], body)).toBeUndefined();
  expect(providerToolRefusal([], body)).toBeUndefined();
});

test.each([
  { tools: [{ name: "WebFetch", input_schema: { examples: [{ url }] } }, { type: "bash_20250124" }], mcp_servers: [] },
  { tools: [{ type: "function", function: { name: "web_search" } }] },
  { tools: [{ functionDeclarations: [] }], toolConfig: { functionCallingConfig: {} } },
  { toolConfig: { tools: [{ toolSpec: {} }, { cachePoint: {} }] } },
  saying(
    { type: "text", text: url },
    { type: "tool_use", input: { url } },
    { toolUse: { toolUseId: "1", input: { url } } },
  ),
  saying({ type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } }),
  { contents: [{ parts: [{ functionCall: { args: { url } } }] }] },
])("an ordinary call goes on: %j", (body) => {
  expect(providerToolRefusal(NONE, body)).toBeUndefined();
});
