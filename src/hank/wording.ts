import { distance } from "fastest-levenshtein";

const LONGEST_QUOTE = 120;
/** A hint is not worth quadratic time in a huge hank. */
const MOST_CANDIDATES = 300;

/** A value as JSON, on one line and cut short, for use in a message. */
export function quote(value: unknown): string {
  const json = typeof value === "number" ? String(value) : (JSON.stringify(value) ?? "nothing");
  return json.length > LONGEST_QUOTE ? `${json.slice(0, LONGEST_QUOTE)}…` : json;
}

/** `a, b or c` */
export function either(words: readonly string[]): string {
  return words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} or ${words.at(-1)}`;
}

/** The candidate that `word` is most likely a slip for, if any is close enough. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_\s]/g, "");
  const typed = plain(word);
  let best: string | undefined;
  let bound = typed.length < 3 ? 1 : typed.length < 10 ? 3 : 4;
  let tried = 0;
  for (const candidate of candidates) {
    if (++tried > MOST_CANDIDATES) break;
    const meant = plain(candidate);
    if (Math.abs(meant.length - typed.length) >= bound) continue;
    const edits = distance(typed, meant);
    if (edits < bound && edits * 2 <= meant.length) [best, bound] = [candidate, edits];
  }
  return best;
}

export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  const meant = nearest(word, candidates);
  return meant === undefined ? undefined : `did you mean ${quote(meant)}?`;
}
