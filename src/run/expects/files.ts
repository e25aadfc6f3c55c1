import { readFileSync } from "node:fs";
import { join } from "node:path";
import { statInside } from "../../base/files/confined-files.js";
import { compilePatterns, hasWildcard, unescapeGlob } from "../../base/files/patterns.js";
import { walk } from "../../base/files/select.js";
import type { Expects, JsonSchema } from "../../hank/hank.js";
import { jsonFaults } from "./json-faults.js";

const MAX_JSON_BYTES = 50 * 1024 * 1024;
/** A longer file is not just a few stray line breaks. */
const MAX_BLANK_BYTES = 4096;
const MOST_FAULTS = 50;

/** What is wrong with the files that a codon must leave, as sentences for its agent. Call it once the agent has ended. */
export function unmetFiles(
  agentRoot: string,
  { files, schemas }: Pick<Expects, "files" | "schemas">,
  redact = (text: string): string => text,
): string[] {
  const exceptions = files.filter((pattern) => /^!(?!\()/.test(pattern));
  const faults: string[] = [];
  const json = new Map<string, JsonSchema[]>();
  for (const pattern of files.filter((pattern) => !exceptions.includes(pattern))) {
    const paths = filesMatching(agentRoot, [pattern, ...exceptions]);
    if (paths.every((path) => isBlank(agentRoot, path))) {
      faults.push(describeAbsence(agentRoot, pattern, paths));
      continue;
    }
    const schema = Object.hasOwn(schemas, pattern) ? schemas[pattern] : undefined;
    for (const path of paths.filter((path) => schema !== undefined || /\.json$/i.test(path))) {
      json.set(path, [...(json.get(path) ?? []), schema ?? true]);
    }
  }
  for (const [path, fitting] of json) {
    if (sizeOf(agentRoot, path) > MAX_JSON_BYTES) faults.push(`${path} is over 50 MiB, which is too large to check.`);
    else faults.push(...jsonFaults(path, textOf(agentRoot, path), fitting, redact));
  }
  return faults.length > MOST_FAULTS ? [...faults.slice(0, MOST_FAULTS), "There is more of the same."] : faults;
}

/** Files that git ignores count here. Links do not, so nothing outside the workspace is ever read. */
function filesMatching(root: string, list: string[]): string[] {
  const { matches, reaches } = compilePatterns([list]);
  return walk(root, (path, entry) => (entry.isDirectory() ? entry.name !== ".git" && reaches(path) : matches(path)))
    .flatMap(({ path, kind }) => (kind === "file" ? [path] : []))
    .sort();
}

function describeAbsence(root: string, glob: string, blank: string[]): string {
  const pattern = unescapeGlob(glob);
  if (blank.length > 0) return blank.length === 1 ? `${blank[0]} is empty.` : `Every file in ${pattern} is empty.`;
  if (hasWildcard(glob)) return `No file matches ${pattern}.`;
  const stats = statInside(root, pattern);
  if (!stats) return `${pattern} does not exist.`;
  return stats.isDirectory() ? `${pattern} is a directory with no files.` : `${pattern} is not a regular file.`;
}

const sizeOf = (root: string, path: string): number => statInside(root, path)?.size ?? 0;
const textOf = (root: string, path: string): string => new TextDecoder().decode(readFileSync(join(root, path)));
const isBlank = (root: string, path: string): boolean =>
  sizeOf(root, path) <= MAX_BLANK_BYTES && textOf(root, path).trim() === "";
