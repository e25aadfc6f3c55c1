import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Ignore } from "ignore";
import * as lazy from "../base/generated/lazy.cjs";
import { UserError } from "../base/user-error.js";
import type { Hank } from "./hank.js";
import { LIMITS } from "./limits.js";
import { kindOf, readText } from "./read-text.js";

const BY_DEFAULT = `node_modules/ .hankweave/ .DS_Store __pycache__/ *.log dist/ build/ target/ .venv/ venv/ coverage/
  .cache/`.split(/\s+/);

/** What a copy rig leaves out under 0.13, by path from the hank's directory; or why its `.gitignore` cannot be read. */
export function copyIgnores(dir: string): Ignore | string {
  const path = join(dir, ".gitignore");
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats && !stats.isFile()) return `is ${kindOf(stats)}`;
  const file = stats ? readText(path, LIMITS.jsonBytes) : { text: BY_DEFAULT };
  if ("problem" in file) return file.problem;
  return lazy.ignore()({ ignorecase: false, allowRelativePaths: true }).add(file.text).add(".git");
}

/** Whether a copy rig leaves out this path, which is relative to the hank directory and ends in `/` for a directory. */
export function copyFilter({ dir, compat }: Pick<Hank, "dir" | "compat">): (path: string) => boolean {
  if (compat === "0.11") return () => false;
  const rules = copyIgnores(dir);
  if (typeof rules === "string") throw new UserError(`the .gitignore in ${dir} ${rules}`, "make it a plain text file");
  return (path) => rules.ignores(path);
}
