import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { CodonRecord } from "../checkpoint/state.js";
import type { Spend } from "../engine/budgets.js";
import type { Stop } from "../engine/ceilings.js";
import { runCodon } from "../engine/codon.js";
import type { Context } from "../engine/context.js";
import { cover } from "../engine/coverage.js";
import { Job, type Standing } from "../engine/job.js";
import type { Place } from "../engine/plan.js";
import { QUESTION_FILE, QUESTION_MAX_BYTES, questionText } from "../engine/question.js";
import type { Recorder } from "../engine/recorder.js";
import type { EventData, RunEnd } from "../events.js";
import { removeTree } from "../files/confined-files.js";
import { laneLayout } from "../layout.js";
import { LaneCopy } from "../workspace/lane-copy.js";
import type { Workspace } from "../workspace/workspace.js";
import { brokeBudget, costOf, keepCommits, type LoopRun, placesOf } from "./parallel.js";
import { keepResult, outputsIn } from "./result.js";

/** Why no further iteration starts. `"budget"` ends only the loop. */
export type Halt = RunEnd | Stop | "budget";

/** Where one iteration after another runs. `recorder` stands at a commit of the files that they all start from. */
interface Seat {
  copy: LaneCopy;
  workspace: Workspace;
  recorder: Recorder;
}

/** Runs iterations in order, `jobs` at a time. After a halt, those under way still finish: they are being paid for. */
export class Lanes {
  private halt?: Halt;
  private spentUsd: number;
  private readonly startedAt: number;
  private readonly dir: string;

  constructor(private readonly run: LoopRun) {
    const { clock, workspace } = run.context;
    this.startedAt = clock.now();
    this.dir = join(workspace.layout.stateDir, "lanes");
    this.spentUsd = [...run.done.values()].reduce((sum, iteration) => sum + costOf(iteration), 0);
  }

  get spend(): Spend {
    return { costUsd: this.spentUsd, durationMs: this.run.context.clock.now() - this.startedAt };
  }

  async runAll(pending: number[]): Promise<Halt | undefined> {
    const last = Math.min(...[...this.run.done].flatMap(([index, iteration]) => (brokeBudget(iteration) ? index : [])));
    const queue = pending.filter((index) => index < last).values();
    // One copy at a time: the first iteration starts sooner, and short ones do not all end at once and queue up.
    let turn: Promise<unknown> = Promise.resolve();
    const openInTurn = (number: number): Promise<Seat> => {
      const seat = turn.then(() => this.openSeat(number));
      turn = seat.catch(() => undefined).then(() => sleep(1));
      return seat;
    };
    const seats = Array.from({ length: Math.min(this.run.parallel.jobs, pending.length) }, async (_, number) => {
      let seat: Seat | undefined;
      try {
        for (const index of queue) {
          if (this.isHalted(index)) break;
          seat ??= await openInTurn(number);
          await this.runIteration(seat, index);
        }
      } catch (error) {
        this.halt ??= { reason: "cancelled" };
        throw error;
      }
    });
    const failure = (await Promise.allSettled(seats)).find((seat) => seat.status === "rejected");
    removeTree(this.dir);
    if (failure) throw failure.reason;
    return this.halt ?? (Number.isFinite(last) ? "budget" : undefined);
  }

  private isHalted(index: number): boolean {
    const { context, cursor, done } = this.run;
    const [place] = placesOf(this.run, index);
    // The first iteration always starts, so that the loop has a codon to end on.
    const isSpent = place && done.has(0) && cursor.budgets.exhaustsLoop(place, this.spend);
    this.halt ??= isSpent ? "budget" : context.ceilings.atBoundary();
    return this.halt !== undefined;
  }

  private async openSeat(number: number): Promise<Seat> {
    const { context, loop } = this.run;
    const main = context.workspace.layout;
    const copy = new LaneCopy(main, laneLayout(main, join(this.dir, String(number))));
    await copy.lay();
    const workspace = context.workspace.over(copy.layout);
    const recorder = context.recorder.fork(workspace, () => undefined);
    // Files that were there all along must not look like an iteration's work once its patterns cover them.
    for (const codon of loop.codons) cover(recorder.state, codon);
    const [first] = placesOf(this.run, 0);
    if (first) await recorder.save("interim", { ...first, id: loop.id }, { title: "before the iterations" });
    return { copy, workspace, recorder };
  }

  private async runIteration(seat: Seat, index: number): Promise<void> {
    const { context: main, cursor, parallel, keys, done, loop } = this.run;
    const { copy, workspace } = seat;
    const emit: Context["emit"] = (type, data) => {
      if (type === "token.usage") this.spentUsd += (data as EventData["token.usage"]).totalCost ?? 0;
      return main.emit(type, data);
    };
    const recorder = seat.recorder.fork(workspace, emit);
    recorder.state.phase = main.recorder.state.phase;
    main.recorder.state.phase = loop.codons[0]?.ci.phase ?? recorder.state.phase;
    const context = { ...main, workspace, recorder, emit };
    const draft = join(copy.layout.draftsDir, "result");
    mkdirSync(draft);

    const standing: Standing = { budgets: cursor.budgets, iteration: [], loopSpend: () => this.spend };
    let ending: RunEnd | Stop | undefined;
    let provisional = false;
    for (const place of placesOf(this.run, index)) {
      const ended = await runCodon(new Job(context, standing, place));
      if (!("record" in ended)) {
        ending = "stop" in ended ? ended.stop : await asFailure(ended.end, workspace);
        break;
      }
      standing.previous = { place, record: ended.record };
      provisional ||= isProvisional(place, ended.record);
      takeOutputs(copy.layout.outputDir, outputsIn(draft, place.bodyIndex));
      if (ended.record.endsIteration) break;
    }

    const lane = { base: seat.recorder.tip, tip: recorder.tip, provisional: provisional || undefined };
    if (ending) {
      if (this.halt === undefined || this.halt === "budget") this.halt = ending;
    } else {
      const iteration = { lane, line: recorder.store.line, isReused: false };
      keepResult(main.workspace.layout, lane, draft, await copy.harvest(draft));
      parallel.finished[keys[index] ?? ""] = lane;
      done.set(index, iteration);
      if (brokeBudget(iteration)) this.halt ??= "budget";
    }
    await keepCommits(main, parallel, lane.tip, `${loop.id} ${index}${ending ? ", unfinished" : ""}`);
  }
}

function takeOutputs(outputDir: string, target: string): void {
  if (readdirSync(outputDir).length === 0) return;
  renameSync(outputDir, target);
  mkdirSync(outputDir);
}

function isProvisional({ codon }: Place, { status }: CodonRecord): boolean {
  return status !== "completed" || codon.ci.reuse === false;
}

/** The other iterations have no way to wait for an answer. */
async function asFailure(end: RunEnd, workspace: Workspace): Promise<RunEnd> {
  if (end.status !== "paused" || end.reason !== "question") return end;
  const question = questionText(await workspace.readFile(QUESTION_FILE, QUESTION_MAX_BYTES));
  const remedy = 'answer it in the prompt or the item, or take "parallel" off the loop';
  return {
    status: "failed",
    codonId: end.codonId,
    message: `an iteration of a parallel loop asked: ${question}`,
    remedy,
  };
}
