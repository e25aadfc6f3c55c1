import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { removeTree } from "../base/files/confined-files.js";
import { realPathOf } from "../base/files/locations.js";
import { GitError, type GitOptions, git, gitText, ifGitFails, type Remote, remoteGitEnv } from "../base/git/git.js";
import type { Host } from "../base/host.js";
import { UserError } from "../base/user-error.js";
import { versionOfFile } from "../hank/format-version.js";
import type { FormatVersion } from "../hank/hank.js";
import { checkedOutTree } from "./checked-out-tree.js";
import type { PullRequestMeta, PullRequestSource } from "./pull-request-source.js";
import { EXACT_BYTES } from "./repo-copy.js";
import { copySource } from "./source-copy.js";
import { committedAt, headGit, listSource, pathInCheckout } from "./source-tree.js";

interface FetchOptions {
  host: Pick<Host, "env">;
  checkout: string;
  remote: Remote;
  headSha: string;
  /** Default: the tip of `meta.baseRef`. */
  baseSha?: string;
  /** Without it, only `headSha` is fetched. */
  meta?: PullRequestMeta;
  /** A directory for this call alone, outside the checkout. */
  dir: string;
  signal?: AbortSignal;
}

/** Most branches are short. The last depth is git's way to say "everything". */
const DEPTHS = [16, 256, 4096, 2 ** 31 - 1];
export const BASE_REF = "refs/hank/base";

/** Fetches the head commit, and as much history as it takes to find the merge base. The checkout is not touched. */
export async function fetchPullRequest(options: FetchOptions): Promise<PullRequestSource> {
  const { host, checkout, remote, headSha, baseSha, meta, signal } = options;
  for (const sha of [headSha, baseSha ?? headSha]) {
    if (/^[0-9a-f]{64}$/.test(sha)) {
      throw new UserError(
        "this repository uses SHA-256, and a run on a pull request needs SHA-1",
        "run the hank on push instead, with checkpoints: false",
      );
    }
    if (!/^[0-9a-f]{40}$/.test(sha)) throw new UserError(`"${sha}" is not a full commit id`);
  }
  const gitDir = await startGitDir(options.dir, host.env);
  const local = headGit({ gitDir }, host.env);

  const overNetwork = { cwd: checkout, env: { ...remoteGitEnv(host.env, remote), GIT_DIR: gitDir }, signal };
  const fetch = ([head, base]: string[], depth: number): Promise<Buffer> => {
    const flags = ["--quiet", "--no-tags", "--no-recurse-submodules", `--depth=${depth}`];
    return git(["fetch", ...flags, "--", remote.url, `+${head}:refs/hank/head`, `+${base}:${BASE_REF}`], overNetwork);
  };
  const base = meta ? `refs/heads/${meta.baseRef}` : headSha;
  const byName = [meta ? `refs/pull/${meta.number}/head` : headSha, base];
  const byId = [headSha, baseSha ?? base];
  const wanted = meta ? `pull request ${meta.number}` : `commit ${headSha}`;

  for (const depth of DEPTHS) {
    // A server may refuse to serve a commit by its id.
    await fetch(byId, depth)
      .catch(() => fetch(byName, depth))
      .catch((cause) => {
        if (!(cause instanceof GitError)) throw cause;
        const message = `${wanted} could not be fetched: ${cause.stderr.trim()}`;
        throw new UserError(message, "check that the token has the contents: read permission", { cause });
      });
    const boundary = shallowBoundary(gitDir);
    const mergeBase = await findMergeBase(headSha, boundary, local);
    const head = { checkout, gitDir, headSha };
    if (mergeBase) return { ...head, tree: await checkedOutTree(head, host.env), mergeBase, meta };
    if (boundary.size === 0) break;
  }
  throw new UserError(
    `commit ${headSha} is gone from ${wanted}, or shares no history with ${meta?.baseRef}`,
    "run again for the pull request's current head",
  );
}

/** An empty git directory for a `PullRequestSource`, in `dir`. */
export async function startGitDir(dir: string, env: Host["env"]): Promise<string> {
  const gitDir = join(dir, "pull-request.git");
  removeTree(gitDir);
  mkdirSync(join(gitDir, "info"), { recursive: true });
  await git(["init", "--quiet", "--bare", "--template="], headGit({ gitDir }, env));
  writeFileSync(join(gitDir, "info/attributes"), EXACT_BYTES);
  return gitDir;
}

function shallowBoundary(gitDir: string): Set<string> {
  const file = join(gitDir, "shallow");
  return new Set(existsSync(file) ? readFileSync(file, "utf8").match(/\w+/g) : []);
}

/** A common ancestor is the best one only if no line of history above it was cut off. */
async function findMergeBase(head: string, boundary: Set<string>, local: GitOptions): Promise<string | undefined> {
  const mergeBase = await gitText(["merge-base", head, BASE_REF], local).catch(ifGitFails(undefined));
  if (!mergeBase) return undefined;
  const above = await gitText(["rev-list", head, BASE_REF, `^${mergeBase}`], local);
  return above.split("\n").some((commit) => boundary.has(commit)) ? undefined : mergeBase;
}

/**
 * Writes the hank's directory as the head commit has it, with the checkout's untracked files, and returns the hank
 * file to load and the source to run it with. Where that commit lacks the hank, both come back as they were.
 */
export async function exportHank(
  source: PullRequestSource,
  hankPath: string,
  host: Pick<Host, "env">,
  compat?: FormatVersion,
): Promise<{ path: string; source: PullRequestSource }> {
  const path = resolve(source.checkout, hankPath);
  const inCheckout = pathInCheckout(source, join(realPathOf(dirname(path)), basename(path)));
  const candidates = inCheckout === undefined ? [] : [inCheckout, join(inCheckout, "hank.json")];
  const found = await Promise.all(candidates.map((candidate) => committedAt(source, candidate, host.env)));
  const file = found.find((entry) => entry?.mode.startsWith("100"))?.path;
  if (!file) return { path, source };

  const scratch = dirname(source.gitDir);
  // A hank at the repository's root is named after that directory.
  const exportRoot = join(scratch, "head", basename(source.checkout));
  const root = join(realPathOf(source.checkout), dirname(file));
  const tree = await listSource(root, {
    env: host.env,
    pullRequest: source,
    excluded: [realPathOf(scratch)],
    ignored: "include",
  });
  removeTree(exportRoot);
  await copySource(tree, join(exportRoot, dirname(file)), scratch);
  // Such a hank's files may lie anywhere in the repository.
  if (dirname(file) !== "." && (compat ?? versionOfFile(join(exportRoot, file))) === "0.9") {
    const options = { env: host.env, pullRequest: source, excluded: [realPathOf(scratch), root] };
    await copySource(
      await listSource(realPathOf(source.checkout), { ...options, ignored: "omit" }),
      exportRoot,
      scratch,
    );
  }
  return { path: join(exportRoot, file), source: { ...source, exportRoot } };
}
