export const TREE_MODE = "40000";

export interface File {
  readonly mode: "100644" | "100755";
  readonly id: string;
}

/** A directory with everything below it. Trees never change, so commits share what they have in common. */
export interface Tree {
  readonly mode: typeof TREE_MODE;
  readonly id: string;
  readonly entries: ReadonlyMap<string, Entry>;
  /** The entries as they were encoded, so that an edit of a wide directory need not do that again. */
  readonly rows?: readonly Row[];
}

export type Entry = File | Tree;

/** An entry as it is stored: nothing about it is checked. */
export interface StoredEntry {
  mode: string;
  name: string;
  id: string;
}

export const EMPTY_TREE: Tree = { mode: TREE_MODE, id: "4b825dc642cb6eb9a060e54bf8d69288fbee4904", entries: new Map() };

const ID_BYTES = 20;

export const asTree = (entry: Entry | undefined): Tree | undefined => (entry?.mode === TREE_MODE ? entry : undefined);
export const asFile = (entry: Entry | undefined): File | undefined => (entry?.mode === TREE_MODE ? undefined : entry);
export const subtree = (tree: Tree, name: string): Tree => asTree(tree.entries.get(name)) ?? EMPTY_TREE;

/** False for a name that leaves its directory, and for each spelling that some file system takes for `.git`. */
export function isSafeName(name: string): boolean {
  const dotGit = /(^|\\)(\.git|git~1)[. ]*($|[:\\])/i;
  return !/^\.{0,2}$|[/\0]/.test(name) && !dotGit.test(name.replace(/\p{Cf}/gu, ""));
}

/** An entry as git sorts and stores it. Bytes are held as Latin-1, in which strings compare the same way. */
export interface Row {
  key: string;
  bytes: string;
}

export type Named = readonly [name: string, entry: Pick<StoredEntry, "mode" | "id">];

export function rowsOf(entries: Iterable<Named>): Row[] {
  return Array.from(entries, rowOf).sort((a, b) => (a.key < b.key ? -1 : 1));
}

export function editRows(rows: readonly Row[], removed: Named[], added: Named[]): Row[] {
  const edited = [...rows];
  const placeOf = ({ key }: Row): number => edited.findLastIndex((row) => row.key < key) + 1;
  for (const row of removed.map(rowOf)) edited.splice(placeOf(row), 1);
  for (const row of added.map(rowOf)) edited.splice(placeOf(row), 0, row);
  return edited;
}

export function encodeTree(rows: readonly Row[]): Buffer {
  return Buffer.from(rows.map(({ bytes }) => bytes).join(""), "latin1");
}

function rowOf([name, { mode, id }]: Named): Row {
  const text = Buffer.byteLength(name) === name.length ? name : Buffer.from(name).toString("latin1");
  const bytes = `${mode} ${text}\0${Buffer.from(id, "hex").toString("latin1")}`;
  return { key: mode === TREE_MODE ? `${text}/` : text, bytes };
}

/** Returns `undefined` for bytes that are not a tree. */
export function parseTree(body: Buffer): StoredEntry[] | undefined {
  const entries: StoredEntry[] = [];
  for (let at = 0; at < body.length; ) {
    const space = body.indexOf(" ", at);
    const end = body.indexOf(0, at);
    const next = end + 1 + ID_BYTES;
    if (space < 0 || end < space || next > body.length) return undefined;
    const [mode, name] = [body.toString("latin1", at, space), body.toString("utf8", space + 1, end)];
    entries.push({ mode, name, id: body.toString("hex", end + 1, next) });
    at = next;
  }
  return entries;
}

export function entryAt(tree: Tree, path: string): Entry | undefined {
  return path.split("/").reduce<Entry | undefined>((entry, name) => asTree(entry)?.entries.get(name), tree);
}

/** The files of `to` that `from` lacks or holds differently, by path. Equal subtrees cost nothing. */
export function* newFiles(from: Tree, to: Tree, prefix = ""): Generator<[path: string, file: File]> {
  if (from.id === to.id) return;
  for (const [name, entry] of to.entries) {
    const old = from.entries.get(name);
    if (entry.mode === TREE_MODE) yield* newFiles(asTree(old) ?? EMPTY_TREE, entry, `${prefix}${name}/`);
    else if (old?.id !== entry.id || old.mode !== entry.mode) yield [prefix + name, entry];
  }
}

export const allFiles = (tree: Tree): Generator<[path: string, file: File]> => newFiles(EMPTY_TREE, tree);

/** Groups paths by their first part. A path with one part gives the remainder `""`. */
export function byFirstPart<T>(paths: Iterable<readonly [path: string, value: T]>): Map<string, [string, T][]> {
  const groups = new Map<string, [string, T][]>();
  for (const [path, value] of paths) {
    const [name = "", ...rest] = path.split("/");
    const group = groups.get(name) ?? [];
    group.push([rest.join("/"), value]);
    groups.set(name, group);
  }
  return groups;
}
