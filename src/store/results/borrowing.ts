/** Results from other executions. One that a run takes is copied to its own branch, which then stands alone. */
import { shortSha } from "../../base/format.js";
import type { Secrets } from "../../base/gate/secrets.js";
import { allFiles, EMPTY_TREE, TREE_MODE, type Tree, type TreeEntry } from "../../base/git/tree.js";
import type { Contents } from "../../workspace/snapshot/contents.js";
import type { Checkpoint } from "../checkpoint/checkpoint.js";
import { BRANCH, DamagedHistory } from "../checkpoint/format.js";
import type { Edits, Repository } from "../checkpoint/repository.js";
import type { OtherExecution, SourceStore } from "../checkpoint/source.js";
import { Catalogue } from "./catalogue.js";
import { isDone, type Result, storedStep } from "./result.js";

/** What a commit has of a codon's work. The rest of it is the other execution's own business. */
const WORK: string[] = [BRANCH.workspace, BRANCH.archive, BRANCH.output, BRANCH.changes, BRANCH.patch];

interface BorrowingParts {
  repository: Repository;
  contents: Contents;
  secrets: Secrets;
  /** A plan learns which files it could have, and writes none. */
  readOnly: boolean;
}

export interface Offer {
  result: Result;
  /** Copies its files. False where they cannot be had, or hold a secret. */
  take(): Promise<boolean>;
}

/** The files of the commit where a codon completed, or of the one after its outputs and archive. */
export interface BorrowedCommit {
  kind: Checkpoint["kind"];
  edits: Edits;
}

const catalogues = new WeakMap<SourceStore, Promise<Catalogue>>();

export function catalogueOf(store: SourceStore): Promise<Catalogue> {
  const catalogue = catalogues.get(store) ?? Catalogue.of(store);
  catalogues.set(store, catalogue);
  return catalogue;
}

export class Borrowing {
  private readonly offers = new Map<string, Map<OtherExecution, Promise<Offer | undefined>>>();
  private readonly taken = new Map<string, BorrowedCommit[]>();
  /** By id, whether a file or a tree is free of secrets, and so has been copied. */
  private readonly copied = new Map<string, Promise<boolean>>();

  /** An earlier source comes first. */
  constructor(
    readonly sources: readonly OtherExecution[],
    private readonly parts: BorrowingParts,
  ) {}

  wasAskedFor(key: string): boolean {
    return this.offers.has(key);
  }

  /** The newest completed result of each source. */
  async *offersFor(key: string): AsyncGenerator<Offer> {
    const known = this.offers.get(key) ?? new Map<OtherExecution, Promise<Offer | undefined>>();
    this.offers.set(key, known);
    for (const source of this.sources) {
      if (!known.has(source))
        known.set(
          source,
          source.attempt((store) => this.offerOf(source, store, key)),
        );
      const offer = await known.get(source);
      if (offer) yield offer;
    }
  }

  /** Absent unless this run has taken the result. */
  commitsFor({ id }: Result): BorrowedCommit[] | undefined {
    return this.taken.get(id);
  }

  private async offerOf(source: OtherExecution, store: SourceStore, key: string): Promise<Offer | undefined> {
    const catalogue = await catalogueOf(store);
    for (const { commit } of catalogue.withKey(key)) {
      const versions = catalogue.commitsOf(commit.result?.id ?? "");
      const completed = versions.find(({ record }) => record?.status === "completed");
      if (!completed) continue;
      await store.fetchFile(commit.sha, BRANCH.step);
      const stored = (await store.history.read(commit.sha, BRANCH.step, storedStep))?.result;
      if (stored?.key !== key || stored.id !== commit.result?.id)
        throw new DamagedHistory(`commit ${shortSha(commit.sha)} does not hold the result that it names`);
      // What people did by hand was meant for that execution.
      if (!isDone(stored) || stored.writes.some(({ by }) => by === "person")) continue;

      const edits = stored.edits.filter(({ by }) => by !== "person");
      const result = { ...stored, edits, leftArchived: undefined, checkpoint: undefined, source: source.given.name };
      const commits = [completed, ...versions.filter(({ kind }) => kind === "archive").slice(0, 1)];
      return { result, take: async () => (await source.attempt(() => this.take(store, result, commits))) === true };
    }
    return undefined;
  }

  private async take(store: SourceStore, { id }: Result, commits: Checkpoint[]): Promise<boolean> {
    if (this.taken.has(id)) return true;
    const borrowed: BorrowedCommit[] = [];
    for (const { sha, kind } of commits) {
      const { entries } = await store.history.root(sha);
      const edits = WORK.map((name) => [name, entries.get(name)] as const);
      const work = { ...EMPTY_TREE, id: sha, entries: new Map([...entries].filter(([name]) => WORK.includes(name))) };
      await store.fetch(Array.from(allFiles(work), ([, file]) => file.id));
      if (!(await this.copyEntries(store, work))) return false;
      borrowed.push({ kind, edits });
    }
    this.taken.set(id, borrowed);
    return true;
  }

  private async copyEntries(store: SourceStore, { entries }: Tree): Promise<boolean> {
    for (const [name, entry] of entries) {
      if (!this.copied.has(entry.id)) this.copied.set(entry.id, this.copy(store, entry, name));
      if (this.parts.secrets.redact(name) !== name || !(await this.copied.get(entry.id))) return false;
    }
    return true;
  }

  /** The other run knew other secrets, so its files pass our gate too. */
  private async copy(store: SourceStore, entry: TreeEntry, name: string): Promise<boolean> {
    const { repository, contents, secrets, readOnly } = this.parts;
    if (entry.mode === TREE_MODE) {
      if (!(await this.copyEntries(store, entry))) return false;
      if (readOnly || repository.writeTree(entry.entries).id === entry.id) return true;
      throw new DamagedHistory(`${JSON.stringify(name)} is not a directory as git writes it`);
    }
    const content = await store.history.content(entry, name);
    if (await secrets.foundIn([content])) return false;
    if (!readOnly) repository.writeFile(content);
    contents.countAsSaved(entry.id);
    return true;
  }
}
