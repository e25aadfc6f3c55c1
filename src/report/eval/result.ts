/** Folds an eval's samples into its result. The exit code and every view read only that. */
import { sumCosts } from "../../base/costs.js";
import { counted, someOf } from "../../base/format.js";
import { chanceOf, mean, type Rate, rateOf, rounded, type Share, sum } from "./statistics.js";

const SIGNIFICANCE = 0.05;
const CASES_NAMED = 10;

/** One variant on one case, once. */
export interface Sample {
  status: "passed" | "failed" | "not-run";
  /** What kept it from running. */
  stop?: "cost" | "time" | "cancelled" | "fault";
  /** Why it did not pass. They may quote an agent. */
  reasons: string[];
  findings?: { expected: number; reported: number; matched: number };
  /** What its codons cost and took when they were done, however long ago. */
  costUsd: number | null;
  durationMs: number;
  isolation?: "bubblewrap" | "none";
  /** The execution directory, and the number of the run there. */
  execution?: string;
  run?: number;
  /** The run's report, from the eval's own page. */
  report?: string;
}

export interface CaseResult {
  name: string;
  description?: string;
  /** By variant, then by repeat. */
  samples: Sample[][];
}

export interface VariantResult {
  name: string;
  /** Counts of samples. Those that could not run are in no rate. */
  passed: number;
  failed: number;
  notRun: number;
  /** Absent where there is nothing to count. */
  pass?: Rate;
  precision?: Rate;
  recall?: Rate;
  meanCostUsd: number | null;
  meanDurationMs: number;
}

/** The second variant against the first. */
export interface Comparison {
  /** It is `unknown` unless every sample ran. */
  verdict: "better" | "worse" | "noise" | "unknown";
  /** In the pass rate. */
  difference: number;
  pValue: number;
  /** The cases that went from always passing to never, the reverse, and the others whose count of passes changed. */
  broke: string[];
  fixed: string[];
  varied: string[];
}

export interface EvalGates {
  minPassRate?: number;
  failOnRegression: boolean;
}

export interface EvalFacts {
  hank: string;
  rehearsal: boolean;
  cases: CaseResult[];
  /** What this eval itself paid for, its judges included. */
  costUsd: number;
  paidCalls: number;
  durationMs: number;
}

/** The document of `hank eval --json`. */
export interface EvalResult extends EvalFacts {
  version: 1;
  status: "completed" | "failed" | "paused" | "cancelled";
  reason?: "cost" | "time" | "not-run" | "pass-rate" | "regression";
  /** Present where the eval does not succeed, and says why. */
  message?: string;
  /** The last variant's, and 0 if none of its samples ran. */
  passRate: number;
  variants: VariantResult[];
  comparison?: Comparison;
}

const hasRun = ({ status }: Sample): boolean => status !== "not-run";
export const passesIn = (samples: Sample[]): number => samples.filter(({ status }) => status === "passed").length;

export function foldEval(names: string[], { cases, ...facts }: EvalFacts, gates: EvalGates): EvalResult {
  const variants = names.map((name, index) =>
    foldVariant(
      name,
      cases.map(({ samples }) => samples[index] ?? []),
    ),
  );
  const passRate = variants.at(-1)?.pass?.value ?? 0;
  const comparison = names.length > 1 ? compare(cases) : undefined;
  const ending = unfinished(cases) ?? judged(passRate, comparison, gates);
  return { version: 1, ...ending, passRate, ...facts, costUsd: rounded(facts.costUsd), variants, comparison, cases };
}

function foldVariant(name: string, byCase: Sample[][]): VariantResult {
  const scored = byCase.map((samples) => samples.filter(hasRun)).filter((samples) => samples.length > 0);
  const all = scored.flat();
  const matchedOf = (total: "reported" | "expected"): Share[] =>
    scored.map((samples) => [
      mean(samples.map(({ findings }) => findings?.matched ?? 0)),
      mean(samples.map(({ findings }) => findings?.[total] ?? 0)),
    ]);
  const cost = sumCosts(all.map(({ costUsd }) => costUsd));
  return {
    name,
    passed: passesIn(all),
    failed: all.length - passesIn(all),
    notRun: byCase.flat().length - all.length,
    pass: rateOf(scored.map((samples) => [passesIn(samples) / samples.length, 1])),
    precision: rateOf(matchedOf("reported")),
    recall: rateOf(matchedOf("expected")),
    meanCostUsd: cost && rounded(cost / all.length),
    meanDurationMs: Math.round(mean(all.map(({ durationMs }) => durationMs))),
  };
}

/** Only the repeats that ran on both sides count. */
function compare(cases: CaseResult[]): Comparison {
  const pairs = cases.flatMap(({ name, samples }) => {
    const ranOnBoth = (_: Sample, repeat: number): boolean =>
      samples.every((side) => side[repeat]?.status !== "not-run");
    const [before = [], after = []] = samples.map((side) => side.filter(ranOnBoth));
    return before.length > 0 ? { name, of: before.length, gain: passesIn(after) - passesIn(before) } : [];
  });
  const named = (test: (gain: number, of: number) => boolean): string[] =>
    pairs.filter(({ gain, of }) => test(gain, of)).map(({ name }) => name);
  const gains = pairs.map(({ gain }) => gain);
  const pValue = chanceOf(gains);
  // What a ceiling or a fault left out need not be like the rest.
  const isWhole = cases.every(({ samples }) => samples.flat().every(hasRun));
  return {
    verdict: !isWhole ? "unknown" : pValue >= SIGNIFICANCE ? "noise" : sum(gains) > 0 ? "better" : "worse",
    difference: rounded(mean(pairs.map(({ gain, of }) => gain / of))),
    pValue,
    broke: named((gain, of) => gain === -of),
    fixed: named((gain, of) => gain === of),
    varied: named((gain, of) => gain !== 0 && Math.abs(gain) < of),
  };
}

type EvalEnding = Pick<EvalResult, "status" | "reason" | "message">;

function unfinished(cases: CaseResult[]): EvalEnding | undefined {
  const all = cases.flatMap(({ samples }) => samples.flat());
  const left = all.filter((sample) => !hasRun(sample));
  const first = ["cancelled", "fault", "cost", "time"].flatMap((cause) => left.filter(({ stop }) => stop === cause))[0];
  if (!first) return undefined;
  const message = `${left.length} of ${counted(all.length, "sample")} could not run: ${first.reasons[0]}`;
  if (first.stop === "cancelled") return { status: "cancelled", message };
  return first.stop === "fault"
    ? { status: "failed", reason: "not-run", message }
    : { status: "paused", reason: first.stop, message };
}

function judged(passRate: number, comparison: Comparison | undefined, gates: EvalGates): EvalEnding {
  const { minPassRate = 0, failOnRegression } = gates;
  if (failOnRegression && comparison && (comparison.broke.length > 0 || comparison.verdict === "worse")) {
    const { broke } = comparison;
    const message =
      broke.length > 0 ? `the change broke ${someOf(broke, CASES_NAMED)}` : "the change made the hank worse";
    return { status: "completed", reason: "regression", message };
  }
  if (passRate >= minPassRate) return { status: "completed" };
  const message = `the pass rate is ${Math.floor(passRate * 1000) / 1000}, and "min-pass-rate" is ${minPassRate}`;
  return { status: "completed", reason: "pass-rate", message };
}
