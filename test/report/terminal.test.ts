import { PassThrough } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { createSecrets } from "../../src/base/gate/secrets.js";
import { applyEvent, foldEvents } from "../../src/report/fold.js";
import { createProgress } from "../../src/report/progress.js";
import { renderCheckpoints, renderStatus } from "../../src/report/status.js";
import { codon, Journal, loop, sha } from "./journal.js";

const SECRET = "sk-made-up-0123456789";

/** What is printed for the journal's latest run. */
function printed({ events }: Journal, { isTTY = false, env = {}, review = undefined } = {}) {
  const output = Object.assign(new PassThrough({ highWaterMark: 2 ** 24 }), { isTTY });
  const from = events.findLastIndex(({ type }) => type === "run.started");
  const state = foldEvents(events.slice(0, from));
  const progress = createProgress(output, state, { secrets: createSecrets([SECRET]), env });
  for (const event of events.slice(from)) {
    applyEvent(state, event);
    progress.show(event);
  }
  progress.conclude({ review });
  progress.close();
  return String(output.read());
}

function secondRun() {
  const journal = new Journal([codon("a"), codon("build")]).start().run("a").run("build").end();
  journal.start({ reused: ["a"], redo: { codonId: "build", reason: "its prompt changed" } });
  journal.begin("build").task("build", "1", "done").call("build", 0.25, 150_000);
  journal.emit("context.reset", {
    codonId: "build",
    kind: "compact",
    boundary: "task",
    checkpoint: "",
    tokensBefore: 150_000,
    tokensAfter: 9500,
  });
  const budgetExceeded = { currency: "cost", limit: 0.2, used: 0.25 } as const;
  return journal
    .finish("build", { status: "truncated", budgetExceeded, files: { "out.md": "" } })
    .end({ status: "completed" }, 0.25);
}

test("a log tells of reuse, tasks, resets and truncation in plain lines", () => {
  expect(printed(secondRun())).toMatchInlineSnapshot(`
    "Demo (run 2, commit 1f1ebb7, isolated by bubblewrap)

    ↺ a  reused  from 2026-03-01 12:00 UTC
    Redone from build: its prompt changed.
    ▸ build  The build codon · haiku
      build: task 1 started: Task 1
      build: task 1 done: Task 1
      build: context compacted between tasks, 150k → 9.5k tokens
    ! build  truncated  3.0s  $0.25  context 75%  1 of 3 tasks  1 reset  → out.md
      build: cut short by its cost budget ($0.25 of $0.20)

    Partial, with 1 codon truncated: 2 codons, 1m 05s, $0.25 ($0.50 over 2 runs)
    Reused 1 codon from 2026-03-01 12:00 UTC, which saved $0.25 and 3.0s.
    "
  `);
});

