import type { Dirent } from "node:fs";
import type { FileHandle } from "node:fs/promises";
import type { Secrets } from "../gate/secrets.js";
import { objectId, writeObject } from "../git/objects.js";
import { asFile, byFirstPart, EMPTY_TREE, type Entry, type File, isSafeName, subtree, type Tree } from "../git/tree.js";
import { openInside } from "../workspace/confined-files.js";
import { isProtected, type Patterns } from "../workspace/patterns.js";
import { type IgnoreFile, isIgnored, parentsOf, readEntries, readIgnoreFile } from "../workspace/select.js";
import { MAX_DEPTH, MAX_FILE_BYTES } from "./format.js";
import type { LeftOut } from "./left-out.js";
import type { Repository } from "./repository.js";
import { hasStamp, ignoreUnreadable, type Stamp, stampOf, statOf } from "./stamp.js";
import type { Withheld } from "./store.js";

export interface ScanRequest {
  root: string;
  /** What was saved last. A file that is in it stays for as long as it exists, whatever the selection says. */
  previous: Tree;
  /** For `agentRoot`. Without it, every regular file is saved. */
  selection?: { patterns: Patterns; always: string[] };
  /** Look only at these files and directories, and take the rest from `previous`. */
  only?: string[];
  leftOut?: LeftOut;
}

export interface Scanned {
  tree: Tree;
  /** Relative to the root. */
  withheld: Withheld[];
  entriesSeen: number;
}

type Reading = (File | Pick<Withheld, "reason">) & { stamp?: Stamp };

interface Place {
  /** Empty, or ending in `/`. */
  prefix: string;
  depth: number;
  previous: Tree;
  rules: IgnoreFile[];
  ignored: boolean;
  only?: string[];
}

/** Turns directories into trees. The files of a tree it returns carry their stamps, so the next scan reads only what changed. */
export class Scanner {
  private readonly withheld = new Map<string, Reading>();

  constructor(
    private readonly repository: Repository,
    private readonly secrets: Secrets,
  ) {}

  async scan(request: ScanRequest): Promise<Scanned> {
    const { root, selection, leftOut } = request;
    const always = new Set(selection?.always);
    const alwaysDirs = parentsOf(always);
    const result: Scanned = { tree: EMPTY_TREE, withheld: [], entriesSeen: 0 };

    const enter = async (place: Place, name: string, only?: string[]): Promise<Tree | undefined> => {
      const path = place.prefix + name;
      const previous = subtree(place.previous, name);
      const ignored = place.ignored || isIgnored(place.rules, `${path}/`);
      const wanted = !selection || (!ignored && selection.patterns.reaches(path));
      const needed = wanted || previous.entries.size > 0 || alwaysDirs.has(path);
      const inner = { prefix: `${path}/`, depth: place.depth + 1, previous, rules: place.rules, ignored, only };
      const tree = needed && isSafeName(name) && inner.depth < MAX_DEPTH ? await visit(inner) : undefined;
      if (!tree) leftOut?.noticeDirectory(path);
      return tree;
    };

    const isSelected = (place: Place, path: string): boolean =>
      !selection ||
      always.has(path) ||
      (!place.ignored && selection.patterns.matches(path) && !isIgnored(place.rules, path));

    const visit = async (outer: Place): Promise<Tree | undefined> => {
      const { prefix, previous, only } = outer;
      const wanted = only && byFirstPart(only.map((path) => [path, true]));
      const listing = wanted ? listNamed(`${root}/${prefix}`, [...wanted.keys()]) : readEntries(`${root}/${prefix}`);
      if (selection && prefix !== "" && listing.some(({ name }) => name === ".git")) return undefined;
      const hasRules = selection && listing.some((entry) => entry.name === ".gitignore" && entry.isFile());
      const place = hasRules ? { ...outer, rules: [readIgnoreFile(root, prefix), ...outer.rules] } : outer;

      const entries = new Map<string, Entry>(wanted && previous.entries);
      for (const name of wanted?.keys() ?? []) entries.delete(name);
      let changed = false;
      for (const item of listing) {
        const { name } = item;
        const path = prefix + name;
        const old = previous.entries.get(name);
        if (!old && selection && isProtected(path)) continue;
        let entry: Entry | undefined;
        if (item.isDirectory()) {
          const below = wanted?.get(name)?.map(([rest]) => rest);
          entry = await enter(place, name, below?.includes("") ? undefined : below);
        } else if (item.isFile()) {
          const saved = asFile(old);
          const candidate = saved !== undefined || (isSafeName(name) && isSelected(place, path));
          // Only a changed file costs an await: 20,000 of them would take longer than the whole walk.
          const reading = candidate && (this.recall(root, path, saved) ?? (await this.read(root, path, saved)));
          if (reading && "id" in reading) entry = reading;
          else leftOut?.noticeFile(path);
          if (reading && "reason" in reading) result.withheld.push({ path, reason: reading.reason });
        }
        if (!entry || entry.id === EMPTY_TREE.id) continue;
        entries.set(name, entry);
        changed ||= entry.id !== old?.id || entry.mode !== old.mode;
      }
      result.entriesSeen += listing.length;
      changed ||= entries.size !== previous.entries.size;
      return changed ? this.repository.writeTree(entries) : { ...previous, entries };
    };

    if (statOf(root)?.isDirectory()) {
      const top = { prefix: "", depth: 1, previous: request.previous, rules: [], ignored: false, only: request.only };
      result.tree = (await visit(top)) ?? EMPTY_TREE;
    }
    return result;
  }

