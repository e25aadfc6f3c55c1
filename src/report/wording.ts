// The sentences that views share. They are plain text that may quote a user or an agent, so each view gates them.

import type { BudgetBreach, RunEnd } from "../base/events.js";
import { counted, date, duration, money, percent, shortSha, someOf, tokens } from "../base/format.js";
import { type CodonState, isFinished, type Reset, shownStatus } from "./codon-state.js";
import { describeCalls } from "./replay.js";
import type { RunState, Steer } from "./run-state.js";
import { type ShownStep, savingOf } from "./steps.js";

export const REHEARSAL = "Rehearsal: scripts stood in for the agents. No model was called and nothing was spent.";

const REPLAY = "Replay: recorded answers stood in for the model. No model was called and nothing was spent.";

export function describeRehearsal({ replay }: RunState): string {
  return replay ? REPLAY : REHEARSAL;
}

type Wait = Extract<RunEnd, { reason: "approval" | "question" }>;

/** The approval or question that nobody has dealt with yet. */
export function waitOf({ end, steeredSince, interrupted }: RunState): Wait | undefined {
  if (end?.status !== "paused" || !("checkpoint" in end)) return undefined;
  // A skip ends the wait only if it names the codon that asked, or the task that it was on.
  const task = [...(interrupted.get(end.codonId)?.tasks.values() ?? [])].find(({ status }) => status === "running");
  const askers = [end.codonId, end.codonId.replace(/#\d+$/, ""), ...(task ? [`${end.codonId}/${task.id}`] : [])];
  return steeredSince.some(({ action, detail = "" }) => action !== "skip" || askers.includes(detail)) ? undefined : end;
}

/** What to type next at a terminal. */
export function nextCommandOf(state: RunState): string | undefined {
  const wait = waitOf(state);
  if (wait?.reason === "approval")
    return `Read ${wait.file ?? "its handoffs"}, then run \`hank approve\` and run the hank again.`;
  if (wait) return `Read ${wait.file ?? "QUESTION.md"}, then run \`hank answer TEXT\` and run the hank again.`;
  if (state.end?.status === "completed" && state.steeredSince.length === 0) return undefined;
  return "Run the hank again to go on. Finished codons are kept.";
}

/** Such as `3 of 7 codons`. */
export function describeProgress(steps: ShownStep[]): string {
  const codons = steps.flatMap((step) => step.codons);
  const total = steps.reduce((sum, step) => sum + step.unlisted, codons.length);
  const finished = codons.filter(isFinished).length;
  return finished === total ? counted(total, "codon") : `${finished} of ${counted(total, "codon")}`;
}

export function describeCost({ costUsd, costIsEstimate }: RunState): string {
  return costUsd === null ? "cost unknown" : `${money(costUsd)}${costIsEstimate ? " (estimate)" : ""}`;
}

/** Spending over all runs, where that adds something to this run's. */
export function describeTotal({ run, costUsd, totalCostUsd, hasUnpricedCalls }: RunState): string | undefined {
  if (totalCostUsd === 0 || (run === 1 && costUsd !== null)) return undefined;
  return `${hasUnpricedCalls ? "at least " : ""}${money(totalCostUsd)} over ${counted(run, "run")}`;
}

export function describeReuse(state: RunState): string | undefined {
  const { codons, costUsd, durationMs } = savingOf(state);
  if (codons === 0) return undefined;
  const days = [...state.codons.values()].flatMap(({ reused, endedAt }) => (reused && endedAt ? [endedAt] : []));
  const from = days.length > 0 ? ` from ${date(days.reduce((a, b) => Math.max(a, b)))}` : "";
  const cost = costUsd === null ? "an unknown cost and " : costUsd > 0 ? `${money(costUsd)} and ` : "";
  const sources = [...state.codons.values()].flatMap(({ reused, source }) => (reused && source) || []);
  const share = sources.length === codons ? "" : `${sources.length} `;
  const taken = sources.length > 0 ? ` (${share}taken from ${someOf([...new Set(sources)], 2)})` : "";
  return `Reused ${counted(codons, "codon")}${from}${taken}, which saved ${cost}${duration(durationMs)}.`;
}

export function describeRedo({ redo }: RunState): string | undefined {
  return redo && `Redone from ${redo.codonId}: ${redo.reason.replace(/\.$/, "")}.`;
}

export function describeIsolation({ isolation }: RunState): string {
  return isolation === "none" ? "no isolation" : `isolated by ${isolation}`;
}

const STEERED = new Map([
  ["approve", "Approved"],
  ["answer", "Answered the question of"],
  ["revise", "Gave feedback on"],
  ["skip", "Skipped"],
  ["rollback", "Rolled back to"],
  ["restart", "Started over"],
]);

export function describeSteer({ action, by, detail }: Steer): string {
  return `${[STEERED.get(action) ?? action, detail, by && `(${by})`].filter(Boolean).join(" ")}.`;
}

const BOUNDARIES = { task: "between tasks", phase: "between phases", window: "near the window's limit" };

export function describeReset({ kind, boundary, tokensBefore, tokensAfter }: Omit<Reset, "at">): string {
  const what = `${kind === "compact" ? "compacted" : "cleared"} ${BOUNDARIES[boundary]}`;
  const after = tokensAfter ?? (kind === "clear" ? 0 : undefined);
  if (tokensBefore === undefined && !after) return what;
  const size = (count?: number): string => (count === undefined ? "unknown" : tokens(count));
  return `${what}, ${size(tokensBefore)} → ${size(after)} tokens`;
}

export function describeBreach({ currency, limit, used }: BudgetBreach): string {
  const [name, show] = {
    cost: ["cost", money] as const,
    duration: ["time", (seconds: number) => duration(seconds * 1000)] as const,
    outputTokens: ["output token", tokens] as const,
    contextTokens: ["context token", tokens] as const,
  }[currency];
  return `cut short by its ${name} budget (${show(used)} of ${show(limit)})`;
}

/** Why a codon that the run went past is not a plain success. */
export function describeFlaw({ status, budgetExceeded, failure }: CodonState): string | undefined {
  if (status === "truncated") return budgetExceeded ? describeBreach(budgetExceeded) : "cut short by its budget";
  return failure?.ignored ? `failed, and the hank ignores that${failure.message && `: ${failure.message}`}` : undefined;
}

export const NO_AGENT = { script: "script step", declined: 'no agent, as its "if" said no' };

export function describeUntil(codon: CodonState | undefined): string[] {
  return codon?.until ? [codon.until.held ? '"until" held' : '"until" did not hold'] : [];
}

/** What there is to say of a codon's effort, beyond time and cost. */
export function describeEffort(codon: CodonState): string[] {
  const { noAgent, attached, tasks, taskCount, resets, retries, extensions } = codon;
  const done = [...tasks.values()].filter((task) => task.status === "done").length;
  return [
    ...(noAgent ? [NO_AGENT[noAgent]] : []),
    ...(attached.length > 0 ? [`${counted(attached.length, "file")} attached`] : []),
    ...(tasks.size > 0 ? [`${done} of ${counted(Math.max(taskCount, tasks.size), "task")}`] : []),
    ...(resets.length > 0 ? [counted(resets.length, "reset")] : []),
    ...(retries > 0 ? [counted(retries + 1, "attempt")] : []),
    ...(extensions > 0 ? [counted(extensions, "extension")] : []),
    ...[describeCalls(codon) ?? []].flat(),
    ...describeUntil(codon),
  ];
}

/** A codon's figures on one line. */
export function describeFigures(codon: CodonState, rehearsal: boolean): string {
  const { durationMs, costUsd, peakContextShare, handoffs } = codon;
  const paths = handoffs.map((handoff) => handoff.path);
  return [
    duration(durationMs),
    ...(rehearsal ? [] : [costUsd === null ? "cost unknown" : money(costUsd)]),
    ...(peakContextShare === undefined ? [] : [`context ${percent(peakContextShare)}`]),
    ...describeEffort(codon),
    ...(paths.length > 0 ? [`→ ${someOf(paths, 3)}`] : []),
  ].join("  ");
}

/** Such as `38 completed, 2 pending`. */
export function describeStatuses({ codons, unlisted }: ShownStep): string {
  const counts = new Map<string, number>();
  for (const status of codons.map(shownStatus)) counts.set(status, (counts.get(status) ?? 0) + 1);
  if (unlisted > 0) counts.set("pending", (counts.get("pending") ?? 0) + unlisted);
  return [...counts].map(([status, count]) => `${count} ${status}`).join(", ");
}

const PARAMS_SHOWN = 10;

/** `NAME=VALUE` for each parameter that the run has set to something other than its default. */
export function describeParams({ params = [] }: RunState, withDefaults = false): string[] {
  const shown = params
    .filter(({ isDefault }) => withDefaults || !isDefault)
    .map(({ name, value }) => `${name}=${value}`);
  return withDefaults ? shown : shown.slice(0, PARAMS_SHOWN);
}

/** Such as `github.com/acme/hanks at 3f2a91c`, for a hank from another repository. */
export function describeOrigin({ hank: { origin } }: RunState): string | undefined {
  return origin && `${origin.repository.replace(/^https?:\/\//, "")} at ${shortSha(origin.commit)}`;
}
