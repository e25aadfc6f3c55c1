import { join } from "node:path";
import type { Stop } from "../engine/ceilings.js";
import type { Context } from "../engine/context.js";
import type { Cursor } from "../engine/cursor.js";
import { limitOf } from "../engine/plan.js";
import type { RunEnd } from "../events.js";
import { removeTree } from "../files/confined-files.js";
import { UserError } from "../user-error.js";
import { hashFile } from "../workspace/tree-copy.js";
import { type Halt, Lanes } from "./lanes.js";
import { iterationsOfRole, shardDone, split, unfinishedShards } from "./matrix.js";
import { Merger } from "./merge.js";
import type { LoopRun, Parallel } from "./parallel.js";
import { resultsDir } from "./result.js";
import { findFinished, keysOf } from "./reuse.js";

export const MAX_ITERATIONS = 10_000;

/** Reuses what it can, runs the other iterations side by side, then merges them all in order. */
export async function runParallelLoop(
  context: Context,
  parallel: Parallel,
  cursor: Cursor,
  items: string[] | undefined,
): Promise<RunEnd | Stop | undefined> {
  const { within: loop, stepIndex = 0 } = cursor.place ?? {};
  if (!loop) throw new Error("the cursor is not at a loop");
  const count = items?.length ?? limitOf(loop);
  if (count > MAX_ITERATIONS) {
    throw new UserError(
      `"${loop.id}" has ${count} iterations, and a parallel loop can have ${MAX_ITERATIONS}`,
      "split it",
    );
  }
  const { recorder, workspace } = context;
  const hashed = items?.map((item): [string, string] => [item, hashFile(join(workspace.layout.agentRoot, item))]);
  const keys = keysOf(loop, recorder.state.fingerprints, recorder.store.line, hashed);
  const run: LoopRun = { context, parallel, cursor, loop, stepIndex, items, keys, done: new Map() };
  recorder.state.node = loop.id;

  const wanted = iterationsOfRole(run);
  await findFinished(run, wanted);
  const pending = wanted.filter((index) => !run.done.has(index));
  const { role } = parallel;
  if (role?.kind === "split" && pending.length > 0)
    return context.ceilings.atBoundary() ?? split(run, pending, role.shards);

  const lanes = new Lanes(run);
  const halt = unfinishedShards(run, pending) ?? (await lanes.runAll(pending));
  const ending = halt === "budget" ? undefined : halt;
  if (role?.kind === "shard") return ending ?? shardDone(run, role.shard);
  await mergeFinished(run, halt, lanes.spend.durationMs);
  return ending ?? (cursor.place?.within === loop ? context.ceilings.stop : undefined);
}

/** Up to the first gap. Where the run ends early, this is what the artifact has of the loop. */
async function mergeFinished(run: LoopRun, halt: Halt | undefined, elapsedMs: number): Promise<void> {
  const { context, cursor, loop, keys, done } = run;
  let count = 0;
  while (done.has(count)) count++;
  const merger = new Merger(run, Math.round(elapsedMs / (count * loop.codons.length)));
  const endsLoop = halt === "budget" ? "budget_exceeded" : count === keys.length ? "iteration_limit" : undefined;
  for (let index = 0; index < count && !context.ceilings.stop; index++) {
    const iteration = done.get(index);
    const isLast = index === count - 1 && endsLoop !== undefined;
    if (isLast) context.recorder.state.matrix = undefined;
    if (iteration) await merger.merge(index, iteration, isLast ? endsLoop : undefined);
  }
  await context.recorder.publish();
  if (cursor.place?.within !== loop) removeTree(resultsDir(context.workspace.layout));
}
