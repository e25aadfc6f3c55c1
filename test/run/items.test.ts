import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hankOf, rehearsals, scripts, sidecar } from "../support/execution.js";
import { codon, command, loop } from "../support/hanks.js";

const DOCS = { "data/docs/a.md": "a", "data/docs/b.md": "b", "data/docs/c.md": "c", "data/apps/web/a.md": "w" };

function audit(each: string, rig = "true", more = {}) {
  const saved = { checkpointedFiles: ["**"], onFailure: "abort" };
  return rehearsals({
    ...hankOf(
      codon("first", { ...saved, rigSetup: [command(rig)] }),
      loop("all", 3, [codon("one", saved), codon("two", saved)]),
      codon("sum", { ...saved, outputFiles: [{ copy: ["out/*"] }] }),
    ),
    "h/hank.ci.json": { version: 1, steps: { all: { each, parallel: true, reads: [] } }, ...more },
    ...scripts({ first: "", one: 'mkdir -p out; cp "$HANK_ITEM" out', two: "", sum: "cat out/* > known" }),
    ...DOCS,
  });
}

describe("a loop with no item", () => {
  test.each([
    ["docs/*", 'write "read_only_data_source/docs/*"', ["first"]],
    ["./data/docs/*.md", 'write "read_only_data_source/docs/*.md"', ["first"]],
    ["<%DATA_DIR%>/docs/*", 'write "read_only_data_source/docs/*"', ["first"]],
    ["read_only_data_source/made/*", 'for the files in the workspace, write "made/*"', ["first"]],
    ["read_only_data_source/apps/*", "a folder is no item", []],
    ["read_only_data_source/**", "raise the loop's limit", []],
  ])("stops the run where %s is a slip, as early as that is known", async (each, remedy, calls) => {
    const project = audit(each, "mkdir made; touch made/a");
    const { code, json } = await project.run("x");
    expect([code, json.remedy, project.calls()]).toEqual([1, expect.stringContaining(remedy), calls]);
  });

  test("is passed over where an earlier step left its folder empty, on a new machine too", async () => {
    const project = audit("docs/*", "mkdir docs out; touch out/none");
    const remote = ["--remote", "origin.git", "--branch", "b"];
    await project.run("x", ...remote, "--until", "first");
    expect((await project.run("y", ...remote)).json).toMatchObject({ whole: true });
  });
});

test("an item names its iteration for --only, --until and rollback", async () => {
  const project = audit("read_only_data_source/docs/*");
  expect(await project.run("x", "--until", "one#d.md")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("its items are read_only_data_source/docs/a.md"),
  });
  expect(project.calls()).toEqual([]);
  await project.run("x", "--until", "./docs/a.md");
  expect(project.calls()).toEqual(["first", "one#0", "two#0"]);
  await project.run("x", "--only", "one#c.md");
  expect(project.calls()).toEqual(["one#2"]);
  await project.run("x", "--only", "a.md");
  expect(project.calls()).toEqual(["one#0", "two#0"]);

  await project.run("x");
  expect((await project.hank("rollback", "two#docs/b.md", "-e", "x")).stdout).toContain("two#1");
});

test("a trial is partial, leaves nothing for the next run, and its iterations are not paid for again", async () => {
  const project = audit("items/*", "cp -R read_only_data_source/docs items", { carry: ["known"] });
  expect((await project.run("x", "--items", "z*")).json.remedy).toBe(
    "its items are items/a.md, items/b.md, items/c.md",
  );
  project.calls();

  const trial = await project.run("x", "--items", "*.md", "--items", "!{a,c}.md", "--fail-on", "partial");
  expect([trial.code, project.calls()]).toEqual([1, ["one#0", "two#0", "sum"]]);
  expect(trial.json).toMatchObject({ status: "completed", whole: false, missing: [{ kind: "trial" }] });

  const whole = await project.run("x", "--jobs", "1", "--output", "result");
  expect([whole.json.whole, project.calls()]).toEqual([true, ["one#0", "two#0", "one#2", "two#2", "sum"]]);
  expect(project.files("x").workspace).not.toHaveProperty(["previous/known"]);

  await project.run("x", "--items", "b.md", "--output", "result");
  expect(existsSync(join(project.cwd, "result/out/a.md"))).toBe(true);
});

test("one codon's model outranks its loop's, and that the bare one", async () => {
  const project = rehearsals({
    ...hankOf(codon("first"), loop("all", 1, [codon("one"), codon("two")]), codon("last")),
    ...sidecar({}),
  });
  const models = ["one=opus", "sonnet", "all=haiku", "last="].flatMap((choice) => ["--model", choice]);
  expect((await project.run("x", ...models)).json.codons.map(({ model }) => model)).toEqual([
    "sonnet",
    "opus",
    "haiku",
    "sonnet",
  ]);
  expect(await project.run("x", "-m", "frist=opus")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"first"?'),
  });
  expect((await project.run("x", "-m", "first=")).json.redo.reason).toBe("its model changed");
  expect((await project.run("x", "-m", "first=nonsense")).stderr).toContain('the model "nonsense" for "first"');
});
