/** The findings that a pull request has so far, found again at its head commit. */
import { locate } from "./anchor.js";
import type { Code } from "./code.js";
import { linesIn } from "./diff.js";
import type { OwnThread } from "./own-threads.js";
import type { FindingRecord } from "./record.js";

export interface KnownFinding extends FindingRecord {
  thread?: OwnThread;
  /** Its lines have changed, so `line` is only where they were. */
  isChanged: boolean;
}

/** Equal lines in another file are the same ones only if some of their neighbours are too. */
const LIKENESS_ELSEWHERE = 3;
/** Or if their own file is gone, and they are too long to be equal by chance. */
const TELLING_LENGTH = 20;

/** A record that is `kept` is newer than its thread, which could not be updated. A writer's resolve is newer still. */
export function knownFindings(threads: OwnThread[], kept: FindingRecord[], code: Code): KnownFinding[] {
  const byId = new Map<string, Omit<KnownFinding, "isChanged">>(kept.map((record) => [record.id, record]));
  for (const thread of threads) {
    const { record } = thread;
    // Two runs at once may each have opened a thread for it.
    const id = byId.get(record.id)?.thread ? `${record.id}-${thread.first.id}` : record.id;
    const newer = record.state === "dismissed" ? undefined : byId.get(id);
    byId.set(id, { ...(newer ?? { ...record, id }), thread });
  }
  const inPlace = [...byId.values()].map((finding) => ({ finding, place: inItsFile(finding, code) }));
  const isFree = ({ path, line }: FileLine): boolean =>
    !inPlace.some(({ place }) => place?.path === path && place.line === line);
  return inPlace.map(({ finding, place = elsewhere(finding, code).find(isFree) }) => ({
    ...finding,
    ...place,
    isChanged: !place,
  }));
}

export function endLineOf({ line, span, anchor }: FindingRecord): number {
  return line + (span ?? anchor?.count ?? 1) - 1;
}

type FileLine = Pick<FindingRecord, "path" | "line">;

function inItsFile(finding: Omit<KnownFinding, "isChanged">, code: Code): FileLine | undefined {
  const { line: last, anchor, isDeleted = false, thread } = finding;
  const path = code.renamed.get(finding.path) ?? finding.path;
  if (!anchor) return { path, line: last };
  const file = code.files.get(path);
  if (!file || code.deleted.has(path) !== isDeleted) return undefined;
  // Release 1.0 knew only the lines of the diff, and so nothing of equal ones outside it.
  const hunks = anchor.copies ? [file] : (code.hunks.get(path) ?? []);
  const found = locate(anchor, hunks, { last, hint: thread?.path === path ? thread.startLine : undefined });
  return found && { path, line: found.line };
}

/**
 * The likeliest first. Git knows of no rename where the pull request itself had added the file. An open finding also follows
 * lines that have left a file that stays, since moving a fault does not mend it.
 */
function elsewhere({ path, line: last, anchor, isDeleted, state }: FindingRecord, code: Code): FileLine[] {
  const isFileGone = !code.files.has(path) || code.deleted.has(path);
  if (!anchor || isDeleted || !(isFileGone || state === "open")) return [];
  const others = [...new Set([...code.arrived, ...code.hunks.keys()])];
  return others
    .filter((other) => other !== path && !code.deleted.has(other))
    .flatMap((other) => {
      const file = code.files.get(other);
      const found = locate({ ...anchor, copies: undefined }, file ? [file] : (code.hunks.get(other) ?? []), { last });
      if (!found) return [];
      const text = file
        ? linesIn(file, found.line, found.line + anchor.count - 1)
            .join("")
            .trim()
        : "";
      const isTelling = isFileGone && code.arrived.includes(other) && text.length >= TELLING_LENGTH;
      return found.likeness >= LIKENESS_ELSEWHERE || isTelling ? { path: other, ...found } : [];
    })
    .sort((a, b) => b.likeness - a.likeness)
    .map((place) => ({ path: place.path, line: place.line }));
}
