import { z } from "zod";
import type { HankEvent } from "../../base/events.js";
import { isProtected } from "../../base/files/patterns.js";
import { shortSha } from "../../base/format.js";
import { GitError, gitRecords } from "../../base/git/git.js";
import {
  allFiles,
  asFile,
  EMPTY_TREE,
  isSafeName,
  parseTree,
  type StoredEntry,
  subtree,
  TREE_MODE,
  type Tree,
  type TreeEntry,
  type TreeFile,
} from "../../base/git/tree.js";
import { commitId, relativePath } from "../../base/shapes.js";
import { codonRecord } from "../../hank/plan/codon-record.js";
import type { InputHashes } from "../../workspace/inputs.js";
import type { Checkpoint, Withheld } from "./checkpoint.js";
import { BRANCH, DamagedHistory, FORMAT_VERSION, MAX_DEPTH, MAX_FILE_BYTES } from "./format.js";
import { parseMessage } from "./message.js";
import type { Repository } from "./repository.js";
import { type ExecutionState, executionState } from "./state.js";

/** A few small trees that name each other can stand for billions of files. */
const MAX_ENTRIES = 2_000_000;
const CACHED_ENTRIES = 100_000;
const DIRECTORIES: string[] = [
  BRANCH.workspace,
  BRANCH.archive,
  BRANCH.output,
  BRANCH.changes,
  BRANCH.olderEvents,
  BRANCH.carry,
];

const manifest = z.looseObject({
  entries: z.array(
    z.looseObject({
      sourcePath: relativePath.refine((path) => !isProtected(path), "a protected path"),
      archivePath: relativePath.startsWith(`${BRANCH.archive}/`),
      codonId: z.string(),
      checkpointSha: z.string(),
    }),
  ),
});
const event = z.looseObject({ id: z.string(), timestamp: z.string(), type: z.string(), data: z.looseObject({}) });
const inputs = z.record(z.string(), z.string());
const withheld = z.array(z.object({ path: relativePath, reason: z.enum(["secret", "size"]) }));
const listedCodons = z.array(z.object({ codonId: z.string(), commit: commitId, endsLoop: codonRecord.shape.endsLoop }));
const newerState = z.object({ version: z.number().gt(FORMAT_VERSION) });

type Manifest = z.infer<typeof manifest>;

/** Reads commits as untrusted input: what it returns has been checked, and the rest is a `DamagedHistory`. */
export class History {
  private readonly listings = new Map<string, StoredEntry[]>();
  private readonly rootIds = new Map<string, string>();
  private cachedEntries = 0;
  private lastGraph?: { tip: string; commits: Checkpoint[] };

  constructor(private readonly repository: Repository) {}

  /** The live line of a tip, oldest first. */
  async line(tip: string): Promise<Checkpoint[]> {
    const line = await this.log([tip]);
    if (line[0]?.kind !== "start") throw new DamagedHistory("they do not begin with a start commit");
    const lists = line.filter(({ kind }) => kind === "steps");
    const graph = lists.length > 0 ? await this.graph(line[0].sha, tip) : [];
    const [bySha, byResult] = [new Map<string, Checkpoint[]>(), new Map<string | undefined, Checkpoint[]>()];
    for (const commit of graph.filter(({ result }) => result)) {
      const versions = [...(byResult.get(commit.result?.id) ?? []), commit];
      byResult.set(commit.result?.id, versions);
      bySha.set(commit.sha, versions);
    }
    for (const list of lists) {
      list.listed = ((await this.read(list.sha, BRANCH.steps, listedCodons)) ?? []).map(({ commit, ...codon }) => {
        const commits = bySha.get(commit);
        if (commits) return { ...codon, commits };
        throw new DamagedHistory(`${BRANCH.steps} names ${shortSha(commit)}, which is no result in their history`);
      });
    }
    return line;
  }

  /** First parents, oldest first. */
  async log(revisions: string[]): Promise<Checkpoint[]> {
    return (await this.readLog("--first-parent", revisions)).map(parseCommit);
  }

  /** Every commit between a line's start and its tip, by any parent, with parents before their children. */
  async graph(first: string, tip: string): Promise<Checkpoint[]> {
    if (this.lastGraph?.tip === tip) return this.lastGraph.commits;
    const commits = (await this.readLog("--ancestry-path", [tip, `^${first}`])).flatMap((record) => {
      try {
        return parseCommit(record);
      } catch (error) {
        // Only the live line must be sound. A commit beside it that is not ours has no result to offer.
        if (error instanceof DamagedHistory) return [];
        throw error;
      }
    });
    this.lastGraph = { tip, commits };
    return commits;
  }

