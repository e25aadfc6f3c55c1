// Works out what needs a reviewer. It reads nothing that can change while a commit's review goes on or is repeated, such
// as GitHub's list of findings. So every step can work it out again, and need not trust files that an agent could write.
import { join } from "node:path";
import { MOST_BATCHES, toBatches } from "./batches.mjs";
import { readChange, SAVED_DIFF } from "./change.mjs";
import { compareFiles, GONE } from "./compare.mjs";
import { openData, readJson } from "./files.mjs";
import { readMemory, readOlderReview } from "./memory.mjs";
import { ownersOf, quotedIn, watchesOf, wordsIn } from "./names.mjs";
import { changedPassages, findPassages } from "./passages.mjs";

/** `prompts` stands for the prompts, guides and models. What was reviewed under others is reviewed again. */
export function planReview(root, { ignore = "", prompts: promptsNow = "" }) {
  const data = openData(root);
  const change = readChange(root, data, ignore);
  const meta = readJson(join(root, "pull-request/meta.json"));
  // In a terminal, all the branches of a clone share one execution.
  const branch = meta?.number === undefined ? meta?.headRef : undefined;
  const memory = readMemory(root, branch, change.files) ?? readOlderReview(root, change.files);
  const { records = new Map(), findings = [], summary, isOlder } = memory ?? {};
  const questions = readJson(join(root, "github/questions.json")) ?? [];
  const hearsAuthor = questions.some(({ replies }) => replies.some(({ role }) => role === "author"));
  // An author who cannot write could talk the session that answers into writing a batch's answer. So that run takes
  // none, and what is unread, or was read under other prompts, waits for the next.
  const mostBatches = hearsAuthor ? 0 : MOST_BATCHES;
  const prompts = (hearsAuthor ? memory?.prompts : undefined) ?? promptsNow;
  const files = compareFiles(change, records, data, !isOlder && memory?.prompts !== prompts);
  const isSearched = (path) => !change.excuse(path) && path !== SAVED_DIFF;

  const earlier = follow(findings, files, change.leftOut);
  const passages = memory && !isOlder ? passagesToShow({ memory, files, earlier, data, isSearched }) : [];
  markTouched(earlier, files, passages);
  const plan = { ...change, root, data, meta, branch, files, earlier, passages, isSearched };
  Object.assign(plan, { summary, isFollowUp: memory !== undefined, prompts: isOlder ? "1.0" : prompts });
  return { ...plan, questions, hearsAuthor, mostBatches, batches: toBatches(plan) };
}

export const isOpen = ({ state }) => state === "open";

/** Moves the earlier findings along with their lines. */
function follow(findings, files, leftOut) {
  const byRecord = new Map(files.map((file) => [file.record?.path ?? file.path, file]));
  return findings.flatMap(({ at, ...finding }) => {
    const file = byRecord.get(finding.path);
    const known = { ...finding, pathBefore: finding.path, lineBefore: finding.line, file };
    if (leftOut.has(finding.path)) {
      const reason = `This file is now left out of the review (${leftOut.get(finding.path)}).`;
      // A withdrawn finding may not be raised again, but this one must be if its file comes back.
      return isOpen(finding) ? { ...known, state: "fixed", reason, isTouched: false } : [];
    }
    if (!file || at === undefined || at >= file.places.length) return { ...known, path: file?.path ?? finding.path };

    const start = file.rowOf[at];
    const isShown = ({ mark }) => mark !== GONE && (mark !== "-" || file.isDeleted);
    const row = file.rows.slice(start).find(isShown) ?? file.rows.findLast(isShown);
    const line = row?.number ?? 1;
    const endLine = finding.endLine && finding.endLine - finding.line + line;
    const span = file.rows.slice(start).filter(({ number }) => number <= (endLine ?? line));
    const isChanged = file.places[at] < 0 || span.some(({ markBefore }) => !markBefore);
    if (isChanged && !isOpen(finding)) return [];
    const moved = file.places[at] < 0 && movedTo(file.record.lines[at].text, row, files);
    if (moved) return { ...known, ...moved, endLine: undefined, suggestion: undefined, isTouched: true };
    // The base has come to share the line, so the fault may no longer be this change's.
    const isTouched = finding.isTouched || isChanged || (row?.markBefore === "+" && row.mark === " ");
    const lines = isChanged ? { line, endLine: undefined, suggestion: undefined } : { line, endLine };
    return { ...known, path: file.path, ...lines, isTouched };
  });
}

