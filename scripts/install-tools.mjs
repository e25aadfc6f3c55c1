// Installs the real programs that the tests drive into .tools/. A failure is not fatal here: test/support/tools.ts
// skips the tests that need the program, or fails them under HANK_TEST_REQUIRE_TOOLS.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

const versions = JSON.parse(readFileSync("src/harness/versions.json", "utf8"));
const succeeds = (command, args, options) => spawnSync(command, args, { stdio: "inherit", ...options }).status === 0;

function fromNpm(dir, manifest) {
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, "package.json"), JSON.stringify(manifest));
  return succeeds("npm", ["install", "--no-audit", "--no-fund", "--loglevel=error"], { cwd: dir });
}

function fromCondaForge(dir, packages) {
  const args = ["create", "--yes", "--quiet", "--prefix", dir, "--override-channels", "-c", "conda-forge", ...packages];
  return ["micromamba", "mamba", "conda"].some((installer) => succeeds(installer, args));
}

const TOOLS = {
  claude: [fromNpm, { dependencies: { "@anthropic-ai/claude-code": versions.claude } }],
  pi: [fromNpm, { dependencies: { "@earendil-works/pi-coding-agent": versions.pi, node: versions.node } }],
  // The newest clients that act's artifact server understands.
  artifact: [
    fromNpm,
    { dependencies: { "@actions/artifact": "2.3.2" }, overrides: { "@azure/storage-blob": "12.17.0" } },
  ],
  actions: [fromCondaForge, ["act=0.2.87", "actionlint=1.7.12"]],
};

for (const [name, [install, wanted]] of Object.entries(TOOLS)) {
  const dir = resolve(".tools", name);
  const receipt = join(dir, "installed.json");
  if (existsSync(receipt) && readFileSync(receipt, "utf8") === JSON.stringify(wanted)) continue;
  console.error(`Installing ${name} into .tools/${name}`);
  rmSync(dir, { recursive: true, force: true });
  if (install(dir, wanted)) writeFileSync(receipt, JSON.stringify(wanted));
  else console.error(`Could not install ${name}. The tests that need it will say how to get it.`);
}
