// Writes what needs a reviewer as text, and packs that into batches that one reviewer can read whole.
import { decode } from "./change.mjs";
import { GONE } from "./compare.mjs";
import { digest, splitLines } from "./files.mjs";
import { countBy } from "./passages.mjs";

/** The limit of the loop in hank.json. */
export const MOST_BATCHES = 200;
/** In characters. Small files count for more, which also bounds the files in a batch. */
const BATCH_WEIGHT = 40_000;
const FILE_WEIGHT = 1000;
const CONTEXT = 3;
/** A longer line is cut, and its file counts as not reviewed. */
export const LONGEST_LINE = 20_000;
/** Of a file that is deleted, or back as the base has it. None of its lines is one that the change brings. */
const MOST_UNDONE_LINES = 200;
const MOST_PASSAGES = 200;
const PASSAGE_SHOWN = { lines: 40, length: 300 };
const MOST_LISTED = 100;
const OTHER_FINDINGS_LENGTH = 8000;

/** Nothing in a file can then start a line of its own, or hide from the reader. */
export const visible = (text) =>
  text.replace(/(?!\t)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (sign) => `<U+${sign.codePointAt(0).toString(16).toUpperCase()}>`);
export const quote = (text) => visible(JSON.stringify(text));
export const cut = (text, length) => (text.length > length ? `${text.slice(0, length)} [cut short]` : text);

function findingLine({ key, state, isTouched, path, line, severity, message }) {
  const label = state !== "open" ? "WITHDRAWN" : isTouched ? `CHECK ${key}` : `OPEN ${key}`;
  return `${label} (${severity}, ${quote(path)} line ${line}): ${quote(cut(message, 2000))}`;
}

/** A section has a `title`, and `lines`. Each line has its `text`, and the row, passage or finding that it `shows`. */
function fileSection(file, findings, isFollowUp) {
  const { path, status, rows, record, isDeleted, isDropped } = file;
  const indexOf = ({ line }) => rows.findLastIndex(({ mark, number }) => mark !== GONE && number <= line);
  const touched = findings.filter(({ isTouched }) => isTouched);
  const news = [...rows.keys()].filter((index) => rows[index].isNew);
  if (news.length === 0 && touched.length === 0 && !file.isTitleNew) return [];

  const wanted = isDeleted || isDropped ? news.slice(0, MOST_UNDONE_LINES) : news;
  const shown = new Set();
  for (const index of [...wanted, ...touched.map(indexOf)])
    for (let near = index - CONTEXT; near <= index + CONTEXT; near++) if (rows[near]) shown.add(near);
  const placed = findings.map((finding) => ({ finding, index: indexOf(finding) }));
  const findingsAt = (index) =>
    placed.flatMap(({ finding, index: at }) =>
      at === index && (index >= 0 || finding.isTouched) ? { text: findingLine(finding), shows: finding } : [],
    );

  const width = String(rows.findLast(({ number }) => number)?.number ?? "").length;
  const lines = findingsAt(-1);
  for (const index of [...shown].sort((a, b) => a - b)) {
    const row = rows[index];
    if (!shown.has(index - 1) || row.number > rows[index - 1].number + 1) lines.push({ text: "@@" });
    const star = isFollowUp ? (row.isNew ? "*" : " ") : "";
    const number = row.mark === GONE || (row.mark === "-" && !isDeleted) ? "" : String(row.number);
    const text = `${star}${number.padStart(width)}${row.mark} ${cut(visible(row.text), LONGEST_LINE)}`;
    lines.push({ text, shows: row }, ...findingsAt(index));
  }
  const hidden = news.filter((index) => !shown.has(index)).length;
  if (hidden > 0) lines.push({ text: `[${hidden} more lines are not shown]` });
  const was = record && record.path !== path ? `, called ${quote(record.path)} at the last review` : "";
  return { path, file, title: `FILE ${quote(path)} (${visible(status)}${was})`, lines };
}

const REASONS = {
  name: (name, at) => `mentions \`${name}\`, which the pull request changes at ${at}`,
  file: (_, at) => `may name the changed file of ${at}`,
  use: (name, at) => `defines \`${name}\`, which is used at ${at}`,
  path: (_, at) => `bears on the finding at ${at}`,
};

function reasonFor({ key, owner }) {
  const [, kind, name] = /^(\w+):(.*)$/s.exec(key);
  return REASONS[kind](name, `${quote(owner.path)} line ${owner.line}`);
}