/**
 * Where a line that is gone has been written again, if that is in one place only. Moving a fault does not mend it. A line
 * whose `successor` is new and has all its words was edited, and has not moved.
 */
function movedTo(text, successor, files) {
  const edited = successor && !successor.markBefore ? wordsIn(successor.text) : [];
  if (wordsIn(text).every((word) => edited.includes(word))) return undefined;
  const isSame = (row) => row.mark === "+" && !row.markBefore && row.text.trim() === text.trim();
  const places = files.flatMap((file) =>
    file.rows.filter(isSame).map(({ number }) => ({ file, path: file.path, line: number })),
  );
  return places.length === 1 ? places[0] : undefined;
}

/** The passages that have changed. One that lies in a file of the pull request is shown there, as new rows. */
function passagesToShow({ memory, files, earlier, data, isSearched }) {
  const inChange = new Map(files.flatMap((file) => (file.isDropped ? [] : [[file.path, file]])));
  const before = watchesOf([...memory.records.values()], memory.findings.filter(isOpen));
  for (const key of memory.unwatched) before.delete(key);
  // A name that is new is in lines that a reviewer is about to see, and that reviewer searches for it.
  const all = watchesOf([...inChange.values()], earlier.filter(isOpen));
  const watches = new Map([...all].filter(([key]) => before.has(key)));
  const isCompared = (path) => isSearched(path) && !(inChange.get(path)?.isWhole && inChange.get(path).record?.isWhole);

  const noted = memory.passages.filter(({ path, key }) => watches.has(key) && isCompared(path));
  return changedPassages(noted, findPassages(data, watches, isCompared)).map((passage) => {
    const { path, key, line, count, isGone, isReplaced } = passage;
    const file = inChange.get(path);
    const rows = isGone ? [] : (file?.rows.filter(({ number }) => line <= number && number < line + count) ?? []);
    const isInFile = !isGone && (file?.isWhole || rows[0]?.mark === "+");
    if (isInFile) for (const row of rows) row.isNew = true;
    // A caller that has gone breaks nothing, though it may settle a finding.
    const isShown = !isInFile && !isReplaced && (!isGone || /^(use|path):/.test(key));
    return { ...passage, owner: watches.get(key), isShown };
  });
}

/** A finding is touched if its file has changed, or something that shares a name with it. */
function markTouched(findings, files, passages) {
  const hasNews = (file) => file?.isTitleNew || file?.rows.some(({ isNew }) => isNew);
  const open = findings.filter(isOpen);
  if (open.length === 0) return;
  const changed = new Set([
    ...files.flatMap(({ rows }) => rows.flatMap(({ isNew, text }) => (isNew ? wordsIn(text) : []))),
    ...files.flatMap((file) => (hasNews(file) ? file.path : [])),
    ...passages.flatMap(({ key, path }) => [key.slice(key.indexOf(":") + 1), path]),
  ]);
  for (const finding of open) {
    const { file, path, line, message } = finding;
    const lines = file?.lines ?? [];
    const index = lines.findLastIndex(({ number }) => number === line);
    const { words, paths } = quotedIn(message);
    const names = [path, ...paths, ...words, ownersOf(lines)[index]];
    const isNear = passages.some(({ owner }) => owner.path === path && owner.line === line);
    finding.isTouched ||= file?.isDropped || isNear || names.some((name) => changed.has(name));
  }
}
