import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isWork } from "../checkpoint/entries.js";
import type { Checkpoint } from "../checkpoint/store.js";
import type { Layout } from "../workspace/layout.js";

// The mark says that the workspace, rig files and all, is just as a checkpoint left it, so that the next run need not
// rebuild it. It is absent while anything may write there, and so after a kill.

const markFile = (layout: Layout): string => join(layout.stateDir, "workspace-at");

/** The last commit up to `target` that changed any file. */
function filesAt(line: readonly Checkpoint[], target: Checkpoint | undefined): string | undefined {
  const end = line.findLastIndex(({ sha }) => sha === target?.sha);
  return line.slice(0, end + 1).findLast((commit) => isWork(commit) || commit.kind === "rollback")?.sha;
}

export function isExactAt(layout: Layout, line: readonly Checkpoint[], target: Checkpoint | undefined): boolean {
  const file = markFile(layout);
  return existsSync(layout.agentRoot) && existsSync(file) && readFileSync(file, "utf8") === filesAt(line, target);
}

export function markExact(layout: Layout, line: readonly Checkpoint[]): void {
  writeFileSync(markFile(layout), filesAt(line, line.at(-1)) ?? "");
}

export function clearMark(layout: Layout): void {
  rmSync(markFile(layout), { force: true });
}
