// Builds dist/. ncc cannot read TypeScript 7 sources, so tsc compiles into build/ first.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, existsSync, renameSync, rmSync } from "node:fs";

const tool = (name, ...args) => execFileSync(`node_modules/.bin/${name}`, args, { stdio: "inherit" });
const ncc = (entry, out) =>
  tool("ncc", "build", entry, "-o", out, "--quiet", "--no-cache", "--license", "licenses.txt");

// Chunk numbers change with the input, so old chunks must go.
for (const dir of ["build", "dist"]) rmSync(dir, { recursive: true, force: true });

await import("./generate.mjs");
tool("tsc");
cpSync("src/generated", "build/generated", { recursive: true, filter: (path) => !path.endsWith(".ts") });

ncc("build/cli.js", "dist");
renameSync("dist/index.js", "dist/cli.js");
chmodSync("dist/cli.js", 0o755);
if (existsSync("build/sentinel/worker.js")) ncc("build/sentinel/worker.js", "dist/sentinel-worker");
