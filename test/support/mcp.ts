import { join } from "node:path";
import { buildSync } from "esbuild";
import { repoRoot } from "./files.js";

/** The MCP server in one file, for a hank's directory. The sandbox cannot see a checkout that lies in /tmp. */
export const MCP_SERVER = buildSync({
  entryPoints: [join(repoRoot, "test/support/mcp-server.mjs")],
  bundle: true,
  minify: true,
  platform: "node",
  format: "esm",
  write: false,
}).outputFiles[0].text;
