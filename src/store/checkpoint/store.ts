import type { HankEvent } from "../../base/events.js";
import { diffTrees, type TreePair } from "../../base/git/diffs.js";
import { allFiles, asFile, asTree, EMPTY_TREE } from "../../base/git/tree.js";
import type { Checkpoint } from "./checkpoint.js";
import { withListed } from "./codon-commits.js";
import { BRANCH, DamagedHistory } from "./format.js";
import type { History } from "./history.js";
import type { Ledger } from "./ledger.js";
import type { Repository } from "./repository.js";
import type { ExecutionState } from "./state.js";
import type { Upstream } from "./upstream.js";

/** From one commit to another. */
export interface CommitRange {
  from: string;
  to: string;
}

/** What the views read of an execution's checkpoints. `Ledger` adds to them. */
export class Store {
  constructor(
    readonly repository: Repository,
    readonly history: History,
    private readonly ledger: Pick<Ledger, "line" | "tip">,
    private readonly upstream: Pick<Upstream, "fetchCommit" | "fetchFiles">,
  ) {}

  /** The live line, oldest first: the tip's first parents. Empty for a new execution. */
  get line(): readonly Checkpoint[] {
    return this.ledger.line;
  }

  /** The store as it was when this commit was the tip, for a view of an earlier run. */
  async asOf(tip: string): Promise<Store> {
    const { upstream } = this;
    await upstream.fetchFiles((await this.history.log([tip])).map(({ sha }) => sha));
    const line = await this.history.line(tip);
    await upstream.fetchFiles(withListed(line).map(({ sha }) => sha));
    return new Store(this.repository, this.history, { line, tip }, upstream);
  }

  readState(sha: string): Promise<ExecutionState> {
    return this.history.state(sha);
  }

  /** The lasting events of every run, abandoned lines included. */
  async readEvents(sha = this.ledger.tip): Promise<HankEvent[]> {
    return sha ? this.history.events(sha) : [];
  }

  /** A file by its path on the branch, such as `workspace/notes.md`. `content` is cut at `maxBytes`. */
  async readFile(sha: string, path: string, maxBytes: number): Promise<{ content: Buffer; size: number } | undefined> {
    const read = async (): ReturnType<Store["readFile"]> => {
      const file = asFile(await this.history.find(sha, path));
      const object = file && (await this.repository.objects.read(file.id, maxBytes));
      if (file && !object) throw new DamagedHistory(`the content of ${JSON.stringify(path)} is missing`);
      return object && { content: object.content, size: object.size };
    };
    // Opening fetches only what the live line needs.
    return read().catch(() => this.upstream.fetchCommit(sha).then(read));
  }

  /** The files below a directory of the branch, such as `rigArchive`, relative to it. */
  async listFiles(sha: string, dir: string): Promise<{ path: string; blob: string; size: number }[]> {
    const files = [...allFiles(asTree(await this.history.find(sha, dir)) ?? EMPTY_TREE)];
    const sizes = await this.repository.sizesOf(files.map(([, { id }]) => id));
    return files.map(([path, { id }]) => ({ path, blob: id, size: sizes.get(id) ?? 0 }));
  }

  /** A readable diff of the work in each span, cut at `maxBytes`, or `undefined` where its commits are not here. */
  async *diffs(spans: readonly CommitRange[], maxBytes: number): AsyncGenerator<string | undefined> {
    const treeOf = (sha: string): Promise<string> => this.history.treeId(sha, BRANCH.workspace);
    const pairOf = ({ from, to }: CommitRange): Promise<TreePair> => Promise.all([treeOf(from), treeOf(to)]);
    const pairs = await Promise.all(spans.map((span) => pairOf(span).catch(() => undefined)));
    const known = pairs.filter((pair) => pair !== undefined);
    const diffs = diffTrees(known, this.repository.git, maxBytes);
    for (const pair of pairs) {
      const diff: Buffer | undefined = pair && (await diffs.next()).value;
      // As part of a stream, a character that the cut split is dropped.
      yield diff && new TextDecoder().decode(diff, { stream: true });
    }
  }
}
