import type { CodonRecord } from "./state.js";
import { type Checkpoint, WORK_KINDS } from "./store.js";

/** One codon's stretch of the live line. */
export interface Entry {
  id: string;
  /** The commit before its first. */
  base: Checkpoint;
  /** Its checkpoints, and the notes up to the next codon's first. */
  commits: Checkpoint[];
  /** The commit that says how it ended. Absent while it is unfinished. */
  finished?: Checkpoint & { record: CodonRecord };
}

export function isWork({ kind }: Checkpoint): boolean {
  return (WORK_KINDS as readonly string[]).includes(kind);
}

export function entriesOf(line: readonly Checkpoint[]): Entry[] {
  const entries: Entry[] = [];
  let base: Checkpoint | undefined;
  for (const commit of line) {
    const { codonId: id, record } = commit;
    if (base && id !== undefined && isWork(commit) && id !== entries.at(-1)?.id)
      entries.push({ id, base, commits: [] });
    const entry = entries.at(-1);
    entry?.commits.push(commit);
    if (entry && record) entry.finished ??= { ...commit, record };
    base = commit;
  }
  return entries;
}

export function has(entry: Entry, kind: Checkpoint["kind"]): boolean {
  return entry.commits.some((commit) => commit.kind === kind);
}

export function leftOutOf({ commits }: Entry): string[] {
  return commits.flatMap(({ leftOut }) => leftOut);
}

/** A codon is not done until its outputs and archive are. */
export function isDone(entry: Entry): boolean {
  return entry.finished !== undefined && (!entry.finished.record.undelivered || has(entry, "archive"));
}

/**
 * The part of an unfinished codon that a run can go on from: up to its last task, its last interim checkpoint, or
 * where a person rolled back to. What an agent left when it failed or was stopped is not to be built on.
 */
export function usablePart(entry: Entry): Entry | undefined {
  const last = entry.commits.findLastIndex(({ kind }) => kind === "task" || kind === "interim" || kind === "rollback");
  if (last < 0) return undefined;
  const next = entry.commits.findIndex((commit, index) => index > last && isWork(commit));
  return { ...entry, commits: next < 0 ? entry.commits : entry.commits.slice(0, next) };
}
