import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isWork } from "../checkpoint/entries.js";
import type { Checkpoint, InputHashes } from "../checkpoint/store.js";
import { digest } from "../digest.js";
import type { Layout } from "../layout.js";
import { repositoryPart } from "./repository-change.js";

// The mark says that the workspace, rig files and all, is just as a checkpoint left it, so that the next run need not
// rebuild it. It is absent while anything may write there, and so after a kill.

const markFile = (layout: Layout): string => join(layout.stateDir, "workspace-at");

/** The last commit up to `target` that changed any file, and the repository that the workspace is a copy of. */
function markOf(line: readonly Checkpoint[], target: Checkpoint | undefined, inputs: InputHashes): string | undefined {
  const end = line.findLastIndex(({ sha }) => sha === target?.sha);
  const last = line.slice(0, end + 1).findLast((commit) => isWork(commit) || commit.kind === "rollback");
  return last && `${last.sha} ${digest(repositoryPart(inputs))}`;
}

export function isExactAt(
  layout: Layout,
  line: readonly Checkpoint[],
  target: Checkpoint | undefined,
  inputs: InputHashes,
): boolean {
  const file = markFile(layout);
  return (
    existsSync(layout.agentRoot) && existsSync(file) && readFileSync(file, "utf8") === markOf(line, target, inputs)
  );
}

export function markExact(layout: Layout, line: readonly Checkpoint[], inputs: InputHashes): void {
  writeFileSync(markFile(layout), markOf(line, line.at(-1), inputs) ?? "");
}

export function clearMark(layout: Layout): void {
  rmSync(markFile(layout), { force: true });
}
