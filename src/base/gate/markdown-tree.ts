import type { Heading, Image, Link, Nodes, PhrasingContent, Root, RootContent, Table, TableRow } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { withinTime } from "../time-limit.js";
import { printable } from "./log.js";
import { isIssueUrl } from "./references.js";

const MAX_PARSED_LENGTH = 256 * 1024;
const MAX_PARSING_EFFORT = 4_000_000;
const MAX_PARSED_LINES = 10_000;
const MAX_DEPTH = 100;
const PARSING_TIME_MS = 10_000;
const DEEP_NESTING = /^(?:[ \t]{0,4}(?:>|[-+*][ \t]|\d+[.)][ \t])){40}/m;
const FENCED_CODE = /^ *```[^`\n]*\n[^`]*?\n *```$/gm;
const CODE_SPAN = /(?<![`\\])(`+)(?!`).+?(?<!`)\1(?!`)/g;
const BLOCK_START = /\n[ \t]*(?=\n|\||(?:[-+*]|\d+[.)]) )/;

/** Each would let text hide itself or reach outside its own place in a page, so it is read as ordinary text. */
const UNREAD_SYNTAX = [
  "htmlFlow",
  "htmlText",
  "definition",
  "gfmFootnoteDefinition",
  "gfmFootnoteCall",
  "gfmPotentialFootnoteCall",
];

/** GitHub draws or acts on these instead of showing them, and a diagram can load an image. */
const ACTIVE_LANGUAGE = /^(mermaid|geojson|topojson|stl|math|suggestion)/i;

interface ParseOptions {
  /** Names of the parser's constructs to read as ordinary text. */
  unread?: string[];
  timeLimitMs?: number;
}

/** Markdown as GitHub reads it, or `undefined` for text that would keep the parser busy or overflow its stack. */
export function parseMarkdown(
  source: string,
  { unread = [], timeLimitMs = PARSING_TIME_MS }: ParseOptions = {},
): Root | undefined {
  if (isTooIntricate(source)) return undefined;
  const options = { extensions: [gfm(), { disable: { null: unread } }], mdastExtensions: [gfmFromMarkdown()] };
  try {
    const tree = withinTime(timeLimitMs, () => fromMarkdown(source, options));
    return tree && isShallow(tree, MAX_DEPTH) ? tree : undefined;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/**
 * The tree of an agent's text, with no HTML, image or definition, and with links only to the web. Headings move down
 * two levels. Text that cannot be parsed quickly becomes one code block.
 */
export function safeTree(text: string): Root {
  const parse = (source: string): Root => parseMarkdown(source, { unread: UNREAD_SYNTAX }) ?? codeTree(source);
  const tree = withWholeTables(printable(text), parse);
  tame(tree, false);
  return tree;
}

export function codeTree(value: string, lang?: string): Root {
  return { type: "root", children: [{ type: "code", lang, value: value.trimEnd() }] };
}

export function* descendants(node: Nodes): Generator<Nodes> {
  yield node;
  if ("children" in node) for (const child of node.children) yield* descendants(child);
}

export function isSafeUrl(url: string): boolean {
  return /^(https?:\/\/|mailto:)/i.test(url) && !isIssueUrl(url);
}

/** The parser's time grows with the square of the marks in a paragraph. This estimate spares most waits for the limit. */
function isTooIntricate(source: string): boolean {
  if (source.length > MAX_PARSED_LENGTH) return true;
  const prose = source.replace(FENCED_CODE, "");
  if (DEEP_NESTING.test(prose) || prose.split("\n").length > MAX_PARSED_LINES) return true;
  const marks = prose.split(BLOCK_START).map((block) => block.match(/[*_~[\]`<]/g)?.length ?? 0);
  return marks.reduce((sum, count) => sum + count ** 2, 0) > MAX_PARSING_EFFORT;
}

/**
 * A bar ends a table's cell even inside code, and Markdown drops the cells that the header has no column for. So in a
 * row that does not fit, bars inside code are escaped. A table with a row that is still too wide is shown as its source.
 */
function withWholeTables(written: string, parse: (source: string) => Root): Root {
  const rangeOf = ({ position }: Nodes): [number, number] => [position?.start.offset ?? 0, position?.end.offset ?? 0];
  const tablesOf = (root: Root): Table[] => [...descendants(root)].filter((node) => node.type === "table");
  const misfitsOf = ({ children: rows }: Table): TableRow[] =>
    rows.filter((row) => row.children.length !== rows[0]?.children.length);

  const asWritten = parse(written);
  let [source, next] = ["", 0];
  for (const [start, end] of tablesOf(asWritten).flatMap(misfitsOf).map(rangeOf)) {
    const row = written.slice(start, end).replace(CODE_SPAN, (code) => code.replace(/\\?\|/g, "\\|"));
    source += written.slice(next, start) + row;
    next = end;
  }
  source += written.slice(next);
  const tree = source === written ? asWritten : parse(source);

  const originals = tablesOf(asWritten);
  for (const [index, table] of tablesOf(tree).entries()) {
    const width = table.children[0]?.children.length;
    if (table.children.every((row) => row.children.slice(width).every((cell) => cell.children.length === 0))) continue;
    Object.assign(table, { type: "code", value: written.slice(...rangeOf(originals[index] ?? table)), children: [] });
  }
  return tree;
}

function isShallow(node: Nodes, depth: number): boolean {
  return !("children" in node) || (depth > 0 && node.children.every((child) => isShallow(child, depth - 1)));
}

function tame(node: Nodes, inLink: boolean): void {
  if (node.type === "heading") node.depth = Math.min(6, node.depth + 2) as Heading["depth"];
  if (node.type === "inlineCode") node.value = node.value.replaceAll("\n", " ");
  // A character reference can spell a control character.
  if (node.type === "text") node.value = printable(node.value);
  if (node.type === "code") {
    node.meta = undefined;
    if (!/^[\w+#.-]{1,30}$/.test(node.lang ?? "") || ACTIVE_LANGUAGE.test(node.lang ?? "")) node.lang = undefined;
  }
  if (!("children" in node)) return;
  const children = node.children.flatMap((child): RootContent[] => {
    tame(child, inLink || node.type === "link");
    if (child.type !== "link" && child.type !== "image") return [child];
    return inLink || node.type === "link" ? labelOf(child) : safeLink(child);
  });
  node.children = joinNeighbours(children) as typeof node.children;
}

function labelOf(node: Link | Image): PhrasingContent[] {
  if (node.type === "link") return node.children;
  return [{ type: "text", value: node.alt ? `image: ${printable(node.alt)}` : "image" }];
}

/** An image becomes a link to it. A link that we do not keep shows its target as code. */
function safeLink(node: Link | Image): PhrasingContent[] {
  const label = labelOf(node);
  const url = printable(node.url).replace(/\s/g, "%20");
  if (isSafeUrl(url)) return [{ type: "link", url, children: label }];
  if (url === "" || /^(#|data:)/i.test(url)) return label;
  const target: PhrasingContent = { type: "inlineCode", value: url };
  const [first] = label;
  if (!first || (label.length === 1 && "value" in first && first.value === url)) return [target];
  return [...label, { type: "text", value: " (" }, target, { type: "text", value: ")" }];
}

/** Two texts side by side read as one, and two code spans cannot be written apart. */
function joinNeighbours(nodes: RootContent[]): RootContent[] {
  const joined: RootContent[] = [];
  for (const node of nodes) {
    const last = joined.at(-1);
    if ((node.type === "text" || node.type === "inlineCode") && last?.type === node.type) last.value += node.value;
    else joined.push(node);
  }
  return joined;
}
