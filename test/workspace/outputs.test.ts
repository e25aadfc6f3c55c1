import { readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readTree, scratch, writeTree } from "../support/files.js";
import { openIn } from "./fixture.js";

test.each(["dir", "dir/**", "d*", "**/*"])(
  "%s copies each file once, ignored ones too, and not the data",
  async (pattern) => {
    const { workspace, agentRoot, outputDir } = await openIn(scratch({ data: "" }));
    const files = { "dir/.gitignore": "*", "dir/sub/a": "1" };
    writeTree(agentRoot, { ...files, "dir/.git/config": "" });
    expect(await workspace.copyOutputs([pattern, "typo"])).toEqual({
      paths: Object.keys(files),
      unmatchedPatterns: ["typo"],
    });
    expect(readTree(outputDir)).toEqual(files);
  },
);

test("a pattern that spells out the data copies it", async () => {
  const { workspace } = await openIn(scratch({ "a.csv": "" }));
  expect((await workspace.copyOutputs(["read_only_data_source/*.csv"])).paths).toEqual(["read_only_data_source/a.csv"]);
});

test("a taken name gets a number, and a repeat changes nothing", async () => {
  const output = join(scratch(), "new/out");
  const { workspace, agentRoot, outputDir } = await openIn(scratch(), { output });
  for (const [content, name] of [
    ["a", "r.md"],
    ["b", "r_1.md"],
    ["b", "r_1.md"],
    ["c", "r_2.md"],
  ]) {
    writeTree(agentRoot, { "r.md": content });
    expect((await workspace.copyOutputs(["r.md"])).paths).toEqual([name]);
  }
  expect(readTree(outputDir)).toEqual({ "r.md": "a", "r_1.md": "b", "r_2.md": "c" });
  expect(readTree(output)).toEqual(readTree(outputDir));
});

test.each([
  [false, { "r.md": "the user's", "r_1.md": "ours", other: "" }],
  [true, { "r.md": "ours", other: "" }],
])("with overwriting %s, a restored output meets the user's file as %j", async (overwriteOutput, expected) => {
  const output = scratch({ "r.md": "the user's", other: "" });
  const { workspace, outputDir } = await openIn(scratch(), { output, overwriteOutput });
  writeTree(outputDir, { "r.md": "ours" });
  await workspace.mirrorOutputs();
  await workspace.mirrorOutputs();
  expect(readTree(output)).toEqual(expected);
});

test("a link stays a link if it stays inside, and is left out if it could lead outside", async () => {
  const { workspace, agentRoot, outputDir } = await openIn(scratch());
  writeTree(agentRoot, { "out/a": "1" });
  const links = { near: "../out/a", up: "..", absolute: scratch({ secret: "" }), far: "../../x", winding: "up/../x" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(agentRoot, "out", name));
  await workspace.copyOutputs(["out", "out/absolute/secret"]);
  expect(readdirSync(join(outputDir, "out"))).toEqual(["a", "near", "up"]);
  expect(readlinkSync(join(outputDir, "out/near"))).toBe("../out/a");
});

test("nothing is written through a link in the output directory", async () => {
  const [output, outside] = [scratch(), scratch()];
  symlinkSync(outside, join(output, "dir"));
  const { workspace, agentRoot } = await openIn(scratch(), { output });
  writeTree(agentRoot, { "dir/a": "" });
  await expect(workspace.copyOutputs(["dir"])).rejects.toThrow("which is a link");
  expect(readdirSync(outside)).toEqual([]);
});

test.each([
  ["file", "cannot be created"],
  [".hank/x/agentRoot/out", "inside the execution"],
])("--output %s is refused before the run", async (path, message) => {
  const cwd = scratch({ file: "" });
  await expect(openIn(cwd, { output: join(cwd, path) })).rejects.toThrow(message);
});
