// Finds what has changed around the pull request, as after a merge of the base. There is no history to ask, and a
// force-push would lose it. So each review notes the passages that bear on the change, and the next looks for them again.
import { decode } from "./change.mjs";
import { digest, splitLines } from "./files.mjs";
import { indentOf, keysOf } from "./names.mjs";

const LARGEST_SEARCHED = 2 ** 20;
const LONGEST_PASSAGE = 200;
/** A used name that is defined more often, such as `get`, says nothing about which definition is meant. */
const MOST_DEFINITIONS = 5;
const MOST_NOTED = 30_000;

/** A passage is a line and those indented below it: a call with its arguments, or a definition with its body. */
export function findPassages(data, watches, isSearched) {
  const found = [];
  for (const path of watches.size > 0 ? [...data.paths].sort() : []) {
    const content = isSearched(path) ? data.read(path, LARGEST_SEARCHED) : undefined;
    if (!content) continue;
    const lines = splitLines((content.includes(0) ? decode(content) : content.toString()) ?? "");
    const add = (key, start, end) => {
      const hash = digest(lines.slice(start, end).join("\n")).slice(0, 12);
      found.push({ path, key, hash, line: start + 1, count: end - start });
    };
    if (watches.has(`path:${path}`)) add(`path:${path}`, 0, lines.length);
    for (const [index, text] of lines.entries()) {
      for (const key of new Set(keysOf(path, text).filter((one) => watches.has(one))))
        add(key, index, endOf(lines, index));
    }
  }
  return found;
}

function endOf(lines, start) {
  const indent = indentOf(lines[start]);
  let end = start + 1;
  for (let next = end; next < Math.min(lines.length, start + LONGEST_PASSAGE); next++) {
    const depth = indentOf(lines[next]);
    if (depth > indent || (depth === indent && /^\s*[)\]{]/.test(lines[next]))) end = next + 1;
    else if (depth >= 0) break;
  }
  return end;
}

export const idOf = ({ path, key, hash }) => JSON.stringify([path, key, hash]);
const placeOf = ({ path, key }) => JSON.stringify([path, key]);

export function countBy(items, nameOf) {
  const counts = new Map();
  for (const name of items.map(nameOf)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}

/** The passages that are new or different, the rarest names first, and then those that are gone. */
export function changedPassages(before, now) {
  const [had, has] = [countBy(before, idOf), countBy(now, idOf)];
  const [wasCommon, isCommon] = [before, now].map((passages) => countBy(passages, ({ key }) => key));
  const isTelling = ({ key }) => !key.startsWith("use:") || (wasCommon.get(key) ?? 0) <= MOST_DEFINITIONS;
  // Of several equal passages, any may be the new one.
  const added = now.filter((one) => has.get(idOf(one)) > (had.get(idOf(one)) ?? 0));
  const altered = new Set(added.map(placeOf));
  const gone = before.filter((one) => had.get(idOf(one)) > (has.get(idOf(one)) ?? 0));
  return [
    ...added.sort((a, b) => isCommon.get(a.key) - isCommon.get(b.key)),
    ...gone.map((one) => ({ ...one, isGone: true, isReplaced: altered.has(placeOf(one)) })),
  ].filter(isTelling);
}

/** Where there are too many to note, the commonest names are no longer watched. */
export function withinLimit(passages) {
  const counts = [...countBy(passages, ({ key }) => key)].sort((a, b) => a[1] - b[1]);
  let room = MOST_NOTED;
  const unwatched = new Set(
    counts.flatMap(([key, count]) => {
      room -= count;
      return room < 0 ? key : [];
    }),
  );
  return { passages: passages.filter(({ key }) => !unwatched.has(key)), unwatched: [...unwatched] };
}
