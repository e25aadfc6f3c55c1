import type { Saved } from "../checkpoint/store.js";
import type { Handoff } from "../events.js";
import { compilePatterns, unmatchedPatterns } from "../files/patterns.js";
import type { Codon } from "../hank/hank.js";
import type { Job } from "./job.js";

/** The codon's own files that differ between its start and this checkpoint. */
export async function handoffsAt(job: Job, checkpoint: Saved | { sha: string }): Promise<Handoff[]> {
  const { store } = job.context.recorder;
  const isOnlyCommit = "changed" in checkpoint && store.line.at(-2)?.sha === job.base;
  return ownAmong(
    isOnlyCommit ? checkpoint.changed : await store.changedFiles(job.base, checkpoint.sha),
    job.place.codon,
  );
}

export function ownAmong(changed: Handoff[], { checkpointedFiles, ci }: Codon): Handoff[] {
  const named = [ci.handoff, ci.findings, ci.tasks?.file];
  const own = compilePatterns([checkpointedFiles]);
  return changed.filter(({ path }) => own.matches(path) || named.includes(path));
}

export async function warnOfEmptyPatterns(job: Job, handoffs: Handoff[]): Promise<void> {
  const { place, context } = job;
  // Once is enough for a loop.
  if (place.loop && place.loop.iteration > 0) return;
  const changed = handoffs.map(({ path }) => path);
  const unproven = unmatchedPatterns(place.codon.checkpointedFiles, changed);
  if (unproven.length === 0) return;
  for (const pattern of unmatchedPatterns(unproven, await context.workspace.select(unproven))) {
    job.warn(`checkpointedFiles: "${pattern}" matched no file`, "empty-pattern");
  }
}
