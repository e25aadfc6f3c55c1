import type { Handoff, HankEvent } from "../events.js";
import { redactJson, type Secrets } from "../gate/secrets.js";
import { diffTrees, type TreePair } from "../git/diffs.js";
import { gitText } from "../git/git.js";
import { allFiles, asFile, asTree, EMPTY_TREE, type Entry, newFiles, subtree, type Tree } from "../git/tree.js";
import type { Layout } from "../layout.js";
import { explainFullDisk } from "./disk-faults.js";
import { BRANCH, MAX_FILE_BYTES, shardRef } from "./format.js";
import type { History, Manifest } from "./history.js";
import type { Ledger } from "./ledger.js";
import { Pusher, type PusherOptions } from "./pusher.js";
import { MERGE_TITLE } from "./race.js";
import type { Repository } from "./repository.js";
import { rollBack } from "./rollback.js";
import type { ExecutionState, Iterations, Lane } from "./state.js";
import type {
  Changes,
  Checkpoint,
  InputHashes,
  NoteRequest,
  PushFault,
  RollbackRequest,
  RolledBack,
  Saved,
  SaveRequest,
  Span,
  Store,
  Withheld,
} from "./store.js";
import { WorkTree } from "./work-tree.js";

export interface StoreParts {
  layout: Layout;
  secrets: Secrets;
  repository: Repository;
  history: History;
  ledger: Ledger;
  remote?: PusherOptions;
  readOnly: boolean;
  release(): void;
}

