import type { CodonRecord } from "../checkpoint/state.js";
import type { Checkpoint, Saved, WorkKind } from "../checkpoint/store.js";
import { sumCosts } from "../costs.js";
import type { Emit, NoticeCode } from "../events.js";
import type { Exit } from "../sandbox/launch.js";
import type { Sentinels } from "../sentinel/sentinels.js";
import { fileClock } from "../workspace/file-clock.js";
import type { CommandOptions } from "../workspace/workspace.js";
import type { Spend } from "./budgets.js";
import type { Context } from "./context.js";
import type { Cursor } from "./cursor.js";
import { Meter } from "./meter.js";
import type { Place } from "./plan.js";
import type { SaveOptions } from "./recorder.js";

/** An earlier run got part of the way through this codon, and the workspace holds what it did. */
export interface Reentry {
  /** The commit before the codon's first. */
  base: string;
  /** Set when only its outputs and archive remain. */
  undelivered?: { checkpoint: Checkpoint; record: CodonRecord; finalMessage?: string };
}

/** What a job needs to know of the work before it. */
export interface Standing extends Pick<Cursor, "budgets" | "previous" | "iteration"> {
  /** Set in a parallel loop: what all of its iterations have used so far. They are charged only when merged. */
  loopSpend?(): Spend;
}

/** One codon, from its rig to its archive: what the steps of its life share. */
export class Job {
  readonly meter = new Meter();
  readonly startedAt: number;
  /** The commit that its handoffs are measured against. */
  readonly base: string;
  rigDone: boolean;
  sentinels?: Sentinels;
  /** The agent's conversation as it stands, what it said last, and how its program ended. */
  conversation?: string;
  finalMessage?: string;
  exit?: Exit;
  /** What `QUESTION.md` held before the first attempt's agent. */
  questionBefore?: string;
  private readonly carried: Spend;
  private unsavedSince = 0;

  constructor(
    readonly context: Context,
    readonly standing: Standing,
    readonly place: Place,
    readonly reentry?: Reentry,
  ) {
    this.startedAt = context.clock.now();
    this.base = reentry?.base ?? context.recorder.tip;
    this.rigDone = reentry !== undefined || place.codon.rigSetup.length === 0;
    this.carried = (reentry && context.recorder.state.spent) || { costUsd: 0, durationMs: 0 };
  }

  /** Sentinels hear their own codon's events, and no other's. */
  readonly emit: Emit = (type, data) => {
    const event = this.context.emit(type, data);
    this.sentinels?.observe(event);
  };

  get elapsedMs(): number {
    return Math.max(0, Math.round(this.context.clock.now() - this.startedAt));
  }

  /** Over all attempts, and over the earlier runs whose work this one goes on from. */
  get spend(): Spend {
    const { costUsd, durationMs } = this.carried;
    return { costUsd: sumCosts([costUsd, this.meter.costUsd]), durationMs: durationMs + this.elapsedMs };
  }

  /** What the budgets have not been charged for yet. */
  get uncharged(): Spend {
    return this.standing.loopSpend?.() ?? this.spend;
  }

  /** Its loop is ended, and its outputs are named, when the iterations are merged. */
  get isParallel(): boolean {
    return this.standing.loopSpend !== undefined;
  }

  get commandOptions(): CommandOptions {
    return { emit: this.emit, signal: this.context.ceilings.signal };
  }

  warn(message: string, code?: NoticeCode): void {
    this.emit("error", { message, fatal: false, severity: "warning", codon: this.place.id, code });
  }

  /** What is written from now on is this codon's, and is named by its next checkpoint if that lacks it. */
  async watchWrites(): Promise<void> {
    this.unsavedSince = await fileClock(this.context.workspace.layout);
  }

  async save(kind: WorkKind, options: SaveOptions = {}): Promise<Saved> {
    const { recorder } = this.context;
    const isOver = options.record !== undefined || kind === "archive";
    recorder.state.spent = isOver ? undefined : this.spend;
    // What a rig wrote is not missed on a resume, which runs the rig again.
    const replayable = kind === "rig-setup" && this.place.codon.ci.replayRig !== false;
    const writtenSince = replayable ? undefined : this.unsavedSince;
    const saved = await recorder.save(kind, this.place, { ...options, writtenSince });
    if (!isOver || options.record?.undelivered) await this.watchWrites();
    return saved;
  }
}
