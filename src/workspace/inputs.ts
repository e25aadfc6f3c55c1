/** What a run starts from: the data, the pull request's files and, under `--workspace repo`, the repository. */

import { existsSync, lutimesSync, mkdirSync, renameSync, statSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { makeParentsInside, removeTree, writeInside } from "../base/files/confined-files.js";
import { credentialFiles } from "../base/files/credential-files.js";
import { hashContent, hashFile } from "../base/files/hash.js";
import { findRepository, isWithin, realPathOf } from "../base/files/locations.js";
import { isProtected } from "../base/files/patterns.js";
import { walk } from "../base/files/select.js";
import { copyEntries, copyWritable } from "../base/files/tree-copy.js";
import { GitError, git } from "../base/git/git.js";
import { DATA_DIR_NAME, dataDirsOf, isPrevious, type Layout } from "../base/layout.js";
import { codeOf, messageOf, UsageError, UserError } from "../base/user-error.js";
import type { Hank } from "../hank/hank.js";
import {
  describeWithheld,
  isPassed,
  type PassOptions,
  withheldAmong,
} from "../sandbox/secrets/untracked-credentials.js";
import { fetchedFromLfs } from "./lfs.js";
import { executionParts, filesBeside, ownPaths, writtenPaths } from "./not-data.js";
import type { PullRequestSource } from "./pull-request-source.js";
import { copySource } from "./source-copy.js";
import { hashSource, modeSuffix } from "./source-hash.js";
import { committedAt, coveredBy, headGit, listSource, pathInCheckout, type SourceTree } from "./source-tree.js";
import { type InputWarning, warningsAbout } from "./source-warnings.js";

export interface InputOptions extends PassOptions {
  layout: Layout;
  hank: Pick<Hank, "dir" | "ownPaths" | "steps" | "carry" | "isConfined">;
  /** Absolute, or literal text. */
  data: string | { text: string };
  output?: string;
  workspace: "empty" | "repo";
  pullRequest?: PullRequestSource;
  /** Files to lay down beside the data, by their paths in `agentRoot`. */
  context?: Record<string, string | Buffer>;
  /** A git directory with the repository's history. A file of `context` stands for it among the inputs. */
  history?: string;
}

/** Content hashes by input path, such as `read_only_data_source/a.csv`. They name the file that made a codon run again. */
export type InputHashes = Record<string, string>;

export type PreviousFiles = ReadonlyMap<string, { content: Buffer; mode: number }>;

/** Paths are relative to `agentRoot`. */
export interface Inputs {
  /** Each file's content and executable bit, and what each link leads to. */
  hashes: InputHashes;
  /** By link, the inputs that it leads to. */
  behind: Map<string, string[]>;
  /** The hank's own files. They count as its definition, and are in the data only where `reads` names them. */
  own: Set<string>;
  /** The files beside the data, which each run lays down afresh: the pull request's, the context, and `previous` as a whole. */
  beside: string[];
  /** The files in `previous/`. Absent unless the hank carries any. */
  previous?: PreviousFiles;
  /** Under `--workspace repo`, the files of the repository. */
  repository: Set<string>;
  /** About files that agents do not get as they are. */
  warnings?: InputWarning[];
}

export function inputsOf(hashes: InputHashes, facts: Pick<Inputs, "behind" | "own" | "beside">): Inputs {
  const others = new Set([DATA_DIR_NAME, ...facts.beside]);
  const repository = Object.keys(hashes).filter((path) => !others.has(path) && !others.has(path.replace(/\/.*/s, "")));
  return { ...facts, hashes, repository: new Set(repository) };
}

/** Where literal text lands in the data directory. */
const TEXT_FILE = "input.txt";
export const IN_DATA = `${DATA_DIR_NAME}/`;
/** Every file of the data has this time, so that listings and searches are the same in every run. */
export const DATA_TIME = Date.UTC(2000, 0, 1) / 1000;

type Data = { tree: SourceTree } | { file: string; name: string } | { content: Buffer; name: string };

/** It writes nothing, and runs nothing from the hank. */
export function hashInputs(options: InputOptions): Promise<Inputs> {
  return explainingFaults(async () => hashAll(options, await findData(options), await filesBeside(options)));
}

export interface StagedInputs {
  inputs: Inputs;
  /** Replaces the data and the files beside it, once. */
  lay(): void;
}

/** Copies the inputs to a place beside the workspace, and hashes them in the same time. */
export function stageInputs(options: InputOptions): Promise<StagedInputs> {
  const { layout } = options;
  const draft = join(layout.draftsDir, DATA_DIR_NAME);
  return explainingFaults(async () => {
    const [data, files] = await Promise.all([findData(options), filesBeside(options)]);
    const copying = copyData(data, draft, options);
    // Neither may still be at work when the other's failure ends the run.
    const [hashed, copied] = await Promise.allSettled([hashAll(options, data, files), copying]);
    if (hashed.status === "rejected") throw hashed.reason;
    if (copied.status === "rejected") throw copied.reason;
    return {
      inputs: hashed.value,
      lay() {
        if (!existsSync(draft)) return;
        for (const dir of dataDirsOf(layout)) removeTree(dir);
        renameSync(draft, layout.dataDir);
        for (const [path, content] of files) {
          removeTree(makeParentsInside(layout.agentRoot, path, "replace"));
          writeInside(layout.agentRoot, path, content, layout.draftsDir);
          lutimesSync(join(layout.agentRoot, path), DATA_TIME, DATA_TIME);
        }
      },
    };
  });
}

async function copyData(data: Data, target: string, { layout: { draftsDir }, history }: InputOptions): Promise<void> {
  removeTree(target);
  mkdirSync(target);
  const dated = new Set<string>();
  const date = (path: string): void => {
    if (!dated.has(path)) lutimesSync(`${target}/${path}`, DATA_TIME, DATA_TIME);
    dated.add(path);
  };
  // Most files get their time while others are still being copied.
  if ("tree" in data) await copySource(data.tree, target, draftsDir, date);
  else if ("file" in data) copyWritable(data.file, join(target, data.name));
  else writeInside(target, data.name, data.content, draftsDir);
  // Below the top, git would take every file for a new one.
  const isRepository = "tree" in data && findRepository(data.tree.root) === data.tree.root;
  if (history && isRepository) await copyEntries(history, walk(history), join(target, ".git"));
  for (const { path } of [{ path: "" }, ...walk(target)]) date(path);
}

async function hashAll(options: InputOptions, data: Data, files: [string, Buffer][]): Promise<Inputs> {
  const ownFiles = ownPaths(options);
  const [own, behind] = [new Set<string>(), new Map<string, string[]>()];
  const hashes = files.map(([path, content]): [string, string] => [path, hashContent(content)]);
  const warnings: InputWarning[] = [];
  const addTree = async (tree: SourceTree, prefix: string): Promise<void> => {
    warnings.push(...(await warningsAbout(tree, options.host.env, options.pullRequest)));
    const isOwn = coveredBy(tree.root, ownFiles);
    const source = await hashSource(tree, options.host.env);
    for (const [link, paths] of source.behind)
      behind.set(
        prefix + link,
        paths.map((path) => prefix + path),
      );
    for (const [path, hash] of source.hashes) {
      hashes.push([prefix + path, hash]);
      if (isOwn(path)) own.add(prefix + path);
    }
  };
  // For the repository's copy, the workspace says this, and of ignored files too.
  if ("tree" in data && data.tree.withheld?.length && options.workspace !== "repo")
    warnings.push({ message: describeWithheld(data.tree.withheld, options) });
  if ("tree" in data) await addTree(data.tree, IN_DATA);
  else if ("file" in data)
    hashes.push([IN_DATA + data.name, hashFile(data.file) + modeSuffix(statSync(data.file).mode)]);
  else hashes.push([IN_DATA + data.name, hashContent(data.content)]);
  if (options.workspace === "repo") await addTree(await listRepository(options, "omit"), "");
  const sorted = Object.fromEntries(hashes.sort(([a], [b]) => (a < b ? -1 : 1)));
  const beside = files.map(([path]) => path);
  return { ...inputsOf(sorted, { behind, own, beside }), warnings };
}

/** The work tree that `--workspace repo` copies, and applies the change to. */
export function checkoutOf({ host, pullRequest }: Pick<InputOptions, "host" | "pullRequest">): string {
  const checkout = findRepository(realPathOf(pullRequest?.checkout ?? host.cwd));
  if (checkout) return checkout;
  throw new UsageError(
    `--workspace repo needs a git repository, and ${host.cwd} is not in one`,
    "run it in a checkout",
  );
}

export async function listRepository(options: InputOptions, ignored: "omit" | "include"): Promise<SourceTree> {
  const tree = await listTree(checkoutOf(options), options, ignored);
  // Files there that git knows are listed, so that the run can refuse them.
  const givesWay = ignored === "include" && options.hank.carry.length > 0;
  const isFree = ({ path }: { path: string }): boolean =>
    !isProtected(path) && options.context?.[path] === undefined && !(givesWay && isPrevious(path));
  return { ...tree, onDisk: tree.onDisk.filter(isFree), committed: tree.committed.filter(isFree) };
}

async function listTree(
  root: string,
  options: InputOptions,
  ignored: "omit" | "include",
  passed?: string[],
): Promise<SourceTree> {
  const { host, pullRequest } = options;
  const logins = credentialFiles(host).flatMap(({ path }) => (isPassed(path, options) ? [] : path));
  const excluded = [...writtenPaths(options), ...logins];
  const tree = await listSource(root, { env: host.env, pullRequest, excluded, ignored, passed });
  if (options.hank.isConfined) {
    // A link could lead to any file of the machine, so it becomes a plain file that holds its target.
    const committed = tree.committed.map((file) => (file.mode === "120000" ? { ...file, mode: "100644" } : file));
    return { ...tree, onDisk: [], committed };
  }
  const withheld = await withheldAmong(root, tree.onDisk, options);
  const gone = new Set(withheld.map((file) => relative(root, file)));
  return { ...tree, withheld, onDisk: tree.onDisk.filter(({ path }) => !gone.has(path)) };
}

export function checkDataPlace({ data, layout }: InputOptions): void {
  if (typeof data === "string" && executionParts(layout).some((part) => isWithin(realPathOf(part), realPathOf(data)))) {
    throw new UsageError(`the data, ${data}, is inside the execution, which a run empties`, "copy it elsewhere first");
  }
}

async function findData(options: InputOptions): Promise<Data> {
  const { data, host, pullRequest } = options;
  checkDataPlace(options);
  if (typeof data !== "string") return { content: Buffer.from(data.text), name: TEXT_FILE };
  const path = realPathOf(data);
  const inCheckout = pullRequest && pathInCheckout(pullRequest, path);
  const committed = pullRequest && inCheckout && (await committedAt(pullRequest, inCheckout, host.env));
  if (committed) {
    const head = {
      root: realPathOf(pullRequest.checkout),
      committed: [committed],
      git: headGit(pullRequest, host.env),
    };
    if ((await fetchedFromLfs(head)).length > 0) return { file: path, name: basename(data) };
    return { content: await git(["cat-file", "blob", committed.blob], head.git), name: basename(data) };
  }
  const stats = existsSync(path) ? statSync(path) : undefined;
  if (stats?.isFile()) return { file: path, name: basename(data) };
  if (stats && !stats.isDirectory()) {
    throw new UsageError(
      `the data, ${data}, is neither a file nor a directory`,
      "save it to a file, or pass it with --input",
    );
  }
  const tree = await listTree(
    path,
    options,
    "omit",
    options.workspace === "repo" ? [] : options.passFiles?.map(realPathOf),
  );
  if (stats || tree.committed.length > 0) return { tree };
  throw new UsageError(`the data, ${data}, does not exist`, "give --data a file or a directory");
}

async function explainingFaults<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    if (cause instanceof GitError && cause.command !== "hash-object") {
      throw new UserError(
        `the inputs could not be listed: ${cause.message}`,
        "check that git status works in the repository",
        { cause },
      );
    }
    const code = cause instanceof GitError ? (cause.stderr.includes("denied") ? "EACCES" : "ENOENT") : codeOf(cause);
    const remedy = {
      EACCES: "make it readable, or leave it out with .gitignore or a narrower --data",
      ENOENT: "if something is changing the data, let that finish",
    }[code ?? ""];
    throw remedy ? new UserError(`an input could not be read: ${messageOf(cause)}`, remedy, { cause }) : cause;
  }
}
