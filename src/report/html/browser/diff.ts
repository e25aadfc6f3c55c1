import { diffWordsWithSpace, parsePatch, type StructuredPatch, structuredPatch } from "diff";
import type { Content } from "../model.js";
import { type DomChild, empty, h, lazyFold, paged } from "./dom.js";
import { enoughOf, isSearchedFor } from "./query.js";

const LINES_AT_FIRST = 600;
const FILES_OPEN = 10;
const MAX_WORD_EDITS = 100;
const TIMEOUT_MS = 2000;

interface DiffLine {
  kind: "hunk" | "added" | "removed" | "same";
  before?: number;
  after?: number;
  text: string;
  /** The line that this one replaces, or that replaces it. */
  partner?: string;
}

interface Version {
  label: string;
  content?: Content;
}

interface FileDiff {
  name: string;
  /** None for a binary file, a change of mode, or a section that was cut short. `source` is then shown. */
  lines: DiffLine[];
  source: string;
}

function filesIn(diff: string): FileDiff[] {
  return diff.split(/^(?=diff --git )/m).map((source) => {
    const patch = parsed(source);
    const names = [patch?.newFileName, patch?.oldFileName, source.split("\n", 1)[0]];
    const name = names.find((each) => each && each !== "/dev/null") ?? "";
    return { name: name.replace(/^[ab]\//, ""), lines: patch ? linesOf(patch) : [], source };
  });
}

function textOf({ name, lines, source }: FileDiff): string {
  return lines.length > 0 ? [name, ...lines.map(({ text }) => text)].join("\n") : source;
}

export function textsOfDiff(diff?: Content): string[] {
  return filesIn(diff?.text ?? "").map(textOf);
}

/** A diff as git printed it. */
export function gitDiff({ text = "", cut }: Content): DomChild {
  if (text.trim() === "") return empty("This codon changed no checkpointed file.");
  const files = filesIn(text);
  const list = h("div", { class: "stack" });
  const more = paged(list, files, enoughOf(files, 200, textOf), (file, index) => {
    const { name, lines, source } = file;
    const title = [h("span", { class: "path" }, name), lines.length > 0 && tally(lines)];
    const open = index < FILES_OPEN || isSearchedFor(() => textOf(file));
    return lazyFold({ class: "card", open }, title, () =>
      lines.length > 0 ? draw(lines) : h("pre", { class: "source" }, source),
    );
  });
  return [list, more, cut && empty("The diff is cut short here, at the report's size limit.")];
}

/** A section that was cut short does not parse, and is shown as text. */
function parsed(section: string): StructuredPatch | undefined {
  try {
    return parsePatch(section)[0];
  } catch {
    return undefined;
  }
}

/** Two versions of a file, the older first. */
export function comparison(older: Version, newer: Version): DomChild {
  const [before = "", after = ""] = [older.content?.text, newer.content?.text];
  const patch = structuredPatch("", "", before, after, "", "", { timeout: TIMEOUT_MS });
  const label = h("p", { class: "caption" }, h("del", {}, `− ${older.label}`), " → ", h("ins", {}, `+ ${newer.label}`));
  return [
    label,
    before === after
      ? empty("The two are the same.")
      : patch
        ? draw(linesOf(patch))
        : empty("The two differ too much to compare here."),
    (older.content?.cut || newer.content?.cut) && empty("Only the start of each file was compared."),
  ];
}

function linesOf({ hunks }: StructuredPatch): DiffLine[] {
  return hunks.flatMap(({ oldStart, newStart, lines }) => {
    let [before, after] = [oldStart, newStart];
    const numbered = lines.flatMap((line): DiffLine[] => {
      const text = line.slice(1);
      if (line.startsWith("+")) return [{ kind: "added", after: after++, text }];
      if (line.startsWith("-")) return [{ kind: "removed", before: before++, text }];
      return line.startsWith("\\") ? [] : [{ kind: "same", before: before++, after: after++, text }];
    });
    pairUp(numbered);
    return newStart > 1 ? [{ kind: "hunk", text: "⋯" } as const, ...numbered] : numbered;
  });
}

/** Where some lines were replaced by as many, each is taken for an edit of its opposite number. */
function pairUp(lines: DiffLine[]): void {
  const shape = lines.map(({ kind }) => kind[0]).join("");
  for (const { index, 1: removed = "", 2: added = "" } of shape.matchAll(/(r+)(a*)/g)) {
    if (removed.length !== added.length) continue;
    for (const [offset, before] of lines.slice(index, index + removed.length).entries()) {
      const after = lines[index + removed.length + offset];
      if (after) [before.partner, after.partner] = [after.text, before.text];
    }
  }
}

/** Handoffs are often prose, where a line is a paragraph and the edit a few words of it. */
function withChangedWords(text: string, partner: string): DomChild {
  const parts = diffWordsWithSpace(partner, text, { maxEditLength: MAX_WORD_EDITS })?.filter((part) => !part.removed);
  const kept = parts?.reduce((length, part) => length + (part.added ? 0 : part.value.length), 0) ?? 0;
  if (!parts || kept < text.length / 3) return text;
  return parts.map(({ added, value }) => (added ? h("b", {}, value) : value));
}

function tally(lines: DiffLine[]): HTMLElement {
  const count = (wanted: DiffLine["kind"]): number => lines.filter(({ kind }) => kind === wanted).length;
  return h("span", { class: "aside" }, h("ins", {}, `+${count("added")}`), " ", h("del", {}, `−${count("removed")}`));
}

function draw(lines: DiffLine[]): DomChild {
  const signs = { added: "+", removed: "−", same: "", hunk: "" };
  const body = h("div", { class: "diff" });
  const size = enoughOf(lines, LINES_AT_FIRST, ({ text }) => text);
  const more = paged(body, lines, size, ({ kind, before, after, text, partner }) =>
    h(
      "div",
      { class: kind },
      [before ?? "", after ?? "", signs[kind]].map((label) => h("i", {}, String(label))),
      h("span", {}, partner === undefined ? text : withChangedWords(text, partner)),
    ),
  );
  return [body, more];
}
