/** Which of the user's files are an input, and where each comes from: the disk, or a pull request's head commit. */
import { existsSync, lstatSync } from "node:fs";
import { join, relative } from "node:path";
import { findRepository, isWithin, realPathOf } from "../base/files/locations.js";
import { EXECUTIONS_DIR_NAME, repositoryGit } from "../base/files/repository.js";
import { parentsOf, type WalkEntry, walk } from "../base/files/select.js";
import { type GitOptions, gitRecords, gitSucceeds, sealedGitEnv } from "../base/git/git.js";
import type { Environment } from "../base/host.js";
import { UserError } from "../base/user-error.js";
import type { PullRequestSource } from "./pull-request-source.js";

export interface SourceTree {
  root: string;
  /** Below `root`, parents first. */
  onDisk: WalkEntry[];
  committed: CommittedFile[];
  /** The git directory that holds the committed files. */
  git?: GitOptions;
  /** The credential files that were left out. Absolute. */
  withheld?: string[];
}

interface CommittedFile {
  path: string;
  mode: string;
  blob: string;
  size: number;
}

interface SourceOptions {
  env: Environment;
  pullRequest?: PullRequestSource;
  /** Real paths to leave out with their contents. */
  excluded: string[];
  ignored: "omit" | "include";
  /** Real paths that are listed even if git ignores them. */
  passed?: string[];
}

const OMITTED = new RegExp(`(?:^|/)(?:\\.git|\\${EXECUTIONS_DIR_NAME})(?:/|$)`, "i");
const SUBMODULE_MODE = "160000";

/** `root` is a real path. On a pull request it may exist only in the head commit. */
export async function listSource(root: string, options: SourceOptions): Promise<SourceTree> {
  const { env, pullRequest } = options;
  const isExcluded = coveredBy(
    root,
    options.excluded.filter((path) => path !== root),
  );
  const isWanted = (path: string): boolean => !OMITTED.test(path) && !isExcluded(path);
  const visible = options.ignored === "omit" ? await unignoredPaths(root, env) : undefined;
  const isPassed = (path: string): boolean =>
    !!options.passed?.some((passed) => isWithin(passed, join(root, path)) || isWithin(join(root, path), passed));
  const listed = walk(root, (path) => isWanted(path) && (!visible || visible(path) || isPassed(path)));
  // Node spells a name that is not UTF-8 with U+FFFD, and cannot open it by that spelling.
  const canOpen = ({ path }: WalkEntry): boolean =>
    !path.includes("\uFFFD") || lstatSync(join(root, path), { throwIfNoEntry: false }) !== undefined;
  const readable = (entries: WalkEntry[]): WalkEntry[] => {
    const bad = options.ignored === "omit" && entries.find((entry) => !canOpen(entry));
    if (!bad) return entries.filter(canOpen);
    const remedy = "rename it, or leave it out with .gitignore or a narrower --data";
    throw new UserError(`the name of ${join(root, bad.path)} is not valid UTF-8`, remedy);
  };

  const inCheckout = pullRequest && pathInCheckout(pullRequest, root);
  if (!pullRequest || inCheckout === undefined) return { root, onDisk: readable(listed), committed: [] };
  const committed = (await listCommitted(pullRequest, inCheckout, env)).filter(({ path }) => isWanted(path));
  const tracked = await trackedPaths(realPathOf(pullRequest.checkout), root, env);
  return {
    root,
    onDisk: readable(untrackedPart(listed, tracked, committed)),
    committed,
    git: headGit(pullRequest, env),
  };
}

/** Whether a path below `root` is one of these absolute paths, or lies inside one. */
export function coveredBy(root: string, paths: string[]): (path: string) => boolean {
  const inside = paths.filter((path) => isWithin(root, path)).map((path) => relative(root, path));
  const named = new Set(inside);
  const parents = parentsOf(inside);
  return (path) => {
    for (let end = path.indexOf("/"); end > 0; end = path.indexOf("/", end + 1)) {
      if (named.has(path.slice(0, end))) return true;
      if (!parents.has(path.slice(0, end))) return false;
    }
    return named.has(path);
  };
}

/** Empty for the checkout itself, and `undefined` outside it. */
export function pathInCheckout({ checkout }: PullRequestSource, realPath: string): string | undefined {
  const root = realPathOf(checkout);
  return isWithin(root, realPath) ? relative(root, realPath) : undefined;
}

export function headGit({ gitDir }: Pick<PullRequestSource, "gitDir">, env: Environment): GitOptions {
  return { cwd: gitDir, env: { ...sealedGitEnv(env), GIT_DIR: gitDir } };
}