/** `passages` come with the rarest names first. For the rest, the reviewer is told what to search for. */
function passageSections(passages, data) {
  const sections = new Map();
  for (const passage of passages.slice(0, MOST_PASSAGES)) {
    const { path, line, count, isGone } = passage;
    const section = sections.get(path) ?? { path, title: `AROUND ${quote(path)}`, lines: [], printed: new Set() };
    sections.set(path, section);
    const heading = isGone ? `@@ A passage is gone that ${reasonFor(passage)}` : `@@ This ${reasonFor(passage)}`;
    section.lines.push({ text: heading, shows: passage });
    if (isGone || section.printed.has(line)) continue;
    section.printed.add(line);
    section.texts ??= splitLines(decode(data.read(path, Number.POSITIVE_INFINITY)) ?? "");
    const texts = section.texts.slice(line - 1, line - 1 + Math.min(count, PASSAGE_SHOWN.lines));
    for (const [index, text] of texts.entries())
      section.lines.push({ text: `*${line + index}  ${cut(visible(text), PASSAGE_SHOWN.length)}`, shows: passage });
    if (count > texts.length) section.lines.push({ text: `[${count - texts.length} more lines are not shown]` });
  }
  const rest = passages.slice(MOST_PASSAGES);
  const counts = countBy(rest, reasonFor);
  const lines = [...counts].map(([reason, count]) => ({
    text: `@@ Search for ${count} more, of which each ${reason}`,
  }));
  const more = { path: "\uffff", title: "AROUND other files", lines, rest };
  return [...sections.values(), ...(rest.length > 0 ? [more] : [])];
}

/** One part, or several for a section that is larger than a batch. */
function partsOf({ path, file, title, lines, rest = [] }) {
  const start = (note) => ({ path, texts: [title + note], shows: [...rest], weight: FILE_WEIGHT + title.length });
  const parts = [start("")];
  if (file) parts[0].shows.push(file);
  for (const { text, shows } of lines) {
    if (parts.at(-1).weight + text.length >= BATCH_WEIGHT) parts.push(start(" continued from another batch"));
    parts.at(-1).texts.push(text);
    parts.at(-1).weight += text.length + 1;
    if (shows) parts.at(-1).shows.push(shows);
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
 * Filling batches in order would let one grown file shift every later boundary, and a push that cancels a review would
 * pay for its finished batches again. Here names alone decide where a cut may fall, and sizes only whether it is needed.
 */
function divide(parts) {
  const batches = [];
  const ranked = parts.map((part, index) => ({ ...part, rank: rankOfCut(parts[index - 1]?.path ?? "", part.path) }));
  const pending = parts.length > 0 ? [ranked] : [];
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

/** A line for each file of the pull request. */
export function listFiles({ files, leftOut, unreadable }) {
  return [
    ...files.flatMap(({ path, status, isDropped }) => (isDropped ? [] : `${quote(path)} (${visible(status)})`)),
    ...[...leftOut].map(([path, reason]) => `${quote(path)} (left out: ${reason})`),
    ...unreadable.map((path) => `${quote(path)} (binary)`),
  ];
}

/** Only the first batch has this, so that a file more or less leaves the others as they were. */
function summaryRequest(plan) {
  const files = listFiles(plan);
  const more = files.length > MOST_LISTED ? [`[${files.length - MOST_LISTED} more are in changed-files.txt]`] : [];
  const last = plan.summary ? `, if this one no longer fits: ${quote(plan.summary)}` : ".";
  return [`SUMMARY wanted${last}`, "All the files of the pull request:", ...files.slice(0, MOST_LISTED), ...more];
}

/** A fault may be mended far from its line, so each reviewer learns of the open findings that it is not asked about. */
function otherFindings(findings, shows) {
  let room = OTHER_FINDINGS_LENGTH;
  return findings.flatMap((finding) => {
    if (finding.state !== "open" || shows.has(finding)) return [];
    const text = findingLine({ ...finding, isTouched: false });
    room -= text.length;
    return room >= 0 ? text : [];
  });
}

/** Returns `{ item, text, paths, shows }` for each batch. `item` is its file's path, which depends only on the text. */
export function toBatches(plan) {
  const { files, earlier, passages, data, isFollowUp } = plan;
  const strays = earlier.filter(({ file, isTouched }) => !file && isTouched);
  const sections = [
    ...files.flatMap((file) =>
      fileSection(
        file,
        earlier.filter((finding) => finding.file === file),
        isFollowUp,
      ),
    ),
    ...strays.map((finding) => {
      const lines = [{ text: findingLine(finding), shows: finding }];
      return { path: finding.path, title: `AROUND ${quote(finding.path)}`, lines };
    }),
    ...passageSections(
      passages.filter(({ isShown }) => isShown),
      data,
    ),
  ];
  const parts = sections.sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path)).flatMap(partsOf);
  return divide(parts).map((group, index) => {
    const shows = new Set(group.flatMap((part) => part.shows));
    const blocks = [
      index === 0 ? summaryRequest(plan) : [],
      ...group.map(({ texts }) => texts),
      otherFindings(earlier, shows),
    ];
    const text = `${blocks.flatMap((lines) => lines.join("\n") || []).join("\n\n")}\n`;
    const label = group[0].path.replace(/[^A-Za-z0-9]+/g, "_").slice(0, 40);
    return { item: `batches/${label}-${digest(text).slice(0, 12)}.batch`, text, shows };
  });
}
