/**
 * `--workspace repo`. The agent gets a `.git` to use as it likes. We measure the change with a git directory of our
 * own, so no hook, filter or setting that an agent plants is ever run.
 */

import { appendFileSync, copyFileSync, existsSync, mkdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest, slowDigest } from "../base/digest.js";
import { removeTree, statInside } from "../base/files/confined-files.js";
import { exactRule } from "../base/files/gitignore.js";
import { compilePatterns, isProtected } from "../base/files/patterns.js";
import { EXECUTIONS_DIR_NAME } from "../base/files/repository.js";
import { walk } from "../base/files/select.js";
import { copyEntries, linkTarget, pathsOf } from "../base/files/tree-copy.js";
import { GitError, type GitOptions, git, gitRecords, gitText, sealedGitEnv } from "../base/git/git.js";
import { DATA_DIR_NAME, PREVIOUS_DIR, PULL_REQUEST_FILES } from "../base/layout.js";
import { forcedIn, ignoredAdditions, setAside } from "./forced-files.js";
import { checkoutOf, type InputOptions, listRepository } from "./inputs.js";
import { inWorkspace, isCache } from "./snapshot/areas.js";
import { asLeaf, EMPTY, entriesIn, type Snapshot } from "./snapshot/snapshot.js";
import { statOf } from "./snapshot/stamp.js";
import { copySource } from "./source-copy.js";
import { hashSource } from "./source-hash.js";
import type { SourceTree } from "./source-tree.js";

export interface RepoCopy {
  /** Fills `agentRoot`, which holds only the inputs, and records it as the base. A whole copy returns its `stamp`. */
  lay(withIgnored?: boolean): Promise<string | undefined>;
  /** Changes whenever a file of the checkout does, ignored ones included. */
  stamp(): Promise<string>;
  /** A hash of the checkout's ignored files, which is the same on any machine that has the same ones. */
  hashIgnored(known: Set<string>): Promise<string>;
  /** The ignored files that agents have added to git in this workspace, or in an iteration's copy of it. */
  forcedIn(agentRoot: string): Promise<string[]>;
  /** The whole change against the base commit. */
  change(): Promise<RepositoryChange>;
  /** Applies the change to the user's work tree, all or nothing, in place of an `earlier` patch that is there. Returns git's complaint if it does not apply. */
  applyToCheckout(earlier?: Buffer): Promise<string | undefined>;
}

const BASE = "refs/heads/main";
/** So many files, which bounds the memory that a large `node_modules` takes. */
const HASHED_AT_ONCE = 4096;
/** Overrides the repository's `.gitattributes`, so that files and patches keep their exact bytes. */
export const EXACT_BYTES = "* -text -eol -filter -ident -working-tree-encoding !diff\n";
const NEVER_CHANGES = [...[DATA_DIR_NAME, ...PULL_REQUEST_FILES].map((path) => `/${path}`), `${EXECUTIONS_DIR_NAME}/`];
/** Fixed, so that the same files give the same base commit on every machine. */
export const IDENTITY = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "hank"],
    [`GIT_${role}_EMAIL`, "hank@localhost"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);

/** The change is applied to the checkout, where the executions are. An agent's `.gitignore` could overrule our excludes. */
const isOffLimits = (path: string): boolean =>
  isProtected(path) || path.toLowerCase().split("/")[0] === EXECUTIONS_DIR_NAME;
const asLines = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");
const asRecords = (paths: string[]): string => paths.map((path) => `${path}\0`).join("");

