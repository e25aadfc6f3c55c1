/** What the terminal, the comment and the page all say of an eval. Names and reasons are raw, so each view gates them. */
import { counted, duration, money, percent, someOf } from "../../base/format.js";
import { type CaseChange, CHANGES } from "./comparison.js";
import { type CaseResult, type EvalResult, passesIn, type Sample, type VariantResult } from "./result.js";
import type { Rate } from "./statistics.js";

const CASES_NAMED = 20;

export const MARKS = { passed: "✓", failed: "✕", "not-run": "–" } as const;

/** It holds nothing that a user or an agent wrote. */
export function headlineOf(result: EvalResult): { title: string; tone: "good" | "mixed" | "bad" | "stopped" } {
  const { status, message, passRate, comparison, variants } = result;
  const harms = (["broke", "worsened"] as const).flatMap((change) =>
    comparison?.[change].length ? `${counted(comparison[change].length, "case")} ${change}` : [],
  );
  if (status !== "completed") {
    const notRun = variants.reduce((count, variant) => count + variant.notRun, 0);
    return {
      title: `Unfinished: ${[`${counted(notRun, "sample")} could not run`, ...harms].join(", ")}`,
      tone: status === "failed" ? "bad" : "stopped",
    };
  }
  if (!comparison)
    return { title: `${share(passRate)} of samples pass`, tone: message ? "bad" : passRate === 1 ? "good" : "mixed" };
  const { verdict } = comparison;
  if (verdict === "worse") return { title: "Worse", tone: "bad" };
  const title = verdict === "better" ? "Better" : verdict === "mixed" ? "Both better and worse" : "No clear difference";
  const isGood = harms.length === 0 && (verdict === "better" || (verdict === "noise" && passRate === 1));
  return {
    title: harms.length > 0 ? `${title}, but ${harms.join(" and ")}` : title,
    tone: message ? "bad" : isGood ? "good" : "mixed",
  };
}

const MEASURES = { pass: "The pass rate", recall: "Recall", precision: "Precision" };

export function describeComparison({ comparison, variants, isSameHank }: EvalResult): string | undefined {
  if (isSameHank) return "Both sides are the same hank, so they share every sample.";
  if (!comparison || comparison.verdict === "unknown") return undefined;
  if (CHANGES.every((change) => comparison[change].length === 0) && comparison.tests.length === 0)
    return "No result changed.";
  const sentences = comparison.tests.map(({ measure, verdict, pValue }) => {
    const [before, after] = variants.map(({ [measure]: rate }) => (rate ? share(rate.value) : "none"));
    const chance = pValue < 0.001 ? "p < 0.001" : `p = ${Number(pValue.toPrecision(2))}`;
    const judged = verdict === "noise" ? "within the noise" : `${verdict} beyond the noise`;
    return `${MEASURES[measure]} went from ${before} to ${after}, which is ${judged} (${chance}).`;
  });
  return sentences.join(" ") || undefined;
}

/** A row for each measure: its label, and then its value for each variant. */
export function measuresOf({ variants }: EvalResult): string[][] {
  const measures: [string, (variant: VariantResult) => string | false | undefined][] = [
    ["Pass rate", ({ pass }) => describeRate(pass)],
    ["Precision", ({ precision }) => describeRate(precision)],
    ["Recall", ({ recall }) => describeRate(recall)],
    ["Passed", ({ passed, failed }) => `${passed} of ${passed + failed}`],
    ["Could not run", ({ notRun }) => notRun > 0 && String(notRun)],
    ["Cost a sample", ({ pass, meanCostUsd }) => pass && money(meanCostUsd)],
    ["Time a sample", ({ pass, meanDurationMs }) => pass && duration(meanDurationMs)],
  ];
  return measures
    .filter(([, of]) => variants.some(of))
    .map(([label, of]) => [label, ...variants.map((variant) => of(variant) || "–")]);
}

export function describeRate(rate: Rate | undefined): string | undefined {
  return rate && `${share(rate.value)} (${Math.floor(rate.low * 100)}–${Math.ceil(rate.high * 100)}%)`;
}

/** Only all is 100%. */
const share = (value: number): string => (value >= 0.995 && value < 1 ? ">99%" : percent(value));

export interface ShownCase extends CaseResult {
  change?: CaseChange;
  /** Some sample did not pass. */
  isNotable: boolean;
}

/** Those that changed come first, and then those that did not pass. */
export function shownCases({ cases, comparison }: EvalResult): ShownCase[] {
  const shown = cases.map((one): ShownCase => {
    const all = one.samples.flat();
    const change = CHANGES.find((kind) => comparison?.[kind].includes(one.name));
    return { ...one, change, isNotable: passesIn(all) < all.length };
  });
  const rank = ({ change, isNotable }: ShownCase): number =>
    change ? CHANGES.indexOf(change) : CHANGES.length + Number(!isNotable);
  return shown.sort((a, b) => rank(a) - rank(b));
}

export const marksOf = (samples: Sample[]): string => samples.map(({ status }) => MARKS[status]).join("");

/** Why the newest variant that did not always pass did not. */
export function firstReason({ samples, change }: ShownCase): string {
  if (change === "worsened" || change === "improved")
    return samples.map(([first]) => (first && describeFound(first)) ?? "did not finish").join(" → ");
  const [newest, earlier] = samples.toReversed().map((side) => side.flatMap(({ reasons }) => reasons)[0]);
  return newest ?? (earlier ? `before, ${earlier}` : "");
}

/** Absent where the case expects no findings, or the run did not get to its end. */
export function describeFound({ findings }: Sample): string | undefined {
  if (findings?.falseAlarms === undefined) return undefined;
  return `found ${findings.matched} of ${findings.expected}, with ${counted(findings.falseAlarms, "false alarm")}`;
}

export function factsOf({ cases, costUsd, paidCalls, durationMs }: EvalResult): string[] {
  const repeats = cases[0]?.samples[0]?.length ?? 1;
  return [
    `${counted(cases.filter(({ isFormer }) => !isFormer).length, "case")}${repeats > 1 ? `, ${repeats} times each` : ""}`,
    `paid ${money(costUsd)} for ${counted(paidCalls, "call")}`,
    `took ${duration(durationMs)}`,
  ];
}

/** How an unfinished eval goes on. After a fault, `step` alone would meet it again. */
export function howToGoOn({ reason }: EvalResult, step: string): string {
  return reason === "not-run" ? `once that is mended or has passed, ${step}` : step;
}

/** What makes the scores mean less than they seem to. */
export function caveatsOf({ rehearsal, cases, changedCases }: EvalResult): string[] {
  const isOpen = cases.some(({ samples }) => samples.flat().some(({ isolation }) => isolation === "none"));
  const changed = `The change edits or removes ${counted(changedCases.length, "case")}: ${someOf(changedCases, CASES_NAMED)}.`;
  return [
    ...(changedCases.length > 0 ? [changed] : []),
    ...(rehearsal ? ["This is a rehearsal: scripts stood in for the agents."] : []),
    ...(isOpen ? ["There was no isolation, so nothing kept the agents from reading the cases."] : []),
  ];
}

export const INTERVALS = "Ranges are 95% intervals over cases.";
