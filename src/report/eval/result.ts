/** Folds an eval's samples into its result. The exit code and every view read only that. */
import { sumCosts } from "../../base/costs.js";
import { counted, someOf } from "../../base/format.js";
import { type Comparison, compare } from "./comparison.js";
import { mean, type Rate, rateOf, rounded, type Share } from "./statistics.js";

const CASES_NAMED = 10;

/** One variant on one case, once. */
export interface Sample {
  status: "passed" | "failed" | "not-run";
  /** What kept it from running. */
  stop?: "cost" | "time" | "cancelled" | "fault";
  /** Why it did not pass. They may quote an agent. */
  reasons: string[];
  /** `falseAlarms` leaves out notices, and is absent where the run did not get to its end. */
  findings?: { expected: number; reported: number; matched: number; falseAlarms?: number };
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
  /** The baseline's version of a case that has been edited or removed since. It is in no rate, but it can break. */
  isFormer?: boolean;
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

export interface EvalGates {
  minPassRate?: number;
  failOnRegression: boolean;
}

export interface EvalFacts {
  hank: string;
  rehearsal: boolean;
  cases: CaseResult[];
  /** Those of the baseline's cases that have been edited or removed since. */
  changedCases: string[];
  /** There are two variants, and nothing that could change a result differs between them. */
  isSameHank: boolean;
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
      cases.flatMap(({ samples, isFormer }) => (isFormer ? [] : [samples[index] ?? []])),
    ),
  );
  const passRate = variants.at(-1)?.pass?.value ?? 0;
  const comparison = names.length > 1 ? compare(cases, variants) : undefined;
  const ending = unfinished(cases, names) ?? judged(passRate, comparison && regressionIn(comparison, variants), gates);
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

type EvalEnding = Pick<EvalResult, "status" | "reason" | "message">;

function unfinished(cases: CaseResult[], names: string[]): EvalEnding | undefined {
  const all = cases.flatMap(({ samples }) => samples.flat());
  const left = all.filter((sample) => !hasRun(sample));
  const first = ["cancelled", "fault", "cost", "time"].flatMap((cause) => left.filter(({ stop }) => stop === cause))[0];
  if (!first) return undefined;
  // A fault on one side alone points at the change.
  const sides = names.filter((_, index) => cases.some(({ samples }) => !samples[index]?.every(hasRun)));
  const side = sides.length < names.length ? `, all of "${sides[0]}"` : "";
  const { name } = cases.find(({ samples }) => samples.flat().includes(first)) ?? {};
  const where = first.stop === "fault" ? `${side}. In ${name}` : "";
  const [why] = first.reasons[0]?.split("\n") ?? [];
  const message = `${left.length} of ${counted(all.length, "sample")} could not run${where}: ${why}`;
  if (first.stop === "cancelled") return { status: "cancelled", message };
  return first.stop === "fault"
    ? { status: "failed", reason: "not-run", message }
    : { status: "paused", reason: first.stop, message };
}

function regressionIn({ verdict, broke, worsened }: Comparison, variants: VariantResult[]): string | undefined {
  if (broke.length > 0) return `the change broke ${someOf(broke, CASES_NAMED)}`;
  if (worsened.length > 0) return `the change made the findings worse in ${someOf(worsened, CASES_NAMED)}`;
  if (verdict === "worse" || verdict === "mixed") return "the change made the hank worse beyond the noise";
  // So it is when what the checks need is down.
  const isBlind = variants.every(({ passed, recall }) => passed === 0 && !recall?.value);
  return isBlind ? "nothing passes on either side, so no regression could show" : undefined;
}

function judged(passRate: number, regression: string | undefined, gates: EvalGates): EvalEnding {
  const { minPassRate = 0, failOnRegression } = gates;
  if (failOnRegression && regression) return { status: "completed", reason: "regression", message: regression };
  if (passRate >= minPassRate) return { status: "completed" };
  const message = `the pass rate is ${Math.floor(passRate * 1000) / 1000}, and "min-pass-rate" is ${minPassRate}`;
  return { status: "completed", reason: "pass-rate", message };
}
