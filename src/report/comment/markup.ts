// The only way that text from a run gets into a comment: secrets out first, then cut, then disarmed.
import {
  cellCode,
  codeBlock,
  type Excerpt,
  fitMarkdown,
  inlineCode,
  inlineText,
  summaryText,
  textWithCode,
} from "../../base/gate/markdown.js";
import type { View } from "./view.js";

const NAME_LENGTH = 120;

export function text({ secrets }: View, value: string, maxLength = 500): string {
  return inlineText(secrets.redact(value), maxLength);
}

export function prose({ secrets }: Pick<View, "secrets">, value: string, maxLength: number): string {
  return textWithCode(secrets.redact(value), maxLength);
}

export function code({ secrets }: View, value: string): string {
  return inlineCode(secrets.redact(value), NAME_LENGTH);
}

export function codeInCell({ secrets }: View, value: string): string {
  return cellCode(secrets.redact(value), NAME_LENGTH);
}

export function codeInSummary({ secrets }: View, value: string): string {
  return `<code>${summaryText(secrets.redact(value), NAME_LENGTH)}</code>`;
}

export function document({ secrets }: Pick<View, "secrets">, value: string, maxBytes: number): Excerpt {
  return fitMarkdown(secrets.redact(value), maxBytes);
}

export function verbatim(
  { secrets }: Pick<View, "secrets">,
  value: string,
  maxBytes: number,
  language?: string,
): Excerpt {
  return fitMarkdown(secrets.redact(value), maxBytes, (source) => codeBlock(source, language));
}

/** Without a URL, just the label. */
export function link(label: string, url: string | undefined): string {
  if (!url) return label;
  const target = url.replace(/[()<>|`\\ \n\r\t]/g, (char) => `%${char.charCodeAt(0).toString(16).padStart(2, "0")}`);
  return `[${label}](${target})`;
}

export function fold(summary: string, body: string, { open = false } = {}): string {
  return `<details${open ? " open" : ""}>\n<summary>${summary}</summary>\n\n${body}\n\n</details>`;
}

export function tableRow(cells: string[]): string {
  return `| ${cells.join(" | ")} |`;
}

/** Joins blocks, and drops those that are empty. */
export function blocks(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

/** Bytes of UTF-8, which is never less than the characters that GitHub counts. */
export function sizeOf(markdown: string): number {
  return Buffer.byteLength(markdown);
}

/** The leading lines that fit. `toLine` is not called past them. */
export function linesWithin<T>(items: T[], maxBytes: number, toLine: (item: T) => string): string[] {
  const lines: string[] = [];
  let room = maxBytes;
  for (const item of items) {
    const line = toLine(item);
    room -= sizeOf(line) + 1;
    if (room < 0) break;
    lines.push(line);
  }
  return lines;
}
