import { setTimeout as sleep } from "node:timers/promises";
import type { Secrets } from "../../base/gate/secrets.js";
import { GitError, gitText, type Remote, remoteGitEnv } from "../../base/git/git.js";
import type { Host } from "../../base/host.js";
import { explainFailure, RemoteError } from "./remote-faults.js";
import { FETCHED_REF, type Repository } from "./repository.js";

const RETRY_DELAYS_MS = [500, 2000, 5000];
/** Enough for one run of most hanks. */
const FIRST_DEPTH = 48;

const PUSH = ["push", "--no-verify", "--no-signed", "--no-follow-tags", "--no-recurse-submodules"];
const FETCH = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune"];

/** Talks to a remote from our own git directory, so the checkout's configuration and credentials play no part. */
export class Connection {
  private readonly closing = new AbortController();

  constructor(
    private readonly repository: Repository,
    private readonly remote: Remote,
    private readonly host: Pick<Host, "cwd" | "env">,
    private readonly secrets: Secrets,
    private readonly retryDelaysMs = RETRY_DELAYS_MS,
  ) {}

  /** Tips by full ref name. */
  async list(...patterns: string[]): Promise<Map<string, string>> {
    const listing = await this.run(`read ${branchName(patterns[0] ?? "")}`, [
      "ls-remote",
      "--refs",
      "--",
      this.remote.url,
      ...patterns,
    ]);
    return new Map(Array.from(listing.matchAll(/^(\w+)\t(.*)$/gm), ([, sha = "", ref = ""]) => [ref, sha]));
  }

  /** Returns the remote's tip, having fetched what is new of its live line. The files of other lines do not come along. */
  async fetch(ref: string): Promise<string | undefined> {
    const { repository } = this;
    const tip = (await this.list(ref)).get(ref);
    const ours = repository.readTip();
    if (!tip || (ours && (await repository.contains(ours, tip)))) return tip;
    await this.fetchCommits(ref, tip, !ours);
    await this.fetchMissing(ref, [tip]);
    repository.write(FETCHED_REF, `${tip}\n`);
    return tip;
  }

  /** The same into an empty repository, without any file. */
  async fetchHistory(ref: string): Promise<string | undefined> {
    const tip = (await this.list(ref)).get(ref);
    if (tip) await this.fetchCommits(ref, tip, true);
    return tip;
  }

  /** The files along these commits' first parents, which a filtered fetch passed over. */
  async fetchMissing(ref: string, commits: string[], ...flags: string[]): Promise<void> {
    await this.fetchObjects(ref, await this.repository.missingFrom(commits, ...flags));
  }

  async fetchObjects(ref: string, ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    const byId = { ...this.filtered, "fetch.negotiationAlgorithm": "noop" };
    await this.run(`fetch ${branchName(ref)}`, [...FETCH, "--stdin", "checkpoints"], byId, ids.join("\n"));
  }

  /** A commit from before the last restart, without its history. */
  async fetchCommit(ref: string, sha: string): Promise<void> {
    await this.run(`fetch ${branchName(ref)}`, [...FETCH, "--depth=1", "checkpoints", sha], this.filtered);
  }

  /** Never forced. */
  async push(sha: string, ref: string): Promise<void> {
    await this.run(`push checkpoints to ${branchName(ref)}`, [...PUSH, "--", this.remote.url, `${sha}:${ref}`]);
  }

  /** Gives further names to commits that the remote has. No file travels. */
  async copy(starts: [sha: string, ref: string][]): Promise<void> {
    const commits = starts.map(([sha]) => sha);
    await this.run("fetch checkpoints", [...FETCH, "--depth=1", "checkpoints", ...commits], this.filtered);
    await this.run("push checkpoints", [...PUSH, "--", this.remote.url, ...starts.map((start) => start.join(":"))]);
  }

  async delete(ref: string): Promise<void> {
    await this.run(`delete ${branchName(ref)}`, [...PUSH, "--", this.remote.url, `:${ref}`]);
  }

  async retrying<T>(attempt: () => Promise<T>): Promise<T> {
    for (const delay of this.retryDelaysMs) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof RemoteError) || error.kind === "refused") throw error;
        await sleep(delay * (0.75 + Math.random() / 2), undefined, { signal: this.closing.signal });
      }
    }
    return attempt();
  }

  /** Ends whatever is under way. */
  close(): void {
    this.closing.abort();
  }

  /** A first fetch leaves most of what came before the last restart, which voided it. */
  private async fetchCommits(ref: string, tip: string, isFirst: boolean): Promise<void> {
    for (let depth = FIRST_DEPTH; ; depth *= 8) {
      const limit = isFirst ? [`--depth=${depth}`] : [];
      await this.run(`fetch ${branchName(ref)}`, [...FETCH, ...limit, "checkpoints", ref], this.filtered);
      if (!isFirst || (await this.repository.reachesRestart(tip))) return;
    }
  }

  /** Git filters a fetch only from a remote with a name. No other command knows it, so none fetches behind our back. */
  private get filtered(): Record<string, string> {
    return {
      "remote.checkpoints.url": this.remote.url,
      "remote.checkpoints.promisor": "true",
      "remote.checkpoints.partialCloneFilter": "blob:none",
    };
  }

  private async run(action: string, args: string[], config?: Record<string, string>, input?: string): Promise<string> {
    this.repository.resetConfig();
    const env = { ...remoteGitEnv(this.host.env, this.remote, config), GIT_DIR: this.repository.dir };
    try {
      return await gitText(args, { cwd: this.host.cwd, env, input, signal: this.closing.signal });
    } catch (error) {
      throw error instanceof GitError ? explainFailure(action, this.secrets.redact(error.stderr)) : error;
    }
  }
}

/** A ref as people know it: a branch by its short name, and any other in full. */
export const branchName = (ref: string): string => ref.replace(/^refs\/heads\//, "");
