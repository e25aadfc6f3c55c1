import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { git, scratch, type Tree, writeTree } from "../support/files.js";
import { rehearsedHank } from "../support/step.js";

function repository(tree: Tree, ...flags: string[]): string {
  const dir = scratch(tree);
  git(dir, "init", ...flags);
  git(dir, "add", "-A");
  git(dir, "commit", "-m", "First");
  return dir;
}

const rehearse = (cwd: string, ...args: string[]) =>
  hank(["run", "h", "--rehearse", "--json", "--data", ".", ...args], { cwd });
const read = (...path: string[]) => readFileSync(join(...path), "latin1");

test("a submodule that was not fetched is named with the remedy", async () => {
  const library = repository({ "lib.js": "" });
  const modules = `[submodule "lib"]\n\tpath = vendor/lib\n\turl = ${library}\n`;
  const cwd = repository({ ...rehearsedHank({ look: "" }), ".gitmodules": modules });
  git(cwd, "update-index", "--add", "--cacheinfo", `160000,${git(library, "rev-parse", "HEAD")},vendor/lib`);
  mkdirSync(join(cwd, "vendor/lib"), { recursive: true });
  const warnings = async (...args: string[]) => JSON.stringify((await rehearse(cwd, ...args)).json.warnings);

  expect(await warnings()).toMatch(/vendor\/lib.*git submodule update --init/);
  expect(await warnings("--data", "h")).not.toContain("submodule");
  git(cwd, "clone", library, "vendor/lib");
  expect(await warnings()).not.toContain("submodule");
});

test("an ignored file that the agent force-adds is part of the change, even where the checkout has an older one", async () => {
  const script = `mkdir -p dist; echo new > dist/a.js; echo new > dist/b.js; echo new > dist/scratch.js
    git add --force dist/a.js dist/b.js; git commit -qm Build`;
  const cwd = repository({ ...rehearsedHank({ build: script }), ".gitignore": "dist/\n", "dist/b.js": "old\n" });
  const { json } = await rehearse(cwd, "--workspace", "repo");

  expect([read(cwd, "dist/a.js"), read(cwd, "dist/b.js"), json.warnings]).toEqual(["new\n", "new\n", []]);
  expect(() => read(cwd, "dist/scratch.js")).toThrow("ENOENT");
});

test("a force-added file stays in the change on another machine, and leaves it when its codon no longer adds it", async () => {
  const scripts = { build: "mkdir dist; echo new > dist/a.js", add: "git add --force dist/a.js", last: "exit 1" };
  const first = repository({ ...rehearsedHank(scripts), ".gitignore": "dist/\n" });
  const [second, remote] = [scratch(), scratch()];
  git(remote, "init", "--bare");
  git(second, "clone", first, ".");
  const run = (cwd: string) => rehearse(cwd, "--workspace", "repo", "--remote", remote, "--branch", "saved");
  await run(first);

  writeTree(second, { "h/rehearsal/last.sh": "echo done > done.txt" });
  const { json } = await run(second);
  expect(json.codons.map(({ status }) => status)).toEqual(["reused", "reused", "completed"]);
  expect(read(second, "dist/a.js")).toBe("new\n");

  writeTree(first, { "h/rehearsal/add.sh": "", "h/rehearsal/last.sh": "echo done > done.txt" });
  await run(first);
  expect([read(first, "done.txt"), existsSync(join(first, "dist"))]).toEqual(["done\n", false]);
});

test.each([
  ["empty", false],
  ["with the branch", true],
])("a SHA-256 remote, %s, is named as the cause", async (_, hasBranch) => {
  const remote = repository({ a: "" }, "--object-format=sha256");
  if (hasBranch) git(remote, "branch", "saved");
  const { stdout, stderr } = await rehearse(
    scratch(rehearsedHank({ one: "" })),
    "--remote",
    remote,
    "--branch",
    "saved",
  );
  expect(stdout + stderr).toMatch(/SHA-256/);
});

// macOS refuses to make such a name.
test.runIf(process.platform === "linux").each([
  ["file", "caf\xe9.txt", scratch],
  ["directory", "caf\xe9/menu.txt", scratch],
  ["file in a repository", "caf\xe9.txt", repository],
])("a data %s whose name is not UTF-8 is refused by name", async (_, name, create) => {
  const cwd = create(rehearsedHank({ one: "" }));
  const path = (inner: string) => Buffer.from(join(cwd, inner), "latin1");
  if (name.includes("/")) mkdirSync(path(name.split("/")[0]));
  writeFileSync(path(name), "");
  const { code, stdout, stderr } = await rehearse(cwd);

  expect(code).not.toBe(0);
  expect(stdout + stderr).toMatch(/caf\uFFFD[^\n]* is not valid UTF-8/);
});
