import { join, relative } from "node:path";
import { counted, someOf } from "../base/format.js";
import { oneLine } from "../base/gate/log.js";
import type { Review, ReviewFinding } from "../github/review/finding.js";

/** The files that a review was of, where they are on this machine. */
export interface ReviewedFiles {
  root: string;
  cwd: string;
  /** The file as it was reviewed. */
  read(path: string): Promise<string | undefined>;
}

const MOST_LINES = 6;
const WIDEST_LINE = 160;

/** Each finding as editors link it, then the lines that it is about, and what should stand in their place. */
export async function describeFindings(review: Review, files?: ReviewedFiles): Promise<string[]> {
  const shown = (path: string): string => (files ? relative(files.cwd, join(files.root, path)) : path);
  const lines: string[] = [];
  for (const finding of review.findings) {
    const { path, line, severity, message } = finding;
    lines.push("", oneLine(`${shown(path)}:${line}: ${severity}: ${message}`));
    lines.push(...excerpt(finding, await files?.read(path)));
  }
  const { unreviewed, problems } = review;
  const left = unreviewed.length > 0 ? [`Not reviewed: ${someOf(unreviewed.map(shown), 10)}`] : [];
  return [...lines, ...[...left, ...problems].map((text) => oneLine(text))];
}

function excerpt({ line, endLine, suggestion }: ReviewFinding, file = ""): string[] {
  const row = (margin: string | number, text: string): string =>
    `${String(margin).padStart(6)} | ${text.length > WIDEST_LINE ? "(a long line)" : text}`.trimEnd();
  const old = file ? file.split(/\r?\n/).slice(line - 1, endLine) : [];
  const rows = old.slice(0, MOST_LINES).map((text, index) => row(line + index, text));
  if (old.length > MOST_LINES) rows.push(row("", `... and ${counted(old.length - MOST_LINES, "more line")}`));
  if (suggestion === undefined) return rows;
  if (suggestion === "") return [...rows, row("fix", "(delete these lines)")];
  return [...rows, ...suggestion.split("\n").map((text, index) => `${(index ? "" : "fix").padStart(6)} | ${text}`)];
}
