/** Where a result's files go: what it hands on, the names of its outputs, and what is archived. */
import { posix } from "node:path";
import type { Handoff } from "../../base/events.js";
import { compilePatterns, isProtected, unmatchedPatterns } from "../../base/files/patterns.js";
import { parentsOf } from "../../base/files/select.js";
import type { Codon, Hank } from "../../hank/hank.js";
import type { CodonRecord } from "../../hank/plan/codon-record.js";
import { endsIteration, type Place, succeeded } from "../../hank/plan/place.js";
import { below } from "../../workspace/snapshot/areas.js";
import { isSelectable } from "../../workspace/snapshot/scan.js";
import {
  asLeaf,
  type Change,
  entriesIn,
  entryAt,
  type Snapshot,
  versionOf,
} from "../../workspace/snapshot/snapshot.js";
import { MAX_FILE_BYTES } from "../checkpoint/format.js";
import { type Archive, applyArchive, type Result } from "./result.js";

/** The files that are saved for a codon whatever its patterns and `.gitignore` say. */
export function namedFilesOf({ ci }: Codon): string[] {
  return [ci.tasks?.file, ci.handoff, ci.findings, ci.unreviewed, ci.posts?.file].flatMap((path) =>
    path === undefined ? [] : posix.normalize(path),
  );
}

/** The codon's own files that it made or changed, and that a checkpoint can hold. */
export function handoffsOf(codon: Codon, { writes, replaced }: Result): Handoff[] {
  const [{ matches }, named] = [compilePatterns([codon.checkpointedFiles]), namedFilesOf(codon)];
  const written = new Map(writes.flatMap(({ by, changes }) => (by === "check" ? [] : changes)));
  const handoffs = [...written].flatMap(([inSnapshot, entry]) => {
    const [path, file] = [below("workspace", inSnapshot), asLeaf(entry)];
    if (!path || file?.kind !== "file" || file.secret || file.size > MAX_FILE_BYTES) return [];
    if (replaced[inSnapshot] === versionOf(file)) return [];
    return named.includes(path) || (matches(path) && !file.ignored && !file.cloned) ? { path, blob: file.id } : [];
  });
  return handoffs.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** Each output takes the first of `a.md`, `a_1.md`, `a_2.md`... that is free or has its content already. */
export function nameOutputs(snapshot: Snapshot, outputs: Change[], overwrite: boolean): Change[] {
  const named = new Map<string, Change[1]>();
  for (const [path, file] of outputs) {
    const { dir, name, ext } = posix.parse(path);
    const isFree = (candidate: string): boolean => {
      const there = named.get(candidate) ?? entryAt(snapshot, candidate);
      return overwrite || !there || asLeaf(there)?.id === asLeaf(file)?.id;
    };
    let candidate = path;
    for (let clashes = 1; !isFree(candidate); clashes++) candidate = `${dir}/${name}_${clashes}${ext}`;
    named.set(candidate, file);
  }
  return [...named];
}

export interface Archiving {
  patterns: string[];
  owner: Omit<Archive, "paths" | "emptied">;
}

/** The archive moves that follow a codon: its own, then its loop's. */
export function archivingAfter(hank: Hank, place: Place, record: CodonRecord): Archiving[] {
  const { id, codon, loop, within } = place;
  const due: Archiving[] = [];
  if (succeeded(record)) {
    const loopContext = loop && { loopId: loop.loopId, iteration: loop.iteration };
    const folder = loop ? `${loop.loopId}-${loop.iteration}/${codon.id}-${loop.iteration}` : id;
    due.push({ patterns: codon.archiveOnSuccess, owner: { codonId: id, loopContext, folder: confined(folder) } });
  }
  const midIteration = hank.compat === "0.11" && succeeded(record) && !endsIteration(place);
  const atEnd = record.endsLoop !== undefined && record.status !== "failed";
  if (within && (midIteration || atEnd))
    due.push({
      patterns: within.archiveOnSuccess,
      owner: { codonId: within.id, folder: confined(`${within.id}-loop`) },
    });
  return due.filter(({ patterns }) => patterns.length > 0);
}

/** An id may be any text. */
const confined = (folder: string): string => folder.replace(/(?<=^|\/)(\.{0,2}|\.git)(?=\/|$)/gi, "_");

/** Also gives the patterns that matched nothing. */
export function planArchives(
  snapshot: Snapshot,
  due: Archiving[],
  { compat }: Pick<Hank, "compat">,
): (Archive & { unmatched: string[] })[] {
  const directories = compat === "0.11" ? "none" : "named";
  let now = snapshot;
  return due.map(({ patterns, owner }) => {
    const { matches, reaches } = compilePatterns([patterns], directories);
    const found = [...entriesIn(now.entries.get("workspace"), reaches)].filter(([path]) => matches(path));
    const paths = found.flatMap(([path, entry]) => (isSelectable(path, entry) ? path : [])).sort();
    // An empty `work/cache/` would otherwise keep `work/` alive after `work/**` was archived.
    const covered = found.flatMap(([path, { kind }]) => (kind === "directory" && !isProtected(path) ? `${path}/` : []));
    const emptied = paths.length > 0 ? [...parentsOf([...paths, ...covered])].sort().reverse() : [];
    const archive = { ...owner, paths, emptied, unmatched: unmatchedPatterns(patterns, paths, directories) };
    if (due.length > 1) now = applyArchive(now, archive);
    return archive;
  });
}
