import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { renderEvalComment } from "../../src/report/eval/comment.js";
import { matchFindings } from "../../src/report/eval/matching.js";
import { renderEvalPage } from "../../src/report/eval/page.js";
import { foldEval } from "../../src/report/eval/result.js";
import { chanceOf, rateOf } from "../../src/report/eval/statistics.js";
import { renderEvalText } from "../../src/report/eval/text.js";
import { headlineOf } from "../../src/report/eval/wording.js";

const SAMPLES = {
  "+": { status: "passed", reasons: [] },
  "-": { status: "failed", reasons: ["it failed"] },
  $: { status: "not-run", stop: "cost", reasons: ["the ceiling"] },
  "!": { status: "not-run", stop: "fault", reasons: ["overloaded"] },
};

/** Two digits are a failed review with 10 faults to find: how many it found, and its false alarms. `x` is one that crashed. */
function sampleOf(sign: string) {
  if (sign === "x") return { ...SAMPLES["-"], findings: { expected: 10, reported: 0, matched: 0 } };
  const [matched, falseAlarms] = [...sign].map(Number);
  const findings = { expected: 10, reported: matched + falseAlarms, matched, falseAlarms };
  return SAMPLES[sign] ?? { ...SAMPLES["-"], findings };
}

/** A row for each case, such as `++ +-`: a word for each variant, and a sign for each repeat. */
function fold(rows: string[], gates = {}) {
  const cases = rows.map((row, index) => ({
    name: `c${index}`,
    samples: row
      .split(" ")
      .map((word) => word.match(/\d\d|./g).map((sign) => ({ ...sampleOf(sign), costUsd: 0.5, durationMs: 1000 }))),
  }));
  const facts = { hank: "h", rehearsal: false, costUsd: 0, paidCalls: 0, durationMs: 0, cases, changedCases: [] };
  return foldEval(["old", "new"].slice(0, cases[0].samples.length), facts, gates);
}
const times = (count: number, row: string) => Array(count).fill(row);

describe("a rate", () => {
  test("has Wilson's interval, as the tables give it", () => {
    const { pass } = fold([...times(8, "+"), ...times(2, "-")]).variants[0];
    expect([pass.value, pass.low.toFixed(4), pass.high.toFixed(4)]).toEqual([0.8, "0.4902", "0.9433"]);
    expect(rateOf(times(10, [0, 1]))).toMatchObject({ low: 0, high: expect.closeTo(0.2775, 4) });
  });

  test("is no surer for repeats that only say the same again", () => {
    expect(fold(["+++++", "+++++", "-----"]).variants[0].pass).toEqual(fold(["+", "+", "-"]).variants[0].pass);
  });

  test("counts a case with many findings as little more than one", () => {
    const { low } = rateOf([
      [50, 50],
      [1, 1],
      [1, 1],
    ]);
    expect(low).toBeLessThan(0.25);
  });

  test("leaves out what could not run, and weighs each case alike", () => {
    const result = fold(["+$$", "--+", "$$$"], { minPassRate: 0.1 });
    expect(result.variants[0]).toMatchObject({ passed: 2, failed: 2, notRun: 5, meanCostUsd: 0.5 });
    expect(result).toMatchObject({ passRate: expect.closeTo(2 / 3), status: "paused", reason: "cost" });
    expect(fold(["$", "!"])).toMatchObject({
      passRate: 0,
      status: "failed",
      message: expect.stringContaining("overloaded"),
    });
  });
});

