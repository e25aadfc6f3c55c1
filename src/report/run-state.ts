import type { EventData, OutlineCodon, OutlineStep, RunEnd } from "../base/events.js";
import { fillIteration } from "../hank/placeholders.js";
import { type CodonState, type Notice, writtenId } from "./codon-state.js";

/** An execution as its latest run leaves it. Every view renders from this. Times are epoch milliseconds. */
export interface RunState {
  /** 0 before the first run. */
  run: number;
  hank: EventData["run.started"]["hank"];
  rehearsal: boolean;
  /** The rehearsal is of the kind in which recorded answers stand in for the model. */
  replay: boolean;
  isolation: "bubblewrap" | "none";
  commit?: string;
  params?: EventData["run.started"]["params"];
  /** The globs of `--items`. */
  trial?: string[];
  outline: OutlineStep[];
  /** The outline's codons, by their ids as written. */
  definitions: Map<string, OutlineCodon>;
  redo?: { codonId: string; reason: string };
  startedAt: number;
  updatedAt: number;
  durationMs: number;
  /** Absent while the run goes on, and for good if it was killed. */
  end?: RunEnd;
  /** Spent by this run; `null` when unknown. */
  costUsd: number | null;
  /** Spent by all runs, as far as prices are known. */
  totalCostUsd: number;
  hasUnpricedCalls: boolean;
  /** Some of this run's cost rests on a cautious price, for a model that the price list lacks. */
  costIsEstimate?: boolean;
  /** In a join, what the matrix took before it. To a reader the split and the join are one run. */
  beforeJoin?: { costUsd: number | null; durationMs: number };
  phase?: string;
  /** The latest checkpoint. */
  checkpoint?: string;
  /** The codons that have begun or were reused, by runtime id. `steps.ts` puts them in the hank's order. */
  codons: Map<string, CodonState>;
  /** The last finished version of each codon that a later run or a rollback dropped. */
  earlier: Map<string, CodonState>;
  /** Codons that stopped part-way through their tasks, and may go on from there. */
  interrupted: Map<string, CodonState>;
  /** The last iteration of each loop that is over. */
  loopEnds: Map<string, { iteration: number; reason?: string }>;
  /** Warnings that belong to no single codon. */
  notices: Notice[];
  /** What people did before this run, and since. */
  steeredBefore: Steer[];
  steeredSince: Steer[];
}

export type Steer = Omit<EventData["run.steered"], "kept">;

/** What the hank and its sidecar say of a codon. */
export function definitionOf(state: RunState, codon: Pick<CodonState, "id" | "loop">): OutlineCodon | undefined {
  const definition = state.definitions.get(writtenId(codon));
  if (!definition?.handoff || !codon.loop) return definition;
  return { ...definition, handoff: fillIteration(definition.handoff, codon.loop) };
}
