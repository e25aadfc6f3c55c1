import type { Iterations, Lane } from "../checkpoint/state.js";
import type { Checkpoint } from "../checkpoint/store.js";
import type { Context } from "../engine/context.js";
import type { Cursor } from "../engine/cursor.js";
import { type Place, placeAt, withItem } from "../engine/plan.js";
import type { Loop } from "../hank/hank.js";
import type { MatrixRole } from "./matrix.js";

/** What the parallel loops of one run share. */
export interface Parallel {
  jobs: number;
  role?: MatrixRole;
  /** The iterations that need not run again, by key. It is the branch's `iterations.json`. */
  finished: Iterations;
  /** The keys of those that this matrix's shards ran. */
  joined: Set<string>;
}

/** One parallel loop under way. The workspace stays as the loop found it until every iteration has stopped. */
export interface LoopRun {
  context: Context;
  parallel: Parallel;
  cursor: Cursor;
  loop: Loop;
  stepIndex: number;
  items: string[] | undefined;
  /** By iteration. */
  keys: string[];
  done: Map<number, Iteration>;
}

/** A finished iteration: a line of commits of its own, off the live one. */
export interface Iteration {
  lane: Lane;
  /** Oldest first, beginning with `lane.base`. */
  line: readonly Checkpoint[];
  /** An earlier run paid for it. */
  isReused: boolean;
}

export function placesOf({ context, loop, stepIndex, items }: LoopRun, iteration: number): Place[] {
  return loop.codons.flatMap((_, bodyIndex) => {
    const place = placeAt(context.hank, stepIndex, iteration, bodyIndex);
    return place ? withItem(place, items?.[iteration]) : [];
  });
}

export function costOf({ line }: Iteration): number {
  return line.reduce((sum, { record }) => sum + (record?.costUsd ?? 0), 0);
}

/** As in a loop that runs in sequence, a budget that cuts one codon short ends the loop. */
export function brokeBudget({ line }: Iteration): boolean {
  return line.some(({ record }) => record?.endsIteration);
}

/** Puts commits from off the live line on the branch, with the list of finished iterations as it now stands. */
export async function keepCommits(
  { recorder, emit }: Context,
  parallel: Parallel,
  tip: string,
  title: string,
): Promise<void> {
  const request = { title, state: recorder.snapshot(), merges: tip, iterations: { ...parallel.finished } };
  const { sha, kind } = await recorder.store.note({ kind: "iteration", ...request });
  emit("checkpoint.created", { kind, sha });
  await recorder.publish();
}
