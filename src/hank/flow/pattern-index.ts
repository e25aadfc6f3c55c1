import { parentsOf } from "../../base/files/select.js";
import * as lazy from "../../base/generated/lazy.cjs";

/** Only the newest globs of a directory are tried, which keeps a hank of any size linear. */
const MOST_TRIED = 100;
const GLOB_MARK = /[*?[{(]/;

export const normalised = (pattern: string): string => pattern.replace(/^(\.\/)+/, "").replace(/\/$/, "");
export const isGlob = (pattern: string): boolean => GLOB_MARK.test(pattern);

/** The whole of a plain path, or the directories before a glob's first wildcard. */
export function baseOf(pattern: string): string {
  const path = normalised(pattern);
  const mark = path.search(GLOB_MARK);
  return mark < 0 ? path : path.slice(0, Math.max(path.lastIndexOf("/", mark), 0));
}

interface IndexedPattern<T> {
  order: number;
  value: T;
  test(path: string): boolean;
}

/** Workspace patterns, each with a value. It finds the last one added that covers a path. */
export class PatternIndex<T> {
  /** Set once a pattern was too intricate, or one too many, to try. A miss then proves nothing. */
  isPartial = false;
  readonly #byBase = new Map<string, Map<string, IndexedPattern<T>>>();
  #added = 0;

  /** `exceptions` are the `!` patterns of the same list. A plain name covers a directory's contents, unless `exact`. */
  add(pattern: string, value: T, { exact = false, exceptions = [] as string[] } = {}): void {
    const glob = normalised(pattern);
    const globs = [glob, ...exceptions.map(normalised)];
    if (glob === "" || globs.includes("")) return;
    // Matching backtracks, so many wildcards could take for ever.
    if (globs.some((text) => text.length > 200 || text.includes("(") || text.split(/\*+|\{/).length > 5)) {
      this.isPartial = true;
      return;
    }
    const [covers, ...excepts] = globs.map((text) => matcher(text, exact));
    const test = (path: string): boolean => Boolean(covers?.(path)) && !excepts.some((except) => except(path));
    const entries = this.#byBase.get(baseOf(glob)) ?? new Map<string, IndexedPattern<T>>();
    entries.delete(glob);
    this.#byBase.set(baseOf(glob), entries.set(glob, { order: this.#added++, value, test }));
    if (entries.size <= MOST_TRIED) return;
    entries.delete(entries.keys().next().value ?? "");
    this.isPartial = true;
  }

  /** Whether a pattern starts in this directory, or below it. */
  hasBase(dir: string): boolean {
    return [...this.#byBase.keys()].some((base) => dir === "" || `${base}/`.startsWith(`${dir}/`));
  }

  find(written: string): T | undefined {
    const path = normalised(written);
    let last: IndexedPattern<T> | undefined;
    for (const base of [path, ...parentsOf([path]), ""]) {
      for (const entry of this.#byBase.get(base)?.values() ?? []) {
        if (entry.order > (last?.order ?? -1) && entry.test(path)) last = entry;
      }
    }
    return last?.value;
  }
}

function matcher(glob: string, exact: boolean): (path: string) => boolean {
  if (!isGlob(glob)) return (path) => path === glob || (!exact && path.startsWith(`${glob}/`));
  const start = glob.slice(0, glob.search(GLOB_MARK)).replace(/\/$|\\.*/, "");
  let compiled: ((path: string) => boolean) | undefined;
  return (path) => {
    if (!path.startsWith(start)) return false;
    if (path === glob) return true;
    compiled ??= lazy.picomatch()(glob, { dot: true });
    return compiled(path);
  };
}
