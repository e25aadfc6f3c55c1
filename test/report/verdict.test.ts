import { describe, expect, test } from "vitest";
import { createSecrets } from "../../src/base/gate/secrets.js";
import { renderComment } from "../../src/report/comment/render.js";
import { gatherContents } from "../../src/report/findings.js";
import { gatherHandoffs } from "../../src/report/handoffs.js";
import { buildReport } from "../../src/report/html/build.js";
import { toResult } from "../../src/report/result.js";
import { renderStatus } from "../../src/report/status.js";
import { type VerdictFacts, verdictOf } from "../../src/report/verdict.js";
import { codon, Journal, loop } from "./journal.js";

const one = (ending = {}, fields = {}) => new Journal([codon("a", fields)]).start().run("a", ending);
const said = (text: string) => one({ files: { "review.md": text } }).end();
const found = (...severities: string[]) => {
  const findings = severities.map((severity, line) => ({ path: "a.js", line: line + 1, severity, message: "look" }));
  return { files: { "findings.json": JSON.stringify(findings), "left.json": '["b.js"]' } };
};
const REVIEWS = { findings: "findings.json" };
const IGNORED = { status: "failed", failureIgnored: true, failureReason: { message: "no" } };

/** Two batches, and then a script that reports `b.js` as not reviewed. */
const batches = (...endings: object[]) =>
  new Journal([loop("l", 2, codon("a")), codon("b"), codon("c", { ...REVIEWS, unreviewed: "left.json" })])
    .start()
    .run("a#0", endings[0])
    .run("a#1", endings[1])
    .run("b", endings[2])
    .run("c", found())
    .end();

const RUNS = {
  whole: () => one().end(),
  skipped: () => one({ status: "skipped" }).end(),
  truncated: () => one({ status: "truncated" }).end(),
  ignored: () => one(IGNORED).end(),
  "ignored, and reused": () =>
    one(IGNORED)
      .end()
      .start({ reused: ["a"] })
      .end(),
  "no handoff": () => one().emit("error", { message: "it is missing", codon: "a", code: "handoff" }).end(),
  "no handoff, as 1.0 stored it": () => one().warn('its handoff, "a.md", is missing or empty', "a").end(),
  "handoff withheld": () =>
    one({}, { handoff: "a.md" })
      .emit("error", { message: "workspace/a.md holds a secret", codon: "a", code: "withheld" })
      .end(),
  "old submodule": () => one().emit("error", { message: "the submodule is old", code: "input" }).end(),
  "loop cut": () =>
    new Journal([loop("l", 3, codon("a", REVIEWS))])
      .start()
      .run("a#0", found())
      .emit("loop.iteration.completed", {
        loopId: "l",
        iteration: 0,
        isFinal: true,
        terminationReason: "budget_exceeded",
      })
      .end(),
  "not ready": () => said("**Not ready.** A test is missing."),
  clean: () => one(found(), REVIEWS).end(),
  warning: () => one(found("warning"), REVIEWS).end(),
  error: () => one(found("error", "notice"), REVIEWS).end(),
  unreviewed: () => one(found("notice"), { ...REVIEWS, unreviewed: "left.json" }).end(),
  unreadable: () => one({}, REVIEWS).end(),
  "one batch lost": () => batches(IGNORED, {}, IGNORED),
  "all batches lost": () => batches(IGNORED, IGNORED, {}),
  "only reviewer lost": () => one(IGNORED, REVIEWS).end(),
  failed: () => one().end({ status: "failed", codonId: "a", message: "no" }),
  cancelled: () => one().end({ status: "cancelled" }),
  ceiling: () => one().end({ status: "paused", reason: "cost", message: "spent" }),
  waiting: () => one().end({ status: "paused", reason: "approval", codonId: "a", checkpoint: "abcd" }),
  "rolled back": () => one().end().emit("run.steered", { action: "rollback", kept: [] }),
};

const problem = { message: "it went wrong" };
const to = (place: string, evenIfPartial = false) => ({ change: { to: place, evenIfPartial } });

async function judge(journal: Journal, more: VerdictFacts = {}) {
  const facts = { ...(await gatherContents(journal)), ...more };
  return { facts, verdict: verdictOf(journal.state, facts) };
}

