import { warning } from "../../base/events.js";
import { counted } from "../../base/format.js";
import type { Tree, TreeEntry } from "../../base/git/tree.js";
import type { CodonRecord } from "../../hank/plan/codon-record.js";
import { continues, type Place } from "../../hank/plan/place.js";
import type { Unsaved } from "../../store/answers/record.js";
import type { Checkpoint, WorkKind } from "../../store/checkpoint/checkpoint.js";
import { byCodon, isWork } from "../../store/checkpoint/codon-commits.js";
import { BRANCH } from "../../store/checkpoint/format.js";
import type { CommitRequest, Ledger } from "../../store/checkpoint/ledger.js";
import type { Coverage, Publisher } from "../../store/checkpoint/publisher.js";
import type { ExecutionState } from "../../store/checkpoint/state.js";
import { type CodonResult, type Cursor, covering } from "../../store/results/cursor.js";
import type { LineCodon } from "../../store/results/live-line.js";
import { applyStep, type Result } from "../../store/results/result.js";
import type { Results } from "../../store/results/results.js";
import type { StoredSteps } from "../../store/results/stored-steps.js";
import type { RepositoryChange } from "../../workspace/repo-copy.js";
import type { RunEvents } from "../journal.js";
import type { Announcer } from "./announce.js";

export interface RecorderParts {
  ledger: Ledger;
  publisher: Publisher;
  steps: StoredSteps;
  results: Results;
  events: Pick<RunEvents, "emit">;
  announcer: Announcer;
  /** The line as the run found it. */
  before: LineCodon[];
  /** The withheld files that need no further warning. */
  warnedOf: Set<string>;
  totalCostUsd(): number;
  /** The recorded answers that no commit has yet. They go with the spend, so an iteration's line has none. */
  takeAnswers?(): Unsaved | undefined;
  /** Under `--workspace repo`: the whole change after these steps. */
  changeAfter?(steps: CodonResult[], unfinished?: CodonResult): Promise<RepositoryChange>;
  /** Gets the commits so far onto the remote. */
  push(): Promise<void>;
  /** Where there is a remote: tells of the files of a codon that it lacks. */
  warnOfUnsaved?(step: CodonResult, saved: Tree, warn: (message: string) => void): void;
  /** A shard's checks of rigs must be on its branch, or the join would take those iterations for unfinished. */
  storesRigChecks: boolean;
  /** Whether the next run would start further on: here, and on a machine without our conversations. */
  progress: { here: boolean; elsewhere: boolean };
}

export const FINISHING_KIND: Record<CodonRecord["status"], WorkKind> = {
  completed: "completed",
  truncated: "completed",
  failed: "error",
  skipped: "skipped",
};

const WITHHELD = {
  secret: "holds a secret, so it is left off the branch and out of the artifact",
  size: "is over 50 MiB, so it is left off the branch. The artifact has it",
};

/** The one writer of a run's cursor and state, which it turns into checkpoints. */
export class Recorder {
  /** A commit has been made that holds work. Reuse alone can wait for the next push. */
  private owesPush = false;

  constructor(
    private at: Cursor,
    private state: ExecutionState,
    private readonly parts: RecorderParts,
  ) {}

  get cursor(): Cursor {
    return this.at;
  }

  get line(): readonly Checkpoint[] {
    return this.parts.ledger.line;
  }

  get runNumber(): number {
    return this.state.run.number;
  }

  get matrix(): ExecutionState["matrix"] {
    return this.state.matrix;
  }

  /** For an iteration of a parallel loop: a line of its own that goes on from the tip. */
  fork(iteration: Cursor, push: RecorderParts["push"]): Recorder {
    const own = {
      ...this.parts,
      push,
      ledger: this.parts.ledger.fork(),
      changeAfter: undefined,
      takeAnswers: undefined,
    };
    return new Recorder(iteration, { ...this.state, matrix: undefined }, own);
  }

  /** Commits how far the next step has got. */
  async save(kind: WorkKind, place: Place, result: Result, title?: string): Promise<Checkpoint> {
    const record = result.record && kind !== "interim" ? this.at.recordOf({ place, result }) : undefined;
    const checkpoint = await this.write(kind, { place, result }, title, record);
    if (kind === "task" || (record && place.codon.outputFiles.length > 0 && !result.outputs))
      Object.assign(this.parts.progress, { here: true, elsewhere: true });
    return checkpoint;
  }