/** The file or link that the head commit has at this path. */
export async function committedAt(
  source: PullRequestSource,
  path: string,
  env: Environment,
): Promise<CommittedFile | undefined> {
  if (path === "") return undefined;
  const records = await gitRecords(["ls-tree", "-l", "-z", source.tree, "--", path], headGit(source, env));
  return records.flatMap(parseTreeRecord)[0];
}

async function listCommitted(source: PullRequestSource, dir: string, env: Environment): Promise<CommittedFile[]> {
  const prefix = dir === "" ? "" : `${dir}/`;
  const args = ["ls-tree", "-l", "-r", "-z", source.tree, "--", ...(prefix ? [prefix] : [])];
  const files = (await gitRecords(args, headGit(source, env))).flatMap(parseTreeRecord);
  return files.map((file) => ({ ...file, path: file.path.slice(prefix.length) }));
}

function parseTreeRecord(record: string): CommittedFile[] {
  const tab = record.indexOf("\t");
  const [mode = "", type, blob = "", size] = record.slice(0, tab).split(/ +/);
  return type === "blob" ? [{ path: record.slice(tab + 1), mode, blob, size: Number(size) }] : [];
}

/** The checkout's tracked files below `dir`. A submodule's files are not among them, so they come from the disk. */
async function trackedPaths(checkout: string, dir: string, env: Environment): Promise<Set<string>> {
  if (!existsSync(dir) || findRepository(dir) !== checkout) return new Set();
  const records = await gitRecords(["ls-files", "-z", "--stage"], repositoryGit(checkout, dir, env));
  const files = records.filter((record) => !record.startsWith(SUBMODULE_MODE));
  return new Set(files.map((record) => record.slice(record.indexOf("\t") + 1)));
}

/** What neither the checkout nor the head commit tracks, and what does not stand in the way of a committed file. */
function untrackedPart(onDisk: WalkEntry[], tracked: Set<string>, committed: CommittedFile[]): WalkEntry[] {
  const files = new Set(committed.map(({ path }) => path));
  const dirs = parentsOf(files);
  const kept = onDisk.filter(({ path, kind }) => {
    if (kind === "directory" || tracked.has(path) || files.has(path) || dirs.has(path)) return false;
    return ![...parentsOf([path])].some((parent) => files.has(parent));
  });
  const needed = [...parentsOf(kept.map(({ path }) => path))].sort();
  return [...needed.map((path): WalkEntry => ({ path, kind: "directory" })), ...kept];
}

/** Asks git, since only it knows every source of rules. Outside a repository, or in an ignored directory, all counts. */
async function unignoredPaths(dir: string, env: Environment): Promise<((path: string) => boolean) | undefined> {
  const repository = existsSync(dir) ? findRepository(dir) : undefined;
  if (!repository || (dir !== repository && (await isIgnored(repository, dir, env)))) return undefined;
  const paths = new Set(await listUnignored(repository, dir, env));
  const parents = parentsOf(paths);
  const isListed = (path: string): boolean => paths.has(path) || parents.has(path);
  // Git composes the accents that macOS's file systems decompose.
  return (path) => isListed(path) || isListed(path.normalize());
}

async function listUnignored(repository: string, dir: string, env: Environment): Promise<string[]> {
  const args = [
    "ls-files",
    "-z",
    "--stage",
    "--others",
    "--exclude-standard",
    `--exclude=${EXECUTIONS_DIR_NAME}/`,
    "-t",
  ];
  const paths: string[] = [];
  for (const record of await gitRecords(args, repositoryGit(repository, dir, env))) {
    // A record is "? PATH" for an untracked file, and "H MODE BLOB STAGE<tab>PATH" for a tracked one.
    const isTracked = !record.startsWith("?");
    const path = record.slice(isTracked ? record.indexOf("\t") + 1 : 2);
    const isNested = isTracked ? record.startsWith(SUBMODULE_MODE, 2) : path.endsWith("/");
    const nested = isNested ? join(dir, path).replace(/\/$/, "") : undefined;
    if (nested && findRepository(nested) === nested) {
      for (const inner of await listUnignored(nested, nested, env)) paths.push(join(path, inner));
    } else {
      paths.push(path);
    }
  }
  return paths;
}

/** Asking about a made-up child covers the rule `data/*` as well as `data/`. */
function isIgnored(repository: string, dir: string, env: Environment): Promise<boolean> {
  const args = ["check-ignore", "--quiet", "--no-index", "--", `./${relative(repository, dir)}/any-name-at-all`];
  return gitSucceeds(args, repositoryGit(repository, repository, env));
}
