import type { Failure } from "../../base/events.js";
import { codonsOf, type Hank } from "../../hank/hank.js";
import { failureOf, gist, isKnownToPass, type ProviderError } from "./failure.js";
import type { Harness, Turn } from "./harness.js";

/**
 * A gateway can refuse every call in words that we do not know. Neither a time budget that runs out while the agent
 * program tries again, nor `onFailure: ignore`, nor a hank that expects a full window, may then end the run green.
 */
export function requiringAnAnswer(hank: Hank): (harness: Harness) => Harness {
  const codons = codonsOf(hank);
  // After each of these, no agent is sure to start.
  const lastIds = codons
    .slice(
      Math.max(
        0,
        codons.findLastIndex(({ ci }) => ci.if === undefined),
      ),
    )
    .map(({ id }) => id);
  // A filter's refusal of one batch says nothing of the others, and the verdict fails a review that has lost them all.
  const isReview = codons.some(({ ci }) => ci.unreviewed);
  const answered = new Set<string>();
  return (harness) => ({
    ...harness,
    async run(turn) {
      const { id, codon, loop } = turn.run;
      let providerAnswered = false;
      const result = await harness.run({
        ...turn,
        onEvent(event) {
          if (event.type === "usage" && event.outputTokens > 0) {
            answered.add(id);
            providerAnswered ||= !event.replayed;
          }
          turn.onEvent(event);
        },
      });
      const error = providerAnswered ? undefined : result.providerError;
      const stoppedOn = result.ending === "stopped" && error && !answered.has(id) ? error : undefined;
      const neverFitted = result.ending === "overflow" && !answered.has(id) && wouldPassAsFull(turn, hank);
      const failure =
        result.ending === "failed"
          ? result.failure
          : neverFitted
            ? tooLarge(turn, error)
            : stoppedOn && failureOf(stoppedOn, codon.model);
      if (!failure) return result;

      // An error that should pass may last all the same. A later codon would show that, but the last has none.
      const isHeard = answered.has(id) || (isReview && loop !== undefined && failure.byConversation);
      const mayLast = (error && !isKnownToPass(error)) || (lastIds.includes(codon.id) && !isHeard);
      const endsRun = mayLast && codon.onFailure === "ignore";
      return { ...result, ending: "failed", failure: endsRun ? { ...failure, fatal: true } : failure };
    },
  });
}

/** A loop's later iteration that finds the conversation full is not a fault: that is how such a loop ends. */
function wouldPassAsFull({ run: { codon, loop }, conversation }: Turn, { steps }: Hank): boolean {
  const within = steps.find(({ id }) => id === loop?.loopId);
  if (within?.type !== "loop" || within.terminateOn.type !== "contextExceeded")
    return codon.exhaustWithPrompt !== undefined;
  return !conversation || loop?.iteration === 0;
}

function tooLarge({ run }: Turn, error: ProviderError | undefined): Failure {
  const said = error ? ` (${gist(error.text)})` : "";
  const message = `${run.codon.model.written} answered no call, because the first was too large${said}`;
  return {
    type: "api-error",
    retriable: false,
    message,
    remedy: "shorten the prompt, or the conversation that it continues",
    byConversation: true,
  };
}