test("a terminal shows a row for the codon at work, and erases it when the codon is done", () => {
  const text = printed(secondRun(), { isTTY: true });
  expect(stripVTControlCharacters(text)).toMatch(/⠋ build .*task 1/);
  const [, afterLastErase = ""] = /.*\[1F.\[J(.*)/s.exec(text) ?? [];
  expect(afterLastErase).toContain("build  truncated");
  expect(afterLastErase).not.toContain("⠋");
  expect(printed(secondRun(), { isTTY: true, env: { NO_COLOR: "1" } })).not.toMatch(/\[\d+m/);
  expect(printed(secondRun(), { isTTY: true, env: { CI: "true" } })).toBe(printed(secondRun()));
});

test("a review's closing line has its verdict, and is not green over an error", () => {
  const journal = new Journal([codon("a")]).start().run("a").end();
  const review = { findings: [{ severity: "error" }], dismissed: 0, unreviewed: [], problems: [] };
  expect(printed(journal, { isTTY: true, review })).toMatch(/\[31mCompleted: 1 codon, .*\. Review: 1 error/);
  expect(renderStatus(journal.state, { review })).toMatch(/\nCompleted: .*\. Review: 1 error\n/);
});

test("a rehearsal says so at its start and its end, and shows no cost", () => {
  const text = printed(
    new Journal([codon("a")]).start({ rehearsal: true }).run("a", { cost: 0 }).end({ status: "completed" }, 0),
  );
  expect(text).toMatch(/Rehearsal: .*No model was called[\s\S]*rehearsal, nothing spent/);
  expect(text).not.toContain("$");
});

test("an unknown cost is never shown as nothing", () => {
  const journal = new Journal([codon("a")]).start().run("a", { cost: null }).end({ status: "completed" }, null);
  for (const text of [printed(journal), renderStatus(journal.state)]) {
    expect(text.match(/cost unknown/g)).toHaveLength(2);
    expect(text).not.toContain("$0");
  }
});

test("what a rig prints cannot command the runner, show a secret or flood the log", () => {
  const journal = new Journal([codon("a")]).start().begin("a");
  const lines = ["x ##[error]boom", "a\r::add-mask::a", `\x1b[2J${SECRET}`, ...Array(2000).fill("more")];
  for (const line of lines) journal.emit("rig.output", { codonId: "a", stream: "stdout", line, commandIndex: 0 });
  const text = printed(journal.end({ status: "failed", message: `it said\n::error::${SECRET}` }));
  expect(text).toContain("boom");
  expect(text).not.toMatch(/##\[|^\s*::|\[2J|sk-made-up/m);
  expect(text.split("\n").length).toBeLessThan(520);
});

test("status folds a long loop, and says what the run waits for", () => {
  const journal = new Journal([loop("batch", 40, codon("x")), codon("last")]).start();
  for (let index = 0; index < 20; index++) journal.run(`x#${index}`, index === 7 ? { status: "truncated" } : {});
  journal.end({ status: "paused", reason: "question", codonId: "x#20", checkpoint: sha(""), file: "QUESTION.md" });
  expect(renderStatus(journal.state)).toMatchInlineSnapshot(`
    "Demo (run 1, commit d5c094b, isolated by bubblewrap)

    ⟳ batch  19 completed, 1 truncated, 20 pending
    ! x#7   truncated  3.0s  $0.25
      x#7: cut short by its budget
    · last  pending

    x#20 has a question: 20 of 41 codons, 1m 05s, $0.50
    Read QUESTION.md, then run \`hank answer TEXT\` and run the hank again.
    "
  `);
  journal.emit("run.steered", { action: "answer", detail: "x#20", by: "ada", kept: [] });
  expect(renderStatus(journal.state)).toMatch(/Ready to go on.*\nAnswered the question of x#20 \(ada\)/);
});

test("a skip ends the wait for an answer only if it names the task that asked", () => {
  const journal = new Journal([codon("a"), codon("b")]).start().begin("a").task("a", "1");
  journal.end({ status: "paused", reason: "question", codonId: "a", checkpoint: sha("") });
  const afterSkipping = (detail: string) =>
    renderStatus(journal.emit("run.steered", { action: "skip", detail, kept: [] }).state);
  expect(afterSkipping("a/2")).toContain("a has a question");
  expect(afterSkipping("a/1")).toContain("Ready to go on");
});

test("status does not claim that a run without an end is alive", () => {
  const { state } = new Journal([codon("a")]).start().begin("a");
  expect(renderStatus(state)).toContain("still going, or was killed");
  expect(renderStatus(state, {})).toMatch(/\nRunning: .*\n$/);
});

test("each checkpoint is listed as a rollback target", () => {
  const at = { time: "2026-03-01T12:00:00Z" };
  const record = { status: "completed", costUsd: null, durationMs: 61_000 } as const;
  expect(
    renderCheckpoints([
      { ...at, sha: sha("1"), kind: "start" },
      { ...at, sha: sha("2"), kind: "completed", codonId: "edit#0", record },
    ]),
  ).toMatchInlineSnapshot(`
    "356a192  2026-03-01 12:00 UTC  start
    da4b923  2026-03-01 12:00 UTC  edit#0:completed  completed, 1m 01s, cost unknown

    2 checkpoints. To go back to one: hank rollback ID, ID:KIND or COMMIT
    "
  `);
});
