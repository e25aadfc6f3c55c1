import { sessionOf } from "../../agents/harness/conversations.js";
import type { AgentEvent, Compaction, Harness, Turn, TurnResult, Usage } from "../../agents/harness/harness.js";
import type { BudgetBreach } from "../../base/events.js";
import { startOf } from "../../base/gate/log.js";
import { fillPrompt } from "../../hank/placeholders.js";
import type { Limits } from "../../hank/plan/budgets.js";
import type { Place } from "../../hank/plan/place.js";
import type { Exit } from "../../sandbox/launch.js";
import { hasReached } from "./ceilings.js";
import type { CodonAnswers } from "./codon-answers.js";
import type { CodonEvents } from "./codon-events.js";
import type { Engine } from "./engine.js";
import { Meter } from "./meter.js";
import { describeBreach, failed, type Outcome } from "./outcome.js";
import type { Spending } from "./spending.js";

const TOOL_RESULT_KEPT = 2500;
const FINAL_MESSAGE_KEPT = 32_000;

const OVERFLOW_REMEDY =
  "split the work so that each part fits: in chunks with an inventory, as a map and a reduce over rigArchive/, or in " +
  'layers of summaries (docs/context.md). Or set "autoCompact": true on this codon';

interface AgentParts extends Pick<Engine, "workspace" | "ceilings" | "clock" | "redact"> {
  place: Place;
  harness: Harness;
  spending: Spending;
  answers: CodonAnswers;
  events: Pick<CodonEvents, "emit" | "warn">;
  warnOnce(message: string): void;
  onToolUse(input: Record<string, unknown>): void;
}

/** One attempt's dealings with the harness: turns on one conversation, under one set of budget limits. */
export class Agent {
  /** What it said last, and how its program ended. */
  finalMessage?: string;
  exit?: Exit;
  private breach?: BudgetBreach;
  private readonly meter = new Meter();
  private readonly limits: Limits;
  private readonly controller = new AbortController();
  private readonly abort = (): void => this.controller.abort();
  private readonly startedAt: number;
  private cancelTimer?: () => void;
  private readonly toolStarts = new Map<string, number>();
  private announced = false;

  constructor(
    private readonly parts: AgentParts,
    public conversation: string | undefined,
  ) {
    const { ceilings, clock, spending } = parts;
    this.limits = spending.limits;
    this.startedAt = clock.now();
    this.watchTime();
    if (ceilings.signal.aborted) this.abort();
    ceilings.signal.addEventListener("abort", this.abort);
    // With nothing left to spend, the model is not called at all.
    this.check("cost", 0);
    this.check("duration", 0);
  }

  /** Aborted by a budget, a ceiling or a cancellation. */
  get signal(): AbortSignal {
    return this.controller.signal;
  }

  async ask(prompt: string, options: { task?: string; stopAtContextShare?: number } = {}): Promise<TurnResult> {
    const turn = { ...(await this.turn(options.task)), prompt, stopAtContextShare: options.stopAtContextShare };
    const result = await this.take(() => {
      if (!this.announced && turn.systemPrompt) this.tell("system", turn.systemPrompt);
      this.tell("user", prompt);
      return this.parts.harness.run(turn);
    });
    if (result.finalMessage && result.ending !== "overflow") {
      this.finalMessage = this.shortened(result.finalMessage, FINAL_MESSAGE_KEPT);
    }
    return result;
  }

  /** Ends the conversation. Gives its summary, unless that could not be made. */
  async compact(keep: string | undefined): Promise<Compaction & { outcome: Outcome }> {
    const { harness, answers } = this.parts;
    const { conversation } = this;
    if (!conversation) return { outcome: failed("the harness left no conversation to compact") };
    const turn = { ...(await this.turn()), conversation, keep };
    const result: TurnResult & Compaction = await this.take(() => harness.compact(turn));
    this.conversation = undefined;
    // Under `--replay`, the recorded run may have stopped before it compacted.
    const outcome: Outcome = answers.miss ? { kind: "skipped" } : this.judge(result);
    answers.miss = undefined;
    return { ...result, outcome };
  }

  /** What the end of a turn means for the codon. */
  judge(result: TurnResult): Outcome {
    const { codon, within } = this.parts.place;
    if (this.parts.answers.miss) return { kind: "failed", failure: this.parts.answers.miss };
    const expectsOverflow = within?.terminateOn.type === "contextExceeded" || codon.exhaustWithPrompt !== undefined;
    if (result.ending === "done" && !this.breach)
      return { kind: "done", exhausted: expectsOverflow && result.compacted };
    // A budget does not turn a failure into work that was cut short.
    if (this.signal.aborted && !(this.breach && result.ending === "failed")) return this.interruption();
    if (result.ending === "failed") return { kind: "failed", failure: result.failure };
    if (expectsOverflow) return { kind: "done", exhausted: true };
    const { failure } = failed("the conversation outgrew the model's context window", OVERFLOW_REMEDY);
    return { kind: "failed", failure: { ...failure, type: "api-error", byConversation: true } };
  }

