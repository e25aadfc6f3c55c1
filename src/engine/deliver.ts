import { BRANCH } from "../checkpoint/format.js";
import type { CodonRecord } from "../checkpoint/state.js";
import { sumCosts } from "../costs.js";
import { folderOf } from "../workspace/archive.js";
import type { Job } from "./job.js";
import { describeCommand, failed, type Outcome } from "./outcome.js";
import { type Archiving, archivingAfter, closesIteration, succeeded } from "./plan.js";

/** Whether files may still change after the codon's completion checkpoint. Sentinels write until the very end. */
export function hasDelivery(job: Job, record: CodonRecord): boolean {
  const { context, place, sentinels } = job;
  const hasOutputs = succeeded(record) && place.codon.outputFiles.length > 0;
  return hasOutputs || archivingAfter(context.hank, place, record).length > 0 || sentinels !== undefined;
}

/** Outputs, then the archive. Both can be repeated, so a resume does them again without calling the agent. */
export async function deliver(job: Job, record: CodonRecord, checkpointSha: string): Promise<Outcome | undefined> {
  const { context, place } = job;
  const touched: string[] = [];
  const problem = succeeded(record) ? await copyOutputs(job, touched) : undefined;
  if (problem) return problem;
  for (const archiving of archivingAfter(context.hank, place, record)) {
    await archive(job, archiving, checkpointSha, record);
    touched.push(`${BRANCH.archive}/${folderOf(archiving.owner)}`);
  }
  if (!job.isParallel) announceIteration(job, record);
  await job.sentinels?.drain();
  if (record.undelivered) await job.save("archive", { touched });
  return undefined;
}

async function copyOutputs(job: Job, touched: string[]): Promise<Outcome | undefined> {
  const { workspace, ceilings } = job.context;
  const { id, codon } = job.place;
  for (const { beforeCopy, copy } of codon.outputFiles) {
    for (const command of beforeCopy) {
      const failure = await workspace.runCommand(job.place, command, job.commandOptions);
      if (failure && ceilings.stop) return { kind: "stopped", stop: ceilings.stop };
      const remedy = `a re-run repeats this check, but not the agent's work; to redo that, roll back to before "${id}"`;
      if (failure) return failed(describeCommand(failure), remedy);
    }
    const { paths, unmatchedPatterns } = await workspace.copyOutputs(copy);
    for (const pattern of unmatchedPatterns) job.warn(`outputFiles: "${pattern}" matched no file`, "empty-pattern");
    if (!job.isParallel) job.emit("outputs.copied", { codonId: id, paths });
    for (const path of paths) touched.push(`${BRANCH.output}/${path}`);
  }
  return undefined;
}

async function archive(job: Job, archiving: Archiving, checkpointSha: string, record: CodonRecord): Promise<void> {
  const { paths, unmatchedPatterns, failed } = await job.context.workspace.archive({ ...archiving, checkpointSha });
  const { kind, id } = archiving.owner;
  const moved = { codonId: id, archivedPaths: paths };
  if (failed.length > 0) job.emit("archive.partial", { ...moved, failedPaths: failed });
  else job.emit("archive.completed", moved);

  // A loop's archive can fire in the middle of an iteration, before its files exist.
  if (kind === "loop" && !record.endsLoop) return;
  for (const pattern of unmatchedPatterns) {
    job.warn(`archiveOnSuccess of "${id}": "${pattern}" matched no file`, "empty-archive");
  }
}

export function announceIteration(
  { place, standing, emit }: Pick<Job, "place" | "standing" | "emit">,
  record: CodonRecord,
): void {
  if (!place.loop || !closesIteration(place, record)) return;
  const records = [...standing.iteration, record];
  emit("loop.iteration.completed", {
    loopId: place.loop.loopId,
    iteration: place.loop.iteration,
    durationMs: records.reduce((sum, { durationMs }) => sum + durationMs, 0),
    costUsd: sumCosts(records.map(({ costUsd }) => costUsd)),
    tokensUsed: records.reduce((sum, { tokens = 0 }) => sum + tokens, 0),
    isFinal: record.endsLoop !== undefined,
    terminationReason: record.endsLoop,
  });
}
