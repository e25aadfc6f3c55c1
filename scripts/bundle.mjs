// Builds dist/. ncc cannot read TypeScript 7 sources, so tsc compiles into build/ first.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { transformSync } from "esbuild";

const tool = (name, ...args) => execFileSync(`node_modules/.bin/${name}`, args, { stdio: "inherit" });
const ncc = (entry, out) =>
  tool("ncc", "build", entry, "-o", out, "--quiet", "--no-cache", "--license", "licenses.txt");

// Chunk numbers change with the input, so old chunks must go.
for (const dir of ["build", "dist"]) rmSync(dir, { recursive: true, force: true });

await import("./generate.mjs");
tool("tsc");
cpSync("src/generated", "build/generated", { recursive: true, filter: (path) => !path.endsWith(".ts") });

ncc("build/sentinel/worker.js", "dist/sentinel-worker");

// ncc follows the nearest package.json. Node starts CommonJS sooner than a module, which `validate` feels.
writeFileSync("build/package.json", "{}\n");
ncc("build/cli.js", "dist");
renameSync("dist/index.js", "dist/cli.js");
chmodSync("dist/cli.js", 0o755);
writeFileSync("dist/package.json", '{ "type": "commonjs" }\n');

// ncc would minify only the entry file. Names stay, so that a stack trace can be read.
for (const name of readdirSync("dist", { recursive: true }).filter((name) => name.endsWith(".js"))) {
  const options = {
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 500,
    legalComments: "none",
    target: "node20",
  };
  writeFileSync(`dist/${name}`, transformSync(readFileSync(`dist/${name}`), options).code);
}
