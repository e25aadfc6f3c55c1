/** The second variant against the first. Only the repeats that ran on both sides count. */
import type { CaseResult, Sample, VariantResult } from "./result.js";
import { chanceOf, mean, rounded, sum } from "./statistics.js";

const SIGNIFICANCE = 0.05;

/** The gravest first. */
export const CHANGES = ["broke", "worsened", "varied", "improved", "fixed"] as const;
export type CaseChange = (typeof CHANGES)[number];

export interface MeasureTest {
  measure: "pass" | "recall" | "precision";
  verdict: "better" | "worse" | "noise";
  /** Multiplied by the number of measures, since each is one more chance to be fooled. */
  pValue: number;
}

/**
 * It names the cases that went from always passing to never (`broke`), the reverse (`fixed`), and the others whose count of
 * passes changed (`varied`). One that never passes has `worsened` or `improved` if its findings did so in every repeat.
 */
export interface Comparison extends Record<CaseChange, string[]> {
  /** It is `unknown` unless every sample ran, and `mixed` if one measure is better and another worse. */
  verdict: MeasureTest["verdict"] | "mixed" | "unknown";
  /** In the pass rate. */
  difference: number;
  /** For the measures in which some case changed. */
  tests: MeasureTest[];
}

type Pair = [before: Sample, after: Sample];

/** Greater is better. A run that did not get to its end has no count of false alarms. */
const SCORES: Record<MeasureTest["measure"], (sample: Sample) => number | undefined> = {
  pass: ({ status }) => Number(status === "passed"),
  recall: ({ findings }) => findings?.matched,
  precision: ({ findings }) => (findings?.falseAlarms === undefined ? undefined : findings.matched - findings.reported),
};

export function compare(cases: CaseResult[], variants: VariantResult[]): Comparison {
  const byCase = cases.flatMap((one) => (one.isFormer ? [] : [pairsOf(one)])).filter((pairs) => pairs.length > 0);
  const tests = testsOf(byCase, variants);
  const [isBetter, isWorse] = ["better", "worse"].map((wanted) => tests.some(({ verdict }) => verdict === wanted));
  const verdict = isBetter ? (isWorse ? "mixed" : "better") : isWorse ? "worse" : "noise";
  // What a ceiling or a fault left out need not be like the rest.
  const isWhole = cases.every(({ samples }) => samples.flat().every(({ status }) => status !== "not-run"));
  const changes = cases.map((one) => changeIn(pairsOf(one)));
  const named = (change: CaseChange): string[] => cases.flatMap(({ name }, at) => (changes[at] === change ? name : []));
  return {
    verdict: isWhole ? verdict : "unknown",
    difference: rounded(mean(byCase.map((pairs) => gainIn(pairs, "pass") / pairs.length))),
    tests,
    ...{ broke: named("broke"), worsened: named("worsened"), varied: named("varied") },
    ...{ improved: named("improved"), fixed: named("fixed") },
  };
}

function pairsOf({ samples: [olds = [], news = []] }: CaseResult): Pair[] {
  return olds.flatMap((before, repeat): Pair[] => {
    const after = news[repeat];
    return after && before.status !== "not-run" && after.status !== "not-run" ? [[before, after]] : [];
  });
}

function gainIn(pairs: Pair[], measure: MeasureTest["measure"]): number {
  const scores = pairs.map((pair) => pair.map(SCORES[measure]));
  return sum(scores.map(([before, after]) => (before === undefined || after === undefined ? 0 : after - before)));
}

function testsOf(byCase: Pair[][], variants: VariantResult[]): MeasureTest[] {
  const measures = (["pass", "recall", "precision"] as const).filter((one) => variants.some((rates) => rates[one]));
  return measures.flatMap((measure): MeasureTest[] => {
    const gains = byCase.map((pairs) => gainIn(pairs, measure));
    const [before = 0, after = 0] = variants.map((rates) => rates[measure]?.value);
    // Precision is tested by the count of unmatched findings, and that also rises where a hank only reports more.
    const isMisleading = measure === "precision" && sum(gains) * (after - before) < 0;
    if (isMisleading || !gains.some(Boolean)) return [];
    const pValue = Math.min(1, rounded(chanceOf(gains) * measures.length));
    return [{ measure, verdict: pValue >= SIGNIFICANCE ? "noise" : sum(gains) > 0 ? "better" : "worse", pValue }];
  });
}

function changeIn(pairs: Pair[]): CaseChange | undefined {
  const gain = gainIn(pairs, "pass");
  if (gain !== 0) return gain === pairs.length ? "fixed" : gain === -pairs.length ? "broke" : "varied";
  if (pairs.length === 0 || pairs.flat().some(({ status }) => status === "passed")) return undefined;
  const [olds, news] = [pairs.map(([before]) => before), pairs.map(([, after]) => after)];
  return findsWorse(news, olds) ? "worsened" : findsWorse(olds, news) ? "improved" : undefined;
}

/** Whether each of these misses more than each of the others, or misses no less and has more false alarms. */
function findsWorse(these: Sample[], others: Sample[]): boolean {
  return these.every(({ findings: ours }) =>
    others.every(({ findings: theirs }) => {
      if (!ours || !theirs) return false;
      if (ours.matched !== theirs.matched) return ours.matched < theirs.matched;
      return (ours.falseAlarms ?? 0) > (theirs.falseAlarms ?? Number.POSITIVE_INFINITY);
    }),
  );
}