  /** Moves the cursor past a codon that has just run. */
  async commit(codon: CodonResult, warn: (message: string) => void): Promise<void> {
    const { ledger, progress, warnOfUnsaved } = this.parts;
    const step = this.at.stepOf(codon);
    if (this.line.findLast(({ record }) => record)?.record?.undelivered) await this.write("archive", step);
    this.at.advance(step);
    if (this.at.place || this.at.loopStart) warnOfUnsaved?.(step, await ledger.treeAt(), warn);
    progress.here = true;
    progress.elsewhere ||= !this.at.place || !continues(this.at.place);
  }

  /** Moves the cursor past steps that have their commits elsewhere, and makes one commit for all of them. */
  async list(codons: CodonResult[]): Promise<void> {
    const { results, steps, announcer, before, changeAfter } = this.parts;
    if (codons.length === 0) return;
    const side = await this.store(codons.flatMap(({ result }) => (results.commitsOf(result) ? [] : result)));
    const listed = codons.map((codon) => {
      const step = this.at.stepOf(codon);
      const { place, result, record, delivery } = step;
      this.enter(place);
      if (!this.at.loopStart) announcer.delivery(step, this.at);
      if (record.endsLoop && place.within?.id === this.state.matrix?.loopId) this.update({ matrix: undefined });
      this.at.advance(step);
      return { codonId: place.id, endsLoop: record.endsLoop, delivery, commits: results.commitsOf(result) ?? [] };
    });

    // Git sends only what the new commits' parents lack, so the commit where these files last stood is made one.
    const ids = new Set(codons.map(({ result }) => result.id));
    const { codon: old } = before.findLast(({ result }) => ids.has(result.id)) ?? {};
    const edits = await this.publish(this.at.snapshot, this.at.coverage, await changeAfter?.(this.at.steps));
    this.state = { ...this.state, ...this.at.coverage, tasks: undefined, spent: undefined };
    await this.note({
      ...{ kind: "steps", listed, title: `${counted(codons.length, "codon")}, up to ${codons.at(-1)?.place.id}` },
      merges: [side, this.at.loopStart ? undefined : (old?.listed?.in ?? old?.commits.findLast(isWork))?.sha],
      edits: [...edits, steps.writeList(listed), [BRANCH.step, undefined]],
    });
    await this.push();
  }

  /** Puts the results that were just taken from other executions on our own branch. */
  async keepBorrowed(found: Result[]): Promise<void> {
    const { ledger, steps, results } = this.parts;
    const borrowed = found.filter((result) => results.borrowedCommitsOf(result));
    if (borrowed.length === 0) return;
    const side = ledger.fork();
    for (const result of borrowed) {
      const { id, step, key, codonId, record } = result;
      for (const { kind, edits } of results.borrowedCommitsOf(result) ?? []) {
        const commit = await side.commit({
          ...{ kind, codonId, result: { id, step, key }, title: "from another execution" },
          record: kind === "archive" ? undefined : record && { ...record, undelivered: undefined },
          edits: [...edits, steps.write({ result })],
        });
        result.checkpoint ??= commit.sha;
        results.add(commit, { result });
      }
    }
    await this.note({ kind: "borrowed", title: counted(borrowed.length, "result"), merges: [side.tip] });
  }

  /** Gives results that no commit has a commit each, off the line. They last if a commit here merges the returned tip. */
  async store(unstored: Result[]): Promise<string | undefined> {
    const { ledger, steps, results } = this.parts;
    const side = ledger.fork();
    for (const result of unstored) {
      const { id, step, key, codonId, record } = result;
      const kind = record ? FINISHING_KIND[record.status] : "interim";
      const facts = {
        kind,
        codonId,
        result: { id, step, key },
        record: record && { ...record, undelivered: !result.outputs },
      };
      results.add(
        await side.commit({ ...facts, title: "a new version of its result", edits: [steps.write({ result })] }),
        { result },
      );
      this.owesPush = true;
    }
    return unstored.length > 0 ? side.tip : undefined;
  }

  noteRigCheck(result: Result, rigSaw: string | undefined): void {
    if (this.parts.storesRigChecks && result.outputs)
      this.parts.results.unstored.set(result.key, { ...result, rigSaw });
  }

