import type { Budgets } from "./budgets.js";
import type { CodonRecord } from "./codon-record.js";
import { type Place, reachesLimit } from "./place.js";

/** With no model, no window ever fills. */
const REHEARSED_ITERATIONS = 2;

interface LoopFacts {
  budgets: Budgets;
  /** The files of an `each` loop. */
  items?: string[];
  reached?: "budget" | "context";
  until?: { held: boolean };
  rehearsal: boolean;
}

/** Why a loop that runs in sequence ends after this codon, if it does. */
export function loopEnding(place: Place, record: CodonRecord, facts: LoopFacts): CodonRecord["endsLoop"] {
  const { budgets, items, reached, until, rehearsal } = facts;
  if (!place.within) return undefined;
  if (until?.held) return "until";
  if (reached === "budget") return "budget_exceeded";
  if (place.within.terminateOn.type === "contextExceeded") {
    if (reached === "context" || (rehearsal && reachesLimit(place, REHEARSED_ITERATIONS))) return "context_exceeded";
    // Such a loop has no limit. With its conversation gone, or no longer growing, it would spin for ever.
    if (record.status === "failed" || record.status === "skipped") return "codon_failed";
  }
  if (reachesLimit(place, items?.length)) return "iteration_limit";
  return budgets.exhaustsLoop(place, record) ? "budget_exceeded" : undefined;
}
