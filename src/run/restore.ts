import type { Checkpoint } from "../checkpoint/store.js";
import type { Context } from "../engine/context.js";
import { type Coverage, cover, coveredPatterns } from "../engine/coverage.js";
import { describeCommand } from "../engine/outcome.js";
import { archivingAfter, type Place } from "../engine/plan.js";
import { UserError } from "../user-error.js";
import { dropAside, putBack, setAside } from "../workspace/salvage.js";
import { type Entry, has, isDone } from "./ledger.js";
import type { Reuse } from "./reuse.js";

/**
 * Rebuilds the workspace as the kept codons left it. Checkpoints hold only the checkpointed files, so each rig runs
 * again on what it first saw, and whatever else this machine still has of the agents' work is carried over.
 */
export async function restore(context: Context, { kept, target }: Reuse, replayRigs: boolean): Promise<void> {
  const { hank, workspace, ceilings } = context;
  const { layout } = workspace;
  setAside(layout, kept.flatMap(({ entry }) => leftOutOf(entry)));
  await workspace.reset();

  const coverage: Coverage = { patterns: [], always: [] };
  let hasLooseFiles = false;
  for (const { place, entry } of kept) {
    if (ceilings.signal.aborted) return;
    if (replayRigs && has(entry, "rig-setup") && place.codon.ci.replayRig !== false) {
      await layDown(context, entry.base, coverage);
      await replayRig(context, place);
      hasLooseFiles = true;
    }
    hasLooseFiles = putBack(layout, leftOutOf(entry)) || hasLooseFiles;
    cover(coverage, place.codon);
    if (!hasLooseFiles || !entry.finished || !isDone(entry)) continue;
    for (const { patterns } of archivingAfter(hank, place, entry.finished.record)) {
      await workspace.removeFiles(await workspace.select(patterns));
    }
  }
  if (ceilings.signal.aborted) return;
  if (target && kept.length > 0) await layDown(context, target, coverage);
  dropAside(layout);
}

function leftOutOf({ commits }: Entry): string[] {
  return commits.flatMap(({ leftOut }) => leftOut);
}

async function layDown({ workspace, recorder }: Context, { sha }: Checkpoint, coverage: Coverage): Promise<void> {
  const { store } = recorder;
  if (workspace.repo) {
    const patch = await store.readFile(sha, "changes.patch", Number.POSITIVE_INFINITY);
    await workspace.repo.restore(patch?.content ?? Buffer.alloc(0));
  }
  await store.checkOut(sha, coveredPatterns(coverage));
}

async function replayRig({ workspace, ceilings, emit }: Context, place: Place): Promise<void> {
  emit("info", { message: `replaying the rig of ${place.id}` });
  // Its events would read as if the finished codon had started again.
  const failure = await workspace.runRig(place, { emit: () => undefined, signal: ceilings.signal });
  if (!failure || ceilings.signal.aborted) return;
  throw new UserError(
    `replaying the rig of "${place.id}" failed: ${describeCommand(failure)}`,
    'mend the cause and run again, give that codon "replayRig": false in the sidecar, or use --start-new',
  );
}
