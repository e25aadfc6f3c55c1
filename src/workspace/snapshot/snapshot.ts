/** The files of an execution as a value. A snapshot never changes, so those of a run share what they have in common. */
import type { Stamp } from "./stamp.js";

/** Its top-level names are the areas: `workspace`, `rigArchive`, `output` and `home`. */
export type Snapshot = Directory;
export type Entry = Leaf | Directory;

interface Facts {
  mode: number;
  /** A `.gitignore` in the workspace covers it. */
  ignored?: true;
  /** It lies in a git repository below the top of the workspace. */
  nested?: true;
  /** How it looked on this machine's disk. */
  stamp?: Stamp;
}

export interface Leaf extends Facts {
  kind: "file" | "link";
  /** Git's id for the content. A file with a secret has a slow hash of that, and a stamp-only one has its stamp. */
  id: string;
  size: number;
  /** Where a link leads. */
  target?: string;
  secret?: true;
  /** A rig put it into a nested repository, as a clone does. */
  cloned?: true;
  /** An agent added it to git although a `.gitignore` covers it. It is not `ignored` for as long as it exists. */
  forced?: true;
}

export interface Directory extends Facts {
  kind: "directory";
  entries: ReadonlyMap<string, Entry>;
}

/** What is at a path from now on. A directory keeps its contents, and `null` removes one with them. */
export type Change = readonly [path: string, entry: Leaf | Omit<Directory, "entries"> | null];

export const EMPTY: Snapshot = { kind: "directory", mode: 0o755, entries: new Map() };
export const STAMP_ONLY = "stamp:";

export const asDirectory = (entry?: Entry): Directory | undefined => (entry?.kind === "directory" ? entry : undefined);
export const asLeaf = (entry?: Entry | Change[1]): Leaf | undefined =>
  entry && entry.kind !== "directory" ? entry : undefined;
export const isStampOnly = (entry?: Entry | Change[1]): boolean => asLeaf(entry)?.id.startsWith(STAMP_ONLY) === true;

/** The same, but a file is laid with this modification time. */
export function dated([path, entry]: Change, mtimeMs: number): Change {
  return [path, entry?.stamp ? { ...entry, stamp: { ...entry.stamp, mtimeMs } } : entry];
}

export function entryAt(root: Directory, path: string): Entry | undefined {
  return path.split("/").reduce<Entry | undefined>((entry, name) => asDirectory(entry)?.entries.get(name), root);
}

/** What tells two files apart on any machine. It is empty where there is no file. */
export function versionOf(entry?: Entry | Change[1]): string {
  const leaf = asLeaf(entry);
  if (!leaf) return "";
  return leaf.kind === "link" ? `link:${leaf.id}` : leaf.id + (leaf.mode & 0o100 ? "+x" : "");
}

/** Missing parents are made, in place of any file or link that is in their way. */
export function apply(snapshot: Snapshot, changes: Iterable<Change>): Snapshot {
  const drafts = new Map<Entry | undefined, Map<string, Entry>>();
  const draftOf = (entry: Entry | undefined): Directory => {
    const old = asDirectory(entry) ?? EMPTY;
    if (drafts.has(old)) return old;
    const draft = { ...old, stamp: undefined, entries: new Map(old.entries) };
    drafts.set(draft, draft.entries);
    return draft;
  };

  let root = snapshot;
  for (const [path, entry] of changes) {
    if (!entry && !entryAt(root, path)) continue;
    root = draftOf(root);
    const parents = path.split("/");
    const name = parents.pop() ?? "";
    let dir = root;
    for (const parent of parents) {
      const inner = draftOf(dir.entries.get(parent));
      drafts.get(dir)?.set(parent, inner);
      dir = inner;
    }
    const { entries } = asDirectory(dir.entries.get(name)) ?? EMPTY;
    if (!entry) drafts.get(dir)?.delete(name);
    else drafts.get(dir)?.set(name, entry.kind === "directory" ? { ...entry, stamp: undefined, entries } : entry);
  }
  return root;
}

export function isAlike(a: Entry, b: Entry): boolean {
  return a.kind === b.kind && a.mode === b.mode && asLeaf(a)?.id === asLeaf(b)?.id;
}

/** The changes that make one snapshot of another. What they share costs nothing. */
export function* diff(from: Directory, to: Directory, isSame = isAlike, prefix = ""): Generator<Change> {
  if (from.entries === to.entries) return;
  for (const [name, old] of from.entries) {
    const entry = to.entries.get(name);
    if (old.kind === "directory" && entry?.kind !== "directory") yield* diff(old, EMPTY, isSame, `${prefix}${name}/`);
    if (!entry) yield [prefix + name, null];
  }
  for (const [name, entry] of to.entries) {
    const old = from.entries.get(name);
    if (old === entry) continue;
    const isNew = !old || !isSame(old, entry);
    if (entry.kind === "directory") {
      const { entries: _, stamp: __, ...facts } = entry;
      if (isNew) yield [prefix + name, facts];
      yield* diff(asDirectory(old) ?? EMPTY, entry, isSame, `${prefix}${name}/`);
    } else if (isNew) yield [prefix + name, entry];
  }
}

/** Everything below a directory, parents first, but for the contents of directories that `enters` refuses. */
export function* entriesIn(
  dir: Entry | undefined,
  enters: (path: string) => boolean = () => true,
  prefix = "",
): Generator<[path: string, entry: Entry]> {
  for (const [name, entry] of asDirectory(dir)?.entries ?? []) {
    yield [prefix + name, entry];
    if (entry.kind === "directory" && enters(prefix + name)) yield* entriesIn(entry, enters, `${prefix}${name}/`);
  }
}

export function withoutIfEmpty(snapshot: Snapshot, dir: string): Snapshot {
  return asDirectory(entryAt(snapshot, dir))?.entries.size === 0 ? apply(snapshot, [[dir, null]]) : snapshot;
}
