import { posix } from "node:path";
import { DATA_DIR_NAME, PULL_REQUEST_FILES } from "../layout.js";
import { globMatcher } from "./glob.js";

const PROTECTED = new RegExp(`^(?:${DATA_DIR_NAME}|rigArchive)(?:/|$)|(?:^|/)\\.(?:git|hankweave)(?:/|$)`, "i");

/** Whether a path in `agentRoot` is one that no pattern can select, and no rig can copy onto. */
export function isProtected(path: string): boolean {
  return PROTECTED.test(path) || PULL_REQUEST_FILES.includes(path);
}

/** Paths are relative to one root, with `/` between their parts. */
export interface Patterns {
  matches(path: string): boolean;
  /** False where nothing below this directory can match, so that a walk may pass it by. */
  reaches(dir: string): boolean;
}

/** Which directories stand for their contents: none, those named outright, or all that a pattern matches. */
export type Directories = "none" | "named" | "matched";

export const isNegation = (pattern: string): boolean => pattern.startsWith("!") && !pattern.startsWith("!(");

/** A pattern that names this very path. */
export const escapeGlob = (path: string): string => path.replace(/[\\*?[\]{}()!|"]/g, "\\$&");
export const unescapeGlob = (pattern: string): string => pattern.replace(/\\(.)/gs, "$1");
export const hasWildcard = (pattern: string): boolean => /(?<!\\)[*?{]/.test(pattern);

/** A path matches when any list selects it. A `!pattern` acts within its own list, wherever it stands there. */
export function compilePatterns(lists: readonly (readonly string[])[], directories: Directories = "named"): Patterns {
  const distinct = new Map(lists.map((list) => [list.join("\0"), list]));
  const compiled = [...distinct.values()].map((list) => compileList(list, directories));
  return {
    matches: (path) => compiled.some((list) => list.matches(path)),
    reaches: (dir) => compiled.some((list) => list.reaches(dir)),
  };
}

/** The patterns of a list, negations aside, that match none of these paths. */
export function unmatchedPatterns(list: string[], paths: string[], directories: Directories = "named"): string[] {
  return list.filter((pattern) => !isNegation(pattern) && !paths.some(compilePattern(pattern, directories).matches));
}

function compileList(list: readonly string[], directories: Directories): Patterns {
  const wanted = list.filter((pattern) => !isNegation(pattern)).map((pattern) => compilePattern(pattern, directories));
  const unwanted = list.filter(isNegation).map((pattern) => compilePattern(pattern.slice(1), "matched"));
  return {
    matches: (path) => wanted.some((one) => one.matches(path)) && !unwanted.some((one) => one.matches(path)),
    reaches: (dir) => wanted.some((one) => one.reaches(dir)),
  };
}

function compilePattern(written: string, directories: Directories): Patterns {
  if (written === "") return { matches: () => false, reaches: () => false };
  const pattern = posix.normalize(written).replace(/(?<=.)\/$/, "");
  if (pattern === "." || pattern === "**" || pattern === "**/*") {
    const all = pattern !== "." || directories !== "none";
    return { matches: () => all, reaches: () => all };
  }

  const contents = directories === "matched" || (directories === "named" && written.endsWith("/"));
  const globs = (contents ? [pattern, `${pattern}/**`] : [pattern]).map(globMatcher);
  // A name such as `app/[id]` or `notes (old)` also stands for itself.
  const name = unescapeGlob(pattern);
  const below = `${name}/`;
  const isNamed = (path: string): boolean => path === name || (directories !== "none" && path.startsWith(below));

  const parts = pattern.split("/");
  const firstGlob = parts.findIndex((part) => /[*?[{(\\|"]/.test(part));
  const base = parts.slice(0, firstGlob < 0 ? undefined : firstGlob).map((part) => `${part}/`);
  const prefix = base.join("");
  const depth = contents || pattern.includes("**") ? Number.POSITIVE_INFINITY : parts.length;
  return {
    matches: (path) => isNamed(path) || globs.some((matches) => matches(path)),
    reaches: (dir) =>
      isNamed(dir) || prefix.startsWith(`${dir}/`) || (`${dir}/`.startsWith(prefix) && dir.split("/").length < depth),
  };
}
