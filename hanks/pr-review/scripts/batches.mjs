// Packs a diff into batches that one reviewer can read whole, and that stay the same when the rest of the diff changes.
import { createHash } from "node:crypto";

/** In characters. Short lines and small files count for more, which also bounds the lines and files in a batch. */
const BATCH_WEIGHT = 40_000;
const MIN_LINE_WEIGHT = 24;
const FILE_WEIGHT = 1000;
const MAX_LINE_LENGTH = 1000;
const MAX_DELETED_LINES = 200;
const GENERATED = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|go\.sum)$|\.(lock|min\.js|min\.css|js\.map|css\.map)$/;

export const digest = (content) => createHash("sha256").update(content).digest("hex");

/** Why a file's content is left out, if it is. */
export function omission(file) {
  if (file.binary) return "binary";
  return GENERATED.test(file.path) ? "generated" : undefined;
}

function render({ number = "", text }) {
  const shown = text.length > MAX_LINE_LENGTH ? `${text.slice(0, MAX_LINE_LENGTH)} [line cut short]` : text;
  return `${String(number).padStart(6)} ${shown}`;
}

function bodyOf(file) {
  if (omission(file)) return [`[${omission(file)} content is left out]`];
  const shown = file.status === "deleted" ? file.lines.slice(0, MAX_DELETED_LINES) : file.lines;
  const hidden = file.lines.length - shown.length;
  return shown.map(render).concat(hidden > 0 ? `[${hidden} more removed lines are left out]` : []);
}

/** One part, or several for a file that is larger than a batch. */
function partsOf(file) {
  const title = `FILE ${JSON.stringify(file.path)} (${file.status})`;
  const start = (lines) => ({ path: file.path, lines, weight: FILE_WEIGHT });
  const parts = [start([title, ...file.header])];
  for (const line of bodyOf(file)) {
    const weight = Math.max(line.length + 1, MIN_LINE_WEIGHT);
    if (parts.at(-1).weight + weight > BATCH_WEIGHT) parts.push(start([title, "[continued from another batch]"]));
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

/** Returns `{ name, text, paths }` for each batch. The name depends only on the text. */
export function toBatches(files) {
  const parts = files.toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path)).flatMap(partsOf);
  const ranked = parts.map((part, index) => ({ ...part, rank: rankOfCut(parts[index - 1]?.path ?? "", part.path) }));
  return divide(ranked).map((group) => {
    const text = group.map((part) => `${part.lines.join("\n")}\n`).join("\n");
    const label = group[0].path.replace(/[^A-Za-z0-9]+/g, "_").slice(0, 60);
    const paths = [...new Set(group.map((part) => part.path))];
    return { name: `${label}-${digest(text).slice(0, 12)}.txt`, text, paths };
  });
}
