import { setTimeout as sleep } from "node:timers/promises";
import type { Secrets } from "../gate/secrets.js";
import { GitError, gitText, type Remote, remoteGitEnv } from "../git/git.js";
import type { Host } from "../host.js";
import { explainFailure, RemoteError } from "./remote-faults.js";
import type { Repository } from "./repository.js";

export const RETRY_DELAYS_MS = [500, 2000, 5000];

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
  async list(pattern: string): Promise<Map<string, string>> {
    const listing = await this.run(`read ${branchName(pattern)}`, ["ls-remote", "--refs"], [pattern]);
    return new Map(Array.from(listing.matchAll(/^(\w+)\t(.*)$/gm), ([, sha = "", ref = ""]) => [ref, sha]));
  }

  /** The remote's tip, with its history here. Nothing else is fetched, and no local ref moves, so nothing is locked. */
  async fetch(ref: string): Promise<string | undefined> {
    const tip = (await this.list(ref)).get(ref);
    const ours = this.repository.readTip();
    if (tip && !(ours && (await this.repository.contains(ours, tip))))
      await this.run(`fetch ${branchName(ref)}`, FETCH, [ref]);
    return tip;
  }

  /** Never forced. */
  async push(sha: string, ref: string): Promise<void> {
    await this.run(`push checkpoints to ${branchName(ref)}`, PUSH, [`${sha}:${ref}`]);
  }

  async delete(ref: string): Promise<void> {
    await this.run(`delete ${branchName(ref)}`, PUSH, [`:${ref}`]);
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

  private async run(action: string, command: string[], refs: string[]): Promise<string> {
    this.repository.resetConfig();
    const env = { ...remoteGitEnv(this.host.env, this.remote), GIT_DIR: this.repository.dir };
    try {
      return await gitText([...command, "--", this.remote.url, ...refs], {
        cwd: this.host.cwd,
        env,
        signal: this.closing.signal,
      });
    } catch (error) {
      throw error instanceof GitError ? explainFailure(action, this.secrets.redact(error.stderr)) : error;
    }
  }
}

/** A ref as people know it: a branch by its short name, and any other in full. */
export const branchName = (ref: string): string => ref.replace(/^refs\/heads\//, "");
