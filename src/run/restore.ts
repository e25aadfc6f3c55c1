import { has } from "../checkpoint/entries.js";
import { BRANCH } from "../checkpoint/format.js";
import type { Checkpoint, Store } from "../checkpoint/store.js";
import type { Context } from "../engine/context.js";
import { type Coverage, cover, coveredPatterns } from "../engine/coverage.js";
import { replayRig } from "../engine/replay-rig.js";
import { removeTree } from "../files/confined-files.js";
import { dropCopiesExcept, revertToCopies } from "../workspace/keepsakes.js";
import type { Reuse } from "./reuse.js";
import { leftOutHere, returnDeliveries, salvage, shelterDeliveries } from "./salvage.js";

/**
 * Rebuilds the workspace as the kept codons left it. Checkpoints hold only the checkpointed files, so each rig runs
 * again on what it first saw, and whatever else this machine still has of the agents' work is carried over.
 */
export async function restore(context: Context, { kept, target }: Reuse, replayRigs: boolean): Promise<void> {
  const { workspace, recorder, ceilings, emit } = context;
  dropCopiesExcept(workspace.layout, new Set(recorder.store.line.map(({ sha }) => sha)));
  if (!target || kept.length === 0) {
    removeTree(workspace.layout.sentinelsDir);
    await workspace.reset();
    return workspace.dropAside();
  }
  const withheld = await recorder.store.readWithheld(target.sha);
  await salvage(workspace, kept);
  shelterDeliveries(workspace.layout, withheld);
  await workspace.reset();

  const archived = await archivedByCheckpoint(recorder.store, target);
  const coverage: Coverage = { patterns: [], always: [] };
  for (const { place, entry } of kept) {
    if (replayRigs && has(entry, "rig-setup")) {
      await layDown(context, entry.base, coverage);
      await replayRig(context, place);
    }
    if (ceilings.signal.aborted) return;
    await workspace.putBack(leftOutHere(workspace.layout, entry));
    for (const { sha, leftOut } of entry.commits) revertToCopies(workspace.layout, sha, leftOut);
    await workspace.removeFiles(archived.get(entry.finished?.sha) ?? []);
    cover(coverage, place.codon);
  }
  await layDown(context, target, coverage);
  for (const path of returnDeliveries(workspace.layout, withheld)) {
    const message = `${path} is in no checkpoint and not on this machine; to make it again, roll back to before its codon`;
    emit("error", { message, fatal: false, severity: "warning", code: "left-out" });
  }
  await workspace.dropAside();
}

async function archivedByCheckpoint(store: Store, target: Checkpoint): Promise<Map<string | undefined, string[]>> {
  const archived = new Map<string | undefined, string[]>();
  for (const { checkpointSha, sourcePath } of (await store.readManifest(target.sha)).entries) {
    if (!archived.has(checkpointSha)) archived.set(checkpointSha, []);
    archived.get(checkpointSha)?.push(sourcePath);
  }
  return archived;
}

async function layDown({ workspace, recorder }: Context, { sha }: Checkpoint, coverage: Coverage): Promise<void> {
  const { store } = recorder;
  if (workspace.repo) {
    const patch = await store.readFile(sha, BRANCH.patch, Number.POSITIVE_INFINITY);
    await workspace.repo.restore(patch?.content ?? Buffer.alloc(0));
  }
  await store.checkOut(sha, coveredPatterns(coverage));
}
