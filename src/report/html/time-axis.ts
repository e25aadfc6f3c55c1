import type { CodonState } from "../codon-state.js";
import type { RunState } from "../run-state.js";
import { describeReset } from "../wording.js";
import type { PageCodon } from "./model.js";

export type TimedCodon = Pick<PageCodon, "time" | "calls" | "resets">;

interface Axis {
  span: number;
  now: number;
  /** By run: what to add to a time of that run. */
  shifts: Map<number, number>;
}

/** Reused codons may be days old, so each run's work is moved up to follow the last one's. */
export function timeAxis(state: RunState, codons: CodonState[]): Axis {
  const runs = new Map<number, { start: number; end: number }>();
  for (const { origin, startedAt, endedAt, reused } of codons) {
    if (startedAt === undefined) continue;
    const end = Math.max(startedAt, endedAt ?? (reused ? startedAt : state.updatedAt));
    const known = runs.get(origin.run) ?? { start: startedAt, end };
    runs.set(origin.run, { start: Math.min(known.start, startedAt), end: Math.max(known.end, end) });
  }
  const axis: Axis = { span: 0, now: state.updatedAt, shifts: new Map() };
  for (const [run, { start, end }] of [...runs].sort(([a], [b]) => a - b)) {
    axis.shifts.set(run, axis.span - start);
    axis.span += end - start;
  }
  return axis;
}

export function placeCodon(codon: CodonState, { shifts, now }: Axis): TimedCodon {
  const { startedAt = 0, agentStartedAt = startedAt, endedAt = codon.reused ? startedAt : now } = codon;
  const shift = shifts.get(codon.origin.run) ?? 0;
  // A reset of an earlier run's task lies before the codon's latest start.
  const place = (at: number): number => Math.max(startedAt, Math.min(at, endedAt)) + shift;
  return {
    time:
      codon.startedAt === undefined
        ? undefined
        : { start: place(startedAt), agent: place(agentStartedAt), end: place(endedAt) },
    calls: [
      ...codon.calls.map(({ at, costUsd, contextTokens, contextShare, replayed, paidBecause }) => ({
        at: place(at),
        costUsd,
        tokens: contextTokens,
        share: contextShare,
        isReplayed: replayed && true,
        paidBecause: codon.reused ? undefined : paidBecause,
      })),
      ...(codon.sentinelCostUsd === 0 ? [] : [{ at: place(endedAt), costUsd: codon.sentinelCostUsd }]),
    ],
    resets: codon.resets.map((reset) => ({
      at: place(reset.at),
      text: describeReset(reset),
      before: reset.tokensBefore,
      after: reset.tokensAfter,
    })),
  };
}
