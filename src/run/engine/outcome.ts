import type { BudgetBreach, Failure, NoAgent } from "../../base/events.js";
import { money } from "../../base/format.js";
import type { Result } from "../../store/results/result.js";
import type { CommandFailure } from "../../workspace/workspace.js";
import type { Stop } from "./ceilings.js";

/** How an attempt at a codon ended. */
export type Outcome =
  /** `exhausted`: the window overflowed or was compacted, where the hank expects that. */
  | { kind: "done"; exhausted?: boolean; noAgent?: NoAgent }
  | { kind: "truncated"; breach: BudgetBreach }
  | { kind: "skipped" }
  | { kind: "failed"; failure: Failure; breach?: BudgetBreach }
  | { kind: "question" }
  /** Its rig wrote what it wrote for an earlier result, which therefore holds. */
  | { kind: "reusable"; result: Result }
  /** The provider would not go on from what earlier codons of the chain replayed. */
  | { kind: "chain-refused" }
  | { kind: "stopped"; stop: Stop };

export function failed(message: string, remedy?: string): Outcome & { kind: "failed" } {
  return { kind: "failed", failure: { type: "unknown", retriable: false, message, remedy } };
}

export function failedInSetup(message: string, remedy: string): Outcome {
  return { kind: "failed", failure: { ...failed(message, remedy).failure, retriable: true, bySetup: true } };
}

/**
 * Whether the failure may be a provider's or the machine's, and so says nothing of how well the hank works. No exit code
 * tells a broken rig from a registry that is down, so every rig's failure counts.
 */
export function mayBeOutage({ type, fatal, bySetup, byConversation }: Failure): boolean {
  return Boolean(fatal || bySetup) || (type !== "unknown" && !byConversation);
}

/** A failure that every later codon or iteration would meet too, so that `onFailure` does not apply. */
export function failedForGood(message: string, remedy?: string): Outcome {
  return { kind: "failed", failure: { ...failed(message, remedy).failure, fatal: true } };
}

export function describeCommand({ message, outputTail }: CommandFailure): string {
  return outputTail.trim() ? `${message}\n${outputTail.trimEnd()}` : message;
}

export function describeBreach({ currency, limit, used }: BudgetBreach): string {
  switch (currency) {
    case "cost":
      return `spent ${money(used)} of its budget of ${money(limit)}`;
    case "duration":
      return `ran for ${used.toFixed(1)} s of its budget of ${limit.toFixed(1)} s`;
    case "outputTokens":
      return `wrote ${used} tokens of its budget of ${limit}`;
    case "contextTokens":
      return `held ${used} tokens in its context, of its budget of ${limit}`;
  }
}
