import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { repoRoot } from "./files.js";

const installed = (path: string) => join(repoRoot, ".tools", path);
const onPath = (...names: string[]) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((dir) => names.map((name) => join(dir, name)))
    .find(existsSync) ?? "";

/** Where the real programs are. `npm test` installs all but the last two. */
export const tools = {
  claude: installed(`claude/node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`),
  pi: installed("pi/node_modules/.bin/pi"),
  node22: installed("pi/node_modules/node/bin/node"),
  artifact: installed("artifact/node_modules/@actions/artifact"),
  act: installed("actions/bin/act"),
  actionlint: installed("actions/bin/actionlint"),
  bubblewrap: onPath("bwrap"),
  chromium: process.env.CHROMIUM_PATH ?? onPath("chromium", "chromium-browser", "google-chrome"),
};

const FROM_CONDA_FORGE = "install micromamba or conda, then run: node scripts/install-tools.mjs";
const REMEDIES: Partial<Record<keyof typeof tools, string>> = {
  act: FROM_CONDA_FORGE,
  actionlint: FROM_CONDA_FORGE,
  bubblewrap: "sudo apt-get install bubblewrap",
  chromium: "sudo apt-get install chromium, or set CHROMIUM_PATH",
};

/** For `describe.skipIf(lacks("act"))`. Says how to get what is missing, and in CI makes a skip a failure. */
export function lacks(...names: (keyof typeof tools)[]): boolean {
  const missing = names.filter((name) => !existsSync(tools[name]));
  for (const name of missing) {
    const message = `${name} is not installed. To get it: ${REMEDIES[name] ?? "node scripts/install-tools.mjs"}`;
    if (process.env.HANK_TEST_REQUIRE_TOOLS) throw new Error(message);
    process.stderr.write(`\nSKIPPING TESTS: ${message}\n`);
  }
  return missing.length > 0;
}
