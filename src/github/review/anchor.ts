import { digest } from "../../base/digest.js";
import { groupBy } from "../../base/group-by.js";
import { type Hunk, linesIn } from "./diff.js";

/** Finds some lines of a file again after later pushes, by what they say and not by their numbers. */
export interface Anchor {
  count: number;
  content: string;
  /** A short hash of each of the three lines before and after, which tells equal lines apart. */
  around: string[];
  /** How many of `around` must still hold: more than held for any equal lines when the anchor was made. */
  need: number;
  /** How many equal lines the file had, these included. Anchors that were made from the diff alone lack it. */
  copies?: number;
}

const NEIGHBOURS = 3;

interface DiffPlace {
  hunk: Hunk;
  line: number;
}

/** `file` has all the lines of the file. */
export function anchorAt(file: Hunk, line: number, count: number): Anchor {
  const here = { hunk: file, line };
  const anchor = { count, content: contentAt(here, count), around: aroundOf(here, count), need: 0 };
  const twins = placesLike(anchor, [file]).filter((place) => place.line !== line);
  const need = twins.reduce((most, { likeness }) => Math.max(most, likeness + 1), 0);
  return { ...anchor, need: Math.min(need, anchor.around.length), copies: twins.length + 1 };
}

interface Clues {
  /** Where they were last seen. */
  last: number;
  /** Where GitHub has followed them to. */
  hint?: number;
}

/** Where the lines start now, unless they have changed. While no equal lines are gone, they cannot have. */
export function locate(anchor: Anchor, hunks: Hunk[], { last, hint }: Clues): Likeness | undefined {
  const places = placesLike(anchor, hunks);
  const need = anchor.copies && places.length >= anchor.copies ? 0 : anchor.need;
  const best = places
    .filter(({ likeness }) => likeness >= need)
    .sort((a, b) => b.likeness - a.likeness || Math.abs(a.line - last) - Math.abs(b.line - last));
  return places.find(({ line }) => line === hint) ?? best[0];
}

/** Whether this line was among the anchored lines, which now begin at `start`, or beside them when the anchor was made. */
export function wasBeside({ count, around }: Anchor, start: number, file: Hunk, line: number): boolean {
  return (
    (start <= line && line < start + count) || around[offsetsAround(count).indexOf(line - start)] === hashAt(file, line)
  );
}

/** A place, and how many of the anchor's neighbours it has. */
interface Likeness {
  line: number;
  likeness: number;
}

function placesLike({ count, content, around }: Anchor, hunks: Hunk[]): Likeness[] {
  return hunks.flatMap((hunk) =>
    (linesByContent(hunk, count).get(content) ?? []).map((line) => ({
      line,
      likeness: aroundOf({ hunk, line }, count).filter((hash, index) => hash === around[index]).length,
    })),
  );
}

/** A long file may have hundreds of findings, and would be hashed for each. */
const indexes = new WeakMap<Hunk, Map<number, Map<string, number[]>>>();

function linesByContent(hunk: Hunk, count: number): Map<string, number[]> {
  const byCount = indexes.get(hunk) ?? new Map<number, Map<string, number[]>>();
  const index =
    byCount.get(count) ??
    groupBy(
      hunk.lines.map((_, offset) => hunk.start + offset),
      (line) => contentAt({ hunk, line }, count),
    );
  indexes.set(hunk, byCount.set(count, index));
  return index;
}

/** Indenting a line does not make it another. */
function contentAt({ hunk, line }: DiffPlace, count: number): string {
  return digest(linesIn(hunk, line, line + count - 1).map((text) => text.trim()));
}

function aroundOf({ hunk, line }: DiffPlace, count: number): string[] {
  return offsetsAround(count).map((offset) => hashAt(hunk, line + offset));
}

function offsetsAround(count: number): number[] {
  return Array.from({ length: 2 * NEIGHBOURS }, (_, index) => index - NEIGHBOURS + (index < NEIGHBOURS ? 0 : count));
}

function hashAt({ start, lines }: Hunk, line: number): string {
  return digest(lines[line - start]?.text.trim() ?? null).slice(0, 4);
}