/** `snapshot` says which files were force-added, since the agent's `.git` does not come along to another machine. */
export function openRepoCopy(options: InputOptions, snapshot = (): Snapshot => EMPTY): RepoCopy {
  const { layout, host, hank } = options;
  const checkout = checkoutOf(options);
  const gitDir = join(layout.stateDir, "repo.git");
  const mergeIndex = join(gitDir, "merge-index");
  const sealed = { ...sealedGitEnv(host.env), ...IDENTITY, GIT_DIR: gitDir };
  const ours: GitOptions = { cwd: layout.agentRoot, env: { ...sealed, GIT_WORK_TREE: layout.agentRoot } };
  const carried = compilePatterns(hank.carry.length > 0 ? [hank.carry, [PREVIOUS_DIR]] : []);
  // We hold the execution's lock, so this can only be left from a kill.
  rmSync(join(gitDir, "index.lock"), { force: true });

  async function lay(withIgnored = true): Promise<string | undefined> {
    removeTree(gitDir);
    const base = await listRepository(options, "omit");
    const wanted = withIgnored ? await listRepository(options, "include") : base;
    const changedAt = new Map<string, number>();
    await copySource(wanted, layout.agentRoot, layout.draftsDir, (path, { atime, mtimeMs, ctimeMs }) => {
      // Build tools go by these times to tell which of their outputs are out of date.
      utimesSync(`${layout.agentRoot}/${path}`, atime, mtimeMs / 1000);
      changedAt.set(path, ctimeMs);
    });
    await git(["init", "--quiet", "--template=", "--initial-branch=main"], { ...ours, env: sealed });
    await git(["config", "core.bare", "false"], ours);
    mkdirSync(join(gitDir, "info"));
    writeFileSync(join(gitDir, "info/attributes"), EXACT_BYTES);
    writeFileSync(join(gitDir, "info/exclude"), asLines(NEVER_CHANGES));

    const files = [...base.onDisk.filter(({ kind }) => kind !== "directory"), ...base.committed].map(
      ({ path }) => path,
    );
    // Treating every file as big makes git write one pack instead of thousands of objects.
    const packed = ["-c", "core.bigFileThreshold=1", "-c", "pack.compression=1"];
    await git([...packed, "update-index", "--add", "-z", "--stdin"], { ...ours, input: asRecords(files) });
    // What only the user's own exclude files ignore must not look like the agent's work.
    const excluded = await gitRecords(["ls-files", "-z", "--others", "--exclude-standard"], ours);
    appendFileSync(join(gitDir, "info/exclude"), asLines(excluded.map(exactRule)));
    const commit = await gitText(["commit-tree", "-m", "Base", await gitText(["write-tree"], ours)], ours);
    await git(["update-ref", BASE, commit], ours);

    const agents = join(layout.agentRoot, ".git");
    const { history = gitDir } = options;
    await copyEntries(history, walk(history), agents);
    mkdirSync(join(agents, "info"), { recursive: true });
    copyFileSync(join(gitDir, "info/exclude"), join(agents, "info/exclude"));
    if (hank.carry.length > 0) appendFileSync(join(agents, "info/exclude"), `/${PREVIOUS_DIR}/\n`);
    appendFileSync(join(agents, "config"), "[user]\n\tname = hank\n\temail = hank@localhost\n");
    return withIgnored ? stampOf(wanted, changedAt) : undefined;
  }

  function forcedFiles(): string[] {
    const entries = [...entriesIn(snapshot().entries.get("workspace"))];
    return entries.flatMap(([path, entry]) => (asLeaf(entry)?.forced ? path : []));
  }

  /** Like `git add -A`, which would look into nested repositories and run what their settings name. */
  async function stage(): Promise<void> {
    if (!existsSync(join(gitDir, BASE))) throw new Error("the repository was not copied into the workspace");
    const listed = await gitRecords(["ls-files", "-z", "--modified", "--others", "--exclude-standard"], ours);
    const forced = new Set(forcedFiles());
    // A file may have been staged before the run went back to an earlier step.
    const unforced = new Set((await ignoredAdditions(ours, BASE)).filter((path) => !forced.has(path)));
    const changed = [...new Set([...listed, ...forced])].filter(
      (path) =>
        !path.endsWith("/") && !isOffLimits(path) && options.context?.[path] === undefined && !carried.matches(path),
    );
    const isPresent = (path: string): boolean => {
      const stats = statInside(layout.agentRoot, path);
      return stats !== undefined && (stats.isFile() || stats.isSymbolicLink());
    };
    const present = changed.filter((path) => isPresent(path) && !unforced.has(path));
    // An earlier run may have staged a file that the hank has since come to carry.
    const staged =
      hank.carry.length > 0 ? await gitRecords(["diff-index", "--cached", "--name-only", "-z", BASE], ours) : [];
    const gone = [...unforced, ...staged.filter(carried.matches), ...changed.filter((path) => !isPresent(path))];
    if (gone.length > 0)
      await git(["update-index", "--force-remove", "-z", "--stdin"], { ...ours, input: asRecords(gone) });
    if (present.length > 0)
      await git(["update-index", "--add", "--replace", "-z", "--stdin"], { ...ours, input: asRecords(present) });
  }

  async function change(): Promise<RepositoryChange> {
    await stage();
    const diff = (...flags: string[]): string[] => ["diff-index", "--cached", ...flags, BASE, "--"];
    const [patch, paths] = await Promise.all([
      git(diff("--patch", "--binary"), ours),
      gitRecords(diff("--name-only", "-z"), ours),
    ]);
    // A patch compresses a binary file and puts a sign before each line, and either would hide a secret from a search.
    const text = (): Promise<Buffer> =>
      git(diff("--patch", "--text", "--output-indicator-new= ", "--output-indicator-old= "), ours);
    return { patch, paths, text };
  }

  function stampOf({ root, onDisk }: SourceTree, known = new Map<string, number>()): string {
    const files = onDisk.flatMap(({ path, kind }) =>
      kind === "directory" ? [] : [[path, known.get(path) ?? statOf(join(root, path))?.ctimeMs]],
    );
    // The context says which commits and tags the history has.
    return digest([files, options.history && options.context]);
  }

  const stamp = async (): Promise<string> => stampOf(await listRepository(options, "include"));

  async function hashIgnored(known: Set<string>): Promise<string> {
    const { root, onDisk } = await listRepository(options, "include");
    const ignored = onDisk.filter(
      ({ path, kind }) => kind !== "directory" && !known.has(path) && !isCache(inWorkspace(path)),
    );
    ignored.sort((a, b) => (a.path < b.path ? -1 : 1));
    const shares: string[] = [];
    for (let at = 0; at < ignored.length; at += HASHED_AT_ONCE) {
      const share = ignored.slice(at, at + HASHED_AT_ONCE);
      const files = { root, onDisk: share.filter(({ kind }) => kind === "file"), committed: [] };
      const links = pathsOf(share, "link").map((path) => [path, linkTarget(root, path)]);
      shares.push(digest([[...(await hashSource(files, host.env)).hashes], links]));
    }
    // One of them may be a password's file.
    return shares.length > 0 ? slowDigest(shares) : digest(shares);
  }

  async function applyToCheckout(earlier: Buffer = Buffer.alloc(0)): Promise<string | undefined> {
    const { patch, paths } = await change();
    const theirs = { cwd: checkout, env: { ...sealed, GIT_WORK_TREE: checkout } };
    const isUndone = !(await apply(earlier, ["--reverse"], theirs));
    const putBack = setAside(checkout, await ignoredAdditions(ours, BASE));
    const complaint = await apply(patch, [], theirs);
    if (!complaint) return undefined;
    const merged = await mergedWith(patch, paths, { ...theirs, env: { ...theirs.env, GIT_INDEX_FILE: mergeIndex } });
    if (merged && !(await apply(merged, [], theirs))) return undefined;
    putBack();
    if (isUndone) await apply(earlier, [], theirs);
    // A run that was killed just after applying it finds the change already there.
    return (await apply(patch, ["--reverse", "--check"], theirs)) && complaint;
  }

  /** The patch for a checkout that has changes of its own nearby, as a pull request's merge commit may. */
  async function mergedWith(patch: Buffer, paths: string[], theirs: GitOptions): Promise<Buffer | undefined> {
    for (const file of [mergeIndex, `${mergeIndex}.lock`]) rmSync(file, { force: true });
    const present = paths.filter((path) => statInside(checkout, path)?.isDirectory() === false);
    await git(["update-index", "--add", "-z", "--stdin"], { ...theirs, input: asRecords(present) });
    const before = await gitText(["write-tree"], theirs);
    if (await apply(patch, ["--cached", "--3way"], theirs)) return undefined;
    return git(["diff-index", "--cached", "--patch", "--binary", before, "--"], theirs);
  }

  return { lay, stamp, hashIgnored, forcedIn: (agentRoot) => forcedIn(agentRoot, ours, BASE), change, applyToCheckout };
}

/** Returns git's complaint, if it has one. */
async function apply(patch: Buffer, flags: string[], options: GitOptions): Promise<string | undefined> {
  if (patch.length === 0) return undefined;
  try {
    await git(["apply", "--whitespace=nowarn", ...flags], { ...options, input: patch });
    return undefined;
  } catch (error) {
    if (error instanceof GitError) return error.stderr.trim() || error.message;
    throw error;
  }
}

/** Under `--workspace repo`: the whole change against the base commit. */
export interface RepositoryChange {
  patch: Buffer;
  paths: string[];
  /** The same with nothing encoded, so that it can be searched for secrets. */
  text(): Promise<Buffer>;
}
