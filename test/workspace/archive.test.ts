import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readManifest } from "../../src/workspace/manifest.js";
import { readTree, scratch, writeTree } from "../support/files.js";
import { lacks, tools } from "../support/tools.js";
import { openIn, script } from "./fixture.js";

const request = (patterns, fields = {}) => ({
  patterns,
  owner: { kind: "codon", id: "edit" },
  checkpointSha: "c1",
  ...fields,
});

async function workspaceWith(tree, overrides = {}) {
  const opened = await openIn(scratch(), overrides);
  writeTree(opened.agentRoot, tree);
  return opened;
}

test.each([
  [{ kind: "codon", id: "edit" }, "edit", undefined],
  [
    { kind: "codon", id: "edit#1", loop: { loopId: "revise", iteration: 1, item: "x" } },
    "revise-1/edit-1",
    { loopId: "revise", iteration: 1 },
  ],
  [{ kind: "loop", id: "revise" }, "revise-loop", undefined],
])("the files of %j move to %s, and are recorded", async (owner, folder, loopContext) => {
  const { workspace, archiveDir, agentRoot } = await workspaceWith({ "work/deep/a.txt": "1", kept: "" });
  mkdirSync(join(agentRoot, "work/empty"));
  const result = await workspace.archive(request(["work/**", "typo/**"], { owner }));
  expect(result).toEqual({ paths: ["work/deep/a.txt"], failed: [], unmatchedPatterns: ["typo/**"] });
  expect(readTree(archiveDir)).toEqual({ [`${folder}/work/deep/a.txt`]: "1" });
  expect(readdirSync(agentRoot)).toEqual(["kept", "read_only_data_source"]);
  expect(readManifest(workspace.layout)).toEqual([
    {
      sourcePath: "work/deep/a.txt",
      archivePath: `rigArchive/${folder}/work/deep/a.txt`,
      codonId: owner.id,
      loopContext,
      checkpointSha: "c1",
      timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
    },
  ]);
});

test.each([
  ["0.11", { paths: [], unmatchedPatterns: ["work"] }],
  ["0.13", { paths: ["work/a"], unmatchedPatterns: [] }],
])("under %s a bare directory name gives %j", async (compat, expected) => {
  const { workspace } = await workspaceWith({ "work/a": "" }, { hank: { compat } });
  expect(await workspace.archive(request(["work"]))).toMatchObject(expected);
});

test("an occupied destination is overwritten, and its old entry dropped", async () => {
  const { workspace, agentRoot, archiveDir } = await workspaceWith({ a: "old" });
  await workspace.archive(request(["a"]));
  writeTree(agentRoot, { a: "new" });
  await workspace.archive(request(["a"], { checkpointSha: "c2" }));
  expect(readTree(archiveDir)).toEqual({ "edit/a": "new" });
  expect(readManifest(workspace.layout).map(({ checkpointSha }) => checkpointSha)).toEqual(["c2"]);
});

test("the manifest on disk is indented JSON of every entry so far", async () => {
  const { workspace, manifestFile } = await workspaceWith({ a: "", "b\n": "" });
  const onDisk = () => readFileSync(manifestFile, "utf8");
  for (const pattern of ["none", "a", "b*"]) {
    await workspace.archive(request([pattern], { checkpointSha: pattern }));
    expect(onDisk()).toBe(
      `${JSON.stringify({ version: "1.0.0", entries: readManifest(workspace.layout) }, null, 2)}\n`,
    );
  }
  expect(JSON.parse(onDisk()).entries.map(({ sourcePath }) => sourcePath)).toEqual(["a", "b\n"]);
});

test("odd names and modes survive, and no link is followed on either side", async () => {
  const { workspace, agentRoot, archiveDir } = await workspaceWith({
    "log-12:30.txt": "",
    ".config/x": "",
    "--all": "",
  });
  const outside = scratch({ secret: "mine" });
  chmodSync(join(agentRoot, "--all"), 0o755);
  symlinkSync(outside, join(agentRoot, "cache"));
  symlinkSync(outside, join(archiveDir, "edit"));
  expect((await workspace.archive(request(["**"]))).paths).toEqual(["--all", ".config/x", "log-12:30.txt"]);
  expect(statSync(join(archiveDir, "edit/--all")).mode & 0o777).toBe(0o755);
  expect(readTree(outside)).toEqual({ secret: "mine" });
});