export class GitStore implements Store {
  readonly superseded: AbortSignal;
  private readonly history: History;
  private readonly ledger: Ledger;
  private readonly workTree: WorkTree;
  private readonly pusher: Pusher | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly parts: StoreParts) {
    const { layout, repository, history, ledger, secrets, remote } = parts;
    this.history = history;
    this.ledger = ledger;
    this.workTree = new WorkTree(layout, repository, history, secrets);
    const absorb = async (merges: string): Promise<string> =>
      (await this.change(() => ledger.commit({ kind: "merge", title: MERGE_TITLE, leftOut: [], merges }))).sha;
    this.pusher = remote && new Pusher(remote, absorb);
    this.superseded = this.pusher?.superseded ?? new AbortController().signal;
  }

  get line(): readonly Checkpoint[] {
    return this.ledger.line;
  }

  readState(sha: string): Promise<ExecutionState> {
    return this.history.state(sha);
  }

  readInputs(sha: string): Promise<InputHashes> {
    return this.history.inputs(sha);
  }

  readManifest(sha: string): Promise<Manifest> {
    return this.history.manifest(sha);
  }

  readWithheld(sha: string): Promise<Withheld[]> {
    return this.history.withheld(sha);
  }

  async readEvents(sha?: string): Promise<HankEvent[]> {
    await this.queue;
    const commit = sha ?? this.ledger.tip;
    return commit ? this.history.events(commit) : [];
  }

  readIterations(sha: string): Promise<Iterations> {
    return this.history.iterations(sha);
  }

  async readLane({ base, tip }: Lane): Promise<Checkpoint[]> {
    const { remote } = this.parts;
    const revisions = [tip, `^${base}^`];
    await remote?.connection.retrying(() => remote.connection.fetchMissing(remote.ref, revisions));
    return this.history.log(revisions);
  }

  async readFile(sha: string, path: string, maxBytes: number): Promise<{ content: Buffer; size: number } | undefined> {
    const file = asFile(await this.history.find(sha, path));
    const object = file && (await this.parts.repository.objects.read(file.id, maxBytes));
    return object && { content: object.content, size: object.size };
  }

  async listFiles(sha: string, dir: string): Promise<{ path: string; blob: string; size: number }[]> {
    const files = [...allFiles(await this.treeAt(sha, dir))];
    if (files.length === 0) return [];
    const input = files.map(([, { id }]) => `${id}\n`).join("");
    const sizes = await gitText(["cat-file", "--batch-check=%(objectsize)"], { ...this.parts.repository.git, input });
    return sizes.split("\n").flatMap((size, index) => {
      const [path, file] = files[index] ?? [];
      return path && file ? { path, blob: file.id, size: Number(size) } : [];
    });
  }

  async changedFiles(from: string, to: string): Promise<Handoff[]> {
    return handoffs(await this.treeAt(from, BRANCH.workspace), await this.treeAt(to, BRANCH.workspace));
  }

  async *diffs(spans: readonly Span[], maxBytes: number): AsyncGenerator<string | undefined> {
    const treeOf = (sha: string): Promise<string> => this.history.treeId(sha, BRANCH.workspace);
    const pairOf = ({ from, to }: Span): Promise<TreePair> => Promise.all([treeOf(from), treeOf(to)]);
    const pairs = await Promise.all(spans.map((span) => pairOf(span).catch(() => undefined)));
    const diffs = diffTrees(
      pairs.filter((pair) => pair !== undefined),
      this.parts.repository.git,
      maxBytes,
    );
    for (const pair of pairs) {
      const diff: Buffer | undefined = pair && (await diffs.next()).value;
      // As part of a stream, a character that the cut split is dropped.
      yield diff && new TextDecoder().decode(diff, { stream: true });
    }
  }

  append(event: HankEvent): void {
    this.ledger.queueEvent(JSON.stringify(event));
  }

  save(request: SaveRequest): Promise<Saved> {
    return this.change(async () => {
      const parent = await this.ledger.contents();
      const { entries, withheld, leftOut } = await this.workTree.capture(request, parent.tree, parent.withheld);
      const { kind, codonId, title, state, record, beforeMove } = request;
      const facts = { kind, codonId, record, leftOut: request.leftOut ?? leftOut };
      const made = await this.ledger.commit({ ...facts, title, state, withheld, edits: entries, beforeMove });
      return {
        ...made,
        changed: handoffs(subtree(parent.tree, BRANCH.workspace), asTree(entries.get(BRANCH.workspace)) ?? EMPTY_TREE),
        withheld: newlyWithheld(parent.withheld, withheld),
      };
    });
  }

  saveStrays(codonId: string, title: string): Promise<Saved | undefined> {
    return this.change(async () => {
      const parent = await this.ledger.contents();
      const found = await this.workTree.captureStrays(parent.tree, parent.withheld);
      if (!found) return undefined;
      const { entries: edits, withheld } = found;
      const made = await this.ledger.commit({ kind: "archive", codonId, title, leftOut: [], withheld, edits });
      return { ...made, changed: [], withheld: newlyWithheld(parent.withheld, withheld) };
    });
  }

  note({ inputs, iterations, ...request }: NoteRequest): Promise<Checkpoint> {
    return this.change(async () => {
      const edits: [string, Entry | undefined][] = [];
      if (inputs) {
        // The hashes only explain a change, so a list too large for the branch is left empty.
        const fits = Buffer.byteLength(JSON.stringify(inputs, null, 2)) < MAX_FILE_BYTES;
        edits.push([BRANCH.inputs, await this.ledger.writeJson(fits ? redactJson(inputs, this.parts.secrets) : {})]);
      }
      if (iterations) edits.push(await this.ledger.listIterations(iterations));
      return this.ledger.commit({ ...request, leftOut: [], edits });
    });
  }

  rollBack(request: RollbackRequest): Promise<RolledBack> {
    return this.change(() => rollBack(this.ledger, this.history, request));
  }

  checkOut(sha: string, patterns: string[][]): Promise<void> {
    return this.change(async () => {
      const { tree, withheld } = await this.ledger.contents(sha);
      // Other code reads the copy on disk, and trusts it.
      await this.history.manifest(sha);
      this.ledger.remember(await this.workTree.checkOut(tree, withheld, patterns));
    });
  }

  writeChanges(from: string, to: string, dir: string, root: string): Promise<Changes> {
    return this.change(async () =>
      this.workTree.writeChanges(await this.treeAt(from, dir), await this.treeAt(to, dir), root),
    );
  }

  fork(layout: Layout): Store {
    return new GitStore({
      ...this.parts,
      layout,
      ledger: this.ledger.fork(),
      remote: undefined,
      release: () => undefined,
    });
  }

  async fetchShard(shard: number): Promise<string | undefined> {
    const { remote, repository } = this.parts;
    const tip = await remote?.connection.retrying(() => remote.connection.fetch(shardRef(remote.ref, shard)));
    if (!tip || (this.ledger.tip && (await repository.contains(this.ledger.tip, tip)))) return undefined;
    await this.history.verify(tip);
    return tip;
  }

  push(): void {
    if (this.ledger.tip) this.pusher?.push(this.ledger.tip);
  }

  async flush(): Promise<PushFault | undefined> {
    await this.queue;
    this.push();
    return this.pusher?.settled();
  }

  hurry(): void {
    this.pusher?.hurry();
  }

  async writeBundle(file: string): Promise<void> {
    await this.queue;
    await this.parts.repository.writeBundle(file);
  }

  async close(): Promise<void> {
    await this.queue;
    await this.pusher?.close();
    this.parts.release();
  }

  private async treeAt(sha: string, dir: string): Promise<Tree> {
    return asTree(await this.history.find(sha, dir)) ?? EMPTY_TREE;
  }

  private change<T>(work: () => Promise<T>): Promise<T> {
    if (this.parts.readOnly) return Promise.reject(new Error("the store was opened read-only"));
    const result = this.queue.then(work).catch(explainFullDisk);
    // The caller hears of a failure; the next change starts from the state before it.
    this.queue = result.catch(() => undefined);
    return result;
  }
}

function newlyWithheld(before: Withheld[], now: Withheld[]): Withheld[] {
  const known = new Set(before.map(({ path, reason }) => reason + path));
  return now.filter(({ path, reason }) => !known.has(reason + path));
}

function handoffs(from: Tree, to: Tree): Handoff[] {
  return Array.from(newFiles(from, to), ([path, { id }]) => ({ path, blob: id })).sort((a, b) =>
    a.path < b.path ? -1 : 1,
  );
}
