import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { writeAtomically } from "../../base/files/atomic.js";
import { type GitOptions, git, gitSucceeds, gitText, ifGitFails, sealedGitEnv } from "../../base/git/git.js";
import { ObjectReader } from "../../base/git/object-reader.js";
import { stagingDir, writeObject } from "../../base/git/objects.js";
import {
  byFirstPart,
  EMPTY_TREE,
  encodeTree,
  subtree,
  TREE_MODE,
  type Tree,
  type TreeEntry,
  type TreeFile,
} from "../../base/git/tree.js";
import type { Environment } from "../../base/host.js";
import { codeOf } from "../../base/user-error.js";

export const LOCAL_REF = "refs/heads/checkpoints";
/** What the remote was last seen to have. */
export const FETCHED_REF = "refs/fetched";
/** Git's list of the commits whose parents were not fetched. */
export const SHALLOW = "shallow";

/** A file's or tree's last version is its best base for a delta, so a push gains nothing by trying ten. */
const CONFIG = "[core]\n\trepositoryformatversion = 0\n\tbare = true\n[pack]\n\twindow = 2\n";
const IDENTITY = "hank <hank@localhost>";

export type Edits = Iterable<readonly [path: string, entry: TreeEntry | undefined]>;

/**
 * A bare git directory with one branch. Objects are only ever added, and the branch moves by one rename, so a kill at
 * any instant leaves the old state or the new one. No index or lock file is involved: the execution has its own lock.
 */
export class Repository {
  readonly git: GitOptions;
  readonly objects: ObjectReader;

  constructor(
    readonly dir: string,
    env: Environment,
  ) {
    this.git = { cwd: dir, env: { ...sealedGitEnv(env), GIT_DIR: dir } };
    this.objects = new ObjectReader(this.git);
  }

  /** One to fetch into, which the caller removes. It sees the objects and the branch of `seenDir`, and none of its settings. */
  static temporary(env: Environment, seenDir?: string): Repository {
    const copy = new Repository(mkdtempSync(join(tmpdir(), "hank-view-")), env);
    copy.prepare();
    const seen = seenDir === undefined ? undefined : new Repository(seenDir, env);
    const tip = seen?.readTip();
    if (!seen || !tip) return copy;
    copy.write("objects/info/alternates", `${join(seen.dir, "objects")}\n`);
    for (const name of [SHALLOW, FETCHED_REF]) if (seen.read(name)) copy.write(name, seen.read(name) ?? "");
    copy.moveTip(tip);
    return copy;
  }

  /** Creates the directory, or completes one whose creation was cut short. */
  prepare(): void {
    rmSync(stagingDir(this.dir), { recursive: true, force: true });
    rmSync(join(this.dir, `${SHALLOW}.lock`), { force: true });
    mkdirSync(stagingDir(this.dir), { recursive: true });
    for (const dir of ["objects/info", "refs/heads"]) mkdirSync(join(this.dir, dir), { recursive: true });
    this.write("HEAD", `ref: ${LOCAL_REF}\n`);
    this.resetConfig();
  }

  /** Without isolation an agent can write here, and git's configuration can name programs and redirect a push. */
  resetConfig(): void {
    this.write("config", CONFIG);
  }

  write(path: string, content: string): void {
    writeAtomically(join(this.dir, path), stagingDir(this.dir), content);
  }

  readTip(): string | undefined {
    // Someone's `git gc` moves the branch into packed-refs.
    const packed = (): string | undefined => this.read("packed-refs")?.match(`(\\w+) ${LOCAL_REF}\n`)?.[1];
    return this.read(LOCAL_REF)?.trim() ?? packed();
  }

  moveTip(sha: string): void {
    this.write(LOCAL_REF, `${sha}\n`);
  }

  writeFile(content: string | Uint8Array): TreeFile {
    return { mode: "100644", id: writeObject(this.dir, "blob", Buffer.from(content)) };
  }

  writeTree(entries: Tree["entries"]): Tree {
    return entries.size === 0
      ? EMPTY_TREE
      : { mode: TREE_MODE, id: writeObject(this.dir, "tree", encodeTree(entries)), entries };
  }

  /** The tree with each path set, or removed where its entry is `undefined` or an empty directory. */
  editTree(tree: Tree, edits: Edits): Tree {
    const entries = new Map(tree.entries);
    for (const [name, group] of byFirstPart(edits)) {
      const own = group.findLast(([rest]) => rest === "");
      const entry = own ? own[1] : this.editTree(subtree(tree, name), group);
      if (entry && entry.id !== EMPTY_TREE.id) entries.set(name, entry);
      else entries.delete(name);
    }
    return this.writeTree(entries);
  }

