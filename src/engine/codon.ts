import type { CodonRecord } from "../checkpoint/state.js";
import type { WorkKind } from "../checkpoint/store.js";
import type { RunEnd } from "../events.js";
import { attemptWithRetries } from "./attempts.js";
import type { Stop } from "./ceilings.js";
import { completionOf } from "./completion.js";
import { cover } from "./coverage.js";
import { deliver } from "./deliver.js";
import { handoffsAt, warnOfEmptyPatterns } from "./handoffs.js";
import type { Job, Reentry } from "./job.js";
import type { Outcome } from "./outcome.js";
import { succeeded } from "./plan.js";
import { QUESTION_FILE, removeAnsweredQuestion } from "./question.js";
import { recordOf } from "./record.js";

/** The codon is behind us, or the run ends here. */
type CodonEnd = { record: CodonRecord; checkpoint: string } | { end: RunEnd } | { stop: Stop };

export const FINISHING_KIND: Record<CodonRecord["status"], WorkKind> = {
  completed: "completed",
  truncated: "completed",
  failed: "error",
  skipped: "skipped",
};

/** A codon's life: rig, agent, checkpoint, outputs, archive, push. */
export async function runCodon(job: Job): Promise<CodonEnd> {
  const { recorder } = job.context;
  const { id, codon } = job.place;
  begin(job);
  try {
    await job.watchWrites();
    if (job.reentry?.undelivered) return await redeliver(job, job.reentry.undelivered);
    if (job.reentry) await removeAnsweredQuestion(job);

    const isSkipped = recorder.state.skips.includes(id) || recorder.state.skips.includes(codon.id);
    const outcome: Outcome = isSkipped ? { kind: "skipped" } : await attemptWithRetries(job);
    await job.sentinels?.drain();

    const record = recordOf(job, outcome);
    return await (record ? finish(job, outcome, record) : leaveUnfinished(job, outcome));
  } finally {
    await job.sentinels?.close();
    await recorder.publish();
  }
}

function begin(job: Job): void {
  const { recorder } = job.context;
  const { state } = recorder;
  const { id, codon, loop } = job.place;
  if (state.node !== id) state.attempts = 0;
  state.node = id;
  cover(state, codon);

  const phase = codon.ci.phase ?? state.phase;
  const leavesPhase = state.phase !== undefined && phase !== state.phase;
  if (phase !== undefined && phase !== state.phase) job.emit("phase.changed", { phase });
  state.phase = phase;
  job.emit("codon.preparing", { codonId: id, codonName: codon.name, model: codon.model.written, loop });
  if (leavesPhase) announceClear(job);
}

/** Validation lets no codon continue across phases, so the window is empty. */
function announceClear({ context, standing: { previous }, place, emit }: Job): void {
  const { line } = context.recorder.store;
  const checkpoint = line.findLast(({ codonId, record }) => record && codonId === previous?.place.id)?.sha;
  const sizes = { tokensBefore: previous?.record.contextTokens, tokensAfter: 0 };
  if (checkpoint) emit("context.reset", { codonId: place.id, kind: "clear", boundary: "phase", checkpoint, ...sizes });
}

async function finish(job: Job, outcome: Outcome, record: CodonRecord): Promise<CodonEnd> {
  job.context.recorder.state.tasks = undefined;
  const saved = await job.save(FINISHING_KIND[record.status], { record, finalMessage: job.finalMessage });
  const handoffs = await handoffsAt(job, saved);
  if (succeeded(record)) await warnOfEmptyPatterns(job, handoffs);
  job.emit("codon.completed", { ...completionOf(job, outcome, record.status), checkpoint: saved.sha, handoffs });
  await job.sentinels?.drain();
  return settle(job, record, saved.sha);
}

async function redeliver(job: Job, undelivered: NonNullable<Reentry["undelivered"]>): Promise<CodonEnd> {
  const { checkpoint, record, finalMessage } = undelivered;
  job.finalMessage = finalMessage;
  const completion = completionOf(job, { kind: "done" }, record.status);
  job.emit("codon.completed", {
    ...completion,
    checkpoint: checkpoint.sha,
    handoffs: await handoffsAt(job, checkpoint),
  });
  return settle(job, record, checkpoint.sha);
}

async function settle(job: Job, record: CodonRecord, checkpoint: string): Promise<CodonEnd> {
  const problem = await deliver(job, record, checkpoint);
  return problem ? endOf(job, problem) : { record, checkpoint };
}

/** Saves what the agent left, for a person to look at. A resume goes on from it only after a question. */
async function leaveUnfinished(job: Job, outcome: Outcome): Promise<CodonEnd> {
  const { recorder } = job.context;
  const codonId = job.place.id;
  if (outcome.kind === "question") recorder.state.pause = { reason: "question", codonId };
  const kind = outcome.kind === "question" ? "interim" : outcome.kind === "failed" ? "error" : "exit";
  const saved = job.rigDone ? await job.save(kind) : undefined;
  const handoffs = saved ? await handoffsAt(job, saved) : [];

  const isCancelled = outcome.kind === "stopped" && outcome.stop.reason === "cancelled";
  const status = outcome.kind === "failed" ? "failed" : isCancelled ? "cancelled" : "pending";
  const completion = { ...completionOf(job, outcome, status), failureIgnored: undefined };
  job.emit("codon.completed", { ...completion, checkpoint: saved?.sha, handoffs });
  return endOf(job, outcome);
}

function endOf({ place, context }: Job, outcome: Outcome): CodonEnd {
  const codonId = place.id;
  if (outcome.kind === "stopped") return { stop: outcome.stop };
  if (outcome.kind === "failed") {
    return { end: { status: "failed", codonId, message: outcome.failure.message, remedy: outcome.failure.remedy } };
  }
  return {
    end: { status: "paused", reason: "question", codonId, checkpoint: context.recorder.tip, file: QUESTION_FILE },
  };
}
