/** Another execution's checkpoints, which a run may take results and answers from. Nothing is written there. */
import { rmSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Secrets } from "../../base/gate/secrets.js";
import type { Remote } from "../../base/git/git.js";
import { asFile } from "../../base/git/tree.js";
import type { Host } from "../../base/host.js";
import { layoutAt } from "../../base/layout.js";
import { UserError } from "../../base/user-error.js";
import type { Checkpoint } from "./checkpoint.js";
import { BRANCH, DamagedHistory } from "./format.js";
import { History } from "./history.js";
import { Connection } from "./remote.js";
import { RemoteError } from "./remote-faults.js";
import { Repository } from "./repository.js";

export interface ReuseSource {
  /** As people know it, such as `main`. */
  name: string;
  /** An execution directory, or a checkpoint branch by its full name. */
  at: { dir: string } | (Remote & { ref: string; retryDelaysMs?: number[] });
  /** Nobody asked for it. So it is opened only once it is needed, and a run goes on without it. */
  optional?: boolean;
}

export class OtherExecution {
  /** Warnings about what could not be read. */
  readonly faults: string[] = [];
  isRehearsal?: boolean;
  private repository?: Repository;
  private connection?: Connection;
  private opening?: Promise<SourceStore>;
  private isShut = false;

  constructor(
    readonly given: ReuseSource,
    private readonly host: Pick<Host, "cwd" | "env">,
    private readonly secrets: Secrets,
  ) {}

  /** Rejects with the cause and the remedy. */
  async require(): Promise<void> {
    await this.opened().catch((error: unknown) => {
      throw error instanceof UserError ? this.explain(error) : error;
    });
  }

  /** Absent after a fault. That costs only money, since the run then does the work itself. */
  async attempt<T>(work: (store: SourceStore) => Promise<T>): Promise<T | undefined> {
    try {
      return this.isShut ? undefined : await work(await this.opened());
    } catch (error) {
      if (this.isShut) return undefined;
      if (!(error instanceof UserError)) throw error;
      const { message, remedy } = this.explain(error);
      const fault = `${message}, so some work may be paid for again; ${remedy}`;
      if (!this.faults.includes(fault)) this.faults.push(fault);
      // Each further try would wait for the remote again.
      this.isShut = error instanceof RemoteError;
      return undefined;
    }
  }

  /** Ends whatever is under way. */
  stop(): void {
    this.isShut = true;
    this.connection?.close();
  }

  close(): void {
    this.stop();
    this.repository?.objects.close();
    if (this.repository) rmSync(this.repository.dir, { recursive: true, force: true });
  }

  private opened(): Promise<SourceStore> {
    this.opening ??= this.open();
    return this.opening;
  }

  private async open(): Promise<SourceStore> {
    const { host, secrets } = this;
    const { at } = this.given;
    const repository = Repository.temporary(host.env, "dir" in at ? layoutAt(at.dir).gitDir : undefined);
    this.repository = repository;
    let tip = repository.readTip();
    let fetch = async (_ids: string[]): Promise<void> => undefined;
    if ("ref" in at) {
      const connection = new Connection(repository, at, host, secrets, at.retryDelaysMs);
      this.connection = connection;
      tip = await connection.retrying(() => connection.fetchHistory(at.ref));
      fetch = (ids) => connection.retrying(() => connection.fetchObjects(at.ref, ids));
    }
    if (!tip && "dir" in at)
      throw new UserError("no run has started there", "name an execution directory, such as one in .hank/");
    if (!tip)
      throw new UserError(
        "the remote has no such branch",
        `see "git ls-remote REMOTE '*hank/*'" for those that it has`,
      );

    const history = new History(repository);
    const store = new SourceStore(repository, history, await history.log([tip]), fetch);
    if (store.line[0]?.kind !== "start") throw new DamagedHistory("they do not begin with a start commit");
    await store.fetchFile(tip, BRANCH.state);
    this.isRehearsal = (await history.state(tip)).rehearsal;
    return store;
  }

  private explain(error: UserError): UserError {
    const lead = `cannot reuse from ${this.given.name}`;
    if (!(error instanceof DamagedHistory)) return new UserError(`${lead}: ${error.message}`, error.remedy);
    return new UserError(`${lead}: ${error.problem}`, `${error.otherRemedy}have the run there start new`);
  }
}

/** It has the commits and their trees. A file is fetched when it is asked for, and checked like any checkpoint's. */
export class SourceStore {
  private readonly fetches = new Map<string, Promise<void>>();
  private readonly wanted: string[] = [];
  private lastFetch = Promise.resolve();

  constructor(
    private readonly repository: Repository,
    readonly history: History,
    readonly line: readonly Checkpoint[],
    private readonly fetchObjects: (ids: string[]) => Promise<void>,
  ) {}

  /** One fetch serves all who ask at once, or while the last is under way. */
  async fetch(ids: string[]): Promise<void> {
    for (const id of ids) {
      if (this.fetches.has(id)) continue;
      if (this.wanted.length === 0) this.lastFetch = this.fetchWanted(this.lastFetch);
      this.wanted.push(id);
      this.fetches.set(id, this.lastFetch);
    }
    await Promise.all(ids.map((id) => this.fetches.get(id)));
  }

  async fetchFile(sha: string, path: string): Promise<string | undefined> {
    const id = asFile(await this.history.find(sha, path))?.id;
    if (id) await this.fetch([id]);
    return id;
  }

  async readFile(sha: string, path: string, maxBytes: number): Promise<{ content: Buffer; size: number } | undefined> {
    const id = await this.fetchFile(sha, path);
    return id === undefined ? undefined : this.repository.objects.read(id, maxBytes);
  }

  private async fetchWanted(after: Promise<void>): Promise<void> {
    await Promise.allSettled([after, nextTurn()]);
    const ids = this.wanted.splice(0);
    // A server that cannot filter has sent everything already.
    const here = await this.repository.sizesOf(ids);
    await this.fetchObjects(ids.filter((id) => !here.has(id)));
  }
}
