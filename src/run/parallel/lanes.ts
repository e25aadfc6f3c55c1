import { linkSync, mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { EventData, RunEnd } from "../../base/events.js";
import { makeParentsInside, removeTree, statInside } from "../../base/files/confined-files.js";
import { walk } from "../../base/files/select.js";
import { copyWritable } from "../../base/files/tree-copy.js";
import { type Layout, laneLayout } from "../../base/layout.js";
import type { Spend } from "../../hank/plan/budgets.js";
import type { Cursor } from "../../store/results/cursor.js";
import { brokeBudget, isFinished, metUntil, spendOf } from "../../store/results/iterations.js";
import { InputView } from "../../workspace/input-view.js";
import { areasOf } from "../../workspace/snapshot/areas.js";
import { Disk } from "../../workspace/snapshot/disk.js";
import { EMPTY } from "../../workspace/snapshot/snapshot.js";
import type { Workspace } from "../../workspace/workspace.js";
import type { Ceilings, Guard, Stop } from "../engine/ceilings.js";
import type { Engine } from "../engine/engine.js";
import type { Recorder } from "../engine/recorder.js";
import { type Course, runSteps } from "../engine/run-steps.js";
import { WorkingFiles, type WorkingParts } from "../engine/working-files.js";

export interface LaneParts {
  engine: Engine;
  course: Course;
  ceilings: Ceilings;
  files: WorkingParts;
  jobs: number;
}

/** A directory in which one iteration after another runs. */
interface Lane {
  workspace: Workspace;
  disk: Disk;
  view: InputView;
}

/** Runs iterations in order, `jobs` at a time. After a failure, those under way still finish: they are being paid for. */
export class Lanes {
  private end?: RunEnd | Stop;
  private readonly spent: ReturnType<typeof spendOf>;
  private readonly startedAt: number;
  private readonly dir: string;

  /** Each of `iterations` that runs is replaced by how far it got. */
  constructor(
    private readonly parts: LaneParts,
    private readonly iterations: Cursor[],
  ) {
    const { clock, workspace } = parts.engine;
    this.startedAt = clock.now();
    this.dir = join(workspace.layout.stateDir, "lanes");
    this.spent = spendOf(iterations);
  }

  async runAll(pending: number[]): Promise<RunEnd | Stop | undefined> {
    removeTree(this.dir);
    this.parts.engine.files.showAll();
    const queue = pending.values();
    const lanes = Array.from({ length: Math.min(this.parts.jobs, pending.length) }, async (_, number) => {
      let lane: Lane | undefined;
      try {
        for (const index of queue) {
          if (!this.mayStart(index)) break;
          lane ??= await this.openLane(number);
          await this.runIteration(lane, index, this.parts.ceilings.forIteration());
        }
      } catch (error) {
        this.end ??= { reason: "cancelled" };
        throw error;
      }
    });
    const failure = (await Promise.allSettled(lanes)).find((lane) => lane.status === "rejected");
    removeTree(this.dir);
    if (failure) throw failure.reason;
    return this.end;
  }

  private readonly spend = (): Spend => {
    const { costUsd, durationMs } = this.spent;
    return { costUsd, durationMs: durationMs + this.parts.engine.clock.now() - this.startedAt };
  };

  private mayStart(index: number): boolean {
    const { place, budgets } = this.parts.engine.recorder.cursor;
    // The first iteration always starts, so that the loop has a codon to end on.
    const isSpent = index > 0 && place && budgets.exhaustsLoop(place, this.spend());
    if (isSpent || this.iterations.slice(0, index).some((one) => brokeBudget(one) || metUntil(one))) return false;
    this.end ??= this.parts.ceilings.reached();
    return this.end === undefined;
  }

  private async openLane(number: number): Promise<Lane> {
    const { engine, files } = this.parts;
    const layout = laneLayout(engine.workspace.layout, join(this.dir, String(number)));
    const { home: _, ...areas } = areasOf(layout);
    for (const dir of [layout.dataDir, layout.draftsDir, ...Object.values(areas)]) mkdirSync(dir, { recursive: true });
    shareInputs(engine.workspace.layout, layout, files.inputs.beside);
    const disk = new Disk({ ...files.disk.options, areas, original: files.disk.options.areas });
    await disk.compare(EMPTY);
    return { workspace: engine.workspace.over(layout), disk, view: new InputView(layout, files.inputs) };
  }

  private async runIteration({ workspace, disk, view }: Lane, index: number, ceilings: Guard): Promise<void> {
    const { engine: main, course, files: mainFiles } = this.parts;
    const emit: Engine["events"]["emit"] = (type, data) => {
      const call = type === "token.usage" ? (data as EventData["token.usage"]) : undefined;
      this.spent.costUsd += call?.replayed?.savedUsd ?? call?.totalCost ?? 0;
      return main.events.emit(type, data);
    };
    const start = main.recorder.cursor;
    // The iteration's own commits reach the branch as the second parent of a note.
    const recorder: Recorder = main.recorder.fork(start.iteration(index), async () => {
      const title = `${start.place?.within?.id} ${index}${isFinished(recorder.cursor) ? "" : ", unfinished"}`;
      const { kind, sha } = await main.recorder.note({ kind: "iteration", title, merges: [recorder.line.at(-1)?.sha] });
      emit("checkpoint.created", { kind, sha });
      await main.recorder.push();
    });
    const own = { disk, view, workspace, signal: ceilings.signal, main: mainFiles.disk };
    const files = new WorkingFiles({ ...mainFiles, ...own, start: () => mainFiles.disk.snapshot });

    const { show, keep, warnOnce } = main.events;
    const engine = {
      ...main,
      workspace,
      files,
      recorder,
      ceilings,
      events: { emit, show, keep, warnOnce },
      loopSpend: this.spend,
    };
    const end = await runSteps(engine, { ...course, afterRestore: () => undefined });
    this.iterations[index] = recorder.cursor;
    if (isFinished(recorder.cursor)) return;
    if (!this.end || ("status" in end && !("status" in this.end))) this.end = end;
  }
}

/** The data can be large, and nobody writes to it, so it is linked. */
export function shareInputs(main: Layout, lane: Layout, others: string[]): void {
  for (const { path, kind } of walk(main.dataDir)) {
    const [from, to] = [join(main.dataDir, path), join(lane.dataDir, path)];
    if (kind === "directory") mkdirSync(to);
    else if (kind === "file") linkSync(from, to);
    else symlinkSync(readlinkSync(from), to);
  }
  for (const path of others.filter((path) => statInside(main.agentRoot, path)?.isFile()))
    copyWritable(join(main.agentRoot, path), makeParentsInside(lane.agentRoot, path));
}
