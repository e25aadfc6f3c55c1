import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readWorkTree } from "../../src/workspace/work-tree.js";
import { git, readTree, scratch, writeTree } from "../support/files.js";
import { openIn, repositoryWith } from "./fixture.js";

function commit(dir, tree) {
  writeTree(dir, tree);
  git(dir, "add", "-A");
  git(dir, "commit", "-m", "Next");
}

/** A branch with one commit, whose base has moved on. */
function branch() {
  const dir = repositoryWith({
    "a.txt": "base\n",
    "gone.txt": "gone\n",
    "kept.txt": "kept\n",
    ".gitignore": "*.log\n",
  });
  git(dir, "branch", "topic");
  commit(dir, { "later.txt": "only on main\n" });
  git(dir, "checkout", "topic");
  commit(dir, { "committed.txt": "committed\n" });
  return dir;
}

const read = (checkout, base = "main", env = {}) =>
  readWorkTree({ host: { cwd: checkout, env: { PATH: process.env.PATH, ...env } }, checkout, base, dir: scratch() });

async function seen(checkout, base?, env?) {
  const pullRequest = await read(checkout, base, env);
  const { agentRoot, dataDir } = await openIn(checkout, { pullRequest, env });
  const diff = readFileSync(join(agentRoot, "pull-request/diff.patch"), "utf8");
  const changed = [...diff.matchAll(/^diff --git a\/.* b\/(.*)$/gm)].map(([, path]) => path);
  return {
    diff,
    changed,
    data: readTree(dataDir),
    meta: readFileSync(join(agentRoot, "pull-request/meta.json"), "utf8"),
  };
}

test("the diff has what is committed, staged, edited, deleted and new, and nothing of the base's, ignored or secret", async () => {
  const dir = branch();
  git(dir, "update-index", "--split-index");
  writeTree(dir, { "staged.txt": "staged\n" });
  git(dir, "add", "staged.txt");
  rmSync(join(dir, "gone.txt"));
  writeTree(dir, { "a.txt": "edit\n", "new/é.txt": "new\n", "run.log": "x", ".env": "KEY=made-up", login: "made-up" });
  git(dir, "init", "nested");
  const env = { GOOGLE_APPLICATION_CREDENTIALS: "login" };
  const before = readTree(dir);
  await read(dir, "main", env);
  expect(readTree(dir)).toEqual(before);

  const { changed, diff, data } = await seen(dir, "main", env);
  expect(changed).toEqual(["a.txt", "committed.txt", "gone.txt", "new/é.txt", "staged.txt"]);
  expect(diff).toContain("-base\n+edit\n");
  expect(Object.keys(data)).toEqual([".gitignore", "a.txt", "committed.txt", "kept.txt", "new/é.txt", "staged.txt"]);
});

test("committing the work changes nothing that agents get", async () => {
  const dir = branch();
  writeTree(dir, { "a.txt": "edit\n", "new.txt": "new\n" });
  const before = await seen(dir);
  git(dir, "add", "a.txt", "new.txt");
  git(dir, "commit", "-m", "Edit");
  expect(await seen(dir)).toEqual(before);
  expect(JSON.parse(before.meta)).toEqual({ title: "topic", body: "", baseRef: "main", headRef: "topic" });
});

test("line ends that git converts are no change, nor is a merge of the base that is under way", async () => {
  const dir = branch();
  git(dir, "merge", "--no-commit", "main");
  git(dir, "config", "core.autocrlf", "true");
  writeTree(dir, { "kept.txt": "kept\r\n" });
  expect((await seen(dir)).changed).toEqual(["committed.txt"]);
});

test("a linked work tree, a sparse one and a partial clone give the same diff", async () => {
  const dir = branch();
  commit(dir, { "a.txt": "edit\n", "far/away.txt": "far\n" });
  const [linked, partial] = [join(scratch(), "linked"), join(scratch(), "partial")];
  git(dir, "worktree", "add", "--detach", linked);
  git(linked, "sparse-checkout", "set", "near");
  git(dir, "config", "uploadpack.allowFilter", "true");
  git(dir, "clone", "--filter=blob:none", `file://${dir}`, partial);
  const { diff } = await seen(dir);
  expect((await seen(linked)).diff).toBe(diff);
  expect((await seen(partial, "origin/main")).diff).toBe(diff);
});

test("a base that cannot be used is refused with its remedy", async () => {
  const dir = branch();
  const shallow = join(scratch(), "shallow");
  git(dir, "clone", "--depth=1", "--no-single-branch", `file://${dir}`, shallow);
  await expect(read(dir, "--all")).rejects.toThrow("has no such branch");
  await expect(read(shallow, "main")).rejects.toMatchObject({ remedy: "use origin/main" });
  await expect(read(shallow, "origin/main")).rejects.toMatchObject({ remedy: expect.stringContaining("--unshallow") });
});
