import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hankOf, REMOTE, rehearsals, scripts, sidecar, statuses } from "../support/execution.js";
import { git, readTree, type Tree } from "../support/files.js";
import { codon, loop } from "../support/hanks.js";
import { lacks } from "../support/tools.js";
import { live } from "../support/workbench.js";

describe("an each loop over the data", () => {
  const work = (limit: number) => hankOf(loop("map", limit, [codon("w", { checkpointedFiles: ["*.out"] })]));
  const over = (parallel: boolean, items: Tree) =>
    rehearsals({
      ...work(2),
      ...sidecar({ map: { each: "read_only_data_source/items/*", parallel, reads: ["input.txt"] } }),
      ...scripts({ w: 'cp "$HANK_ITEM" "$(basename "$HANK_ITEM").out"' }),
      ...items,
    });

  test.each([true, false])("notices a changed item that reads leaves out (parallel: %s)", async (parallel) => {
    const project = over(parallel, { "data/items/a": "a", "data/items/b": "b" });
    await project.run("x");
    project.calls();
    project.edit({ "data/items/b": "new" });
    expect((await project.run("x")).json.redo.reason).toBe("items/b changed");
    expect(project.calls()).toEqual(["w#1"]);
    expect(project.files("x").workspace).toMatchObject({ "a.out": "a", "b.out": "new" });
  });

  test("pays only for the new item after its limit was raised to admit it", async () => {
    const project = over(true, { "data/items/a": "a", "data/items/b": "b" });
    await project.run("x");
    project.calls();
    project.edit({ ...work(3), "data/items/c": "c" });
    expect((await project.plan("x")).json.steps).toMatchObject([{ id: "map", reusedIterations: 2 }]);
    await project.run("x");
    expect(project.calls()).toEqual(["w#2"]);
  });
});

test.each([{ each: "*.item" }, {}])("a plan counts the finished iterations of a parallel loop (%j)", async (each) => {
  const project = rehearsals({
    ...hankOf(codon("a", { checkpointedFiles: ["*.item"] }), loop("map", 3, [codon("w")])),
    ...sidecar({ map: { ...each, parallel: true } }),
    ...scripts({ a: "touch 0.item 1.item 2.item", w: '[ "$HANK_ITERATION" != 2 ]' }),
  });
  await project.run("first", ...REMOTE);
  expect((await project.plan("second", ...REMOTE)).json.steps[1]).toMatchObject({ id: "map", reusedIterations: 2 });
});

describe("a file that no checkpoint holds", () => {
  const hank = (a: string, b: string) =>
    hankOf(codon("a", { promptText: a }), codon("b", { promptText: `${b} notes.txt` }));
  const files = { ...hank("one", "Extend"), ...scripts({ a: "head -c 3 > notes.txt", b: "printf +b >> notes.txt" }) };

  test("goes back to what the kept codons left when a later one is redone", async () => {
    const project = rehearsals(files);
    await project.run("x");
    project.edit(hank("one", "Lengthen"));
    expect(statuses(await project.run("x"))).toEqual({ a: "reused", b: "completed" });
    expect(project.files("x").workspace["notes.txt"]).toBe("one+b");
    await project.hank("rollback", "a", "-e", "x");
    await project.run("x");
    expect(project.files("x").workspace["notes.txt"]).toBe("one+b");
  });

  test("may be a link, which outlasts a rebuild too", async () => {
    const links = { a: "echo 1 > v1; mkdir bin; ln -s v1 latest; ln -s ../v1 bin/tool", b: "cat latest bin/tool" };
    const project = rehearsals({ ...hank("one", "Extend"), ...scripts(links) });
    await project.run("x");
    project.edit(hank("one", "Lengthen"));
    expect(statuses(await project.run("x"))).toEqual({ a: "reused", b: "completed" });
  });

  test("is not taken from an older run on this machine", async () => {
    const project = rehearsals(files);
    await project.run("first", ...REMOTE);
    project.edit(hank("two", "Extend"));
    await project.run("second", ...REMOTE);
    project.edit(hank("two", "Lengthen"));
    await project.run("first", ...REMOTE);
    expect(project.files("first").workspace["notes.txt"]).toBe("two+b");
  });
});

test("a file edited before an approval outlasts the next codon's failure, on any machine", async () => {
  const project = rehearsals({
    ...hankOf(codon("a", { checkpointedFiles: ["*.md"] }), codon("b")),
    ...sidecar({ a: { approval: true } }),
    ...scripts({ a: "echo draft > design.md", b: "exit 1" }),
  });
  await project.run("first", ...REMOTE);
  project.edit({ "first/agentRoot/design.md": "corrected" });
  await project.hank("approve", "-e", "first");
  expect((await project.run("first", ...REMOTE)).json.warnings).toEqual([]);
  project.edit(scripts({ b: "cp design.md built.md" }));
  expect(statuses(await project.run("second", ...REMOTE))).toEqual({ a: "reused", b: "completed" });
  expect(project.files("second").workspace["built.md"]).toBe("corrected");
});

