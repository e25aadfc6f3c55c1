import type { HankEvent } from "../../base/events.js";
import { redactJson, type Secrets } from "../../base/gate/secrets.js";
import { EMPTY_TREE, subtree, type Tree, type TreeEntry } from "../../base/git/tree.js";
import type { Checkpoint, CheckpointFacts } from "./checkpoint.js";
import { explainFullDisk } from "./disk-faults.js";
import { BRANCH } from "./format.js";
import type { History } from "./history.js";
import { formatMessage } from "./message.js";
import type { Edits, Repository } from "./repository.js";
import { type ExecutionState, executionState } from "./state.js";

/** Every commit rewrites `events.jsonl`, so past this size it is set aside as a numbered part that never changes. */
const EVENTS_PART_BYTES = 64 * 1024;

export interface CommitRequest extends CheckpointFacts {
  title: string;
  /** The first parent. Default: the tip. Otherwise the line goes back, and the old tip is the second parent. */
  from?: string;
  /** Default: the first parent's, as for everything that `edits` leaves alone. */
  state?: ExecutionState;
  edits?: Edits;
  /** Further parents: another line's tip, or an older commit with files that a push then need not send again. */
  merges?: (string | undefined)[];
}

interface LedgerOptions {
  line: Checkpoint[];
  state?: ExecutionState;
  /** The tips of histories that could not be read. They join the branch with its next commit. */
  unusable?: string[];
  readOnly?: boolean;
  /** Its commits never move the branch. */
  isFork?: boolean;
}

/** The live line and its one way to grow. Commits are queued, and nothing here changes until the branch has moved. */
export class Ledger {
  readonly line: Checkpoint[];
  private tipState: ExecutionState | undefined;
  private readonly pendingEvents: string[] = [];
  private tipTree: Tree | undefined;
  private tipEvents: string | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly repository: Repository,
    private readonly history: History,
    private readonly secrets: Secrets,
    private readonly options: LedgerOptions,
  ) {
    this.line = options.line;
    this.tipState = options.state;
  }

  /** A line that goes on from this one's tip. Its commits last only if a commit here `merges` them. */
  fork(): Ledger {
    const fork = new Ledger(this.repository, this.history, this.secrets, { line: this.line.slice(-1), isFork: true });
    fork.tipTree = this.tipTree;
    fork.tipEvents = this.tipEvents;
    return fork;
  }

  get tip(): string | undefined {
    return this.line.at(-1)?.sha;
  }

  /** The tip's. Absent before the first commit. */
  get state(): ExecutionState | undefined {
    return this.tipState;
  }

  /** Queues an event for the next commit's `events.jsonl`. */
  append(event: HankEvent): void {
    this.pendingEvents.push(`${JSON.stringify(event)}\n`);
  }

  async treeAt(sha = this.tip): Promise<Tree> {
    if (sha === undefined) return EMPTY_TREE;
    return (sha === this.tip && this.tipTree) || this.history.root(sha);
  }

  /** Secrets are removed from it. */
  writeJson(value: unknown, indent = 2): TreeEntry {
    return this.repository.writeFile(`${JSON.stringify(redactJson(value, this.secrets), null, indent)}\n`);
  }

  commit(request: CommitRequest): Promise<Checkpoint> {
    if (this.options.readOnly) return Promise.reject(new Error("the checkpoints were opened read-only"));
    const made = this.queue.then(() => this.add(request)).catch(explainFullDisk);
    // The caller hears of a failure; the next commit starts from the state before it.
    this.queue = made.catch(() => undefined);
    return made;
  }

  async idle(): Promise<void> {
    await this.queue;
  }

  private async add({
    title,
    from = this.tip,
    state,
    edits = [],
    merges = [],
    ...facts
  }: CommitRequest): Promise<Checkpoint> {
    const { tip } = this;
    const kept = this.line.findLastIndex(({ sha }) => sha === from) + 1;
    if (from ? kept === 0 : facts.kind !== "start")
      throw new Error(`a ${facts.kind} commit needs a parent on the live line`);

    const eventCount = this.pendingEvents.length;
    const events = await this.journal(this.pendingEvents.slice(0, eventCount).join(""));
    // Checked here too, because a state that we could not read back would end the execution.
    const newState: Edits = state ? [[BRANCH.state, this.writeJson(executionState.parse(state))]] : [];
    const tree = this.repository.editTree(await this.baseAt(from), [...edits, ...events.edits, ...newState]);

    const parents = [...new Set([from, tip, ...merges])].filter((sha) => sha !== undefined);
    const checkpoint = this.write(tree, parents, facts, title);
    const added = [checkpoint];
    const { unusable = [], isFork } = this.options;
    if (unusable.length > 0)
      added.push(this.write(tree, [checkpoint.sha, ...unusable], { kind: "merge" }, "Keep the earlier history"));

    if (!isFork) this.repository.moveTip((added.at(-1) ?? checkpoint).sha);
    this.line.splice(kept, this.line.length, ...added);
    unusable.length = 0;
    this.pendingEvents.splice(0, eventCount);
    this.tipTree = tree;
    this.tipState = state ?? this.tipState;
    this.tipEvents = events.newest;
    return checkpoint;
  }

  /** What is carried from run to run does not go back with the line. */
  private async baseAt(from: string | undefined): Promise<Tree> {
    const tree = await this.treeAt(from);
    if (from === this.tip) return tree;
    return this.repository.editTree(tree, [[BRANCH.carry, (await this.treeAt()).entries.get(BRANCH.carry)]]);
  }

  /** The events always go on from the tip's, even where the files go back. */
  private async journal(added: string): Promise<{ edits: Edits; newest: string }> {
    this.tipTree = await this.treeAt();
    this.tipEvents ??= (this.tip && (await this.history.text(this.tip, BRANCH.events))) || "";
    let older = subtree(this.tipTree, BRANCH.olderEvents);
    let [file, newest] = [this.tipTree.entries.get(BRANCH.events), this.tipEvents];
    if (added && newest.length >= EVENTS_PART_BYTES) {
      older = this.repository.editTree(older, [[`${String(older.entries.size + 1).padStart(6, "0")}.jsonl`, file]]);
      newest = "";
    }
    if (added || !file) {
      newest += newest === "" || newest.endsWith("\n") ? added : `\n${added}`;
      file = this.repository.writeFile(newest);
    }
    return { edits: Object.entries({ [BRANCH.olderEvents]: older, [BRANCH.events]: file }), newest };
  }

  private write(tree: Tree, parents: string[], { listed, ...facts }: CheckpointFacts, title: string): Checkpoint {
    const seconds = Math.floor(Date.now() / 1000);
    const message = formatMessage({ ...redactJson(facts, this.secrets), kind: facts.kind }, this.secrets.redact(title));
    const sha = this.repository.writeCommit(tree, parents, message, seconds);
    return { sha, time: new Date(seconds * 1000).toISOString(), parents, listed, ...facts };
  }
}
