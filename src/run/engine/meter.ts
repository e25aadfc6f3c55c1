import type { Usage } from "../../agents/harness/harness.js";
import { sumCosts } from "../../base/costs.js";
import type { Tokens } from "../../base/events.js";

/** Adds up model calls. A replayed one counts as it did when it was recorded, but for `paidUsd`. */
export class Meter {
  readonly tokens: Tokens = { inputTokens: 0, outputTokens: 0, cacheCreationTokens: 0, cacheReadTokens: 0 };
  /** The priced calls alone. */
  knownUsd = 0;
  costUsd: number | null = 0;
  paidUsd: number | null = 0;
  calls = 0;
  /** How long the model took over the replayed calls of the main conversation. */
  replayedMs = 0;
  /** The most tokens in any one call, cached input included. */
  largestCall = 0;
  /** The size of the main conversation after its latest call. */
  contextTokens?: number;
  contextShare?: number;
  peakContextShare?: number;

  add(usage: Usage): void {
    let size = 0;
    for (const kind of Object.keys(this.tokens) as (keyof Tokens)[]) {
      this.tokens[kind] += usage[kind];
      size += usage[kind];
    }
    this.largestCall = Math.max(this.largestCall, size);
    this.calls++;
    this.paidUsd = sumCosts([this.paidUsd, usage.costUsd]);
    const costUsd = usage.replayed ? usage.replayed.savedUsd : usage.costUsd;
    this.costUsd = sumCosts([this.costUsd, costUsd]);
    this.knownUsd += costUsd ?? 0;

    if (usage.contextTokens === undefined) return;
    this.replayedMs += usage.replayed?.savedMs ?? 0;
    this.contextTokens = usage.contextTokens;
    if (!usage.contextWindow) return;
    this.contextShare = usage.contextTokens / usage.contextWindow;
    this.peakContextShare = Math.max(this.peakContextShare ?? 0, this.contextShare);
  }
}
