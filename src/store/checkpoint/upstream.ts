import { setImmediate as nextTurn } from "node:timers/promises";
import type { PushFault } from "./checkpoint.js";
import { shardRef } from "./format.js";
import type { Ledger } from "./ledger.js";
import { Pusher, type PusherOptions } from "./pusher.js";
import { MERGE_TITLE } from "./race.js";
import { FETCHED_REF, type Repository, SHALLOW } from "./repository.js";

/** The checkpoint branch on the remote. Without a remote, nothing is sent and nothing can fail. */
export class Upstream {
  /** Aborted, with a `PushFault` as the reason, once a newer run has taken the branch. */
  readonly superseded: AbortSignal;
  private readonly pusher?: Pusher;
  private readonly fetches = new Map<string, Promise<void>>();
  private readonly wanted: string[] = [];
  private lastFetch = Promise.resolve();

  constructor(
    private readonly repository: Repository,
    private readonly ledger: Ledger,
    private readonly link: PusherOptions | undefined,
    readOnly: boolean,
  ) {
    const absorb = async (merges: string): Promise<string> =>
      (await ledger.commit({ kind: "merge", title: MERGE_TITLE, merges: [merges] })).sha;
    if (link && !readOnly) this.pusher = new Pusher(link, absorb);
    for (const { sha } of ledger.line) this.fetches.set(sha, this.lastFetch);
    this.superseded = this.pusher?.superseded ?? new AbortController().signal;
  }

  /** Whether checkpoints go anywhere. */
  get exists(): boolean {
    return this.pusher !== undefined;
  }

  /** Starts to push the tip in the background. Pushes are coalesced. */
  push(): void {
    if (this.ledger.tip) this.pusher?.push(this.ledger.tip);
  }

  /** Waits for pushes, and says why the remote lacks the tip, if it does. */
  async flush(): Promise<PushFault | undefined> {
    await this.ledger.idle();
    this.push();
    return this.pusher?.settled();
  }

  /** For a run that was cancelled: from now on, all waiting for the remote ends within a few seconds. */
  hurry(): void {
    this.pusher?.hurry();
  }

  /**
   * Opening fetches only the files of the live line. This gets those of other commits, in one go for all who ask at
   * once. False where some are on a remote that this run does not have.
   */
  async fetchFiles(commits: string[]): Promise<boolean> {
    const { link, fetches, wanted, repository } = this;
    const others = commits.filter((one) => !fetches.has(one));
    if (!repository.read(FETCHED_REF)) return true;
    if (!link || link.fault)
      return others.length === 0 || (await repository.missingFrom(others, "--no-walk")).length === 0;
    for (const sha of others) {
      if (wanted.length === 0) this.lastFetch = this.fetchWanted(link, this.lastFetch);
      wanted.push(sha);
      fetches.set(sha, this.lastFetch);
    }
    await Promise.all(commits.map((sha) => fetches.get(sha)));
    return true;
  }

  /** The same for one commit, which may be from before the last restart. */
  async fetchCommit(sha: string): Promise<void> {
    const { link, repository } = this;
    if (link && repository.read(SHALLOW) && !(await repository.has(sha)))
      await link.connection.fetchCommit(link.ref, sha);
    await this.fetchFiles([sha]);
  }

  /** The tip of a matrix shard's own branch, where it has commits that this one lacks. */
  async fetchShard(shard: number): Promise<string | undefined> {
    const { link, ledger } = this;
    const tip = await link?.connection.retrying(() => link.connection.fetch(shardRef(link.ref, shard)));
    if (!tip || (ledger.tip && (await this.repository.contains(ledger.tip, tip)))) return undefined;
    await link?.history.verify(tip);
    return tip;
  }

  /** Writes a git bundle from which `restoreCommand` brings the remote branch up to date. */
  async writeBundle(file: string): Promise<void> {
    await this.ledger.idle();
    await this.repository.writeBundle(file);
  }

  async close(): Promise<void> {
    await this.ledger.idle();
    await this.pusher?.close();
  }

  private async fetchWanted({ connection, ref }: PusherOptions, after: Promise<void>): Promise<void> {
    await Promise.allSettled([after, nextTurn()]);
    const commits = this.wanted.splice(0);
    await connection.retrying(() => connection.fetchMissing(ref, commits, "--no-walk"));
  }
}