  /** Reads everything that a resume from this tip depends on, so that damage shows before any work is done. */
  async verify(tip: string): Promise<Checkpoint[]> {
    // A newer release may have other kinds of commit too, and its version is the better explanation.
    if (await this.find(tip, BRANCH.state)) await this.state(tip);
    const line = await this.line(tip);
    // A restart goes on from the first commit, so it must be as sound as the last.
    for (const sha of new Set([tip, line[0]?.sha ?? tip])) {
      await this.root(sha);
      await Promise.all([this.state(sha), this.inputs(sha), this.withheld(sha), this.manifest(sha), this.events(sha)]);
    }
    return line;
  }

  async root(sha: string): Promise<Tree> {
    const root = await this.load(await this.rootId(sha), "");
    for (const [name, { mode }] of root.entries) {
      if (DIRECTORIES.includes(name) === (mode === TREE_MODE)) continue;
      throw new DamagedHistory(`${JSON.stringify(name)} is a ${mode === TREE_MODE ? "directory" : "file"}`);
    }
    for (const [path] of allFiles(subtree(root, BRANCH.workspace))) {
      if (isProtected(path)) throw new DamagedHistory(`${JSON.stringify(`workspace/${path}`)} is a protected path`);
    }
    return root;
  }

  /** One file or directory of a commit, without reading the rest. */
  async find(sha: string, path: string): Promise<TreeEntry | undefined> {
    const found = await this.locate(sha, path);
    if (!found) return undefined;
    return found.mode === TREE_MODE ? this.load(found.id, `${path}/`) : checkedFile(found, path);
  }

  /** The id of a directory, whose contents are neither read nor checked. */
  async treeId(sha: string, path: string): Promise<string> {
    const found = await this.locate(sha, path);
    return (found?.mode === TREE_MODE ? found : EMPTY_TREE).id;
  }

  async content(file: TreeFile, path: string): Promise<Buffer> {
    const object = await this.repository.objects.read(file.id, MAX_FILE_BYTES);
    if (object?.type !== "blob") throw new DamagedHistory(`the content of ${JSON.stringify(path)} is missing`);
    if (object.size > MAX_FILE_BYTES) throw new DamagedHistory(`${JSON.stringify(path)} is over 50 MiB`);
    return object.content;
  }

  async state(sha: string): Promise<ExecutionState> {
    const value = await this.json(sha, BRANCH.state);
    const newer = newerState.safeParse(value).data;
    if (newer) {
      throw new DamagedHistory(
        `state.json has version ${newer.version}, and this release reads up to ${FORMAT_VERSION}`,
        "upgrade hank, or ",
      );
    }
    if (value === undefined) throw new DamagedHistory(`commit ${shortSha(sha)} has no state.json`);
    return checked(executionState, value, BRANCH.state);
  }

  async inputs(sha: string): Promise<InputHashes> {
    return (await this.read(sha, BRANCH.inputs, inputs)) ?? {};
  }

  async withheld(sha: string): Promise<Withheld[]> {
    return (await this.read(sha, BRANCH.withheld, withheld)) ?? [];
  }

  async manifest(sha: string): Promise<Manifest["entries"]> {
    return (await this.read(sha, BRANCH.manifest, manifest))?.entries ?? [];
  }

  async events(sha: string): Promise<HankEvent[]> {
    const older = await this.find(sha, BRANCH.olderEvents);
    const names = older?.mode === TREE_MODE ? [...older.entries.keys()] : [];
    const events: HankEvent[] = [];
    for (const path of [...names.map((name) => `${BRANCH.olderEvents}/${name}`), BRANCH.events]) {
      for (const [index, line] of ((await this.text(sha, path)) ?? "").split("\n").entries()) {
        const place = `line ${index + 1} of ${path}`;
        if (line) events.push(checked(event, parseJson(line, place), place) as unknown as HankEvent);
      }
    }
    return events;
  }

  async text(sha: string, path: string): Promise<string | undefined> {
    const file = asFile(await this.find(sha, path));
    return file && (await this.content(file, path)).toString();
  }

