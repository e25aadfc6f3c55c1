import { type Dirent, readdirSync, readFileSync } from "node:fs";
import ignore, { type Ignore } from "ignore";
import { codeOf } from "../user-error.js";

/** An agent may be at work meanwhile, or have locked a directory: what cannot be listed has nothing to select. */
const UNLISTABLE = ["ENOENT", "ENOTDIR", "EACCES", "ENAMETOOLONG"];

export function readEntries(dir: string): Dirent[] {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch (error) {
    if (UNLISTABLE.includes(codeOf(error) ?? "")) return [];
    throw error;
  }
}

export interface IgnoreFile {
  prefix: string;
  rules: Ignore;
}

export function readIgnoreFile(root: string, prefix: string): IgnoreFile {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true });
  try {
    rules.add(new TextDecoder().decode(readFileSync(`${root}/${prefix}.gitignore`)));
  } catch (error) {
    if (!UNLISTABLE.includes(codeOf(error) ?? "")) throw error;
  }
  return { prefix, rules };
}

/** As in git, the nearest file with an opinion decides. */
export function isIgnored(nearestFirst: IgnoreFile[], path: string): boolean {
  for (const { prefix, rules } of nearestFirst) {
    const { ignored, unignored } = rules.test(path.slice(prefix.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}
