import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createSecrets } from "../../src/gate/secrets.js";
import { readTree, scratch, writeTree } from "../support/files.js";
import { startTestStore } from "../support/store.js";

test("covered files, the archive, outputs and manifest go back exactly; other files stay", async () => {
  const { root, layout, store, save } = await startTestStore();
  const patterns = [["src/**"]];
  writeTree(root, { "rigArchive/a/f": "1", "output/o": "1" });
  const { sha } = await save("a", { "src/a": "1", "src/b": "1" }, { patterns });
  fs.rmSync(join(layout.agentRoot, "src/b"));
  writeTree(layout.agentRoot, { "src/a": "2", "src/deep/new": "", "other.txt": "kept" });
  writeTree(root, { "rigArchive/b/f": "", "output/o": "2", ".hankweave/archive-manifest.json": { entries: [] } });

  await store.checkOut(sha, patterns);
  expect(readTree(layout.agentRoot)).toEqual({ "other.txt": "kept", "src/a": "1", "src/b": "1" });
  expect(fs.readdirSync(join(layout.agentRoot, "src"))).toEqual(["a", "b"]);
  expect([readTree(layout.archiveDir), readTree(layout.outputDir)]).toEqual([{ "a/f": "1" }, { o: "1" }]);
  expect(fs.existsSync(layout.manifestFile)).toBe(false);
  expect((await save("b", {}, { patterns })).changed).toEqual([]);
});

test("the executable bit comes back, and goes", async () => {
  const { layout, store, save } = await startTestStore();
  const script = join(layout.agentRoot, "run.sh");
  const plain = await save("a", { "run.sh": "" });
  fs.chmodSync(script, 0o755);
  const executable = await save("b");
  await store.checkOut(plain.sha, []);
  expect(fs.statSync(script).mode & 0o100).toBe(0);
  await store.checkOut(executable.sha, []);
  expect(fs.statSync(script).mode & 0o100).toBe(0o100);
});

test("links, files and read-only directories in the way are replaced, and nothing is written through them", async () => {
  const { root, layout, store, save } = await startTestStore();
  const tree = { "dir/f": "1", file: "2", "was-dir/f": "3", "was-file": "4", "locked/f": "5", hard: "6" };
  writeTree(root, { "rigArchive/f": "7" });
  const { sha } = await save("a", tree);
  const outside = scratch({ f: "untouched" });
  for (const dir of [layout.agentRoot, layout.archiveDir]) fs.rmSync(dir, { recursive: true });
  writeTree(layout.agentRoot, { "was-dir": "", "was-file/inner": "", "locked/extra": "" });
  fs.chmodSync(join(layout.agentRoot, "locked"), 0o555);
  fs.symlinkSync(outside, join(layout.agentRoot, "dir"));
  fs.symlinkSync(join(outside, "f"), join(layout.agentRoot, "file"));
  fs.linkSync(join(outside, "f"), join(layout.agentRoot, "hard"));
  fs.symlinkSync(outside, layout.archiveDir);

  await store.checkOut(sha, [["**"]]);
  expect([readTree(layout.agentRoot), readTree(layout.archiveDir)]).toEqual([tree, { f: "7" }]);
  expect(readTree(outside)).toEqual({ f: "untouched" });
});

test("the commit's own ignore file protects what a rig installed", async () => {
  const { layout, store, save } = await startTestStore();
  const { sha } = await save("a", { ".gitignore": "deps/", "deps/lib.js": "" });
  fs.rmSync(join(layout.agentRoot, ".gitignore"));
  await store.checkOut(sha, [["**"]]);
  expect(Object.keys(readTree(layout.agentRoot))).toEqual([".gitignore", "deps/lib.js"]);
});

test("a file that the commit withheld stays on disk, and one from a later step goes", async () => {
  const secret = "made-up-secret-0123456789";
  const { root, layout, store, save } = await startTestStore({ secrets: createSecrets([secret]) });
  writeTree(root, { "rigArchive/a/.env": secret });
  const { sha } = await save("a", { ".env": secret });
  await save("b", { "later.env": secret });
  await store.checkOut(sha, [["**"]]);
  expect([readTree(layout.agentRoot), readTree(layout.archiveDir)]).toEqual([{ ".env": secret }, { "a/.env": secret }]);
});
