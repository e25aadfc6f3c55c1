import { redactJson, type Secrets } from "../gate/secrets.js";
import { GrowingBlob } from "../git/growing-blob.js";
import { EMPTY_TREE, type Entry, subtree, type Tree } from "../git/tree.js";
import { BRANCH } from "./format.js";
import type { History } from "./history.js";
import { type Facts, formatMessage } from "./message.js";
import type { Edits, Repository } from "./repository.js";
import { type ExecutionState, executionState, type Iterations } from "./state.js";
import type { Checkpoint, Withheld } from "./store.js";

/** Every commit rewrites `events.jsonl`, so past this size it is set aside as a numbered part that never changes. */
const EVENTS_PART_BYTES = 128 * 1024;

export interface Draft extends Facts {
  title: string;
  /** The first parent. Default: the tip. */
  from?: string;
  /** Default: the first parent's, as for everything that `edits` leaves alone. */
  state?: ExecutionState;
  withheld?: Withheld[];
  edits?: Edits;
  /** Another line's tip, to keep as a second parent. */
  merges?: string;
  beforeMove?(checkpoint: Checkpoint): void;
}

/** What a commit holds, as far as the next one builds on it. */
export interface Contents {
  tree: Tree;
  withheld: Withheld[];
}

const NOTHING: Contents = { tree: EMPTY_TREE, withheld: [] };

/** The live line and its one way to grow. Nothing here changes until the branch on disk has moved. */
export class Ledger {
  private readonly pendingEvents: string[] = [];
  private tipContents: Contents | undefined;
  private tipEvents: Buffer | undefined;
  private eventsBlob: GrowingBlob;
  private isFork = false;

  /** `unusable` are the tips of histories that could not be read. They join the branch with its next commit. */
  constructor(
    private readonly repository: Repository,
    private readonly history: History,
    private readonly secrets: Secrets,
    readonly line: Checkpoint[],
    private readonly unusable: string[] = [],
  ) {
    this.eventsBlob = new GrowingBlob(repository.dir);
  }

  /** A line that goes on from this one's tip, and never moves the branch. */
  fork(): Ledger {
    const fork = new Ledger(this.repository, this.history, this.secrets, this.line.slice(-1));
    fork.isFork = true;
    fork.tipContents = this.tipContents;
    fork.tipEvents = this.tipEvents;
    fork.eventsBlob = this.eventsBlob.fork();
    return fork;
  }

  get tip(): string | undefined {
    return this.line.at(-1)?.sha;
  }

  queueEvent(json: string): void {
    this.pendingEvents.push(`${json}\n`);
  }

  async contents(sha = this.tip): Promise<Contents> {
    if (sha === undefined) return NOTHING;
    if (sha === this.tip && this.tipContents) return this.tipContents;
    const contents = { tree: await this.history.root(sha), withheld: await this.history.withheld(sha) };
    if (sha === this.tip) this.tipContents = contents;
    return contents;
  }

  /** Swaps in equal trees that know more about the files on disk. */
  remember(trees: ReadonlyMap<string, Tree>): void {
    if (!this.tipContents) return;
    const { tree, withheld } = this.tipContents;
    const entries = new Map(tree.entries);
    for (const [name, better] of trees) if (entries.get(name)?.id === better.id) entries.set(name, better);
    this.tipContents = { tree: { ...tree, entries }, withheld };
  }

  async commit(draft: Draft): Promise<Checkpoint> {
    const { tip } = this;
    const from = draft.from ?? tip;
    const kept = this.line.findLastIndex(({ sha }) => sha === from) + 1;
    if (from ? kept === 0 : draft.kind !== "start")
      throw new Error(`a ${draft.kind} commit needs a parent on the live line`);

    const eventCount = this.pendingEvents.length;
    const base = await this.contents(from);
    const events = await this.journal(this.pendingEvents.slice(0, eventCount).join(""));
    const edits = [...(draft.edits ?? []), ...events.edits];
    if (draft.state) {
      // Checked here too, because a state that we could not read back would end the execution.
      const state = redactJson(executionState.parse(draft.state), this.secrets);
      edits.push([BRANCH.state, await this.writeJson(state)]);
    }
    const withheld = draft.withheld ?? base.withheld;
    if (draft.withheld) edits.push([BRANCH.withheld, withheld.length > 0 ? await this.writeJson(withheld) : undefined]);
    const tree = await this.repository.editTree(base.tree, edits);

    const parents = [from, from === tip ? undefined : tip, draft.merges].filter((sha) => sha !== undefined);
    const checkpoint = await this.write(tree, parents, draft, draft.title);
    const added = [checkpoint];
    if (this.unusable.length > 0) {
      const facts: Facts = { kind: "merge", leftOut: [] };
      added.push(await this.write(tree, [checkpoint.sha, ...this.unusable], facts, "Keep the earlier history"));
    }

    draft.beforeMove?.(checkpoint);
    if (!this.isFork) this.repository.moveTip((added.at(-1) ?? checkpoint).sha);
    this.line.splice(kept, this.line.length, ...added);
    this.unusable.length = 0;
    this.pendingEvents.splice(0, eventCount);
    this.tipContents = { tree, withheld };
    this.tipEvents = events.newest;
    return checkpoint;
  }

  writeJson(value: unknown): Promise<Entry> {
    return this.repository.writeFile(`${JSON.stringify(value, null, 2)}\n`);
  }

  /** An empty list takes the file away. */
  async listIterations(list: Iterations): Promise<[string, Entry | undefined]> {
    return [BRANCH.iterations, Object.keys(list).length > 0 ? await this.writeJson(list) : undefined];
  }

  /** The events always go on from the tip's, even where the files go back. */
  private async journal(added: string): Promise<{ edits: [string, Entry | undefined][]; newest: Buffer }> {
    const { tree } = await this.contents();
    this.tipEvents ??= Buffer.from((this.tip && (await this.history.text(this.tip, BRANCH.events))) || "");
    let [older, file, newest] = [subtree(tree, BRANCH.olderEvents), tree.entries.get(BRANCH.events), this.tipEvents];
    if (added && newest.length >= EVENTS_PART_BYTES) {
      const name = `${String(older.entries.size + 1).padStart(6, "0")}.jsonl`;
      older = await this.repository.editTree(older, [[name, file]]);
      newest = Buffer.alloc(0);
    }
    if (added || !file) {
      const endsLine = newest.length === 0 || newest.at(-1) === 0x0a;
      newest = Buffer.concat([newest, Buffer.from(endsLine ? added : `\n${added}`)]);
      file = { mode: "100644", id: this.eventsBlob.write(newest) };
    }
    const edits: [string, Entry | undefined][] = [
      [BRANCH.olderEvents, older],
      [BRANCH.events, file],
    ];
    return { edits, newest };
  }

  private async write(tree: Tree, parents: string[], facts: Facts, title: string): Promise<Checkpoint> {
    const { kind, codonId, record, leftOut } = facts;
    const seconds = Math.floor(Date.now() / 1000);
    const shown = { kind, ...redactJson({ codonId, record, leftOut }, this.secrets) };
    const sha = await this.repository.writeCommit(
      tree,
      parents,
      formatMessage(shown, this.secrets.redact(title)),
      seconds,
    );
    return { sha, time: new Date(seconds * 1000).toISOString(), kind, codonId, record, leftOut };
  }
}
