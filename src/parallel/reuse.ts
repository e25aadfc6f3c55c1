import { entriesOf, isDone, isWork, leftOutOf } from "../checkpoint/entries.js";
import { DamagedHistory } from "../checkpoint/format.js";
import type { Fingerprint, Iterations } from "../checkpoint/state.js";
import type { Checkpoint, Store } from "../checkpoint/store.js";
import { digest } from "../digest.js";
import { ownAmong } from "../engine/handoffs.js";
import { codonsFrom, needsOf } from "../engine/needs.js";
import { limitOf } from "../engine/plan.js";
import { shortSha } from "../format.js";
import type { Hank, Loop } from "../hank/hank.js";
import type { Layout } from "../layout.js";
import { type Iteration, type LoopRun, placesOf } from "./parallel.js";
import { hasResult } from "./result.js";

/** An item's path counts as well as its content, since an agent sees it and may name files after it. */
export function keysOf(
  loop: Loop,
  fingerprints: Record<string, Fingerprint>,
  lineBefore: readonly Checkpoint[],
  items?: [path: string, hash: string][],
): string[] {
  const codons = loop.codons.map(({ id, ci }) => {
    const { inputs, items: _, itemList: __, ...parts } = fingerprints[id] ?? {};
    return items && ci.reads === undefined ? parts : { ...parts, inputs };
  });
  const body = digest(codons);
  const start = lineBefore.findLast((commit) => isWork(commit) || commit.kind === "rollback")?.sha;
  const identities = items ?? Array.from({ length: limitOf(loop) }, (_, index) => [index, start]);
  return identities.map((own) => `${loop.id}:${digest([body, own])}`);
}

/** The finished iterations that the next run may reuse. */
export async function reusableIterations(store: Store): Promise<Iterations> {
  const tip = store.line.at(-1);
  if (!tip) return {};
  const { status } = await store.readState(tip.sha);
  const known = Object.entries(await store.readIterations(tip.sha));
  return Object.fromEntries(known.filter(([, { provisional }]) => !provisional || status !== "completed"));
}

/** Fills `done` with the iterations, among these, that an earlier run or a shard has finished. */
export async function findFinished(run: LoopRun, wanted: number[]): Promise<void> {
  const { context, parallel, loop, keys, done } = run;
  const { hank, workspace, recorder } = context;
  const site = { hank, layout: workspace.layout, store: recorder.store, isRepo: workspace.repo !== undefined };
  const current = new Set(keys);
  for (const key of Object.keys(parallel.finished)) {
    if (key.slice(0, key.lastIndexOf(":")) === loop.id && !current.has(key)) delete parallel.finished[key];
  }

  for (const index of wanted) {
    const key = keys[index] ?? "";
    const lane = parallel.finished[key];
    if (!lane || context.ceilings.stop) continue;
    const iteration = { lane, line: await context.recorder.store.readLane(lane), isReused: !parallel.joined.has(key) };
    checkShape(loop, iteration);
    const gap = await gapIn(site, run.stepIndex, iteration);
    const mustDo = parallel.role?.kind === "join";
    if (gap) {
      const message = `iteration ${index} of "${loop.id}" ${mustDo ? "is merged without" : "runs again, for want of"} ${gap}`;
      context.emit("error", { message, fatal: false, severity: "warning", code: "left-out" });
      if (!mustDo) continue;
    }
    done.set(index, iteration);
    if (iteration.isReused) await announce(run, index, iteration);
  }
}

/** It comes from the branch. */
function checkShape({ codons }: Loop, { lane, line }: Iteration): void {
  const entries = entriesOf(line);
  const isWhole = entries.length === codons.length || entries.at(-1)?.finished?.record.endsIteration;
  const isInOrder = entries.every(
    (entry, index) => isDone(entry) && entry.id.replace(/#\d+$/, "") === codons[index]?.id,
  );
  if (line[0]?.sha !== lane.base || !isWhole || !isInOrder) {
    throw new DamagedHistory(`commit ${shortSha(lane.tip)} is not the end of an iteration`);
  }
}

export interface Site {
  hank: Hank;
  layout: Layout;
  store: Store;
  isRepo: boolean;
}

/** What the iteration made that its commits lack, and that the rest of the run cannot do without. */
export async function gapIn(
  { hank, layout, store, isRepo }: Site,
  stepIndex: number,
  { lane, line }: Iteration,
): Promise<string | undefined> {
  if (hasResult(layout, lane)) return undefined;
  if (isRepo) return "its changes to the repository, which an iteration's own checkpoints do not hold";

  const before = new Set((await store.readWithheld(lane.base)).map(({ path }) => path));
  const withheld = (await store.readWithheld(lane.tip)).find(({ path }) => !before.has(path));
  if (withheld) return `${withheld.path}, which ${withheld.reason === "size" ? "is over 50 MiB" : "holds a secret"}`;

  const leftOut = entriesOf(line).flatMap(leftOutOf);
  if (leftOut.length === 0) return undefined;
  const archived = (await store.readManifest(lane.tip)).entries.map(({ sourcePath }) => sourcePath);
  const isArchived = (path: string): boolean =>
    archived.some((one) => (path.endsWith("/") ? one.startsWith(path) : one === path));
  const needs = codonsFrom(hank, stepIndex + 1).map(needsOf);
  const needed = leftOut.find((path) => !isArchived(path) && needs.some((isNeeded) => isNeeded(path)));
  return needed && `${needed}, which a later codon needs; list it in checkpointedFiles`;
}

async function announce(run: LoopRun, index: number, { line }: Iteration): Promise<void> {
  const { recorder, emit } = run.context;
  const places = placesOf(run, index);
  for (const [bodyIndex, { id: previousCodonId, base, finished }] of entriesOf(line).entries()) {
    const place = places[bodyIndex];
    if (!place?.loop || !finished) continue;
    const { status, costUsd: cost, durationMs: duration } = finished.record;
    emit("codon.reused", {
      codonId: place.id,
      codonName: place.codon.name,
      model: place.codon.model.written,
      previousCodonId,
      loop: place.loop,
      status,
      cost,
      duration,
      finishedAt: finished.time,
      checkpoint: finished.sha,
      finalMessage: (await recorder.store.readState(finished.sha)).finalMessage,
      handoffs: ownAmong(await recorder.store.changedFiles(base.sha, finished.sha), place.codon),
    });
  }
}