  /** The size of each of these objects that is here and is a file. */
  async sizesOf(ids: string[]): Promise<Map<string, number>> {
    const listing =
      ids.length > 0 ? await gitText(["cat-file", "--batch-check"], { ...this.git, input: `${ids.join("\n")}\n` }) : "";
    return new Map(Array.from(listing.matchAll(/^(\w+) blob (\d+)$/gm), ([, id = "", size]) => [id, Number(size)]));
  }

  writeCommit(tree: Tree, parents: string[], message: string, epochSeconds: number): string {
    const headers = [
      `tree ${tree.id}`,
      ...parents.map((parent) => `parent ${parent}`),
      ...["author", "committer"].map((role) => `${role} ${IDENTITY} ${epochSeconds} +0000`),
    ];
    return writeObject(this.dir, "commit", Buffer.from(`${headers.join("\n")}\n\n${message}`));
  }

  /** Whether `commit` is `tip` or in its history, by any parent. False for a commit that we do not have. */
  async contains(tip: string, commit: string): Promise<boolean> {
    return tip === commit || this.succeeds("merge-base", "--is-ancestor", commit, tip);
  }

  /** Whether all of the history is here that came after the live line's restart, or else after its start. */
  async reachesRestart(tip: string): Promise<boolean> {
    const cuts = new Set(this.read(SHALLOW)?.match(/\w+/g));
    if (cuts.size === 0 || !(await this.has(tip))) return cuts.size === 0;
    const restart = await gitText(["rev-list", "--first-parent", '--grep=^Hank-Kind: "restart"$', "-1", tip], this.git);
    if (!restart) return false;
    const since = await gitText(["rev-list", tip, `^${restart}`], this.git);
    return ![restart, ...since.split("\n")].some((sha) => cuts.has(sha));
  }

  has(sha: string): Promise<boolean> {
    return this.succeeds("cat-file", "-e", "--end-of-options", sha);
  }

  /** Whether a commit's history can be walked, so that it can be pushed as a parent. */
  isWalkable(sha: string): Promise<boolean> {
    return this.succeeds(
      "rev-list",
      "--objects",
      "--filter=blob:none",
      "--quiet",
      "--end-of-options",
      `${sha}^{commit}`,
    );
  }

  /** Whether a fetch left out part of the branch, which only the remote has. */
  async isPartial(): Promise<boolean> {
    if (!this.read(FETCHED_REF) || !this.readTip()) return false;
    return !!this.read(SHALLOW) || !(await this.succeeds("rev-list", "--objects", "--quiet", LOCAL_REF));
  }

  /** Leaves the repository with no branch. */
  forgetBranch(): void {
    for (const name of [LOCAL_REF, "packed-refs", FETCHED_REF, SHALLOW]) rmSync(join(this.dir, name), { force: true });
  }

  /** The objects of some commits and their first parents that are not here. Whoever reads a damaged line reports that. */
  async missingFrom(commits: string[], ...flags: string[]): Promise<string[]> {
    const args = ["rev-list", "--first-parent", "--objects", "--missing=print", "--quiet", ...flags, "--stdin"];
    const listing = await gitText(args, { ...this.git, input: `${commits.join("\n")}\n` }).catch(ifGitFails(""));
    return listing.match(/(?<=^\?)\w+/gm) ?? [];
  }

  /** Each path and blob that a directory has held, as far as the history is here. */
  async everHeld(tip: string, dir: string): Promise<{ path: string; blob: string }[]> {
    const args = [
      "log",
      "--full-history",
      "-m",
      "--format=",
      "--raw",
      "--no-abbrev",
      "--no-renames",
      "-z",
      tip,
      "--",
      dir,
    ];
    const changes = (await gitText(args, this.git)).matchAll(/:\d+ \d+ \w+ (\w+) [AMT]\0([^\0]+)/g);
    return Array.from(changes, ([, blob = "", path = ""]) => ({ path: path.slice(dir.length + 1), blob }));
  }

  /** Self-contained, unless a fetch left something out: then it holds what is new since that fetch. */
  async writeBundle(file: string): Promise<void> {
    mkdirSync(dirname(file), { recursive: true });
    rmSync(`${file}.lock`, { force: true });
    const args = ["bundle", "create", "--quiet", resolve(file), "HEAD", LOCAL_REF];
    if (this.read(SHALLOW) || !(await this.succeeds(...args)))
      await git(this.read(FETCHED_REF) ? [...args, `^${FETCHED_REF}`] : args, this.git);
  }

  private readonly succeeds = (...args: string[]): Promise<boolean> => gitSucceeds(args, this.git);

  read(path: string): string | undefined {
    try {
      return readFileSync(join(this.dir, path), "utf8");
    } catch (error) {
      if (codeOf(error) === "ENOENT") return undefined;
      throw error;
    }
  }
}
