import { sumCosts } from "../base/costs.js";
import type { NoAgent } from "../base/events.js";
import { countsOf, type Gravity } from "../github/review/finding.js";
import { type CodonState, type CodonStatus, fullCost, shownStatus } from "./codon-state.js";
import type { MissingWork } from "./missing-work.js";
import type { RunPost } from "./posts.js";
import { callCountsOf, paidFrom } from "./replay.js";
import type { RunState } from "./run-state.js";
import { noticesOf, savingOf, stepsOf } from "./steps.js";
import { type Verdict, type VerdictFacts, verdictOf } from "./verdict.js";

/** The document of `run --json`, and the artifact's `result.json`. */
interface RunResult {
  version: 1;
  status: "completed" | "failed" | "paused" | "cancelled";
  reason?: Verdict["reason"];
  /** It completed, and `missing` is empty. */
  whole: boolean;
  missing: MissingWork[];
  /** The codon that failed or waits, what went wrong, and how to mend it. */
  codon?: string;
  message?: string;
  remedy?: string;
  rehearsal: boolean;
  replay?: true;
  isolation: "bubblewrap" | "none";
  commit?: string;
  hankOrigin?: RunState["hank"]["origin"];
  params?: Record<string, string>;
  costUsd: number | null;
  costIsEstimate?: boolean;
  totalCostUsd: number;
  /** By reused codons and replayed calls. */
  savedUsd: number | null;
  redo?: { codon: string; reason: string };
  /** Only from a completed run whose findings could all be read, so that no zero is false. */
  findings?: Record<Gravity, number>;
  /** What a completed run asked to have posted. Only the Action posts, and gives each an `outcome`. */
  posts?: RunPost[];
  codons: CodonSummary[];
  /** Pending codons of long loops that `codons` leaves out. */
  unlistedPending?: number;
  warnings: string[];
}

interface CodonSummary {
  id: string;
  /** The file that its iteration is for. */
  item?: string;
  model?: string;
  status: CodonStatus | "reused";
  noAgent?: NoAgent;
  attached?: string[];
  /** On the last codon of an iteration whose loop has an `until`. */
  untilHeld?: boolean;
  /** Spent by this run, so 0 for a reused codon. */
  costUsd: number | null;
  /** The model calls of this run, its sentinels' included. */
  paidCalls: number;
  replayedCalls: number;
  /** Where and why paying began, though the codon had a record. */
  paidFrom?: string;
  checkpoint: string | null;
  handoffs: string[];
  peakContextShare?: number;
}

export function toResult(state: RunState, facts: VerdictFacts = {}): RunResult {
  const [{ end }, { review }] = [state, facts];
  const { status, reason, isWhole, missing, failure, cause } = verdictOf(state, facts);
  const message = failure?.message ?? cause;
  const steps = stepsOf(state);
  const ran = [...state.codons.values()].filter(({ reused }) => !reused);
  const unlisted = steps.reduce((sum, step) => sum + step.unlisted, 0);
  return {
    version: 1,
    // A run without an end was killed.
    status: status === "running" ? "cancelled" : status,
    ...(reason && { reason }),
    whole: isWhole,
    missing,
    ...(end && "codonId" in end && { codon: end.codonId }),
    ...(message !== undefined && { message }),
    ...(failure?.remedy && { remedy: failure.remedy }),
    rehearsal: state.rehearsal,
    ...(state.replay && { replay: true }),
    isolation: state.isolation,
    ...(state.commit && { commit: state.commit }),
    ...(state.hank.origin && { hankOrigin: state.hank.origin }),
    ...(state.params && { params: Object.fromEntries(state.params.map(({ name, value }) => [name, value])) }),
    costUsd: rounded(state.costUsd),
    costIsEstimate: state.costIsEstimate,
    totalCostUsd: rounded(state.totalCostUsd) ?? 0,
    savedUsd: rounded(sumCosts([savingOf(state).costUsd, callCountsOf(ran).savedUsd])),
    ...(state.redo && { redo: { codon: state.redo.codonId, reason: state.redo.reason } }),
    ...(end?.status === "completed" && review?.problems.length === 0 && { findings: countsOf(review) }),
    ...(facts.posts && { posts: facts.posts.list }),
    codons: steps.flatMap((step) => step.codons.map(codonResult)),
    ...(unlisted > 0 && { unlistedPending: unlisted }),
    warnings: noticesOf(state).map((notice) => notice.message),
  };
}

function codonResult(codon: CodonState): CodonSummary {
  const status = shownStatus(codon);
  const { paidCalls, replayedCalls } = callCountsOf(codon.reused ? [] : [codon]);
  return {
    id: codon.id,
    ...(codon.loop?.item !== undefined && { item: codon.loop.item }),
    ...(codon.model && { model: codon.model }),
    status: status === "running" ? "cancelled" : status,
    ...(codon.noAgent && { noAgent: codon.noAgent }),
    ...(codon.attached.length > 0 && { attached: codon.attached }),
    ...(codon.until && { untilHeld: codon.until.held }),
    costUsd: codon.reused ? 0 : rounded(fullCost(codon)),
    paidCalls,
    replayedCalls,
    ...(paidFrom(codon) && { paidFrom: paidFrom(codon) }),
    checkpoint: codon.checkpoint ?? null,
    handoffs: codon.handoffs.map((handoff) => handoff.path),
    ...(codon.peakContextShare !== undefined && { peakContextShare: Number(codon.peakContextShare.toFixed(4)) }),
  };
}

/** Takes off the noise of floating-point sums. */
function rounded(cost: number | null): number | null {
  return cost === null ? null : Number(cost.toFixed(10));
}
