import { entriesOf, isDone, isWork } from "../checkpoint/entries.js";
import type { CodonRecord, ExecutionState } from "../checkpoint/state.js";
import type { Saved, Store, WorkKind } from "../checkpoint/store.js";
import type { Emit } from "../events.js";
import type { CodonRun } from "../hank/codon-run.js";
import { keepCopies } from "../workspace/keepsakes.js";
import type { Workspace } from "../workspace/workspace.js";
import type { Ceilings } from "./ceilings.js";

interface RecorderParts {
  store: Store;
  workspace: Workspace;
  ceilings: Ceilings;
  emit: Emit;
}

export interface SaveOptions {
  title?: string;
  record?: CodonRecord;
  writtenSince?: number;
  leftOut?: string[];
  finalMessage?: string;
  /** What we put in the archive and the outputs, by its path on the branch. */
  touched?: string[];
}

const MAY_END_THE_RUN: WorkKind[] = ["interim", "error", "exit"];

const WITHHELD = {
  secret: "holds a secret, so it is left off the branch and out of the artifact",
  size: "is over 50 MiB, so it is left off the branch. The artifact has it",
};

/** Holds the execution's state while a run changes it, and turns it into checkpoints. */
export class Recorder {
  private warnedOfPush = false;

  constructor(
    readonly state: ExecutionState,
    private readonly parts: RecorderParts,
  ) {}

  get store(): Store {
    return this.parts.store;
  }

  /** For an iteration of a parallel loop: a line of its own that goes on from the tip, over another workspace. */
  fork(workspace: Workspace, emit: Emit): Recorder {
    const { patterns, always } = this.state;
    const state = { ...this.state, patterns: [...patterns], always: [...always], items: undefined, matrix: undefined };
    return new Recorder(state, { ...this.parts, store: this.store.fork(workspace.layout), workspace, emit });
  }

  get tip(): string {
    return this.store.line.at(-1)?.sha ?? "";
  }

  snapshot(): ExecutionState {
    return { ...this.state, totalCostUsd: this.parts.ceilings.totalCostUsd };
  }

  async save(kind: WorkKind, { id, codon }: CodonRun, options: SaveOptions = {}): Promise<Saved> {
    const { workspace } = this.parts;
    const { title = codon.name, record, writtenSince, leftOut, finalMessage, touched = [] } = options;
    const saved = await this.store.save({
      kind,
      codonId: id,
      title,
      patterns: this.state.patterns,
      always: this.state.always,
      // The patch holds the repository's files, so that none of them is left out.
      ...(workspace.repo
        ? { patch: await workspace.repo.diff(), patchText: workspace.repo.changedText }
        : { writtenSince, leftOut }),
      state: { ...this.snapshot(), finalMessage },
      record,
      touched: MAY_END_THE_RUN.includes(kind) ? undefined : touched,
      beforeMove(checkpoint) {
        // A merge names files that an iteration wrote, and that may not be in this workspace yet.
        if (checkpoint.leftOut.length > 0)
          keepCopies(workspace.layout, checkpoint.sha, leftOut ? [] : checkpoint.leftOut);
      },
    });
    this.announce(saved, id);
    return saved;
  }

  /** A large archive is not searched at every save. This makes up for that, where no further save may come. */
  async saveStrays(): Promise<void> {
    const last = entriesOf(this.store.line).at(-1);
    const tip = last?.commits.at(-1);
    // After a note, a new checkpoint would void the parallel iterations that began from the last one.
    if (!last || !tip || !isDone(last) || !isWork(tip)) return;
    const saved = await this.store.saveStrays(last.id, "files written to the archive directly");
    if (saved) this.announce(saved, last.id);
  }

  /** Waits for the push, so that the runner can vanish during the next step without taking paid work along. */
  async publish(): Promise<void> {
    this.store.push();
    const fault = await this.store.flush();
    if (!fault || fault.kind === "superseded" || this.warnedOfPush) return;
    this.warnedOfPush = true;
    const message = `${fault.message}; ${fault.remedy}`;
    this.parts.emit("error", { message, fatal: false, severity: "warning", code: "push" });
  }

  private announce({ kind, sha, withheld }: Saved, codonId: string): void {
    const { emit } = this.parts;
    emit("checkpoint.created", { codonId, kind, sha });
    for (const { path, reason } of withheld) {
      const message = `${path} ${WITHHELD[reason]}`;
      emit("error", { message, fatal: false, severity: "warning", codon: codonId, code: "withheld" });
    }
  }
}
