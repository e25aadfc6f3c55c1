import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { resolveTarget } from "../../src/checkpoint/rollback.js";
import type { Checkpoint } from "../../src/checkpoint/store.js";
import { createSecrets } from "../../src/gate/secrets.js";
import { readTree, type Tree, writeTree } from "../support/files.js";
import { startTestStore, type TestStoreOptions } from "../support/store.js";

describe("resolveTarget", () => {
  const line = [
    ["aaaa01", "start"],
    ["aaaa02", "rig-setup", "plan"],
    ["bbbb03", "completed", "plan"],
    ["cccc04", "archive", "plan"],
    ["cccc05", "approved", "plan"],
    ["dddd06", "completed", "edit#0"],
    ["eeee07", "completed", "edit#1"],
    ["ffff08", "completed", "check#0"],
    ["ffff09", "completed", "dddd"],
    ["ffff10", "error", "last"],
  ].map(([sha, kind, codonId]) => ({ sha, kind, codonId, time: "", leftOut: [] })) as Checkpoint[];

  test.each([
    ["plan", "cccc04"],
    ["plan:completed", "cccc04"],
    ["plan:rig-setup", "aaaa02"],
    ["plan:start", "aaaa02"],
    ["last:end", "ffff10"],
    ["edit#1", "eeee07"],
    ["check", "ffff08"],
    ["BBBB", "bbbb03"],
    ["dddd", "ffff09"],
  ])("%s names %s", (target, sha) => expect(resolveTarget(line, target).sha).toBe(sha));

  test.each([
    ["edit", "ran 2 times", "edit#0, edit#1"],
    ["edit:completed", "ran 2 times", "edit#0, edit#1"],
    ["last", "no completed checkpoint", "last:error"],
    ["plan:constructor", "no constructor checkpoint", "plan:rig-setup"],
    ["aaaa", "2 checkpoints", "aaaa01, aaaa02"],
    ["1234", "neither a codon nor a commit", "plan, edit#0"],
    ["", "neither a codon nor a commit", "plan, edit#0"],
  ])("%j is refused with the choices", (target, message, choices) => {
    const refusal = { message: expect.stringContaining(message), remedy: expect.stringContaining(choices) };
    expect(() => resolveTarget(line, target)).toThrow(expect.objectContaining(refusal));
  });
});

async function setUp(options?: TestStoreOptions) {
  const run = await startTestStore(options);
  const { root, layout, store, state, save } = run;
  const patterns = [["*.md"]];
  const entries: object[] = [];
  return {
    ...run,
    patterns,
    /** Completes a codon that writes these files and archives some. The newest entry is listed first. */
    async codon(codonId: string, files: Record<string, string>, archived: string[] = [], entry: Tree = {}) {
      const { sha } = await save(codonId, files, { patterns });
      for (const sourcePath of archived) {
        const archivePath = `rigArchive/${codonId}/${sourcePath}`;
        writeTree(root, { [archivePath]: readFileSync(join(layout.agentRoot, sourcePath)) });
        rmSync(join(layout.agentRoot, sourcePath));
        entries.unshift({ sourcePath, archivePath, codonId, checkpointSha: sha, ...entry });
      }
      writeTree(root, { ".hankweave/archive-manifest.json": { version: "1.0.0", entries } });
      await save(codonId, {}, { kind: "archive", patterns });
      return sha;
    },
    async rollBack(target: string) {
      const made = await store.rollBack({ target: resolveTarget(store.line, target).sha, title: target, state });
      await store.checkOut(made.sha, patterns);
      const manifest = JSON.parse((await run.read(made.sha, "archive-manifest.json")) ?? '{"entries":[]}');
      const listed = manifest.entries.map(({ archivePath }: { archivePath: string }) =>
        archivePath.replace("rigArchive/", ""),
      );
      const archive = readTree(layout.archiveDir);
      expect(listed.sort()).toEqual(Object.keys(archive));
      return { ...made, workspace: readTree(layout.agentRoot), archive };
    },
  };
}

test("what was archived after the target comes back and stays tracked; what was archived up to it does not", async () => {
  const { store, codon, rollBack, git, tip, save, files, patterns } = await setUp();
  await codon("a", { "a.md": "a", "work/a.txt": "a" }, ["work/a.txt"]);
  const target = tip();
  await codon("b", { "b.md": "b", "work/b.txt": "b" }, ["work/b.txt"]);
  const abandoned = tip();

  const made = await rollBack("a");
  expect(made).toMatchObject({ restored: ["work/b.txt"] });
  expect([made.workspace, made.archive]).toEqual([{ "a.md": "a", "work/b.txt": "b" }, { "a/work/a.txt": "a" }]);
  expect(git("log", "-1", "--format=%P")).toBe(`${target} ${abandoned}`);
  expect(store.line.map(({ kind }) => kind)).toEqual(["start", "completed", "archive", "rollback"]);
  expect(await files((await save("b", {}, { patterns })).sha)).toEqual(["a.md", "work/b.txt"]);
});

test("the earliest entry for a path wins, whatever the list's order, and the others stay archived", async () => {
  const { codon, rollBack } = await setUp();
  await codon("a", {});
  await codon("b", { f: "from b" }, ["f"]);
  await codon("c", { f: "from c" }, ["f"]);
  const { workspace, archive } = await rollBack("a");
  expect([workspace, archive]).toEqual([{ f: "from b" }, { "c/f": "from c" }]);
});

test("a path that the target holds is never overwritten, as a file or as a directory", async () => {
  const { layout, codon, rollBack } = await setUp();
  await codon("a", { "a.md": "first", "b.md": "first" });
  rmSync(join(layout.agentRoot, "b.md"));
  await codon("b", { "a.md": "second", "b.md/inner": "second" }, ["a.md", "b.md/inner"]);
  const { workspace, archive } = await rollBack("a");
  expect(workspace).toEqual({ "a.md": "first", "b.md": "first" });
  expect(archive).toEqual({ "b/a.md": "second", "b/b.md/inner": "second" });
});

test("an orphan entry comes back, and one from another line does not", async () => {
  const { codon, rollBack } = await setUp();
  await codon("a", {});
  await codon("b", { orphan: "" }, ["orphan"], { checkpointSha: "orphan" });
  await codon("c", { foreign: "" }, ["foreign"], { checkpointSha: "1".repeat(40) });
  const { workspace, archive } = await rollBack("a");
  expect([workspace, archive]).toEqual([{ orphan: "" }, { "c/foreign": "" }]);
});

test("going back to just before an archive move brings back what it moved, checkpointed or not", async () => {
  const { codon, rollBack } = await setUp();
  const completed = await codon("a", { "a.md": "1", "a.txt": "2" }, ["a.md", "a.txt"]);
  const { workspace, archive } = await rollBack(completed.slice(0, 10));
  expect([workspace, archive]).toEqual([{ "a.md": "1", "a.txt": "2" }, {}]);
});

test("an archived file that is not on the branch stays in the archive on disk", async () => {
  const secret = "made-up-secret-0123456789";
  const { codon, rollBack } = await setUp({ secrets: createSecrets([secret]) });
  await codon("a", {});
  await codon("b", { key: secret }, ["key"]);
  expect(await rollBack("a")).toMatchObject({ restored: [], archive: { "b/key": secret } });
});