  /** Takes the cursor and the line back to before a step, or as little further as they can go. Its commits stay in the history. */
  async goBack({ id, within }: Place, title: string): Promise<void> {
    const { ledger, announcer, events } = this.parts;
    const { steps, loopStart } = this.at;
    const codons = byCodon(this.line);
    const asked = steps.findIndex(
      ({ place }) => place.id === id || (!loopStart && within?.ci.parallel && place.within === within),
    );
    const index = asked < 0 ? steps.length : asked;
    const count = index - (codons[index]?.listed?.index ?? 0);
    for (const { place, result } of steps.slice(count)) {
      events.emit("codon.undone", { codonId: place.id });
      announcer.told.delete(result.id);
    }
    // That commit may be an earlier run's, with other inputs.
    const inputs = (await ledger.treeAt()).entries.get(BRANCH.inputs);
    this.at = this.at.after(count);
    this.state = { ...this.state, ...this.at.coverage, tasks: undefined, spent: undefined };
    await this.note({ kind: "run", title, from: codons[count]?.base.sha, edits: [[BRANCH.inputs, inputs]] });
  }

  /** Says which codon the run is at. Returns the phase that this ends, if any. */
  enter({ id, codon }: Place): string | undefined {
    const { node, phase: before, attempts } = this.state;
    const phase = codon.ci.phase ?? before;
    if (phase !== undefined && phase !== before) this.parts.events.emit("phase.changed", { phase });
    this.update({ node: id, phase, attempts: node === id ? attempts : 0 });
    return phase === before ? undefined : before;
  }

  countAttempt(): void {
    this.update({ attempts: this.state.attempts + 1 });
  }

  update(change: Partial<Pick<ExecutionState, "node" | "phase" | "attempts" | "matrix" | "status" | "pause">>): void {
    this.state = { ...this.state, ...change };
  }

  /** Commits the state and the events. */
  note(request: Omit<CommitRequest, "state">): Promise<Checkpoint> {
    this.owesPush ||= request.kind !== "steps";
    return this.append({ ...request, state: this.currentState() });
  }

  /** Waits for the push, so that the runner can vanish during the next step without taking paid work along. */
  async push(): Promise<void> {
    if (!this.owesPush) return;
    this.owesPush = false;
    await this.parts.push();
  }

  /** The last checkpoint on the line, if it is this codon's. */
  lastCommitOf({ id }: Place): Checkpoint | undefined {
    const last = this.line.findLast((commit) => isWork(commit) || commit.listed);
    return last?.codonId === id ? last : undefined;
  }

  currentState(): ExecutionState {
    return { ...this.state, totalCostUsd: this.parts.totalCostUsd() };
  }

  private append(request: CommitRequest): Promise<Checkpoint> {
    const { ledger, takeAnswers } = this.parts;
    const answers = takeAnswers?.();
    if (!answers) return ledger.commit(request);
    const edits = [...(request.edits ?? []), [BRANCH.answers, answers.file] as const];
    return ledger.commit({ ...request, recordings: answers.notes, edits });
  }

  private async write(kind: WorkKind, step: CodonResult, title?: string, record?: CodonRecord): Promise<Checkpoint> {
    const { steps, results, events, changeAfter } = this.parts;
    const { place, result } = step;
    const coverage = covering(this.at.coverage, place.codon);
    const change = await changeAfter?.(this.at.steps, step);
    const edits = await this.publish(applyStep(this.at.snapshot, step), coverage, change, place.id);

    this.state = { ...this.state, ...coverage, tasks: result.tasks, spent: result.spent };
    const checkpoint = await this.append({
      ...{ kind, record, codonId: place.id, title: title ?? place.codon.name },
      result: { id: result.id, step: result.step, key: result.key },
      state: { ...this.currentState(), finalMessage: record && result.finalMessage },
      edits: [...edits, steps.write(step)],
    });
    this.owesPush = true;
    results.add(checkpoint, { result, delivery: step.delivery });
    events.emit("checkpoint.created", { codonId: place.id, kind, sha: checkpoint.sha });
    return checkpoint;
  }

  /** The edits that put a snapshot's files into the next commit. */
  private async publish(
    snapshot: Cursor["snapshot"],
    coverage: Coverage,
    change?: RepositoryChange,
    codon?: string,
  ): Promise<Map<string, TreeEntry | undefined>> {
    const { ledger, publisher, events, warnedOf } = this.parts;
    const { edits, withheld } = await publisher.publish(snapshot, coverage, await ledger.treeAt(), change);
    for (const { path, reason } of withheld.filter(({ path }) => !warnedOf.has(path))) {
      warnedOf.add(path);
      events.emit("error", warning(`${path} ${WITHHELD[reason]}`, codon, "withheld"));
    }
    return edits
      .set(BRANCH.withheld, withheld.length > 0 ? ledger.writeJson(withheld) : undefined)
      .set(BRANCH.manifest, undefined);
  }
}
