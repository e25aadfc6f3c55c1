/** The one walk that knows what git would ignore. It follows no link. */
import { readFileSync, readlinkSync, type Stats } from "node:fs";
import { entering, type IgnoreStack, isIgnored, withIgnoreFile } from "../../base/files/gitignore.js";
import { hashContent } from "../../base/files/hash.js";
import { isProtected, type Patterns } from "../../base/files/patterns.js";
import { readEntries, unlessUnreadable } from "../../base/files/select.js";
import {
  asDirectory,
  asLeaf,
  type Directory,
  EMPTY,
  type Entry,
  entriesIn,
  isStampOnly,
  type Leaf,
  STAMP_ONLY,
} from "./snapshot.js";
import { isSameStamp, stampOf, statOf } from "./stamp.js";

/** Paths are relative to `root`. */
export interface ScanRequest {
  root: string;
  /** The last scan. Whatever has the same stamp now is taken from it. */
  previous?: Directory;
  /** Whether `.gitignore` files and nested repositories mean anything here. */
  isWorkspace: boolean;
  /** Files that git tracks now, whatever a `.gitignore` says. */
  forced?: ReadonlySet<string>;
  skips(path: string, isDirectory: boolean): boolean;
  /** Is given each new or changed file as a stamp-only one, and may return it with its content's id. */
  read?(path: string, found: Leaf, facts: { inIgnoredDirectory: boolean; old?: Leaf }): Promise<Leaf>;
}

interface DirectoryScope extends Pick<Directory, "ignored" | "nested"> {
  /** Empty, or ending in `/`. */
  prefix: string;
  rules: IgnoreStack;
  /** The rules may have changed since the last scan. */
  hasNewRules: boolean;
}

/** A name that is not UTF-8 cannot be opened, but it must not go unmentioned. */
const UNREADABLE: Leaf = { kind: "file", id: STAMP_ONLY, mode: 0, size: 0 };

export async function scan(request: ScanRequest): Promise<Directory | undefined> {
  const stats = statOf(request.root);
  if (!stats?.isDirectory()) return undefined;
  return scanDirectory(request, { prefix: "", rules: [], hasNewRules: false }, stats, request.previous ?? EMPTY);
}

async function scanDirectory(
  request: ScanRequest,
  outer: DirectoryScope,
  stats: Stats,
  old: Directory,
): Promise<Directory> {
  const dir = `${request.root}/${outer.prefix}`;
  // A directory's stamp changes whenever a name in it comes or goes.
  const isListed = isUnchanged(old, stats);
  const stamp = isListed ? old.stamp : stampOf(stats);
  const names = isListed ? [...old.entries.keys()] : readEntries(dir).map(({ name }) => name);
  const scope = request.isWorkspace ? scopeIn(request.root, outer, names, old) : outer;

  // Most directories are as they were, so the old entries are copied only at the first difference.
  let entries = isListed ? undefined : new Map<string, Entry>();
  for (const name of names) {
    const [path, before, found] = [scope.prefix + name, old.entries.get(name), statOf(dir + name)];
    let entry: Entry | undefined;
    if (!found && name.includes("\ufffd")) entry = UNREADABLE;
    else if (!found || (!isListed && request.skips(path, found.isDirectory()))) entry = undefined;
    else if (found.isDirectory())
      entry = await scanDirectory(request, scopeFor(scope, name), found, asDirectory(before) ?? EMPTY);
    // An unchanged file must not cost an await: 20,000 of them would take longer than the rest of the walk.
    else if (
      before &&
      !scope.hasNewRules &&
      isUnchanged(before, found) &&
      !(before.ignored && request.forced?.has(path))
    )
      entry = before;
    else entry = await scanLeaf(request, scope, path, found, asLeaf(before));
    if (isListed && entry === before) continue;
    entries ??= new Map(old.entries);
    if (entry) entries.set(name, entry);
    else entries.delete(name);
  }
  const { ignored, nested } = scope;
  if (!entries && old.ignored === ignored && old.nested === nested) return old;
  return { kind: "directory", mode: stats.mode & 0o7777, ignored, nested, stamp, entries: entries ?? old.entries };
}

