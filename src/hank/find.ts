import { readdirSync, type Stats, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { codeOf, UsageError } from "../base/user-error.js";
import { isAddress } from "./address.js";
import { isBuiltin } from "./builtin.js";
import { LIMITS } from "./limits.js";
import { readText } from "./read-text.js";
import { either, quote } from "./wording.js";

const HOW_TO_START = "name a hank file or its directory, or create one with `hank init`";

export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    throw new UsageError(`cannot look at ${quote(path)} (${codeOf(error)})`, "check the path and its permissions");
  }
}

/** Whether a search should take a file. It must take broken hanks too, so it does not rely on parsing. */
export function looksLikeHank(path: string): boolean {
  const name = basename(path);
  if (name === "hank.json" || name.endsWith(".hank.json")) return true;
  if (!/hank.*\.json$/i.test(name) || /\.(ci|schema)\.json$|^hankweave\.json$/i.test(name)) return false;
  const file = readText(path, LIMITS.jsonBytes);
  if ("problem" in file) return false;
  try {
    const value: unknown = JSON.parse(file.text);
    const steps = Array.isArray(value)
      ? value
      : ["hank", "codons", "phases", "strand"].map((key) => Object(value)[key]);
    return Array.isArray(Object(value).hank) || steps.flat().some((step) => "continuationMode" in Object(step));
  } catch {
    return /"hank"\s*:\s*\[|"continuationMode"/.test(file.text);
  }
}

/** The hank file that a path means: itself or, for a directory, its `hank.json` or its only other hank. */
export function hankFileAt(path: string, cwd: string): string {
  if (isBuiltin(path) || isAddress(path)) return path;
  const absolute = resolve(cwd, path);
  const stats = statOf(absolute);
  if (!stats) throw new UsageError(`no hank found: ${quote(path)} does not exist`, HOW_TO_START);
  if (!stats.isDirectory()) return absolute;
  if (statOf(join(absolute, "hank.json"))) return join(absolute, "hank.json");
  if (basename(absolute) === "hank.json") return absolute;
  const [only, ...others] = readdirSync(absolute).filter((name) => looksLikeHank(join(absolute, name)));
  if (only === undefined) throw new UsageError(`no hank found in ${quote(path)}`, HOW_TO_START);
  if (others.length === 0) return join(absolute, only);
  throw new UsageError(`${quote(path)} holds several hanks`, `name one: ${either([only, ...others].map(quote))}`);
}

/**
 * The hank files among `paths`, absolute. A file, an address or a `builtin:NAME` is taken as it is, a directory is searched,
 * anything else is a glob, and `!glob` excludes. Throws a `UsageError` for a path that gives none.
 */
export async function findHanks(paths: readonly string[], cwd: string): Promise<string[]> {
  const exclusions = paths.filter((path) => path.startsWith("!")).map((path) => path.slice(1));
  const named = paths.filter((path) => !path.startsWith("!"));
  const searcher = (): Promise<typeof import("./search.js")> => import("./search.js");
  let found: string[] = [];
  for (const path of named.length > 0 ? named : ["."]) {
    if (isBuiltin(path) || isAddress(path)) {
      found.push(path);
      continue;
    }
    const absolute = resolve(cwd, path);
    const stats = statOf(absolute);
    const isFile = stats && (!stats.isDirectory() || basename(absolute) === "hank.json");
    const hanks = isFile ? [absolute] : (await searcher())[stats ? "searchDirectory" : "searchGlob"](path, cwd);
    if (hanks.length === 0) {
      throw new UsageError(
        `no hank found${stats ? ` in ${quote(path)}` : `: nothing matches ${quote(path)}`}`,
        HOW_TO_START,
      );
    }
    for (const hank of hanks) found.push(hank);
  }
  if (exclusions.length > 0) found = (await searcher()).without(found, exclusions, cwd);
  if (found.length === 0) throw new UsageError("no hank found: every one is excluded", "narrow the `!` patterns");
  return [...new Set(found)];
}
