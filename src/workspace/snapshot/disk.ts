import { chmodSync, mkdirSync, symlinkSync, utimesSync } from "node:fs";
import { removeTree } from "../../base/files/confined-files.js";
import { copyWritable } from "../../base/files/tree-copy.js";
import type { Contents } from "./contents.js";
import { type ScanRequest, scan } from "./scan.js";
import {
  asDirectory,
  type Change,
  type Directory,
  diff,
  EMPTY,
  type Entry,
  isAlike,
  isStampOnly,
  type Leaf,
  type Snapshot,
} from "./snapshot.js";
import { isSameStamp, stampOf, statOf } from "./stamp.js";

/** Past this, one capture copies only the files that the hank names. */
export const MAX_CAPTURE_BYTES = 2 ** 30;
/** The least that a file takes of a disk. */
const BLOCK_BYTES = 4096;

/** Paths are a snapshot's, such as `workspace/notes.md`. */
export interface DiskOptions {
  /** The directory of each area. */
  areas: Record<string, string>;
  contents: Contents;
  /** The data and the like, which each run lays down afresh. */
  isInput(path: string): boolean;
  /** Whether the hank names a file, so that it is copied however large it is, or even in an ignored directory. */
  isNamed(path: string, isBulk: boolean): boolean;
  /** The areas of another disk that has this one's stamp-only files. */
  original?: Record<string, string>;
}

interface CaptureOptions {
  /** Default: all of them. */
  areas?: string[];
  copiesAllIn?: string[];
  /** Default: what the disk was last known to hold. */
  since?: Snapshot;
  /** Paths in the workspace that count although they are ignored. */
  forced?: string[];
}

export interface Capture {
  changes: Change[];
  /** Some files stayed stamp-only for want of room. */
  isOverLimit: boolean;
}

/** A set of directories, and the snapshot that they held when they were last read or written. */
export class Disk {
  private state = EMPTY;

  constructor(readonly options: DiskOptions) {}

  get snapshot(): Snapshot {
    return this.state;
  }

  /**
   * What was written since the last call. Files in HOME and in ignored directories can take gigabytes, so they are
   * known by their stamps alone, but for the areas in `copiesAllIn`.
   */
  async capture({ areas: only, copiesAllIn = [], since = this.state, forced }: CaptureOptions = {}): Promise<Capture> {
    const { contents, areas, isNamed } = this.options;
    let room = MAX_CAPTURE_BYTES;
    const readerOf =
      (area: string): ScanRequest["read"] =>
      async (path, found, { inIgnoredDirectory, old }) => {
        const isBulk =
          !copiesAllIn.includes(area) && (inIgnoredDirectory || area === "home") && (!old || isStampOnly(old));
        if (!isBulk) room -= Math.max(found.size, BLOCK_BYTES);
        if ((isBulk || room < 0) && !isNamed(`${area}/${path}`, isBulk)) return found;
        return { ...found, ...(await contents.add(areas[area] ?? "", `${areas[area]}/${path}`)) };
      };
    await this.scan(since, only, readerOf, new Set(forced));
    return { changes: [...diff(since, this.state, isUntouched)], isOverLimit: room < 0 };
  }

  /** Finds out where the disk differs from a snapshot, without reading any file. */
  async compare(expected: Snapshot): Promise<void> {
    await this.scan(expected, undefined, () => undefined);
  }

  /** Whether a stamp-only file is still as it was. */
  holds(path: string, { stamp }: Entry): boolean {
    return isSameStamp(stamp, statOf(fileIn(this.options.areas, path)));
  }

  /** Makes the disk hold a snapshot, but for files whose content is not at hand. After a kill, `compare` and repeat it. */
  async lay(wanted: Snapshot): Promise<void> {
    const entries = new Map(wanted.entries);
    for (const [area, dir] of Object.entries(this.options.areas)) {
      const want = asDirectory(wanted.entries.get(area)) ?? EMPTY;
      entries.set(area, await this.layDirectory(dir, area, this.state.entries.get(area), want));
    }
    this.state = { ...EMPTY, entries };
  }

  private async scan(
    previous: Snapshot,
    only: string[] | undefined,
    readerOf: (area: string) => ScanRequest["read"],
    forced?: ReadonlySet<string>,
  ): Promise<void> {
    const entries = new Map(previous.entries);
    for (const [area, root] of Object.entries(this.options.areas)) {
      if (only && !only.includes(area)) continue;
      const found = await scan({
        root,
        previous: asDirectory(previous.entries.get(area)),
        isWorkspace: area === "workspace",
        forced: area === "workspace" ? forced : undefined,
        skips: (path) => this.options.isInput(`${area}/${path}`),
        read: readerOf(area),
      });
      if (found) entries.set(area, found);
      else entries.delete(area);
    }
    this.state = { ...EMPTY, entries };
  }

  private async layDirectory(dir: string, path: string, there: Entry | undefined, want: Directory): Promise<Directory> {
    if (there === want) return want;
    const have = asDirectory(there);
    if (!have) {
      removeTree(dir);
      mkdirSync(dir, { recursive: true });
    } else if ((have.mode & 0o700) !== 0o700) chmodSync(dir, 0o700);

    for (const name of have?.entries.keys() ?? []) if (!want.entries.has(name)) removeTree(`${dir}/${name}`);
    const entries = new Map<string, Entry>();
    for (const [name, entry] of want.entries) {
      const [file, inner, old] = [`${dir}/${name}`, `${path}/${name}`, have?.entries.get(name)];
      let laid: Entry | undefined = old;
      if (entry.kind === "directory") laid = old === entry ? old : await this.layDirectory(file, inner, old, entry);
      else if (!old || !isAlike(old, entry)) laid = await this.layLeaf(file, inner, old, entry);
      if (laid) entries.set(name, laid);
    }
    if (have?.mode !== want.mode || (want.mode & 0o700) !== 0o700) chmodSync(dir, want.mode);
    return { ...want, stamp: undefined, entries };
  }

  private async layLeaf(file: string, path: string, old: Entry | undefined, leaf: Leaf): Promise<Entry | undefined> {
    const { contents, original, isInput } = this.options;
    const source = isStampOnly(leaf) && original ? fileIn(original, path) : undefined;
    if (isInput(path) || (isStampOnly(leaf) && !(source && statOf(source)?.isFile()))) return old;
    if (old) removeTree(file);
    if (!source && !contents.has(leaf)) return undefined;

    if (leaf.target !== undefined) symlinkSync(leaf.target, file);
    else {
      if (source) copyWritable(source, file);
      else await contents.copyTo(leaf.id, file);
      // With its old time, a build tool takes it for the file that it knows.
      if (leaf.stamp) utimesSync(file, leaf.stamp.mtimeMs / 1000, leaf.stamp.mtimeMs / 1000);
      chmodSync(file, leaf.mode);
    }
    const stats = statOf(file);
    return stats && { ...leaf, stamp: stampOf(stats) };
  }
}

function fileIn(areas: Record<string, string>, path: string): string {
  return path.replace(/^[^/]+/, (area) => areas[area] ?? area);
}

/** Writing the same content again counts, since a result may be laid over other files than those that it saw. */
function isUntouched(a: Entry, b: Entry): boolean {
  const hasSameMarks = a.ignored === b.ignored && a.nested === b.nested;
  return isAlike(a, b) && hasSameMarks && (a.kind === "directory" || isSameStamp(a.stamp, b.stamp));
}
