import { explainFullDisk } from "../checkpoint/disk-faults.js";
import type { ExecutionState } from "../checkpoint/state.js";
import type { PushFault } from "../checkpoint/store.js";
import type { Stop } from "../engine/ceilings.js";
import type { Context } from "../engine/context.js";
import type { RunEnd } from "../events.js";
import { codeOf, messageOf, UserError } from "../user-error.js";
import type { RunOutcome } from "./execution.js";
import { note, type Session } from "./session.js";

export function endAfterStop(stop: Stop, madeProgress: boolean): RunEnd {
  if (stop.reason === "cancelled") return { status: "cancelled" };
  const { reason, message, setting } = stop;
  if (madeProgress) return { status: "paused", reason, message };
  const remedy = `raise ${setting}, since a re-run would get no further`;
  return { status: "failed", message: `${message}, with nothing newly completed`, remedy };
}

/** Even our own faults end the run in order, so that its finished work is pushed and reported. */
export async function endAfterError(thrown: unknown): Promise<RunEnd> {
  const error = await Promise.reject(thrown)
    .catch(explainFullDisk)
    .catch((explained: unknown) => explained);
  if (error instanceof UserError) return { status: "failed", message: error.message, remedy: error.remedy };
  if (codeOf(error)?.match(/^E[A-Z]+$/))
    return { status: "failed", message: messageOf(error), remedy: "mend that, and run again" };
  const trace = error instanceof Error ? error.stack : undefined;
  return {
    status: "failed",
    message: trace ?? messageOf(error),
    remedy: "this is a fault in hank-action; please report it",
  };
}

/** Announces the end, commits it and waits for the push. */
export async function conclude(
  session: Session,
  context: Context,
  ending: RunEnd,
  startedAt: number,
): Promise<RunOutcome> {
  const { store, clock } = session;
  const { ceilings, recorder, emit } = context;
  const record = async (end: RunEnd): Promise<RunOutcome> => {
    const { costUsd, totalCostUsd } = ceilings;
    emit("run.ended", { ...end, costUsd, totalCostUsd, durationMs: clock.now() - startedAt });
    const state = { ...recorder.snapshot(), status: end.status, pause: pauseOf(end) };
    // With the disk full there may be no room for this commit, and a resume does not need it.
    const trouble = await note(session, { kind: "end", title: end.status, state }).then(() => undefined, endAfterError);
    if (trouble?.status === "failed" && end.status !== "failed") return record(trouble);
    return { end, pushFault: await store.flush() };
  };

  const outcome = await record(withFault(ending, await store.flush()));
  const end = withFault(outcome.end, outcome.pushFault);
  return end === outcome.end ? outcome : record(end);
}

/** A pause that is not on the branch cannot be resumed from it. */
function withFault(end: RunEnd, fault: PushFault | undefined): RunEnd {
  if (!fault || end.status !== "paused") return end;
  if (fault.kind === "superseded") return { status: "cancelled" };
  return { status: "failed", message: `the run paused, but ${fault.message}`, remedy: fault.remedy };
}

function pauseOf(end: RunEnd): ExecutionState["pause"] {
  if (end.status !== "paused") return undefined;
  return "checkpoint" in end
    ? { reason: end.reason, codonId: end.codonId, checkpoint: end.checkpoint }
    : { reason: end.reason };
}
