import type { Tokens } from "../events.js";
import type { Usage } from "../harness/harness.js";

/** Adds up model calls. */
export class Meter {
  readonly tokens: Tokens = { inputTokens: 0, outputTokens: 0, cacheCreationTokens: 0, cacheReadTokens: 0 };
  /** The priced calls alone. */
  knownUsd = 0;
  /** The most tokens in any one call, cached input included. */
  largestCall = 0;
  /** The size of the main conversation after its latest call. */
  contextTokens?: number;
  contextShare?: number;
  peakContextShare?: number;
  private hasUnpricedCalls = false;

  get costUsd(): number | null {
    return this.hasUnpricedCalls ? null : this.knownUsd;
  }

  add(usage: Usage): void {
    let size = 0;
    for (const kind of Object.keys(this.tokens) as (keyof Tokens)[]) {
      this.tokens[kind] += usage[kind];
      size += usage[kind];
    }
    this.largestCall = Math.max(this.largestCall, size);
    if (usage.costUsd === null) this.hasUnpricedCalls = true;
    else this.knownUsd += usage.costUsd;

    if (usage.contextTokens === undefined) return;
    this.contextTokens = usage.contextTokens;
    if (!usage.contextWindow) return;
    this.contextShare = usage.contextTokens / usage.contextWindow;
    this.peakContextShare = Math.max(this.peakContextShare ?? 0, this.contextShare);
  }
}
