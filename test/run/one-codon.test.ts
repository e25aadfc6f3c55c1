import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codon, loop } from "../support/hanks.js";
import { rehearsed, statuses } from "../support/workbench.js";

const saving = (id: string, fields: object = {}) => codon(id, { checkpointedFiles: ["*.md"], ...fields });
const WRITE = 'echo done > "$HANK_CODON_ID.md"';
const scripts = { a: WRITE, b: WRITE, c: WRITE };
const ran = (result) => statuses(result).filter((line) => line.endsWith(" completed"));

function edit({ cwd }, from: string, to: string) {
  const file = join(cwd, "hank/hank.json");
  writeFileSync(file, readFileSync(file, "utf8").replace(from, to));
}

test("--until pauses after the codon, whether it runs or is reused, and the next run goes on", async () => {
  const bench = rehearsed([saving("a"), saving("b"), saving("c")], { scripts });
  const plan = await bench.hank("plan", "hank", "--data", "data", "--rehearse", "--until", "b", "--json");
  expect(plan.json.steps.map(({ id }) => id)).toEqual(["a", "b"]);
  const first = await bench.run("--until", "b");
  expect([first.code, first.json.reason, ran(first)]).toEqual([3, "until", ["a completed", "b completed"]]);
  const again = await bench.run("--until", "a");
  expect([again.code, ran(again)]).toEqual([3, []]);
  const rest = await bench.run();
  expect([rest.code, statuses(rest)]).toEqual([0, ["a reused", "b reused", "c completed"]]);
});

test("--only refuses where an earlier codon would have to run, and loses nothing", async () => {
  const bench = rehearsed([saving("a"), saving("b"), saving("c")], { scripts });
  const refusal = { code: 1, stderr: expect.stringMatching(/"a" would have to run.*--until b/s) };
  expect(await bench.run("--only", "b")).toMatchObject(refusal);
  await bench.run();
  edit(bench, "Do a.", "Do it.");
  expect(await bench.run("--only", "b")).toMatchObject(refusal);
  edit(bench, "Do it.", "Do a.");
  expect(statuses(await bench.run())).toEqual(["a reused", "b reused", "c reused"]);
});

test("the codons after --only take its new files", async () => {
  const bench = rehearsed([saving("a"), saving("b")], {
    scripts: { a: "echo $$ $(od -N8 -x /dev/urandom) > a.md", b: "cp a.md b.md" },
  });
  await bench.run();
  const before = bench.read("a.md");
  expect(ran(await bench.run("--only", "a"))).toEqual(["a completed"]);
  expect(statuses(await bench.run())).toEqual(["a reused", "b completed"]);
  expect(bench.read("b.md")).not.toBe(before);
});

test.each([false, true])(
  "a loop's codon means its first iteration, unless one is named (parallel: %s)",
  async (parallel) => {
    const body = ["a", "b"].map((id) => saving(id, { onFailure: "abort", archiveOnSuccess: ["*.md"] }));
    const bench = rehearsed([loop("l", 3, body), saving("c")], { scripts, sidecar: { l: { parallel } } });
    expect(ran(await bench.run("--only", "a"))).toEqual(["a#0 completed"]);
    expect(ran(await bench.run("--until", "b#1"))).toEqual(["b#0 completed", "a#1 completed", "b#1 completed"]);
    expect(ran(await bench.run("--only", "b#1"))).toEqual(["b#1 completed"]);
    expect(ran(await bench.run())).toEqual(["a#2 completed", "b#2 completed", "c completed"]);
  },
);

test.each([
  [["--only", "draff"], 'did you mean "draft"?'],
  [["--until", "draft", "--only", "draft"], "--until and --only"],
])("%j is bad usage, before anything runs", async (flags, words) => {
  const bench = rehearsed([saving("draft")]);
  expect(await bench.run(...flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
});

test.each([false, true])("so is an iteration for which an each loop has no file (parallel: %s)", async (parallel) => {
  const bench = rehearsed([loop("l", 9, [codon("a")])], {
    sidecar: { l: { parallel, each: "read_only_data_source/*" } },
  });
  expect(await bench.run("--only", "a#1")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/no iteration 1.*0 to 0/s),
  });
});

test("--only on the last codon pauses too, so that it can be repeated after a codon that each new run redoes", async () => {
  const bench = rehearsed([saving("a"), saving("b")], { scripts, sidecar: { a: { reuse: false } } });
  await bench.run("--until", "a");
  for (const _ of [1, 2]) expect(ran(await bench.run("--only", "b"))).toEqual(["b completed"]);
  const last = await bench.run();
  expect([last.code, ran(last)]).toEqual([0, []]);
});