test("a file that cannot move is reported, stays where it is and is not recorded", async () => {
  const { workspace, agentRoot } = await workspaceWith({ a: "1" });
  const result = await workspace.archive(request(["a"], { owner: { kind: "codon", id: "../escape" } }));
  expect(result).toMatchObject({
    paths: [],
    failed: [{ path: "a", error: expect.stringContaining("not a path inside") }],
  });
  expect(readTree(agentRoot)).toEqual({ a: "1" });
  expect(readManifest(workspace.layout)).toEqual([]);
});

test("a damaged manifest is refused with the remedy", async () => {
  const { workspace, manifestFile } = await workspaceWith({ a: "" });
  writeFileSync(manifestFile, '{"entries": 1}');
  await expect(workspace.archive(request(["a"]))).rejects.toMatchObject({ remedy: "begin again with --start-new" });
});

const IMPORTS = `import fs from "node:fs";
  import { archive } from "./archive.js";
  import { layoutAt } from "./layout.js";
  const layout = layoutAt(process.argv[2]);
  const move = () => archive(layout, "0.11", ${JSON.stringify(request(["work/**"]))});`;

test("a move that is killed after any of its writes is finished by repeating it", async () => {
  const killedAfter = script(`${IMPORTS}
    import { syncBuiltinESMExports } from "node:module";
    let left = Number(process.argv[3]);
    for (const name of ["writeFileSync", "renameSync", "mkdirSync", "rmdirSync"]) {
      const write = fs[name];
      fs[name] = (...args) => {
        write(...args);
        if (--left === 0) process.kill(process.pid, "SIGKILL");
      };
    }
    syncBuiltinESMExports();
    move();`);
  const moved = { "work/.gitignore": "*.log", "work/sub/b": "2" };
  let writes = 0;
  for (let killed = true; killed; ) {
    const { workspace, root, agentRoot, archiveDir } = await workspaceWith({ ...moved, "work/ignored.log": "" });
    killed = spawnSync(process.execPath, [killedAfter, root, `${++writes}`]).signal === "SIGKILL";
    expect((await workspace.archive(request(["work/**"]))).paths).toEqual(Object.keys(moved));
    expect(readTree(join(archiveDir, "edit"))).toEqual(moved);
    expect(readdirSync(join(agentRoot, "work"))).toEqual(["ignored.log"]);
    expect(readManifest(workspace.layout)).toHaveLength(2);
  }
  expect(writes).toBeGreaterThan(6);
});

test.skipIf(lacks("bubblewrap"))("a full disk moves nothing, and the move succeeds once there is room", () => {
  const root = scratch();
  const onSmallDisk = script(`${IMPORTS}
    for (const dir of [layout.agentRoot + "/work", layout.archiveDir, layout.draftsDir]) fs.mkdirSync(dir, { recursive: true });
    fs.writeFileSync(layout.agentRoot + "/work/a", "1");
    const codeOf = (work) => { try { work(); } catch (error) { return error.code; } };
    codeOf(() => fs.writeFileSync(layout.root + "/filler", Buffer.alloc(1 << 20)));
    const whileFull = [codeOf(move), fs.readdirSync(layout.agentRoot + "/work"), fs.existsSync(layout.manifestFile)];
    fs.rmSync(layout.root + "/filler");
    console.log(JSON.stringify([...whileFull, move().paths]));`);
  const smallDisk = ["--dev-bind", "/", "/", "--size", "65536", "--tmpfs", root];
  const { stdout } = spawnSync(tools.bubblewrap, [...smallDisk, process.execPath, onSmallDisk, root], {
    encoding: "utf8",
  });
  expect(JSON.parse(stdout)).toEqual(["ENOSPC", ["a"], false, ["work/a"]]);
});
