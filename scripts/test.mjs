// `npm test`: installs whatever is missing, then runs Vitest sealed. Arguments go to Vitest.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/.bin/vitest")) execFileSync("npm", ["ci", "--include=dev"], { stdio: "inherit" });
await import("./install-tools.mjs");
await import("./generate.mjs");

const args = process.argv.slice(2);
if (!args.some((arg) => arg.startsWith("--reporter"))) args.push("--reporter=default");
const vitest = ["node_modules/.bin/vitest", "run", "--reporter=./scripts/skip-reporter.mjs", ...args];
// Tests spend much of their time making and removing small repositories. The long forms use a real disk.
const sealed = ["scripts/sealed.mjs", ...(args.some((arg) => arg.startsWith("--mode")) ? [] : ["--in-memory"])];
process.exitCode = spawnSync(process.execPath, [...sealed, ...vitest], { stdio: "inherit" }).status ?? 1;
