// Holds each changed file against what the last review saw of it. Only text counts, so commits may be rewritten at will.
import { withAllLines } from "./change.mjs";
import { align } from "./git.mjs";

/** A line that the last review saw, and that is no longer there. */
export const GONE = "~";

/**
 * Each file gets `rows`: its lines, and between them those that are gone. A row that `isNew` needs a reviewer. `rowOf`
 * gives the row of each line of its `record`. Files that have left the pull request come too, since others may need them.
 */
export function compareFiles({ files, leftOut, unreadable }, records, data, isRedone) {
  const changed = new Set([...files.map(({ path }) => path), ...leftOut.keys(), ...unreadable]);
  const vanished = new Map([...records].filter(([path]) => !changed.has(path)));
  const compared = files.map((file) => {
    const record = records.get(file.path) ?? vanished.get(file.from) ?? likeliestSource(file, vanished, data);
    vanished.delete(record?.path);
    // The same text may mean something else under another name.
    return compare(file, record, isRedone || record?.path !== file.path);
  });
  const dropped = [...vanished.values()].map((record) => {
    const status = `no longer ${data.paths.has(record.path) ? "changed by" : "in"} the pull request`;
    const file = compare(withAllLines({ path: record.path, status, lines: [], isDropped: true }, data), record, false);
    // Where the base has taken the change in, the code is as it was.
    return { ...file, isTitleNew: !file.isWhole || !record.status };
  });
  return [...compared, ...dropped];
}

/** Git knows nothing of a rename within the pull request, which looks like one file less and one more. */
function likeliestSource({ lines }, vanished, data) {
  if (vanished.size === 0) return undefined;
  const texts = new Set(lines.map(({ text }) => text));
  const likeness = (record) =>
    record.lines.filter(({ text }) => texts.has(text)).length / Math.max(record.lines.length, lines.length);
  return [...vanished.values()].find((record) => !data.paths.has(record.path) && likeness(record) > 0.5);
}

/** A line that the base has come to share is the same line. */
const keyOf = ({ mark, text }) => (mark === "-" ? "-" : " ") + text;

function compare(file, record, isRedone) {
  const before = record?.lines ?? [];
  const places = align(before.map(keyOf), file.lines.map(keyOf));
  const seen = new Map(places.map((place, index) => [place, before[index]]));
  const lines = file.lines.map((line, index) => {
    const old = seen.get(index);
    const isUnseen = old ? old.isUnread || (old.mark === " " && line.mark === "+") : before.length > 0;
    return { ...line, isNew: isUnseen || (line.mark !== " " && (isRedone || !old)), markBefore: old?.mark };
  });

  // The diff itself shows a line of the base that the pull request now removes.
  const removed = new Set(lines.flatMap(({ mark, text, isNew }) => (mark === "-" && isNew ? text : [])));
  const [rows, rowOf] = [[], []];
  let next = 0;
  for (const [index, old] of before.entries()) {
    while (next < places[index]) rows.push(lines[next++]);
    rowOf.push(rows.length);
    if (places[index] >= 0) rows.push(lines[next++]);
    else if (old.mark === "+" || (old.mark === " " && !removed.has(old.text) && !file.isDropped))
      rows.push({ mark: GONE, text: old.text, number: lines[next]?.number, isNew: true, old });
  }
  while (next < lines.length) rows.push(lines[next++]);
  return { ...file, rows, rowOf, places, record, isTitleNew: isRedone || record?.status !== file.status };
}

/** What to remember of a file. `unread` has the rows that no reviewer answered for, and the file itself for its title. */
export function recordOf(file, unread) {
  const rows = file.rows.filter((row) => row.mark !== GONE || unread.has(row));
  const lines = rows.map(
    (row) => row.old ?? { mark: row.mark, text: row.text, isUnread: row.isNew && unread.has(row) },
  );
  const status = file.isTitleNew && unread.has(file) ? undefined : file.status;
  return { path: file.path, from: file.from, status, isWhole: file.isWhole, lines, rows };
}
