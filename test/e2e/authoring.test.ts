import { describe, expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { git, writeTree } from "../support/files.js";
import { codon, command, loop } from "../support/hanks.js";
import { costing, live, programs, rehearsed, statuses } from "../support/workbench.js";

const saving = (id: string, fields: object = {}) => codon(id, { checkpointedFiles: ["*.md", "*.json"], ...fields });
const write = (path: string, content: string) => ({ write: { path, content } });
const asked = ({ requests }) => requests.filter(({ step }) => step === 0).map(({ prompt }) => prompt);

describe.for(programs())("on $title", ({ model, missing }) => {
  test("what is wrong goes back to the same conversation, in its own iteration of a parallel loop", async ({
    skip,
  }) => {
    skip(Boolean(missing), missing);
    // Iteration 0 leaves a trailing comma, and iteration 1 a file that fails `verify`.
    const first = `if [ $HANK_ITERATION = 0 ]; then printf '[0,]'; else printf '[]'; fi`;
    const script = ({ prompt, step }) =>
      step > 0 ? "Done." : { bash: `${prompt === "Do a." ? first : 'printf "[$HANK_ITERATION]"'} > rows.json` };
    const verify = 'grep -q $HANK_ITERATION rows.json || { echo "row $HANK_ITERATION is missing"; exit 1; }';
    const bench = await live([loop("l", 2, [saving("a", { model, archiveOnSuccess: ["rows.json"] })])], script, {
      sidecar: { l: { parallel: true }, a: { expects: { schemas: { "rows.json": "rows.schema.json" }, verify } } },
      files: { "hank/rows.schema.json": { type: "array" } },
    });
    expect(statuses(await bench.run())).toEqual(["a#0 completed", "a#1 completed"]);
    expect(bench.archive()).toEqual({ "l-0/a-0/rows.json": "[0]", "l-1/a-1/rows.json": "[1]" });
    const repairs = bench.model.requests.filter(({ prompt, step }) => prompt !== "Do a." && step === 0);
    expect(
      repairs
        .map(({ text }) => /Do a\..*(not valid JSON at line 1, column 3|row 1 is missing)/s.exec(text)?.[1])
        .sort(),
    ).toEqual(["not valid JSON at line 1, column 3", "row 1 is missing"]);
  });

  test("an agent that only chats fails before the next codon is paid for, and is asked anew", async ({ skip }) => {
    skip(Boolean(missing), missing);
    const steps = [saving("a", { model }), codon("b", { model })];
    const bench = await live(steps, () => "Here it is, in the chat.", {
      sidecar: { a: { expects: { files: ["a.md"] } } },
    });
    const { code, json } = await bench.run();
    expect([code, json.message]).toEqual([1, expect.stringMatching(/2 attempts.*a.md does not exist/s)]);
    expect(asked(bench.model)).toEqual(["Do a.", expect.stringContaining("a.md does not exist")]);

    bench.model.script = ({ prompt, step }) => (prompt === "Do a." && step === 0 ? write("a.md", "A") : "Done.");
    expect(statuses(await bench.run())).toEqual(["a completed", "b completed"]);
  });

  test("a missing handoff is asked for again, and not replayed", async ({ skip }) => {
    skip(Boolean(missing), missing);
    const bench = await live([codon("a", { model })], () => "In the chat.", { sidecar: { a: { handoff: "a.md" } } });
    expect(await bench.run()).toMatchObject({ code: 0, json: { warnings: [expect.stringContaining('"a.md"')] } });
    bench.model.script = ({ step }) => (step === 0 ? write("a.md", "A") : "Done.");
    expect([statuses(await bench.run()), bench.read("a.md")]).toEqual([["a completed"], "A"]);
  });
});

test("a codon that its budget cuts short fails if its contract is unmet, with no repair", async ({ skip }) => {
  const [{ missing }] = programs();
  skip(Boolean(missing), missing);
  const steps = [saving("a", { budget: { maxDollars: 0.01 } }), codon("b")];
  const sidecar = { a: { expects: { files: ["a.md"] } } };
  const bench = await live(steps, () => ({ bash: "true", usage: costing(0.02) }), { sidecar });
  const { code, json } = await bench.run();
  expect([code, json.message]).toEqual([1, expect.stringMatching(/budget.*a.md does not exist/s)]);
  expect(bench.model.requests).toHaveLength(1);
});

test("each failure and each gap is told with its true cause, and a failed beforeCopy with a remedy that works", async ({
  skip,
}) => {
  const [{ missing }] = programs();
  skip(Boolean(missing), missing);
  const steps = [
    loop("l", 5, [codon("item")]),
    codon("a", {
      promptText: "Read <%DATA_DIR%>/ci.log.",
      outputFiles: [{ beforeCopy: [command("grep Good a.md")], copy: ["a.md"] }],
    }),
    codon("b", { rigSetup: [command("cd read_only_data_source && git log")] }),
  ];
  const writing = (text) => (request) => (request.step === 0 ? write("a.md", text) : "Done.");
  const bench = await live(steps, writing("Bad."), {
    sidecar: { l: { each: "items/*" } },
    files: { ".gitignore": "*.log\n", "data/ci.log": "x", "data/items/1": "x" },
  });
  git(bench.cwd, "init");
  const hint = 'for the files in the data, write "read_only_data_source/items/*"';
  expect((await bench.hank("plan", "hank", "--data", "data")).stdout).toContain(hint);

  expect((await bench.run()).json).toMatchObject({
    status: "failed",
    costUsd: 0,
    remedy: expect.stringContaining(hint),
  });
  writeTree(bench.cwd, { "hank/hank.ci.json": { version: 1, steps: { l: { each: "none/*" } } } });

  const { json } = await bench.run();
  expect(json.warnings).toEqual([expect.stringMatching(/names ci.log, .*git ignores it/)]);
  expect(json.remedy).toContain('"hank restart"');
  await bench.hank("restart");
  bench.model.script = writing("Good.");
  expect((await bench.run()).json.remedy).toMatch(/^the data has no .git;.*"context": \["history"\]/);
  expect(bench.outputs()).toEqual({ "a.md": "Good." });

  const rehearsal = await hank(["run", "hank", "--data", "data", "--rehearse", "--json"], { cwd: bench.cwd });
  expect(rehearsal.json.remedy).toMatch(/^add rehearsal\/a\.sh, since/);
});

test("--until and --only pay for what they name and no more, in loops too", async ({ skip }) => {
  const [claude, pi] = programs();
  skip(Boolean(claude.missing || pi.missing), claude.missing || pi.missing);
  const [a, b, c] = [codon("a"), codon("b", { model: pi.model }), codon("c")];
  const bench = await live([loop("l", 2, [a]), loop("p", 5, [b]), c], () => "Done.", {
    sidecar: { p: { parallel: true, each: "read_only_data_source/*" } },
    files: { "data/b.txt": "b" },
  });
  async function paidFor(...flags: string[]) {
    const before = bench.model.requests.length;
    const result = await bench.run(...flags);
    const ran = statuses(result).flatMap((line) => /(.*) completed$/.exec(line)?.[1] ?? []);
    expect([result.code, result.json.reason, bench.model.requests.length - before]).toEqual([3, "until", ran.length]);
    return { ran, message: result.json.message };
  }
  expect(await paidFor("--until", "a")).toEqual({ ran: ["a#0"], message: '--until goes no further than "a#0"' });
  expect(await bench.run("--only", "b")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('"a#1" would have'),
  });
  for (const _ of [1, 2]) expect((await paidFor("--only", "a#1")).ran).toEqual(["a#1"]);
  expect((await paidFor("--only", "b#1")).ran).toEqual(["b#1"]);
  expect(await paidFor("--until", "c")).toEqual({
    ran: ["b#0", "c"],
    message: expect.stringContaining("a run without --until finishes at no cost"),
  });
  expect([(await bench.run()).code, bench.model.requests.length]).toEqual([0, 6]);
});

test("a rehearsal is held to the contract, and its script hears the complaint", async () => {
  const bench = rehearsed([saving("a")], {
    sidecar: { a: { expects: { files: ["a.md"] } } },
    scripts: { a: 'grep "does not exist" > a.md || rm a.md' },
  });
  expect([(await bench.run()).code, bench.read("a.md")]).toEqual([0, "a.md does not exist.\n"]);
});
