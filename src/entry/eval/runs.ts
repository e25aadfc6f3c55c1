/** The runs of one eval, which share a cost ceiling and a deadline, and stop together when no call can work. */
import type { Failure, RunEnd } from "../../base/events.js";
import { money } from "../../base/format.js";
import type { Sample } from "../../report/eval/result.js";
import { foldEvents } from "../../report/fold.js";
import { callCountsOf } from "../../report/replay.js";
import type { RunState } from "../../report/run-state.js";
import { hasReached } from "../../run/engine/ceilings.js";
import { mayBeOutage } from "../../run/engine/outcome.js";
import type { Execution, RunOptions } from "../../run/execution.js";
import { readHistory } from "../../run/history.js";

export interface EvalLimits {
  maxCostUsd?: number;
  maxTimeSeconds?: number;
  signal: AbortSignal;
}

/** Says why a sample cannot be scored. */
export class NotRun extends Error {
  constructor(
    readonly stop: NonNullable<Sample["stop"]>,
    message: string,
  ) {
    super(message);
  }
}

export class Runs {
  readonly spent = { usd: 0 };
  paidCalls = 0;
  private readonly startedAt = Date.now();
  private fatal?: NotRun;

  constructor(private readonly limits: EvalLimits) {}

  get elapsedMs(): number {
    return Date.now() - this.startedAt;
  }

  /** Why no further run may begin. */
  refusal(): NotRun | undefined {
    const { maxCostUsd, maxTimeSeconds, signal } = this.limits;
    if (signal.aborted) return new NotRun("cancelled", "the eval was cancelled");
    if (maxCostUsd !== undefined && hasReached(this.spent.usd, maxCostUsd))
      return new NotRun("cost", `the eval has spent ${money(this.spent.usd)}, and max-cost is $${maxCostUsd}`);
    if (maxTimeSeconds !== undefined && this.elapsedMs >= maxTimeSeconds * 1000)
      return new NotRun("time", `the eval reached its time limit of ${maxTimeSeconds} s`);
    return this.fatal;
  }

  /** `notRun` is present where the run says nothing about the hank. */
  async run(execution: Execution, options: RunOptions): Promise<{ state: RunState; notRun?: NotRun }> {
    const { maxCostUsd, maxTimeSeconds } = this.limits;
    // Those that the hank ignores are among them.
    const faults: (Failure & { codonId: string })[] = [];
    execution.subscribe(({ type, data }) => {
      if (type === "codon.completed" && data.failureReason && mayBeOutage(data.failureReason))
        faults.push({ ...data.failureReason, codonId: data.codonId });
    });
    const before = execution.state?.run.number;
    const { end } = await execution.run({
      ...{ ...options, maxCostUsd },
      maxTimeSeconds: maxTimeSeconds && maxTimeSeconds - this.elapsedMs / 1000,
    });
    const state = foldEvents(await readHistory(execution.store));
    // A run that a newer one overtook never starts, so the events are the newer one's.
    if (state.run !== before)
      this.paidCalls += callCountsOf([...state.codons.values()].filter(({ reused }) => !reused)).paidCalls;

    const fault = faults.find(({ fatal }) => fatal) ?? faults[0];
    if (!fault) return { state, notRun: this.stopOf(end) };
    const notRun = new NotRun("fault", describeFault(fault));
    if (fault.fatal) this.fatal ??= notRun;
    return { state, notRun };
  }

  /** A codon's failure and a question are the hank's own doing. */
  private stopOf(end: RunEnd): NotRun | undefined {
    if (end.status === "completed" || ("codonId" in end && end.codonId !== undefined)) return undefined;
    const cause = "message" in end ? end.message : "a newer run has taken the checkpoint branch";
    // A timer may fire a moment before the clock says so.
    const isLate = end.status === "paused" && end.reason === "time";
    return this.refusal() ?? new NotRun(isLate ? "time" : "fault", cause);
  }
}

/** The first line stands alone. The others are what a rig printed. */
function describeFault({ codonId, message, remedy, bySetup }: Failure & { codonId: string }): string {
  const [first, ...printed] = message.split("\n");
  return [`${bySetup ? `setting up ${codonId}, ` : ""}${first}${remedy ? `; ${remedy}` : ""}`, ...printed].join("\n");
}
