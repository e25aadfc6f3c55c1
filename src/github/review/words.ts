/** How alike two findings are worded. A model never says the same thing twice in the same way. */

/** Enough to tell that a finding near another is no news. */
export const SOMEWHAT = 0.25;
/** Enough for a dismissal to cover it. */
export const NEARLY_THE_SAME = 0.6;

const FILLERS = new Set(
  "a an and are as at be been by can does for from has here if in is it its may never no not of on or so that the this to was when which will with".split(
    " ",
  ),
);
/** A crude stem, which makes "awaited" and "awaiting" one word. */
const STEM_LENGTH = 5;

/**
 * From 0 to 1. Two faults on one line quote the same code, so the words around the code must agree as well. `earlier` has
 * several lines where it comes from a thread that several findings shared.
 */
export function likenessOf(message: string, earlier: string): number {
  const prose = (text: string): string => text.replace(/`[^`]*`/g, " ");
  const likeness = (other: string): number => Math.min(shared(message, other), shared(prose(message), prose(other)));
  return Math.max(...[earlier, ...earlier.split("\n")].map(likeness));
}

/** The Dice coefficient of their stems. */
function shared(one: string, other: string): number {
  const [first, second] = [stemsOf(one), stemsOf(other)];
  const size = first.size + second.size;
  return size === 0 ? 1 : (2 * [...first].filter((stem) => second.has(stem)).length) / size;
}

let segmenter: Intl.Segmenter | undefined;

/** The segmenter also finds the words of languages that put no spaces between them. */
function stemsOf(text: string): Set<string> {
  segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  const words = Array.from(segmenter.segment(text.toLowerCase()), ({ segment }) => segment);
  return new Set(
    words.filter((word) => /\p{L}/u.test(word) && !FILLERS.has(word)).map((word) => word.slice(0, STEM_LENGTH)),
  );
}