  /** Why `signal` was aborted. */
  interruption(): Outcome {
    const { breach } = this;
    if (!breach) return { kind: "stopped", stop: this.parts.ceilings.stop ?? { reason: "cancelled" } };
    if (this.limits.onExceeded === "complete") return { kind: "truncated", breach };
    const remedy = 'raise the budget, or set "onExceeded": "complete" to keep the work done so far';
    return { ...failed(`the codon ${describeBreach(breach)}`, remedy), breach };
  }

  close(): void {
    this.cancelTimer?.();
    this.parts.ceilings.signal.removeEventListener("abort", this.abort);
  }

  private async take<Result extends TurnResult>(turn: () => Promise<Result>): Promise<Result | TurnResult> {
    this.parts.ceilings.enforce();
    if (this.signal.aborted) return { ending: "stopped", compacted: false };
    const result = await turn();
    this.conversation = result.conversation ?? this.conversation;
    this.exit = result.exit;
    return result;
  }

  private async turn(task?: string): Promise<Turn> {
    const { workspace, ceilings, place, answers, events } = this.parts;
    const { systemPrompt } = place.codon;
    const run = { ...place, task };
    return {
      run,
      layout: workspace.layout,
      ...workspace.networkOf(run, events.emit),
      env: workspace.environment(run),
      systemPrompt: systemPrompt && fillPrompt(systemPrompt, place, workspace.layout),
      conversation: this.conversation,
      answers: await answers.forAgent(task),
      signal: this.signal,
      refusal: () => {
        ceilings.enforce();
        this.checkCost();
        return this.breach ? `the codon ${describeBreach(this.breach)}` : (answers.miss?.message ?? ceilings.refusal());
      },
      onEvent: (event) => this.hear(event),
    };
  }

  private tell(role: "system" | "user", text: string): void {
    this.parts.events.emit("codon.prompted", { codonId: this.parts.place.id, role, text });
  }

  private hear(event: AgentEvent): void {
    const { place, clock, ceilings, onToolUse } = this.parts;
    const { emit } = this.parts.events;
    if (event.type === "session") {
      this.announce(event.sessionId);
    } else if (event.type === "usage") {
      this.count(event);
    } else if (event.type === "action") {
      const { type: _, ...action } = event;
      emit("assistant.action", { codonId: place.id, ...action });
      if (action.toolInput) onToolUse(action.toolInput);
      if (action.toolUseId) this.toolStarts.set(action.toolUseId, clock.now());
      if (action.action === "tool_use") ceilings.enforce();
    } else {
      const { type: _, result, ...tool } = event;
      const now = clock.now();
      emit("tool.result", {
        codonId: place.id,
        ...tool,
        result: this.shortened(result, TOOL_RESULT_KEPT),
        truncated: result.length > TOOL_RESULT_KEPT,
        originalLength: result.length,
        executionTimeMs: now - (this.toolStarts.get(tool.toolUseId) ?? now),
      });
      this.toolStarts.delete(tool.toolUseId);
      ceilings.enforce();
    }
  }

  /** Redacted first, since a secret that is cut in two is no longer found. */
  private shortened(text: string, length: number): string {
    const whole = this.parts.redact(text);
    return whole.length > length ? `${startOf(whole, length)}...` : whole;
  }

  private announce(sessionId: string): void {
    if (this.announced) return;
    this.announced = true;
    const { events, place, clock } = this.parts;
    events.emit("codon.started", {
      codonId: place.id,
      codonName: place.codon.name,
      codonDescription: place.codon.description,
      sessionId,
      previousSessionId: this.conversation && sessionOf(this.conversation),
      startTime: new Date(clock.now()).toISOString(),
      promptMetadata: place.codon.promptMetadata,
    });
  }

  private count({ type: _, ...usage }: Usage & { type: "usage" }): void {
    const { spending, warnOnce } = this.parts;
    const { meter } = this;
    if (usage.estimated)
      warnOnce(
        `${usage.modelId} is not in the price list, so its cost is a cautious estimate; give its price in the hank's "models"`,
      );
    meter.add(usage);
    spending.count(usage);
    if (usage.replayed) this.watchTime();
    this.checkCost();
    this.check("outputTokens", meter.tokens.outputTokens);
    this.check("contextTokens", meter.largestCall);
  }

  /** A replayed call takes no time, but the budget counts what it took when it was recorded. */
  private watchTime(): void {
    const { clock } = this.parts;
    const seconds = this.limits.duration;
    const used = (): number => (clock.now() - this.startedAt + this.meter.replayedMs) / 1000;
    this.cancelTimer?.();
    if (used() >= seconds) this.check("duration", used());
    else
      this.cancelTimer = clock.after((seconds - used()) * 1000, () =>
        this.check("duration", Math.max(seconds, used())),
      );
  }

  /** Iterations that run at the same time drain one pool, so the limit can fall. */
  private checkCost(): void {
    const used = this.meter.knownUsd;
    this.limits.cost = Math.min(this.limits.cost, used + this.parts.spending.dollarsLeft);
    this.check("cost", used);
  }

  private check(currency: BudgetBreach["currency"], used: number): void {
    const limit = this.limits[currency];
    if (this.signal.aborted || !hasReached(used, limit)) return;
    this.breach = { currency, limit, used };
    this.abort();
  }
}