test.each([
  ["whole", {}, "success: Passed", []],
  ["whole", { failOn: "partial", ...to("commit") }, "success: Passed", ["ready"]],
  ["whole", { ...to("checkout"), fault: problem }, "failure: Failed", ["fails"]],
  ["whole", { ...to("commit"), superseded: problem }, "error: Superseded by a newer run", []],
  ["skipped", to("commit"), "success: Passed, with 1 codon skipped", ["ready"]],
  ["truncated", {}, "success: Partial, with 1 codon truncated", []],
  ["truncated", { failOn: "error" }, "failure: Partial, with 1 codon truncated", ["fails"]],
  ["truncated", to("commit"), "failure: Partial, with 1 codon truncated. Not delivered", ["fails"]],
  ["truncated", to("checkout"), "failure: Partial, with 1 codon truncated. Not delivered", ["fails"]],
  ["truncated", to("commit", true), "success: Partial, with 1 codon truncated", ["ready"]],
  ["truncated", to("pull-request"), "success: Partial, with 1 codon truncated", ["draft"]],
  ["ignored", {}, "success: Partial, with 1 failure ignored", []],
  ["ignored, and reused", {}, "success: Partial, with 1 failure ignored", []],
  ["no handoff", {}, "success: Partial, with 1 handoff missing", []],
  ["no handoff, as 1.0 stored it", {}, "success: Partial, with 1 handoff missing", []],
  ["handoff withheld", {}, "success: Partial, with 1 handoff missing", []],
  ["whole", { unreadInputs: ["no logs"] }, "success: Partial, with 1 input that agents did not get", []],
  ["old submodule", {}, "success: Partial, with 1 input that agents did not get", []],
  ["loop cut", { failOn: "error" }, "failure: Partial, with 1 loop cut short. Nothing found so far", ["fails"]],
  ["not ready", {}, "success: Not ready", []],
  ["not ready", { failOn: "partial" }, "failure: Not ready", ["fails"]],
  ["not ready", to("commit"), "failure: Not ready. Not delivered", ["fails"]],
  ["not ready", to("pull-request", true), "success: Not ready", ["draft"]],
  ["clean", { failOn: "notice" }, "success: No findings", []],
  ["warning", { failOn: "error" }, "success: 1 warning", []],
  ["warning", { failOn: "warning" }, "failure: 1 warning", ["fails"]],
  ["warning", { failOn: "notice" }, "failure: 1 warning", ["fails"]],
  ["error", { failOn: "partial" }, "success: 1 error, 1 notice", []],
  ["unreviewed", { failOn: "error" }, "failure: Partial, with 1 file not reviewed. 1 notice so far", ["fails"]],
  ["unreadable", { failOn: "error" }, "failure: Partial, with findings that could not be read", ["fails"]],
  ["one batch lost", {}, "success: Partial, with 2 failures ignored and 1 file not reviewed. Nothing found so far", []],
  ["all batches lost", {}, "failure: Failed, with nothing reviewed", ["fails"]],
  [
    "all batches lost",
    { judgedAs: "partial" },
    "success: Partial, with 2 failures ignored and 1 file not reviewed. Nothing found so far",
    [],
  ],
  ["ignored", { followsUp: true, remembers: true, judgedAs: "clean", failOn: "error" }, "success: Passed", []],
  [
    "ignored",
    { followsUp: true, judgedAs: "clean", failOn: "error" },
    "failure: Partial, with 1 failure ignored",
    ["fails"],
  ],
  [
    "ignored",
    { followsUp: true, remembers: true, judgedAs: "partial" },
    "success: Partial, with 1 failure ignored",
    [],
  ],
  [
    "one batch lost",
    { followsUp: true, remembers: true, judgedAs: "clean" },
    "success: Partial, with 1 file not reviewed. Nothing found so far",
    [],
  ],
  ["only reviewer lost", {}, "failure: Failed, with nothing reviewed", ["fails"]],
  ["failed", to("pull-request"), "failure: Failed", ["fails"]],
  ["cancelled", {}, "error: Cancelled", ["fails"]],
  ["ceiling", {}, "failure: Paused at the cost ceiling", ["fails"]],
  ["waiting", {}, "pending: Waiting for approval", []],
  ["waiting", { unheard: problem }, "failure: Waiting for approval", ["fails"]],
])("%s, with %j, is %j %j", async (name, facts, status, effects) => {
  const { commitStatus, failure, delivery } = (await judge(RUNS[name](), facts)).verdict;
  expect(`${commitStatus.state}: ${commitStatus.description}`).toBe(status);
  expect([failure && "fails", delivery].filter(Boolean)).toEqual(effects);
});

test.each([
  ["\ufeffNOT READY", true],
  ["__Not ready__: one test fails", true],
  ["# Review\r\n\r\n❌ **Not** ready", true],
  ["**Verdict:** not ready", true],
  ["**Ready.** The first draft was not ready.", false],
  ["Not readying the cache is the bug.", false],
])("a critic's %j means not ready: %s", async (text, isNotReady) => {
  expect((await judge(said(text))).verdict.isWhole).toBe(!isNotReady);
});

describe("no view disagrees with the verdict", () => {
  const CIRCUMSTANCES = [{}, { failOn: "warning" }, to("commit"), to("checkout", true), { fault: problem }];

  test.each(Object.keys(RUNS))("of a run that is %s", async (name) => {
    for (const more of [...CIRCUMSTANCES, { superseded: problem }, { unheard: problem }]) {
      const journal = RUNS[name]();
      const { state } = journal;
      const { facts, verdict } = await judge(journal, more);
      const files = await gatherHandoffs(journal.store, state);
      const view = { ...facts, state, files, links: {}, notes: [], secrets: createSecrets() };
      const [headline] = renderComment(view).split("\n");
      const page = buildReport(state, { files, archive: [], changes: new Map(), transcripts: new Map() }, facts);
      const { status, whole, missing } = toResult(state, facts);
      const isGreen = verdict.commitStatus.state === "success";

      expect(headline.replaceAll("\\", "")).toContain(verdict.title);
      expect(page.outcome).toMatchObject({ title: verdict.title, tone: verdict.tone });
      expect(renderStatus(state, facts)).toContain(`\n${verdict.outcome ?? verdict.title}: `);
      expect([status, whole, missing]).toEqual([verdict.status, verdict.isWhole, verdict.missing]);
      if (isGreen) expect([status, verdict.failure]).toEqual(["completed", undefined]);
      if (headline.includes("✅")) expect([isGreen, whole]).toEqual([true, true]);
      if (/Passed|No findings/.test(verdict.commitStatus.description + headline)) expect(whole).toBe(true);
    }
  });
});