  /** A JSON file of a commit, if it has one. */
  async read<T>(sha: string, path: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const value = await this.json(sha, path);
    return value === undefined ? undefined : checked(schema, value, path);
  }

  private readLog(walk: string, revisions: string[]): Promise<string[]> {
    const args = [
      "log",
      walk,
      "--topo-order",
      "--reverse",
      "-z",
      "--format=%H,%ct,%P,%B",
      "--end-of-options",
      ...revisions,
      "--",
    ];
    return gitRecords(args, this.repository.git).catch((error: unknown) => {
      throw GitError.isAnswer(error) ? new DamagedHistory(`git cannot read them (${error.stderr.trim()})`) : error;
    });
  }

  private async json(sha: string, path: string): Promise<unknown> {
    const text = await this.text(sha, path);
    return text === undefined ? undefined : parseJson(text, path);
  }

  private async locate(sha: string, path: string): Promise<StoredEntry | undefined> {
    let found: StoredEntry | undefined = { mode: TREE_MODE, name: "", id: await this.rootId(sha) };
    for (const part of path.split("/").filter(Boolean)) {
      if (found?.mode !== TREE_MODE) return undefined;
      found = (await this.list(found.id)).find(({ name }) => name === part);
    }
    return found;
  }

  private async rootId(sha: string): Promise<string> {
    const known = this.rootIds.get(sha);
    if (known) return known;
    const commit = await this.repository.objects.read(sha, "tree ".length + 40);
    if (commit?.type !== "commit") throw new DamagedHistory(`commit ${shortSha(sha)} is missing`);
    const id = commit.content.toString("latin1", "tree ".length);
    this.rootIds.set(sha, id);
    return id;
  }

  private async load(id: string, prefix: string, budget = { entries: MAX_ENTRIES }, depth = 0): Promise<Tree> {
    const listing = await this.list(id);
    budget.entries -= listing.length;
    if (budget.entries < 0 || depth > MAX_DEPTH) throw new DamagedHistory("a commit has too many or too deep paths");
    const entries = new Map<string, TreeEntry>();
    for (const stored of listing) {
      const path = prefix + stored.name;
      if (!isSafeName(stored.name) || entries.has(stored.name)) {
        throw new DamagedHistory(`${JSON.stringify(path)} is not a safe path`);
      }
      const isTree = stored.mode === TREE_MODE;
      entries.set(
        stored.name,
        isTree ? await this.load(stored.id, `${path}/`, budget, depth + 1) : checkedFile(stored, path),
      );
    }
    return { mode: TREE_MODE, id, entries };
  }

  private async list(id: string): Promise<StoredEntry[]> {
    const cached = this.listings.get(id);
    if (cached) return cached;
    const object = await this.repository.objects.read(id, MAX_FILE_BYTES);
    const listing = object?.type === "tree" && object.size <= MAX_FILE_BYTES && parseTree(object.content);
    if (!listing) throw new DamagedHistory(`tree ${shortSha(id)} is missing or damaged`);
    this.cachedEntries += listing.length;
    if (this.cachedEntries > CACHED_ENTRIES) {
      this.listings.clear();
      this.cachedEntries = listing.length;
    }
    this.listings.set(id, listing);
    return listing;
  }
}

function parseCommit(record: string): Checkpoint {
  const [sha = "", seconds, parents = ""] = record.split(",", 3);
  const time = new Date(Number(seconds) * 1000).toJSON();
  if (!time) throw new DamagedHistory(`commit ${shortSha(sha)} has no valid date`);
  return { sha, time, parents: parents.split(" ").filter(Boolean), ...parseMessage(sha, record) };
}

function checkedFile({ mode, id }: StoredEntry, path: string): TreeFile {
  if (mode === "100644" || mode === "100755") return { mode, id };
  const what = { "120000": "a link", "160000": "a submodule" }[mode] ?? "not a regular file";
  throw new DamagedHistory(`${JSON.stringify(path)} is ${what}`);
}

function parseJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new DamagedHistory(`${place} is not valid JSON`);
  }
}

function checked<T>(schema: z.ZodType<T>, value: unknown, place: string): T {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const [issue] = error.issues;
  throw new DamagedHistory(
    `${place} is damaged (${[issue?.path.join("."), issue?.message].filter(Boolean).join(": ")})`,
  );
}
