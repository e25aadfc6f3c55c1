/** The findings that a pull request has so far, found again at its head commit. */
import { locate } from "./anchor.js";
import type { Code } from "./code.js";
import type { OwnThread } from "./own-threads.js";
import type { FindingRecord } from "./record.js";

export interface KnownFinding extends FindingRecord {
  thread?: OwnThread;
  /** Its lines have changed, so `line` is only where they were. */
  isChanged: boolean;
  /** A person has reopened its thread, so only a person resolves it. */
  isReopened?: boolean;
}

/** Equal lines in another file are the same ones only if some of their neighbours are too. */
const LIKENESS_ELSEWHERE = 3;

/** A record that is `kept` is newer than its thread, which could not be updated. A writer's resolve is newer still. */
export function knownFindings(threads: OwnThread[], kept: FindingRecord[], code: Code): KnownFinding[] {
  const byId = new Map<string, Omit<KnownFinding, "isChanged">>(kept.map((record) => [record.id, record]));
  for (const thread of threads) {
    const { record, isReopened } = thread;
    // Two runs at once may each have opened a thread for it.
    const id = byId.get(record.id)?.thread ? `${record.id}-${thread.first.id}` : record.id;
    const newer = record.state === "dismissed" ? undefined : byId.get(id);
    byId.set(id, { ...(newer ?? { ...record, id, isReopened }), thread });
  }
  return [...byId.values()].map((finding) => {
    const place = placeOf(finding, code);
    return { ...finding, ...place, isChanged: !place };
  });
}

export function endLineOf({ line, span, anchor }: FindingRecord): number {
  return line + (span ?? anchor?.count ?? 1) - 1;
}

type FileLine = Pick<FindingRecord, "path" | "line">;

function placeOf(finding: Omit<KnownFinding, "isChanged">, code: Code): FileLine | undefined {
  const { path, line: last, anchor, isDeleted = false, thread } = finding;
  if (!anchor) return { path, line: last };

  const search = (where: string, least: number): (FileLine & { likeness: number })[] => {
    const file = code.files.get(where);
    // Release 1.0 knew only the lines of the diff, and so nothing of equal ones outside it.
    const hunks = anchor.copies ? (file ? [file] : []) : (code.hunks.get(where) ?? []);
    const found = locate(anchor, hunks, { last, hint: thread?.path === where ? thread.startLine : undefined });
    return found && found.likeness >= least ? [{ path: where, ...found }] : [];
  };
  const renamedTo = code.renamed.get(path);
  const isThere = code.files.has(path) && code.deleted.has(path) === isDeleted;
  const places = isThere
    ? search(path, 0)
    : code.arrived.flatMap((other) => (isDeleted ? [] : search(other, other === renamedTo ? 0 : LIKENESS_ELSEWHERE)));
  const [best] = places.sort((a, b) => b.likeness - a.likeness);
  return best && { path: best.path, line: best.line };
}
