import type { CodonRecord } from "../checkpoint/state.js";
import { hasDelivery } from "./deliver.js";
import type { Job } from "./job.js";
import type { Outcome } from "./outcome.js";
import { continues, reachesLimit } from "./plan.js";

/** With no model, no window ever fills. */
const REHEARSED_ITERATIONS = 2;

/** What the branch will say of the codon, or nothing where the run cannot go on after it. */
export function recordOf(job: Job, outcome: Outcome): CodonRecord | undefined {
  const status = statusOf(job, outcome);
  if (!status) return undefined;
  const { place, meter, standing } = job;
  const passedOn = continues(place) ? standing.previous?.record.conversation : undefined;
  const record: CodonRecord = {
    status,
    ...job.spend,
    tokens: meter.tokens.inputTokens + meter.tokens.outputTokens || undefined,
    contextTokens: meter.contextTokens,
    peakContextShare: meter.peakContextShare,
    item: place.loop?.item,
    ...(job.isParallel ? { endsIteration: isBreach(outcome) || undefined } : { endsLoop: loopEnding(job, outcome) }),
    conversation: status === "failed" ? undefined : (job.conversation ?? passedOn),
  };
  return hasDelivery(job, record) ? { ...record, undelivered: true } : record;
}

function statusOf({ place }: Job, outcome: Outcome): CodonRecord["status"] | undefined {
  if (outcome.kind === "done") return "completed";
  if (outcome.kind === "truncated" || outcome.kind === "skipped") return outcome.kind;
  const isIgnored = outcome.kind === "failed" && place.codon.onFailure === "ignore" && !outcome.failure.fatal;
  return isIgnored ? "failed" : undefined;
}

function loopEnding(job: Job, outcome: Outcome): CodonRecord["endsLoop"] {
  const { place, standing, context } = job;
  if (!place.within) return undefined;
  if (isBreach(outcome)) return "budget_exceeded";
  if (place.within.terminateOn.type === "contextExceeded") {
    const isRehearsed = context.rehearsal && reachesLimit(place, REHEARSED_ITERATIONS);
    if (isRehearsed || (outcome.kind === "done" && outcome.exhausted)) return "context_exceeded";
    // Such a loop has no limit. With its conversation gone, or no longer growing, it would spin for ever.
    if (outcome.kind === "failed" || outcome.kind === "skipped") return "codon_failed";
  }
  const items = place.within.ci.each === undefined ? undefined : context.recorder.state.items?.paths.length;
  if (reachesLimit(place, items)) return "iteration_limit";
  return standing.budgets.exhaustsLoop(place, job.spend) ? "budget_exceeded" : undefined;
}

function isBreach(outcome: Outcome): boolean {
  return "breach" in outcome && outcome.breach !== undefined;
}
