import { diffWordsWithSpace, parsePatch, type StructuredPatch, structuredPatch } from "diff";
import type { Content } from "../model.js";
import { type Child, empty, h, lazyFold, paged } from "./dom.js";

const LINES_AT_FIRST = 600;
const FILES_OPEN = 10;
const MAX_WORD_EDITS = 100;
const TIMEOUT_MS = 2000;

interface Line {
  kind: "hunk" | "added" | "removed" | "same";
  before?: number;
  after?: number;
  text: string;
  /** The line that this one replaces, or that replaces it. */
  partner?: string;
}

/** A diff as git printed it. */
export function gitDiff({ text = "", cut }: Content): Child {
  if (text.trim() === "") return empty("This codon changed no checkpointed file.");
  const sections = text.split(/^(?=diff --git )/m);
  const list = h("div", { class: "stack" });
  const more = paged(list, sections, 200, (section, index) => fileDiff(section, index < FILES_OPEN));
  return [list, more, cut && empty("The diff is cut short here, at the report's size limit.")];
}

function fileDiff(section: string, open: boolean): HTMLElement {
  const patch = parsed(section);
  const names = [patch?.newFileName, patch?.oldFileName, section.split("\n", 1)[0]];
  const name = names.find((each) => each && each !== "/dev/null") ?? "";
  const lines = patch ? linesOf(patch) : [];
  const title = [h("span", { class: "path" }, name.replace(/^[ab]\//, "")), lines.length > 0 && tally(lines)];
  return lazyFold({ class: "card", open }, title, () =>
    lines.length > 0 ? draw(lines) : h("pre", { class: "source" }, section),
  );
}

/** A section that was cut short does not parse, and is shown as text. */
function parsed(section: string): StructuredPatch | undefined {
  try {
    return parsePatch(section)[0];
  } catch {
    return undefined;
  }
}

export function textDiff(before: string, after: string): Child {
  if (before === after) return empty("The two are the same.");
  const patch = structuredPatch("", "", before, after, "", "", { timeout: TIMEOUT_MS });
  return patch ? draw(linesOf(patch)) : empty("The two differ too much to compare here.");
}

function linesOf({ hunks }: StructuredPatch): Line[] {
  return hunks.flatMap(({ oldStart, newStart, lines }) => {
    let [before, after] = [oldStart, newStart];
    const numbered = lines.flatMap((line): Line[] => {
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
function pairUp(lines: Line[]): void {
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
function withChangedWords(text: string, partner: string): Child {
  const parts = diffWordsWithSpace(partner, text, { maxEditLength: MAX_WORD_EDITS })?.filter((part) => !part.removed);
  const kept = parts?.reduce((length, part) => length + (part.added ? 0 : part.value.length), 0) ?? 0;
  if (!parts || kept < text.length / 3) return text;
  return parts.map(({ added, value }) => (added ? h("b", {}, value) : value));
}

function tally(lines: Line[]): HTMLElement {
  const count = (wanted: Line["kind"]): number => lines.filter(({ kind }) => kind === wanted).length;
  return h("span", { class: "aside" }, h("ins", {}, `+${count("added")}`), " ", h("del", {}, `−${count("removed")}`));
}

function draw(lines: Line[]): Child {
  const signs = { added: "+", removed: "−", same: "", hunk: "" };
  const body = h("div", { class: "diff" });
  const more = paged(body, lines, LINES_AT_FIRST, ({ kind, before, after, text, partner }) =>
    h(
      "div",
      { class: kind },
      [before ?? "", after ?? "", signs[kind]].map((label) => h("i", {}, String(label))),
      h("span", {}, partner === undefined ? text : withChangedWords(text, partner)),
    ),
  );
  return [body, more];
}
