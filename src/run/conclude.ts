import type { RunEnd } from "../base/events.js";
import { codeOf, messageOf, type Problem, UserError } from "../base/user-error.js";
import type { PushFault } from "../store/checkpoint/checkpoint.js";
import { explainFullDisk } from "../store/checkpoint/disk-faults.js";
import { BRANCH } from "../store/checkpoint/format.js";
import type { Edits } from "../store/checkpoint/repository.js";
import { Cursor, type RunFacts } from "../store/results/cursor.js";
import { manifestOf } from "../store/results/manifest.js";
import { describeMissing, remedyFor } from "../store/results/missing.js";
import type { Plan, Planner } from "../store/results/plan.js";
import { writeManifest } from "./assemble.js";
import type { Ceilings, Stop } from "./engine/ceilings.js";
import type { Recorder } from "./engine/recorder.js";
import type { RunOutcome } from "./execution.js";
import type { ExecutionParts } from "./state.js";

export function endAfterStop(stop: Stop, madeProgress: boolean): RunEnd {
  if (stop.reason === "cancelled") return { status: "cancelled" };
  const { reason, message, setting } = stop;
  if (madeProgress) return { status: "paused", reason, message };
  const remedy = `raise ${setting}, since a re-run may get no further`;
  return { status: "failed", message: `${message}, with nothing newly completed`, remedy };
}

/**
 * With a remote, the next job may be on a new machine too. If this one had to redo a step for its files and has got no
 * further than the last, so would every later one.
 */
export async function refusePause(planner: Planner, facts: RunFacts): Promise<RunEnd | undefined> {
  const { undone, missing } = planner;
  const [file] = missing;
  if (!undone || !file || reachOf(await planner.follow(new Cursor(facts))) > reachOf(undone)) return undefined;
  const { id } = file.writer.place;
  const message = `the run got no further than the last one. "${id}" had to run again on this machine, because ${describeMissing(file)}`;
  return { status: "failed", codonId: id, message, remedy: remedyFor(file) };
}

/** Finished codons, and then finished tasks. */
function reachOf({ cursor, unfinished, iterations = [] }: Plan): number {
  const { done = [], list = [] } = unfinished?.tasks ?? {};
  return iterations.reduce((sum, one) => sum + reachOf(one), cursor.steps.length + done.length / (list.length + 1));
}

/** Even our own faults end the run in order, so that its finished work is pushed and reported. */
export async function endAfterError(thrown: unknown): Promise<RunEnd> {
  return { status: "failed", ...(await problemOf(thrown)) };
}

export async function problemOf(thrown: unknown): Promise<Problem> {
  const error = await Promise.reject(thrown)
    .catch(explainFullDisk)
    .catch((explained: unknown) => explained);
  if (error instanceof UserError) return { message: error.message, remedy: error.remedy };
  if (codeOf(error)?.match(/^E[A-Z]+$/)) return { message: messageOf(error), remedy: "mend that, and run again" };
  const trace = error instanceof Error ? error.stack : undefined;
  return {
    message: trace ?? messageOf(error),
    remedy: "this is a fault in hank-action; please report it",
  };
}

/** Announces the end, commits it and waits for the push. */
export async function conclude(
  { layout, ledger, upstream, clock, journal: { emit } }: ExecutionParts,
  { recorder, ceilings, lastTip, edits }: { recorder: Recorder; ceilings: Ceilings; lastTip?: string; edits: Edits },
  ending: RunEnd,
  startedAt: number,
): Promise<RunOutcome> {
  const commitEnd = async ({ status }: RunEnd): Promise<void> => {
    const manifest = manifestOf(recorder.cursor.steps, ledger.line);
    writeManifest(layout, manifest);
    // With the last run's manifest in a parent, a push sends only the difference.
    const merges = manifest.entries.length > 0 ? [lastTip] : [];
    await recorder.note({
      kind: "end",
      title: status,
      status,
      merges,
      edits: [[BRANCH.manifest, ledger.writeJson(manifest)], ...edits],
    });
  };
  const record = async (end: RunEnd): Promise<RunOutcome> => {
    const { costUsd, totalCostUsd } = ceilings;
    emit("run.ended", { ...end, costUsd, totalCostUsd, durationMs: clock.now() - startedAt });
    const pause = end.status === "paused" ? (recorder.currentState().pause ?? { reason: end.reason }) : undefined;
    recorder.update({ status: end.status, pause });
    // With the disk full there may be no room for this commit, and a resume does not need it.
    const trouble = await commitEnd(end).then(() => undefined, endAfterError);
    if (trouble?.status === "failed" && end.status !== "failed") return record(trouble);
    return { end, pushFault: await upstream.flush() };
  };

  const outcome = await record(withFault(ending, await upstream.flush()));
  const end = withFault(outcome.end, outcome.pushFault);
  return end === outcome.end ? outcome : record(end);
}

/** A pause that is not on the branch cannot be resumed from it. */
function withFault(end: RunEnd, fault: PushFault | undefined): RunEnd {
  if (!fault || end.status !== "paused") return end;
  if (fault.kind === "superseded") return { status: "cancelled" };
  return { status: "failed", message: `the run paused, but ${fault.message}`, remedy: fault.remedy };
}
