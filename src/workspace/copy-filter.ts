import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ignore from "ignore";
import type { Hank } from "../hank/hank.js";

const DEFAULT_RULES = [
  ...["node_modules/", ".hankweave/", ".DS_Store", "__pycache__/", "*.log", "dist/", "build/", "target/"],
  ...[".venv/", "venv/", "coverage/", ".cache/"],
];

/** Whether a copy rig leaves out this path, which is relative to the hank directory and ends in `/` for a directory. */
export function copyFilter({ dir, compat }: Pick<Hank, "dir" | "compat">): (path: string) => boolean {
  if (compat === "0.11") return () => false;
  const file = join(dir, ".gitignore");
  const written = existsSync(file) ? new TextDecoder().decode(readFileSync(file)) : DEFAULT_RULES;
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(written).add(".git");
  return (path) => rules.ignores(path);
}
