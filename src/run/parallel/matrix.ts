/** A parallel loop on several machines: one run splits it, each shard runs a part, and one run joins them. */

import type { HankEvent, RunEnd } from "../../base/events.js";
import { counted, someOf } from "../../base/format.js";
import { UserError } from "../../base/user-error.js";
import { codonsOf, type Hank, type Loop } from "../../hank/hank.js";
import type { Place } from "../../hank/plan/place.js";
import type { Checkpoints } from "../../store/checkpoint/open.js";
import { type ExecutionState, MAX_SHARDS } from "../../store/checkpoint/state.js";
import { changedNames, reasonFor } from "../../store/results/explain.js";
import { type Definitions, PARAM_PART } from "../../store/results/key.js";
import type { CeilingOptions, Ceilings } from "../engine/ceilings.js";
import type { Recorder } from "../engine/recorder.js";

/** Shards are numbered from 1. */
export type MatrixRole = { kind: "split"; shards: number } | { kind: "shard"; shard: number } | { kind: "join" };

type RunLimits = Omit<CeilingOptions, "cancel">;

/** The whole matrix keeps to one run's ceilings: a shard gets a part in proportion to its iterations. */
export function shareOfCeilings(
  limits: RunLimits,
  role: MatrixRole | undefined,
  state: ExecutionState | undefined,
): RunLimits {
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

/** A shard must never pay for new work before its loop: every other shard would too. */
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

/** A shard with other values would pay for iterations that the join cannot use. */
export function checkParams(
  { matrix: role, hank }: { matrix?: MatrixRole; hank: Hank },
  state: ExecutionState | undefined,
  { codons }: Definitions,
): void {
  if (!role || role.kind === "split") return;
  const loops = hank.steps.filter(({ id }) => id === state?.matrix?.loopId);
  const changed = codonsOf({ steps: loops })
    .flatMap(({ id }) => changedNames({ before: state?.fingerprints[id] ?? {}, now: codons[id] ?? {} }))
    .find((part) => part.startsWith(PARAM_PART));
  if (changed)
    throw new UserError(
      `${reasonFor(changed)} since the split`,
      "give the split, the shards and the join the same parameters",
    );
}

type Matrix = ExecutionState["matrix"];

export function split(loop: Loop, pending: number[], most: number, spentUsd: number): { matrix: Matrix; end: RunEnd } {
  const count = Math.min(most, pending.length, MAX_SHARDS);
  const shards = Array.from({ length: count }, (_, shard) => pending.filter((_, at) => at % count === shard));
  const message = `${counted(pending.length, "iteration")} of "${loop.id}" went to ${counted(count, "shard")}`;
  return { matrix: { loopId: loop.id, spentUsd, shards }, end: { status: "paused", reason: "matrix", message } };
}

export function shardDone(loop: Loop, shard: number, finished: number): RunEnd {
  const message = `shard ${shard} has finished ${counted(finished, "iteration")} of "${loop.id}", for the join to merge`;
  return { status: "paused", reason: "matrix", message };
}

/** A join runs nothing that a shard should have: only that shard is to run again. */
export function unfinishedShards(matrix: Matrix, pending: number[]): RunEnd | undefined {
  if (!matrix || pending.length === 0) return undefined;
  const missing = new Set(pending);
  const late = matrix.shards.flatMap((shard, at) => (shard.some((index) => missing.has(index)) ? `${at + 1}` : []));
  const who = late.length > 0 ? `shard ${someOf(late, 10)} did not finish` : "the items have changed since the split";
  const message = `${who}, so "${matrix.loopId}" lacks ${counted(pending.length, "iteration")}`;
  return { status: "failed", message, remedy: "re-run the failed jobs; finished iterations are not paid for again" };
}

/** Takes in what the shards pushed: their commits and their spend. Returns their iterations' events. */
export async function gatherShards(
  { store, upstream }: Checkpoints,
  recorder: Recorder,
  ceilings: Ceilings,
): Promise<HankEvent[]> {
  const known = new Set((await store.readEvents()).map(({ id }) => id));
  const gathered: HankEvent[] = [];
  for (let shard = 1; shard <= (recorder.matrix?.shards.length ?? 0); shard++) {
    const tip = await upstream.fetchShard(shard);
    if (!tip) continue;
    for (const event of (await store.readEvents(tip)).filter(({ id }) => !known.has(id))) {
      const cost =
        event.type === "token.usage" ? event.data.totalCost : event.type === "sentinel.output" ? event.data.cost : 0;
      ceilings.charge(typeof cost === "number" && cost >= 0 ? cost : null);
      if (isAboutAnIteration(event)) gathered.push(event);
    }
    await recorder.note({ kind: "iteration", title: `shard ${shard}`, merges: [tip] });
  }
  return gathered;
}

function isAboutAnIteration({ type, data }: HankEvent): boolean {
  return type === "error"
    ? "codon" in data
    : "codonId" in data && !["codon.reused", "codon.merged", "codon.undone", "run.ended"].includes(type);
}
