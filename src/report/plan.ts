import { isDone } from "../checkpoint/entries.js";
import { sumCosts } from "../costs.js";
import { counted, money, someOf } from "../format.js";
import type { Hank, Step } from "../hank/hank.js";
import type { Forecast } from "../run/forecast.js";
import type { Reuse } from "../run/reuse.js";

/** The document of `plan --json`. */
export interface PlanView {
  version: 1;
  /** `resume` goes on inside a codon. A loop that has iterations to run stands under its own id. */
  steps: { id: string; action: "reuse" | "resume" | "run" | "skip"; detail?: string; reusedIterations?: number }[];
  savedUsd: number | null;
  redo?: { codon: string; reason: string };
  waiting?: { codon: string; reason: "approval" | "question" };
  /** Files that finished codons wrote, and that a resume here would be without. */
  lacking: string[];
}

const LISTED_IN_FULL = 40;

export function viewOfPlan(
  hank: Hank,
  { kept, next, redo, waiting, lacks, skips }: Reuse,
  forecast: Forecast,
): PlanView {
  const steps: PlanView["steps"] = kept.map(({ place, entry }) => {
    if (isDone(entry)) return { id: place.id, action: "reuse" };
    const detail = entry.finished ? "only its outputs and archive remain" : "goes on from its last checkpoint";
    return { id: place.id, action: "resume", detail };
  });
  const isUnderWay = next !== undefined && kept.at(-1)?.place === next;
  const remaining = next ? hank.steps.slice(next.stepIndex + (isUnderWay && !next.loop ? 1 : 0)) : [];
  for (const step of remaining) {
    const from = step === next?.within && !step.ci.parallel ? next.id : undefined;
    const reusedIterations = forecast.get(step.id)?.length || undefined;
    if (skips.includes(step.id)) steps.push({ id: step.id, action: "skip" });
    else steps.push({ id: step.id, action: "run", detail: describe(step, from), reusedIterations });
  }
  const records = [
    ...kept.map(({ entry }) => entry.finished?.record),
    ...[...forecast.values()].flat().flatMap(({ line }) => line.map(({ record }) => record)),
  ];
  return {
    version: 1,
    steps,
    savedUsd: sumCosts(records.flatMap((record) => (record ? [record.costUsd] : []))),
    redo: redo && { codon: redo.codonId, reason: redo.reason },
    waiting: waiting && "checkpoint" in waiting ? { codon: waiting.codonId, reason: waiting.reason } : undefined,
    lacking: lacks.map(({ path }) => path),
  };
}

function describe(step: Step, from: string | undefined): string {
  if (step.type === "codon") return step.model.written;
  const { terminateOn, ci } = step;
  const length =
    terminateOn.type === "iterationLimit" ? counted(terminateOn.limit, "iteration") : "until the context is full";
  const each = ci.each === undefined ? undefined : `one iteration for each ${ci.each}`;
  const reuse = ci.each !== undefined && ci.parallel ? "those with unchanged items are reused" : undefined;
  return ["loop", each ?? length, from && `from ${from}`, reuse].filter(Boolean).join(", ");
}

export function renderPlan({ steps, savedUsd, redo, waiting, lacking }: PlanView): string {
  const reused = steps.filter(({ action }) => action === "reuse");
  const folded = {
    id: `${reused[0]?.id} to ${reused.at(-1)?.id}`,
    action: "reuse",
    detail: counted(reused.length, "codon"),
  };
  const shown = reused.length > LISTED_IN_FULL ? [folded, ...steps.slice(reused.length)] : steps;
  const width = Math.max(...shown.map(({ id }) => id.length));
  const saving = savedUsd ? `, which saves ${money(savedUsd)}` : "";
  const parts = [
    ...(reused.length > 0 ? [counted(reused.length, "codon")] : []),
    ...steps.flatMap(({ id, reusedIterations: count }) => (count ? `${counted(count, "iteration")} of "${id}"` : [])),
  ];
  const notes = [
    `A run would reuse ${parts.join(" and ") || "nothing"}${saving}.`,
    redo && `"${redo.codon}" would run again: ${redo.reason}.`,
    waiting &&
      `It would stop at once: "${waiting.codon}" waits for ${waiting.reason === "approval" ? "approval" : "an answer"}.`,
    lacking.length > 0 && `No checkpoint holds ${someOf(lacking, 5)}; add what later codons need to checkpointedFiles.`,
    reused.length === steps.length && "Nothing is left to run.",
  ];
  const rows = shown.map(({ id, action, detail = "" }) =>
    `${action.padEnd(6)}  ${id.padEnd(width)}  ${detail}`.trimEnd(),
  );
  return [...rows, "", ...notes.filter(Boolean)].join("\n");
}
