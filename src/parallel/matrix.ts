/** A parallel loop on several machines: one run splits it, each shard runs a part, and one run joins them. */
import { type ExecutionState, MAX_SHARDS } from "../checkpoint/state.js";
import type { CeilingOptions } from "../engine/ceilings.js";
import type { Context } from "../engine/context.js";
import type { Place } from "../engine/plan.js";
import type { HankEvent, RunEnd } from "../events.js";
import { counted, someOf } from "../format.js";
import { UserError } from "../user-error.js";
import { brokeBudget, keepCommits, type LoopRun, type Parallel } from "./parallel.js";

/** Shards are numbered from 1. */
export type MatrixRole = { kind: "split"; shards: number } | { kind: "shard"; shard: number } | { kind: "join" };

type Limits = Omit<CeilingOptions, "cancel">;

/** The whole matrix keeps to one run's ceilings: a shard gets a part in proportion to its iterations. */
export function shareOfCeilings(
  limits: Limits,
  role: MatrixRole | undefined,
  state: ExecutionState | undefined,
): Limits {
  const { maxCostUsd, maxTotalCostUsd, spentBeforeUsd } = limits;
  if (!state?.matrix || !role || role.kind === "split") return limits;
  const { shards, spentUsd } = state.matrix;
  const share = role.kind === "join" ? 1 : (shards[role.shard - 1]?.length ?? 0) / shards.flat().length;
  const part = (left: number): number => Number((Math.max(0, left) * share).toFixed(6));
  return {
    ...limits,
    maxCostUsd: maxCostUsd && part(maxCostUsd - spentUsd),
    maxTotalCostUsd: maxTotalCostUsd && Number((spentBeforeUsd + part(maxTotalCostUsd - spentBeforeUsd)).toFixed(6)),
  };
}

/** A shard must never pay for the steps before its loop: every other shard would too. */
export function checkRole(
  { matrix: role, workspace, startNew }: { matrix?: MatrixRole; workspace: "empty" | "repo"; startNew: boolean },
  state: ExecutionState | undefined,
  { next, redo }: { next?: Place; redo?: { codonId: string; reason: string } },
): void {
  if (role && workspace === "repo") {
    throw new UserError("a matrix cannot work on a copy of the repository", "run the loop on one machine, with jobs");
  }
  if (role && role.kind !== "split" && startNew) {
    throw new UserError(
      `a ${role.kind} cannot start new: that would throw the split away`,
      "start new in the split alone",
    );
  }
  if (role?.kind !== "shard") return;
  const { matrix } = state ?? {};
  if (!matrix?.shards[role.shard - 1]) {
    throw new UserError(
      `the checkpoint branch has no work for shard ${role.shard}`,
      "run the split first, on the same branch",
    );
  }
  if (next?.within?.id === matrix.loopId) return;
  throw new UserError(
    `this shard cannot start at "${matrix.loopId}", because "${redo?.codonId ?? next?.id}" would run first: ${redo?.reason ?? "it is unfinished"}`,
    "give the split, the shards and the join the same inputs",
  );
}

export function iterationsOfRole({ context, parallel, keys }: LoopRun): number[] {
  const { role } = parallel;
  if (role?.kind !== "shard") return [...keys.keys()];
  return context.recorder.state.matrix?.shards[role.shard - 1]?.filter((index) => index < keys.length) ?? [];
}

export function split({ context, loop }: LoopRun, pending: number[], most: number): RunEnd {
  const { recorder, ceilings } = context;
  const count = Math.min(most, pending.length, MAX_SHARDS);
  const shards = Array.from({ length: count }, (_, shard) => pending.filter((_, at) => at % count === shard));
  recorder.state.matrix = { loopId: loop.id, spentUsd: ceilings.costUsd ?? 0, shards };
  const message = `${counted(pending.length, "iteration")} of "${loop.id}" went to ${counted(count, "shard")}`;
  return { status: "paused", reason: "matrix", message };
}

export function shardDone({ loop, done }: LoopRun, shard: number): RunEnd {
  const message = `shard ${shard} has finished ${counted(done.size, "iteration")} of "${loop.id}", for the join to merge`;
  return { status: "paused", reason: "matrix", message };
}

/** A join runs nothing that a shard should have: only that shard is to run again. */
export function unfinishedShards(
  { context, parallel, loop, done }: LoopRun,
  pending: number[],
): RunEnd | "budget" | undefined {
  const { matrix } = context.recorder.state;
  if (parallel.role?.kind !== "join" || matrix?.loopId !== loop.id || pending.length === 0) return undefined;
  const missing = new Set(pending);
  const broke = new Set([...done].flatMap(([index, iteration]) => (brokeBudget(iteration) ? index : [])));
  const endedByBudget = (shard: number[]): boolean => shard.some((index) => broke.has(index));
  const late = matrix.shards.flatMap((shard, at) =>
    shard.some((index) => missing.has(index)) && !endedByBudget(shard) ? `${at + 1}` : [],
  );
  if (late.length === 0 && done.has(0) && matrix.shards.some(endedByBudget)) return "budget";
  const who = late.length > 0 ? `shard ${someOf(late, 10)} did not finish` : "the items have changed since the split";
  const message = `${who}, so "${loop.id}" lacks ${counted(pending.length, "iteration")}`;
  return { status: "failed", message, remedy: "re-run the failed jobs; finished iterations are not paid for again" };
}

/** Takes in what the shards pushed: their iterations, their spend and, for a join, their events. */
export async function gatherShards(
  context: Context,
  parallel: Parallel,
  publish: (event: HankEvent) => void,
): Promise<void> {
  const { recorder, ceilings } = context;
  const { store, state } = recorder;
  if (!state.matrix || parallel.role?.kind === "shard") return;
  const isJoin = parallel.role?.kind === "join";
  const known = new Set((await store.readEvents()).map(({ id }) => id));
  for (let shard = 1; shard <= state.matrix.shards.length; shard++) {
    const tip = await store.fetchShard(shard);
    if (!tip) continue;
    for (const event of (await store.readEvents(tip)).filter(({ id }) => !known.has(id))) {
      const cost =
        event.type === "token.usage" ? event.data.totalCost : event.type === "sentinel.output" ? event.data.cost : 0;
      ceilings.charge(typeof cost === "number" && cost >= 0 ? cost : null);
      if (isJoin && isAboutAnIteration(event)) publish(event);
    }
    for (const [key, lane] of Object.entries(await store.readIterations(tip))) {
      if (isJoin && parallel.finished[key]?.tip !== lane.tip) parallel.joined.add(key);
      parallel.finished[key] = lane;
    }
    await keepCommits(context, parallel, tip, `shard ${shard}`);
  }
}

function isAboutAnIteration({ type, data }: HankEvent): boolean {
  return type === "error" ? "codon" in data : "codonId" in data && type !== "codon.reused" && type !== "run.ended";
}
