import { sumCosts } from "../base/costs.js";
import type { BudgetBreach, EventData, Handoff, LoopContext, NoAgent } from "../base/events.js";

export type CodonStatus = "pending" | "running" | "completed" | "truncated" | "failed" | "cancelled" | "skipped";

/** What is known of one codon. Times are epoch milliseconds, and a cost of `null` is unknown. */
export interface CodonState {
  /** The runtime id, such as `edit#0`. */
  id: string;
  name: string;
  description?: string;
  model: string;
  loop?: LoopContext;
  status: CodonStatus;
  noAgent?: NoAgent;
  /** The files that came with its prompt. */
  attached: string[];
  until?: EventData["codon.completed"]["until"];
  /** The run that did the work, and the id that the codon had there: a reused iteration can change its index. */
  origin: { run: number; codonId: string; commit?: string };
  reused: boolean;
  /** The other execution that did the work, such as `main`. */
  source?: string;
  startedAt?: number;
  /** When the rig was over and the harness had started. */
  agentStartedAt?: number;
  endedAt?: number;
  durationMs: number;
  costUsd: number | null;
  sentinelCostUsd: number | null;
  /** What its tasks took in the runs before the one that it went on in. */
  carried?: { costUsd: number | null; durationMs: number };
  /** What each loaded sentinel has cost, by its outputs. Its final account also has the calls that gave none. */
  sentinelTabs: Map<string, number>;
  calls: ShownCall[];
  /** One for each sentinel that has ended. */
  sentinelCalls: CallCounts[];
  peakContextShare?: number;
  retries: number;
  extensions: number;
  failure?: { message: string; remedy?: string; ignored: boolean };
  budgetExceeded?: BudgetBreach;
  finalMessage?: string;
  checkpoint?: string;
  handoffs: Handoff[];
  outputs: string[];
  archived: string[];
  /** In the order in which they were begun. */
  tasks: Map<string, ShownTask>;
  taskCount: number;
  resets: Reset[];
  /** The latest few of `sentinelNoteCount`. */
  sentinelNotes: SentinelNote[];
  sentinelNoteCount: number;
  notices: Notice[];
}

export interface ShownCall {
  at: number;
  costUsd: number | null;
  contextTokens?: number;
  contextShare?: number;
  replayed?: { savedUsd: number | null };
  paidBecause?: string;
}

export interface CallCounts {
  paidCalls: number;
  replayedCalls: number;
  /** What the replayed calls cost when they were recorded. */
  savedUsd: number | null;
}

export interface ShownTask {
  id: string;
  title: string;
  status: "running" | "done" | "skipped" | "failed";
  attempts: number;
}

export type Reset = Omit<EventData["context.reset"], "codonId" | "checkpoint"> & { at: number };

interface SentinelNote {
  sentinelId: string;
  text: string;
}

export interface Notice {
  message: string;
  code?: string;
  codonId?: string;
}

export function newCodon(id: string, known: Partial<CodonState> = {}): CodonState {
  return {
    id,
    name: id,
    model: "",
    status: "pending",
    origin: { run: 0, codonId: id },
    reused: false,
    durationMs: 0,
    costUsd: 0,
    sentinelCostUsd: 0,
    sentinelTabs: new Map(),
    calls: [],
    sentinelCalls: [],
    retries: 0,
    extensions: 0,
    attached: [],
    handoffs: [],
    outputs: [],
    archived: [],
    tasks: new Map(),
    taskCount: 0,
    resets: [],
    sentinelNotes: [],
    sentinelNoteCount: 0,
    notices: [],
    ...known,
  };
}

/** Whether the run could go on after it. */
export function isFinished({ status, failure }: CodonState): boolean {
  return status === "completed" || status === "truncated" || status === "skipped" || failure?.ignored === true;
}

/** Only a success reads as `reused`: a codon that was cut short stays `truncated` in every later run. */
export function shownStatus({ status, reused }: CodonState): CodonStatus | "reused" {
  return reused && status === "completed" ? "reused" : status;
}

/** The id as the hank writes it: `edit` for `edit#0`. */
export function writtenId({ id, loop }: Pick<CodonState, "id" | "loop">): string {
  return loop ? id.replace(/#\d+$/, "") : id;
}

/** What the work cost when it was done, its sentinels included. */
export function fullCost(codon: CodonState): number | null {
  return sumCosts([codon.costUsd, codon.sentinelCostUsd]);
}

/** The checkpoints say that the run went past this codon. After a kill, its events may not say so. */
export function asFinished(codon: CodonState): CodonState {
  if (isFinished(codon)) return codon;
  if (codon.status !== "failed") return { ...codon, status: "completed" };
  return { ...codon, failure: { message: "", ...codon.failure, ignored: true } };
}

/** Reuse saves all of a codon's work, however many runs it took, and whether its calls were paid for or replayed. */
export function asReused({ carried, ...codon }: CodonState): CodonState {
  const saved = codon.calls.flatMap(({ replayed }) => (replayed ? [replayed.savedUsd] : []));
  return {
    ...codon,
    reused: true,
    costUsd: sumCosts([codon.costUsd, carried ? carried.costUsd : 0, ...saved]),
    sentinelCostUsd: sumCosts([codon.sentinelCostUsd, ...codon.sentinelCalls.map(({ savedUsd }) => savedUsd)]),
    durationMs: codon.durationMs + (carried?.durationMs ?? 0),
    calls: codon.calls.map(({ replayed, ...call }) => (replayed ? { ...call, costUsd: replayed.savedUsd } : call)),
    sentinelCalls: [],
  };
}

/** What a codon that stopped between tasks takes into the run where it goes on. */
export function progressOf(codon: CodonState): Partial<CodonState> {
  const whole = asReused(codon);
  const carried = { costUsd: fullCost(whole), durationMs: whole.durationMs };
  return { tasks: new Map(codon.tasks), taskCount: codon.taskCount, resets: [...codon.resets], carried };
}
