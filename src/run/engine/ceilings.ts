import { sumCosts } from "../../base/costs.js";
import { money } from "../../base/format.js";
import type { Clock } from "./clock.js";

/** Why a run ends early through no fault of the hank's. It bypasses `onFailure`. */
export type Stop = { reason: "cancelled" } | { reason: "cost" | "time"; message: string; setting: string };

export interface CeilingOptions {
  maxCostUsd?: number;
  maxCostSetting?: string;
  maxTimeSeconds?: number;
  maxTotalCostUsd?: number;
  /** What the execution's earlier runs spent. */
  spentBeforeUsd: number;
  /** Present where other runs share `maxCostUsd`. */
  sample?: { spent: { usd: number } };
  /** Aborting any of them cancels the run. */
  cancel: AbortSignal[];
}

/** What a codon asks of the ceilings. */
export type Guard = Readonly<Pick<Ceilings, "signal" | "stop" | "charge" | "reached" | "refusal" | "enforce">>;

/** Our own limits on a run. Unlike the hank's budgets they count everything, retries and sentinels included. */
export class Ceilings {
  /** Set once the run must end at once. */
  stop?: Stop;
  costUsd: number | null = 0;
  private knownUsd = 0;
  private recalledUsd = 0;
  private readonly controller = new AbortController();
  private readonly cancelDeadline?: () => void;
  private readonly cancel = (): void => this.halt({ reason: "cancelled" });

  constructor(
    private readonly options: CeilingOptions,
    clock: Clock,
  ) {
    for (const signal of options.cancel) {
      if (signal.aborted) this.cancel();
      signal.addEventListener("abort", this.cancel);
    }
    const seconds = options.maxTimeSeconds;
    if (seconds === undefined) return;
    const message = `the run reached its time limit of ${Number(seconds.toFixed(1))} s`;
    const setting = "--max-time (timeout-minutes in the Action)";
    this.cancelDeadline = clock.after(seconds * 1000, () => this.halt({ reason: "time", message, setting }));
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get totalCostUsd(): number {
    return this.options.spentBeforeUsd + this.recalledUsd + this.knownUsd;
  }

  /** For what a killed run spent after its last checkpoint. */
  recall(usd: number): void {
    this.recalledUsd += usd;
  }

  charge(costUsd: number | null): void {
    this.costUsd = sumCosts([this.costUsd, costUsd]);
    this.knownUsd += costUsd ?? 0;
    if (this.options.sample) this.options.sample.spent.usd += costUsd ?? 0;
  }

  /** Why no more work may begin, if so. */
  reached(): Stop | undefined {
    if (this.stop) return this.stop;
    const { maxCostUsd, maxTotalCostUsd, sample, maxCostSetting = "max-cost" } = this.options;
    const own = sample
      ? { who: "the eval has", spent: sample.spent.usd }
      : { who: "this run has", spent: this.knownUsd };
    const ceilings = [
      { who: "all runs together have", spent: this.totalCostUsd, limit: maxTotalCostUsd, setting: "max-total-cost" },
      { ...own, limit: maxCostUsd, setting: maxCostSetting },
    ];
    for (const { who, spent, limit, setting } of ceilings) {
      if (limit === undefined || !hasReached(spent, limit)) continue;
      return { reason: "cost", message: `${who} spent ${money(spent)}, and ${setting} is $${limit}`, setting };
    }
    return undefined;
  }

  /** Why no further model call may be made. */
  refusal(): string | undefined {
    const stop = this.reached();
    return stop && ("message" in stop ? stop.message : "the run was cancelled");
  }

  /** Asked whenever an agent is about to do more. An agent whose last call crossed the limit may still finish. */
  enforce(): Stop | undefined {
    const stop = this.reached();
    if (stop) this.halt(stop);
    return stop;
  }

  /** For one iteration of a parallel loop. It stops alone, so that the others' calls under way end and are recorded. */
  forIteration(): Guard {
    const controller = new AbortController();
    let own: Stop | undefined;
    const stop = (): Stop | undefined => this.stop ?? own;
    return {
      signal: AbortSignal.any([this.signal, controller.signal]),
      get stop() {
        return stop();
      },
      charge: (costUsd) => this.charge(costUsd),
      reached: () => this.reached(),
      refusal: () => this.refusal(),
      enforce: () => {
        own = this.reached();
        if (own) controller.abort();
        return own;
      },
    };
  }

  close(): void {
    this.cancelDeadline?.();
    for (const signal of this.options.cancel) signal.removeEventListener("abort", this.cancel);
  }

  private halt(stop: Stop): void {
    this.stop ??= stop;
    this.controller.abort();
  }
}

/** `used >= limit`, but for the error in a floating-point sum. */
export function hasReached(used: number, limit: number): boolean {
  return used >= limit - 1e-9;
}