  /** Stores content, unless it must stay off the branch. */
  async admit(content: Buffer, saved?: File): Promise<File | Pick<Withheld, "reason">> {
    if (await this.secrets.foundIn([content])) return { reason: "secret" };
    if (content.length > MAX_FILE_BYTES) return { reason: "size" };
    const id = objectId("blob", content);
    if (id !== saved?.id) await writeObject(this.repository.dir, "blob", content, id);
    return { mode: "100644", id };
  }

  private recall(root: string, path: string, saved: Reading | undefined): Reading | undefined {
    const file = `${root}/${path}`;
    const known = saved ?? this.withheld.get(file);
    return known?.stamp && hasStamp(file, known.stamp) ? known : undefined;
  }

  /** The bytes that are checked for secrets are the bytes that are stored, however the file changes meanwhile. */
  private async read(root: string, path: string, saved: File | undefined): Promise<Reading | undefined> {
    const readAt = Date.now();
    const handle = await openInside(root, path).catch(ignoreUnreadable);
    if (!handle) return undefined;
    try {
      const stats = await handle.stat();
      const stamp = stampOf(stats, readAt);
      let verdict: Reading;
      if (this.secrets.redact(path) !== path) verdict = { reason: "secret" };
      else if (stats.size <= MAX_FILE_BYTES) verdict = await this.admit(await handle.readFile(), saved);
      // A large file goes in the artifact instead, so it matters which of the two reasons applies.
      else verdict = { reason: (await this.secrets.foundIn(chunksOf(handle))) ? "secret" : "size" };

      if ("id" in verdict) return { mode: stats.mode & 0o100 ? "100755" : "100644", id: verdict.id, stamp };
      this.withheld.set(`${root}/${path}`, { ...verdict, stamp });
      return verdict;
    } finally {
      await handle.close();
    }
  }
}

async function* chunksOf(handle: FileHandle): AsyncGenerator<Uint8Array> {
  yield* handle.createReadStream({ autoClose: false, highWaterMark: 1 << 20 });
}

function listNamed(dir: string, names: string[]): Pick<Dirent, "name" | "isFile" | "isDirectory">[] {
  return names.flatMap((name) => {
    const stats = statOf(dir + name);
    return stats ? { name, isFile: () => stats.isFile(), isDirectory: () => stats.isDirectory() } : [];
  });
}
