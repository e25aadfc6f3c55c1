// What was searched for, on the page that a result leads to. Views ask here what they must unfold.
import { h, wrapMatches } from "./dom.js";
import { currentRoute } from "./route.js";

/** Any white space matches any other. A whole commit id also matches the short one that the page shows. */
export function patternFor(query: string, gap = "\\s+", flags = "i"): RegExp | undefined {
  const words = query.trim().split(/\s+/);
  const source = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join(gap);
  const isCommit = /^(?=.*[a-f])[0-9a-f]{8,64}$/i.test(source);
  return source ? new RegExp(isCommit ? `${source}|${source.slice(0, 7)}` : source, flags) : undefined;
}

export function isSearchedFor(text: () => string): boolean {
  return patternFor(currentRoute().q ?? "")?.test(text()) ?? false;
}

/** How many of `items` must be shown for the first match to be, and at least `usual`. */
export function enoughOf<T>(items: T[], usual: number, textOf: (item: T) => string): number {
  const pattern = items.length > usual && patternFor(currentRoute().q ?? "");
  if (!pattern) return usual;
  const texts = items.map(textOf);
  const match = pattern.exec(texts.join("\n"));
  let left = match ? match.index + match[0].length : 0;
  const index = texts.findIndex((text) => {
    left -= text.length + 1;
    return left < 0;
  });
  return index < usual ? usual : index + 10;
}

/** Marks what was searched for, and returns the first mark. */
export function highlight(root: Element, query: string): Element | null {
  // Cells and blocks have no white space between them.
  const pattern = patternFor(query, "\\s*", "gi");
  if (pattern) wrapMatches(root, pattern, () => h("mark"));
  return root.querySelector("mark");
}
