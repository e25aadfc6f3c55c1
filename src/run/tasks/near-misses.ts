// A task that Markdown does not read as one would silently never be done. These find the lines that look like one.
import { printable } from "../../base/gate/log.js";
import type { Outline } from "./boxes.js";
import { splitLabel } from "./numbers.js";

const LIST_MARK = String.raw`(?:[-*+•◦‣–—]|(?:\d+|[a-z])[.)])`;
const STATUS = "to[ -]?do|wip|open|pending|doing|in[ _-]progress|not[ _-]started|started|blocked|failed|tbd|next";

const MISTYPED_BOX = /^\s*(?:(?:[-*+•–]|\d+[.)])\s*)?(?:\[\s*(?:[xX~/*✓✔-]\s*)?\](?![([])|[☐☑☒])/;

/** Inside a task these are only part of its text, which the agent gets. */
const OPEN_MARKS = [
  // `- [!]`, `- **[WIP]**`, `### \[ \]`; but not a link, nor a legend such as `[!] = blocked`.
  String.raw`^\s*(?:#+|${LIST_MARK})?[\s*_]*\\?[[［【]\s*(?:[^\s\w\]]\ufe0f?|[o_]|\.\.\.|${STATUS})?\s*\\?[\]］】](?![([]|[\s*_]*=)`,
  String.raw`^\s*(?:#+|${LIST_MARK})?[\s*_]*(?:\( ?\)\s|[☐⬜◻□▢🔲⏳🚧](?!\ufe0f?\s*=))`,
  // A box further along a heading or a table's row.
  String.raw`^\s*(?:#+\s|\|).*(?:\[ \](?![([])|[☐⬜])`,
  "<input[^>]*checkbox(?![^>]*checked)",
].map((source) => new RegExp(source, "iu"));
/** "Todo lists are sorted" is prose. */
const OPEN_WORD = new RegExp(
  String.raw`^\s*${LIST_MARK}[\s*_]+(?:(?:TODO|WIP|todo|wip)\b|(?:To[Dd]o|Wip)[\s*_]*(?:[:–—]|- ))`,
  "u",
);

const OPEN_BOX = /\[ \](?![([])|[☐⬜]/u;
const TICKED_BOX = /\[[xX]\]|[☑☒✅]/u;
const NOT_DONE = String.raw`(?:an? )?(?:${STATUS}|unfinished|incomplete|not (?:yet )?done)\b`;
const afterOpenBox = (source: string): RegExp =>
  new RegExp(String.raw`(?:\[ \]|[☐⬜]\ufe0f?)[\s*_]*(?:${source})`, "iu");
const EXPLAINED_BOX = afterOpenBox(String.raw`=|means\b|(?:marks|is|for) ${NOT_DONE}|(?:to|into|with|->|→) \[x\]`);
/** In a legend, a box is followed by its meaning, and not by a task. */
const LEGEND = [
  afterOpenBox(String.raw`[:–—-]?\s*${NOT_DONE}`),
  /(?:\[x\]|[☑☒✅]\ufe0f?)[\s*_:=–—-]*(?:(?:means|marks|is|for|when|if) )?(?:done|completed?|finished)\b(?! (?!and\b)\p{L})/iu,
  /^[\s*_]*(?:legend|key)\b/i,
];
const LEADING_MARK = new RegExp(String.raw`^\s*${LIST_MARK}\s+`, "u");

/** The first line that looks like an open task and is none. */
export function nearMissIn(outline: Outline): number | undefined {
  const { lines, boxes, checkboxLines, quotedLines, strayLines } = outline;
  // Markdown adds a line that is not indented to the task above it, but its writer began something new.
  const indentOf = (line: number): number => lines[line - 1]?.search(/\S/) ?? 0;
  const inTask: boolean[] = [];
  for (const { line, endLine } of boxes) {
    for (let at = line; at <= endLine; at++) inTask[at] ||= at === line || indentOf(at) > indentOf(line);
  }
  const index = lines.findIndex((written, index) => {
    const line = index + 1;
    if (checkboxLines.has(line) || quotedLines.has(line)) return false;
    const text = printable(written).replace(/\p{Cf}/gu, "");
    if (strayLines.has(line) || MISTYPED_BOX.test(text)) return true;
    const prose = text.slice(0, 300).replace(/`[^`]*`|~~.*~~/g, "code");
    if (isNumberedBox(prose)) return true;
    if (inTask[line]) return false;
    const marked = headsTasks(line, outline) ? prose.replace(/[⏳🚧]/gu, "") : prose;
    return [...OPEN_MARKS, OPEN_WORD].some((mark) => mark.test(marked)) || hasLooseBox(prose);
  });
  return index < 0 ? undefined : index + 1;
}

/** `2.1 [ ] Do it` is a task of its own, even inside another. */
function isNumberedBox(prose: string): boolean {
  const start = prose
    .replace(/[*_]{2}/g, "")
    .replace(LEADING_MARK, "")
    .trimStart();
  const { label, title } = splitLabel(start);
  return label !== undefined && /^(?:\[ ?\](?![([])|[☐⬜])/u.test(title);
}

/** Whatever comes before it, an open box is a task, unless it is explained or, outside a list, stands in a sentence or a legend. */
function hasLooseBox(prose: string): boolean {
  const [before = "", after] = prose.split(OPEN_BOX);
  if (after === undefined || EXPLAINED_BOX.test(prose)) return false;
  if (LEADING_MARK.test(prose)) return true;
  if (TICKED_BOX.test(prose)) return !LEGEND.some((sign) => sign.test(prose));
  return !(/(?:^|\s)\p{L}{2,} ["'“(]?$/u.test(before) && /^(?:["'”)]? \p{Ll}|["'”)]?[.,;])/u.test(after));
}

/** Over a group of tasks, a picture such as 🚧 tells how far they are. */
function headsTasks(line: number, { headingLines, boxes }: Outline): boolean {
  if (!headingLines.includes(line)) return false;
  const end = headingLines.find((other) => other > line) ?? Number.POSITIVE_INFINITY;
  return boxes.some((box) => box.line > line && box.line < end);
}