describe("a comparison", () => {
  test("is McNemar's exact test for one repeat", () => {
    expect(chanceOf([...times(9, 1), -1, 0, 0])).toBe(0.021484375);
    expect(chanceOf([])).toBe(1);
  });

  test.each([
    [times(5, "- +"), "noise"],
    [times(6, "- +"), "better"],
    [times(6, "++ +-"), "worse"],
    [["-------------------- ++++++++++++++++++++"], "noise"],
    [[...times(20, "- +"), "+ $"], "unknown"],
    // With three measures, it takes one case more.
    [times(6, "90 10"), "noise"],
    [times(7, "90 10"), "worse"],
    [times(7, "51 59"), "worse"],
    [times(7, "01 09"), "worse"],
    [times(7, "55 51"), "better"],
    [times(7, "10 59"), "mixed"],
    [times(7, "11 93"), "better"],
    [times(7, "x 55"), "better"],
    [times(7, "05 x"), "noise"],
  ])("of %j is %s", (rows, verdict) => {
    const result = fold(rows);
    expect(result.comparison.verdict).toBe(verdict);
    expect(headlineOf(result).title === "Better").toBe(verdict === "better");
  });

  test("errs less than one time in 20 where each case favours a variant by chance, and the intervals hold the true rate", () => {
    const chance = fc.noBias(fc.integer({ min: 0, max: 999 })).map((value) => value / 1000);
    const side = fc.tuple(chance, fc.array(chance, { minLength: 5, maxLength: 5 }));
    const word = side.map(([rate, draws]) => draws.map((draw) => (draw < rate ? "+" : "-")).join(""));
    const rows = fc.array(
      fc.tuple(word, word).map((words) => words.join(" ")),
      { minLength: 20, maxLength: 20 },
    );
    const results = fc.sample(rows, { seed: 1, numRuns: 500 }).map((one) => fold(one));
    const shareOf = (test) => results.filter(test).length / results.length;
    expect(shareOf(({ comparison }) => comparison.verdict !== "noise")).toBeLessThan(0.05);
    expect(shareOf(({ variants: [{ pass }] }) => pass.low <= 0.5 && pass.high >= 0.5)).toBeGreaterThan(0.95);
  });

  test("names the cases that changed, by the repeats that ran on both sides", () => {
    expect(fold(["++ --", "-- ++", "++ +-", "+- -+", "++ $$", "+- +$"]).comparison).toMatchObject({
      broke: ["c0"],
      fixed: ["c1"],
      varied: ["c2"],
    });
  });

  test("names the cases that never pass, and whose findings changed in every repeat", () => {
    const rows = ["9080 7010", "5151 5253", "1010 5959", "9070 8010", "5153 5254", "xx 0101", "1010 xx"];
    expect(fold(rows).comparison).toMatchObject({ worsened: ["c0", "c1", "c6"], improved: ["c2"] });
  });

  test("says which side could not run, where only one did not", () => {
    expect(fold(["+ !", "+ +"]).message).toBe('1 of 4 samples could not run, all of "new". In c0: overloaded');
    expect(fold(["+ !", "! +"]).message).toBe("2 of 4 samples could not run. In c0: overloaded");
  });
});

test.each([
  [[...times(9, "+"), "-"], { minPassRate: 0.9 }, undefined],
  [[...times(8, "+"), "-"], { minPassRate: 0.9 }, "pass-rate"],
  [["++ --", "-- ++"], {}, undefined],
  [["++ --", "-- ++"], { failOnRegression: true }, "regression"],
  [["++ +-", "-- --"], { failOnRegression: true }, undefined],
  [times(6, "++ +-"), { failOnRegression: true }, "regression"],
  [["90 10"], { failOnRegression: true }, "regression"],
  [["10 90"], { failOnRegression: true }, undefined],
  [times(7, "9050 5010"), { failOnRegression: true }, "regression"],
  [times(7, "10 59"), { failOnRegression: true }, "regression"],
  [["- -", "- -"], { failOnRegression: true }, "regression"],
])("the gate on %j with %j fails for %s", (rows, gates, reason) => {
  const result = fold(rows, gates);
  expect([result.reason, result.message !== undefined]).toEqual([reason, reason !== undefined]);
});

describe("findings", () => {
  const at = (line: number, endLine = line, more = {}) => ({
    path: "a",
    line,
    endLine,
    severity: "error",
    message: "",
    ...more,
  });

  test("are paired as far as they can be, whatever their order", () => {
    expect(matchFindings([at(1), at(5)], [at(1, 5), at(1)])).toEqual({
      counts: { expected: 2, reported: 2, matched: 2, falseAlarms: 0 },
      reasons: [],
    });
  });

  test("match once, on the same file and lines, and not by covering everything", () => {
    const { counts, reasons } = matchFindings(
      [at(3, 4), at(30)],
      [at(4), at(3), at(30, 30, { path: "b" }), at(31), at(1, 99)],
    );
    expect(counts).toEqual({ expected: 2, reported: 5, matched: 1, falseAlarms: 4 });
    expect(reasons).toEqual([
      "missed a:30",
      ...["a:3", "b:30", "a:31", "a:1-99"].map((place) => `false alarm at ${place}`),
    ]);
  });

  test("that are only notices lower the precision, and fail nothing", () => {
    expect(matchFindings([], [at(1, 1, { severity: "notice" })])).toEqual({
      counts: { expected: 0, reported: 1, matched: 0, falseAlarms: 0 },
      reasons: [],
    });
  });
});

test("names and reasons stay text in every view, and the comment fits however many cases fail", () => {
  const result = fold(times(2000, "+ -"));
  const hostile = "<img src=x>|@ada\n::error::x";
  result.cases[0].description = result.variants[1].name = hostile;
  result.changedCases = [hostile];
  for (const { samples } of result.cases) samples[1][0].reasons = [hostile];
  const comment = renderEvalComment(result, { runUrl: "https://example.invalid/run" });
  expect(comment.length).toBeLessThan(65_536);
  expect(comment).toMatch(/The report has [\d,]+ more cases/);
  expect(comment.replace(/`[^`]*`/g, "")).not.toMatch(/(?<!\\)<img|@ada/);
  expect(comment).not.toMatch(/x\\?>\|/);
  expect(renderEvalPage(result)).not.toContain("<img");
  result.cases[0].samples[1][0].reasons = ["`a <b>` is **not** there"];
  expect(renderEvalPage(result)).toContain("<code>a &#x3C;b></code> is <strong>not</strong> there");
  expect(renderEvalText(result)).not.toMatch(/^\s*::/m);
});
