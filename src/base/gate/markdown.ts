// Text from an agent or a user, made fit for a comment or a job summary. Redact secrets first: a cut could halve one.
import type { Nodes, PhrasingContent, Root } from "mdast";
import { gfmToMarkdown } from "mdast-util-gfm";
import { type Handle, toMarkdown } from "mdast-util-to-markdown";
import { spansOf } from "../marks.js";
import { oneLine, printable, startOf } from "./log.js";
import { codeTree, descendants, isSafeUrl, parseMarkdown, safeTree } from "./markdown-tree.js";
import { INVISIBLE_BREAK, withoutOurWords, withoutReferences } from "./references.js";

export interface Excerpt {
  markdown: string;
  /** Whether the end of the text was left out. */
  cut: boolean;
}

/** A document, with its formatting kept and its headings two levels down. Put a blank line before and after it. */
export function safeMarkdown(text: string): string {
  const tree = safeTree(text);
  for (const node of descendants(tree)) disarmNode(node);
  const markdown = write(tree);
  return isInert(markdown) ? markdown : codeBlock(text);
}

/**
 * As much of the text as `render` fits in `maxBytes` of UTF-8, which also bounds it in characters. The source is cut,
 * not the result, so every fence, list and table is closed.
 */
export function fitMarkdown(text: string, maxBytes: number, render = safeMarkdown): Excerpt {
  for (let length = maxBytes; length > 0; ) {
    const source = leadingLines(text, length);
    const markdown = render(source);
    const bytes = Buffer.byteLength(markdown);
    if (bytes <= maxBytes) return { markdown, cut: source.length < text.length };
    length = Math.floor(source.length * (maxBytes / bytes) * 0.95);
  }
  return { markdown: "", cut: text !== "" };
}

/** Text shown exactly, in a fence that it cannot close. Put a blank line before and after it, and do not indent it. */
export function codeBlock(text: string, language?: string): string {
  return write(codeTree(printable(text), language));
}

/** A name or a message on one line, with nothing in it read as Markdown. It suits a heading and a table cell. */
export function inlineText(text: string, maxLength?: number): string {
  return writeLine({ type: "text", value: withoutReferences(oneLine(text, maxLength)) });
}

/** Like `inlineText`, but it keeps code and stressed words. */
export function textWithCode(text: string, maxLength?: number): string {
  const tree: Root = { type: "root", children: [{ type: "paragraph", children: spansOf(oneLine(text, maxLength)) }] };
  for (const node of descendants(tree)) disarmNode(node);
  const markdown = write(tree);
  return isInert(markdown) ? markdown : inlineText(text, maxLength);
}

/** Lines that GitHub offers to commit, in a fence that they cannot close. Nothing, if making them safe would alter them. */
export function suggestionBlock(text: string): string | undefined {
  if (withoutOurWords(printable(text)) !== text) return undefined;
  return write({ type: "root", children: [{ type: "code", lang: "suggestion", value: text }] });
}

/** A path, an id or a command, as a code span. In a table, use `cellCode`. */
export function inlineCode(text: string, maxLength?: number): string {
  const value = oneLine(text, maxLength);
  return value && writeLine({ type: "inlineCode", value });
}

export function cellCode(text: string, maxLength?: number): string {
  return inlineCode(apartFromPipes(text), maxLength).replaceAll("|", "\\|");
}

/** One line for a place inside an HTML block, such as `<summary>`, where Markdown's escapes do not work. */
export function summaryText(text: string, maxLength?: number): string {
  const line = withoutOurWords(withoutReferences(oneLine(text, maxLength)));
  return line.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;");
}

function disarmNode(node: Nodes): void {
  if (node.type === "text") node.value = withoutReferences(node.value);
  if (node.type !== "tableCell") return;
  for (const inner of descendants(node)) {
    if (inner.type === "inlineCode") inner.value = apartFromPipes(inner.value);
  }
}

/** Parsers disagree on whether `\\|` ends a table cell, and with it a code span. */
function apartFromPipes(code: string): string {
  return code.replace(/\\(?=\|)/g, `\\${INVISIBLE_BREAK}`);
}

/** Not every tree can be written so that it reads back the same, so the result is checked as GitHub would read it. */
function isInert(markdown: string): boolean {
  const tree = parseMarkdown(markdown);
  return tree !== undefined && [...descendants(tree)].every(isInertNode);
}

function isInertNode(node: Nodes): boolean {
  if (node.type === "text") return withoutReferences(node.value) === node.value;
  if (node.type === "link") return isSafeUrl(node.url);
  return !["html", "image", "definition", "footnoteDefinition"].includes(node.type);
}

function leadingLines(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const lineEnd = text.lastIndexOf("\n", maxLength);
  return lineEnd > maxLength / 2 ? text.slice(0, lineEnd) : startOf(text, maxLength);
}

/** `&lt;` is text in every context, which `\<` is not. An underscore inside a word needs no escape. */
const writeText: Handle = (node: { value: string }, _parent, state, info) =>
  state
    .safe(node.value, info)
    .replace(/(?<=[a-z0-9])\\(_)(?=[a-z0-9])|\\./gis, (pair, bare) => bare ?? (pair === "\\<" ? "&lt;" : pair));

function write(tree: Root): string {
  const markdown = toMarkdown(tree, {
    bullet: "-",
    handlers: { text: writeText },
    unsafe: [{ character: "|", inConstruct: "phrasing" }],
    extensions: [gfmToMarkdown({ tablePipeAlign: false })],
  });
  return withoutOurWords(markdown).replace(/\n$/, "");
}

function writeLine(node: PhrasingContent): string {
  return write({ type: "root", children: [{ type: "paragraph", children: [node] }] });
}