test("a run that goes back before a person's edit says that it is undone", async () => {
  const project = rehearsals({ ...hankOf(codon("a"), codon("b")), ...scripts({ a: "echo draft > design.md" }) });
  await project.run("first");
  project.edit({ "first/agentRoot/design.md": "corrected" });
  const { json } = await project.run("first", "--only", "b");
  expect(json.warnings).toEqual([
    expect.stringContaining('your edits of design.md were undone, because they came after "b"'),
  ]);
});

describe("--output", () => {
  const writes = (body: string) => scripts({ a: body });
  const hank = hankOf(codon("a", { outputFiles: [{ copy: ["*.md"] }] }));

  test("holds the latest outputs under their own names, and spares what the user wrote", async () => {
    const project = rehearsals({ ...hank, ...writes("printf 1 | tee r.md gone.md edited.md") });
    await project.run("x", "-o", "out");
    project.edit({ ...writes("printf 2 | tee r.md edited.md"), "out/edited.md": "mine" });
    await project.run("x", "-o", "out");
    project.edit(writes("printf 3 | tee r.md edited.md"));
    await project.run("x", "-o", "out");
    expect(readTree(join(project.cwd, "out"))).toEqual({ "r.md": "3", "edited.md": "mine", "edited_1.md": "3" });
  });

  test("does not void the work that it holds when it is the data directory", async () => {
    const project = rehearsals({ ...hank, ...writes("echo 1 > r.md") });
    await project.run("x", "-o", "data");
    expect(statuses(await project.run("x", "-o", "data"))).toEqual({ a: "reused" });
  });
});

describe("--workspace repo", () => {
  const REPO = ["--workspace", "repo"];
  function repository(steps: object) {
    const project = rehearsals({
      ...hankOf(codon("a"), codon("b")),
      ...sidecar(steps),
      ...scripts({ a: "echo a >> a.txt", b: "cp code.txt seen.txt" }),
      ".gitignore": "log\norigin.git\n",
      "code.txt": "old",
      "a.txt": "start\n",
    });
    git(project.cwd, "init", "--quiet");
    return { ...project, read: (path: string) => readFileSync(join(project.cwd, path), "utf8") };
  }

  test("does not take its own applied change for a new input", async () => {
    const project = repository({});
    await project.run("x", ...REPO);
    const again = await project.run("x", ...REPO);
    expect(statuses(again), again.json.redo?.reason).toEqual({ a: "reused", b: "reused" });
    expect(again.json.warnings.join()).not.toContain("does not apply");
    expect(project.read("a.txt")).toBe("start\na\n");
  });

  test.each([
    ["a change during a pause is seen, and is approved anew", { "code.txt": "new" }, "start\na\n"],
    ["a codon runs again when a file that it edited changed", { "code.txt": "new", "a.txt": "" }, "a\n"],
  ])("%s", async (_, change, text) => {
    const project = repository({ a: { reads: ["docs/**"], approval: true } });
    await project.run("x", ...REPO);
    await project.hank("approve", "-e", "x");
    project.edit(change);
    expect(statuses(await project.run("x", ...REPO)).a).toBe("completed");
    await project.hank("approve", "-e", "x");
    await project.run("x", ...REPO);
    expect([project.read("a.txt"), project.read("seen.txt")]).toEqual([text, "new"]);
  });
});

test("another hank's branch is refused, while the same hank may come from another directory", async () => {
  const project = rehearsals({ ...hankOf(codon("a")), "moved/hank.json": { hank: [codon("a")] } });
  project.edit({ "other/hank.json": { hank: [codon("a", { promptText: "Something else." })] } });
  const flags = ["--rehearse", "--json", "--data", "data", ...REMOTE];
  await project.hank("run", "h", ...flags);
  expect(statuses(await project.hank("run", "moved", ...flags))).toEqual({ a: "reused" });

  const tip = git(project.cwd, "--git-dir=origin.git", "rev-parse", "hank/test");
  for (const command of ["plan", "run"]) {
    const refused = await project.hank(command, "other", ...flags);
    expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/another hank.*--start-new/s) });
  }
  expect(git(project.cwd, "--git-dir=origin.git", "rev-parse", "hank/test")).toBe(tip);
  expect((await project.hank("run", "other", ...flags, "--start-new")).code).toBe(0);
});

test.skipIf(lacks("claude"))(
  "a rehearsal is refused on a live run's checkpoints, which a retry still reuses",
  async () => {
    const bench = await live([codon("a")], () => ({ text: "Done." }));
    await bench.run();
    expect(await bench.run("--rehearse")).toMatchObject({ code: 1, stderr: expect.stringContaining("--start-new") });
    expect(statuses(await bench.hank("retry", "--json"))).toEqual({ a: "reused" });
  },
);

test("a skip shows in the plan, outlasts new data, and ends when its codon is edited", async () => {
  const project = rehearsals({ ...hankOf(codon("a"), codon("b")), ...scripts({ b: "exit 1" }) });
  await project.run("x");
  await project.hank("skip", "b", "-e", "x");
  expect((await project.plan("x")).json.steps[1]).toEqual({ id: "b", action: "skip" });
  await project.run("x");
  project.edit({ "data/input.txt": "new" });
  expect(statuses(await project.run("x"))).toEqual({ a: "completed", b: "skipped" });
  project.edit(scripts({ b: "true" }));
  expect(statuses(await project.run("x"))).toEqual({ a: "reused", b: "completed" });
});
