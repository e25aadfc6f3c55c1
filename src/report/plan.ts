import { sumCosts } from "../base/costs.js";
import { counted, money, someOf } from "../base/format.js";
import { oneLine } from "../base/gate/log.js";
import type { Codon, Hank, Step } from "../hank/hank.js";
import type { CodonResult } from "../store/results/cursor.js";
import { warningsOfItems } from "../store/results/items.js";
import type { Redo } from "../store/results/live-line.js";
import { type Plan, stepsOf } from "../store/results/plan.js";
import { NO_AGENT } from "./wording.js";

/** The document of `plan --json`. */
export interface PlanView {
  version: 1;
  steps: PlannedStep[];
  savedUsd: number | null;
  redo?: { codon: string; reason: string };
  waiting?: { codon: string; reason: "approval" | "question" };
  /** Files that finished codons wrote, and that this machine lacks, so that those codons would run again. */
  lacking: string[];
  warnings: string[];
}

/** `resume` goes on inside a codon. A loop that has iterations to run stands under its own id. */
interface PlannedStep {
  id: string;
  action: "reuse" | "resume" | "run" | "skip";
  detail?: string;
  reusedIterations?: number;
  /** It has recorded answers to draw on, so it costs nothing for as long as its agent sees what it saw before. */
  hasAnswers?: true;
}

const LISTED_IN_FULL = 40;
const LONGEST_COMMAND = 60;

export function viewOfPlan(
  hank: Hank,
  { plan, redo, lacking }: { plan: Plan; redo?: Redo; lacking: string[] },
  forecast: Map<string, CodonResult[][]>,
  skips: string[],
  hasAnswers: (codon: Codon) => boolean,
): PlanView {
  const { reused, waiting, cursor } = plan;
  const next = plan.paused ? undefined : cursor.place;
  const unfinished = stepsOf(plan)[cursor.steps.length];
  const steps: PlanView["steps"] = reused.map(({ place }) => ({ id: place.id, action: "reuse" }));
  if (unfinished) {
    const detail = unfinished.result.record
      ? "only its outputs and archive remain"
      : "goes on from its last checkpoint";
    const replays = !unfinished.result.record && hasAnswers(unfinished.place.codon);
    steps.push({ id: unfinished.place.id, action: "resume", detail, hasAnswers: replays || undefined });
  }
  const remaining = next ? hank.steps.slice(next.stepIndex + (unfinished && !next.loop ? 1 : 0)) : [];
  for (const step of remaining) {
    const from = step === next?.within && !step.ci.parallel ? next.id : undefined;
    const reusedIterations = forecast.get(step.id)?.length || undefined;
    const replays = (step.type === "loop" ? step.codons : [step]).some(hasAnswers);
    if (skips.includes(step.id)) steps.push({ id: step.id, action: "skip" });
    else
      steps.push({
        id: step.id,
        action: "run",
        detail: describe(step, from),
        reusedIterations,
        hasAnswers: replays || undefined,
      });
  }
  const records = [...reused, unfinished, ...[...forecast.values()].flat(2)].map((step) => step?.result.record);
  return {
    version: 1,
    steps,
    savedUsd: sumCosts(records.flatMap((record) => (record ? [record.costUsd] : []))),
    redo: redo && { codon: redo.codonId, reason: redo.reason },
    waiting: waiting && { codon: waiting.place.id, reason: waiting.reason },
    lacking,
    warnings: [...new Set([...plan.warnings, ...warningsOfItems(cursor)])],
  };
}

function describe(step: Step, from: string | undefined): string {
  if (step.type === "codon") return describeCodon(step);
  const { terminateOn, ci } = step;
  const length =
    terminateOn.type === "iterationLimit" ? counted(terminateOn.limit, "iteration") : "until the context is full";
  const each = ci.each === undefined ? undefined : `one iteration for each ${ci.each}`;
  const reuse = ci.each !== undefined && ci.parallel ? "those with unchanged items are reused" : undefined;
  const until = ci.until && `ends early once \`${oneLine(ci.until, LONGEST_COMMAND)}\` passes`;
  const decided = step.codons.flatMap((codon) =>
    codon.ci.if === undefined ? [] : `${codon.id}: ${describeCodon(codon)}`,
  );
  return ["loop", each ?? length, until, from && `from ${from}`, reuse, ...decided].filter(Boolean).join(", ");
}

function describeCodon({ model, ci }: Codon): string {
  if (ci.if === false) return NO_AGENT.script;
  const condition = ci.if ? ` if \`${oneLine(ci.if, LONGEST_COMMAND)}\` passes` : "";
  return model.written + condition + (ci.attach?.length ? `, attaching ${oneLine(someOf(ci.attach, 3))}` : "");
}

export function renderPlan({ steps, savedUsd, redo, waiting, lacking, warnings }: PlanView): string {
  const reused = steps.filter(({ action }) => action === "reuse");
  const folded: PlannedStep = {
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
    lacking.length > 0 && `No checkpoint holds ${someOf(lacking, 5)}; list them in checkpointedFiles.`,
    reused.length === steps.length && "Nothing is left to run.",
    ...warnings.map((warning) => `Warning: ${warning}.`),
  ];
  const rows = shown.map(({ id, action, detail = "", hasAnswers }) =>
    `${action.padEnd(6)}  ${id.padEnd(width)}  ${detail}${hasAnswers ? ", with recorded answers" : ""}`.trimEnd(),
  );
  return [...rows, "", ...notes.filter(Boolean)].join("\n");
}
