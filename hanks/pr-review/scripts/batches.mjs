// Packs a diff into batches that one reviewer can read whole, and that stay the same when the rest of the diff changes.
import { createHash } from "node:crypto";

/** In characters. Short lines and small files count for more, which also bounds the lines and files in a batch. */
const BATCH_WEIGHT = 40_000;
const MIN_LINE_WEIGHT = 24;
const FILE_WEIGHT = 1000;
const LABEL_WIDTH = 4;
const MAX_LINE_LENGTH = 1000;
const MAX_DELETED_LINES = 200;
const GENERATED = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum)$|\.(lock|min\.js|min\.css|js\.map|css\.map)$/;

export const digest = (content) => createHash("sha256").update(content).digest("hex");

/** Why a file's content is left out, if it is. */
export function omission(file) {
  if (file.binary) return "binary";
  return GENERATED.test(file.path) ? "generated" : undefined;
}

function bodyOf(file) {
  if (omission(file)) return [{ number: 1, text: `[${omission(file)} content is left out]` }];
  const shown = file.status === "deleted" ? file.lines.slice(0, MAX_DELETED_LINES) : file.lines;
  const hidden = file.lines.length - shown.length;
  const cut = (text) => (text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)} [line cut short]` : text);
  return shown
    .map(({ number, text }) => ({ number, text: cut(text) }))
    .concat(hidden > 0 ? { number: 1, text: `[${hidden} more removed lines are left out]` } : []);
}

/** One part, or several for a file that is larger than a batch. */
function partsOf(file) {
  const body = bodyOf(file);
  const title = `FILE ${JSON.stringify(file.path)} (${file.status})`;
  const start = (header, number = 1) => {
    return { path: file.path, lines: [title, ...header].map((text) => ({ number, text })), weight: FILE_WEIGHT };
  };
  const parts = [start(file.header, body[0]?.number)];
  for (const line of body) {
    const weight = Math.max(LABEL_WIDTH + line.text.length + 2, MIN_LINE_WEIGHT);
    if (parts.at(-1).weight + weight > BATCH_WEIGHT) parts.push(start(["[continued from another batch]"], line.number));
    parts.at(-1).lines.push(line);
    parts.at(-1).weight += weight;
  }
  return parts;
}

/** The lowest rank is cut first: between directories before within one, and otherwise by a hash of the name. */
function rankOfCut(before, after) {
  const [left, right] = [before.split("/"), after.split("/")];
  const differing = right.findIndex((name, depth) => name !== left[depth]);
  const depth = differing < 0 ? right.length : differing;
  return `${String(depth).padStart(4, "0")}${digest(right.slice(0, depth + 1).join("/"))}`;
}

/**
 * Filling batches in order would let one grown file shift every later boundary. Here names alone decide where a cut
 * may fall, and sizes only decide whether it is needed.
 */
function divide(parts) {
  const batches = [];
  const pending = parts.length > 0 ? [parts] : [];
  while (pending.length > 0) {
    const group = pending.pop();
    if (group.length === 1 || group.reduce((sum, part) => sum + part.weight, 0) <= BATCH_WEIGHT) {
      batches.push(group);
      continue;
    }
    let cut = 1;
    for (let index = 2; index < group.length; index++) if (group[index].rank < group[cut].rank) cut = index;
    pending.push(group.slice(cut), group.slice(0, cut));
  }
  return batches;
}

/**
 * Returns `{ name, text, paths, numbers }` for each batch. The name depends only on the text. The text counts its own
 * lines, since those of a file move with any edit above them, and `numbers` gives the place of each in its file.
 */
export function toBatches(files) {
  const parts = files.toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path)).flatMap(partsOf);
  const ranked = parts.map((part, index) => ({ ...part, rank: rankOfCut(parts[index - 1]?.path ?? "", part.path) }));
  return divide(ranked).map((group) => {
    const lines = group.flatMap((part) => part.lines);
    const text = lines.map((line, index) => `${String(index + 1).padStart(LABEL_WIDTH)} ${line.text}\n`).join("");
    const label = group[0].path.replace(/[^A-Za-z0-9]+/g, "_").slice(0, 60);
    const paths = [...new Set(group.map((part) => part.path))];
    return {
      name: `${label}-${digest(text).slice(0, 12)}.txt`,
      text,
      paths,
      numbers: lines.map((line) => line.number),
    };
  });
}

/** The reverse: `{ path, text }` for each line of a batch's text. */
export function linesOf(batch) {
  let path;
  return batch
    .split("\n")
    .slice(0, -1)
    .map((line) => {
      const text = line.slice(LABEL_WIDTH + 1);
      const title = /^FILE ("(?:[^"\\]|\\.)*")/s.exec(text);
      if (title) path = JSON.parse(title[1]);
      return { path, text };
    });
}