function isUnchanged(entry: Entry, stats: Stats): boolean {
  // A stamp-only file has only its stamp, so looking again would tell no more.
  return isSameStamp(entry.stamp, stats) && (!entry.stamp?.isRecent || isStampOnly(entry));
}

function scopeIn(root: string, outer: DirectoryScope, names: string[], old: Directory): DirectoryScope {
  const { prefix, ignored } = outer;
  const nested = outer.nested ?? ((prefix !== "" && names.includes(".git")) || undefined);
  const file = names.includes(".gitignore") && !ignored ? statOf(`${root}/${prefix}.gitignore`) : undefined;
  const bytes = file?.isFile() && unlessUnreadable(() => readFileSync(`${root}/${prefix}.gitignore`));
  const rules = bytes ? withIgnoreFile(outer.rules, prefix, new TextDecoder().decode(bytes)) : outer.rules;
  const before = ignored ? undefined : old.entries.get(".gitignore");
  const isSame = before && file ? isUnchanged(before, file) : !before && !file;
  const hasNewRules = outer.hasNewRules || !isSame || old.ignored !== ignored || old.nested !== nested;
  return { prefix, ignored, nested, rules, hasNewRules };
}

function scopeFor(scope: DirectoryScope, name: string): DirectoryScope {
  const prefix = `${scope.prefix}${name}/`;
  // No rule reaches into git's own directory, although it has names such as `logs`.
  if (name === ".git") return { ...scope, prefix, rules: [] };
  if (scope.ignored || isIgnored(scope.rules, prefix)) return { ...scope, prefix, ignored: true };
  return { ...scope, prefix, rules: entering(scope.rules, prefix) };
}

async function scanLeaf(
  request: ScanRequest,
  scope: DirectoryScope,
  path: string,
  stats: Stats,
  old?: Leaf,
): Promise<Leaf> {
  const forced = old?.forced ?? (request.forced?.has(path) || undefined);
  const ignored = forced ? undefined : (scope.ignored ?? (isIgnored(scope.rules, path) || undefined));
  const marks = { ignored, forced, nested: scope.nested };
  const needsCopy = isStampOnly(old) && old?.ignored !== ignored;
  if (old && isUnchanged(old, stats) && !needsCopy) return { ...old, ...marks };

  const { ino, size, mtimeMs, ctimeMs } = stats;
  const facts = { mode: stats.mode & 0o7777, size, ...marks, stamp: stampOf(stats) };
  const target = stats.isSymbolicLink() ? unlessUnreadable(() => readlinkSync(`${request.root}/${path}`)) : undefined;
  if (target !== undefined) return { kind: "link", id: hashContent(Buffer.from(target)), target, ...facts };
  // Pipes and sockets stay stamp-only.
  const found: Leaf = { kind: "file", id: `${STAMP_ONLY}${ino}-${size}-${mtimeMs}-${ctimeMs}`, ...facts };
  if (!stats.isFile() || !request.read) return found;
  return request.read(path, found, { inIgnoredDirectory: scope.ignored === true && !forced, old });
}

/** Whether a pattern can select an entry of the workspace. Only `checkpointedFiles` reach into nested repositories. */
export function isSelectable(path: string, entry: Entry): boolean {
  return entry.kind === "file" && !entry.ignored && !entry.nested && !isProtected(path);
}

/** The regular files in `agentRoot` that patterns select at this moment, sorted. */
export async function selectFiles(agentRoot: string, patterns: Patterns): Promise<string[]> {
  const isWanted = (path: string, isDirectory: boolean): boolean =>
    isDirectory ? patterns.reaches(path) : patterns.matches(path);
  const found = await scan({
    root: agentRoot,
    isWorkspace: true,
    skips: (path, isDirectory) => isProtected(path) || !isWanted(path, isDirectory),
  });
  const selected = [...entriesIn(found)].filter(([path, entry]) => isSelectable(path, entry));
  return selected.flatMap(([path]) => (statOf(`${agentRoot}/${path}`)?.isFile() ? path : [])).sort();
}
