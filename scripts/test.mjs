// `npm test`: installs whatever is missing, then runs Vitest sealed. Arguments go to Vitest.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

if (!existsSync("node_modules/.bin/vitest")) execFileSync("npm", ["ci"], { stdio: "inherit" });
await import("./install-tools.mjs");
await import("./generate.mjs");

const vitest = ["scripts/sealed.mjs", "node_modules/.bin/vitest", "run", ...process.argv.slice(2)];
process.exitCode = spawnSync(process.execPath, vitest, { stdio: "inherit" }).status ?? 1;
