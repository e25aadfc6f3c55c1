// A real MCP server, on the standard streams.
import { existsSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "docs", version: "1.0.0" });
const tool = (name, field, answer) =>
  server.registerTool(name, { description: name, inputSchema: { [field]: z.string() } }, async (input) => ({
    content: [{ type: "text", text: String(await answer(input[field])) }],
  }));

tool("look-up", "path", (path) => `${existsSync(path) ? "seen" : "not seen"} from ${process.cwd()}`);
tool("variable", "name", (name) => process.env[name]);
tool("fetch", "url", (url) => fetch(url).then((reply) => reply.text(), String));

await server.connect(new StdioServerTransport());
