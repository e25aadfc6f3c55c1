import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { type Entry, isDone } from "../checkpoint/entries.js";
import { BRANCH } from "../checkpoint/format.js";
import type { Withheld } from "../checkpoint/store.js";
import { makeParentsInside, removeTree, statInside } from "../files/confined-files.js";
import { isProtected } from "../files/patterns.js";
import { parentsOf } from "../files/select.js";
import type { Layout } from "../layout.js";
import { UserError } from "../user-error.js";
import { isAtHand } from "../workspace/aside.js";
import { wasMadeHere } from "../workspace/keepsakes.js";
import { type ManifestEntry, readManifest } from "../workspace/manifest.js";
import type { Workspace } from "../workspace/workspace.js";
import type { Kept } from "./reuse.js";

// What the kept codons wrote outside their checkpoints may still be on this machine: in the workspace, or in the
// archive, where a codon that is now undone moved it.

function archivedByUndone(layout: Layout, kept: Kept[]): ManifestEntry[] {
  const lasting = new Set(kept.flatMap(({ entry }) => (isDone(entry) ? entry.finished?.sha : [])));
  try {
    return readManifest(layout).filter(
      ({ checkpointSha, archivePath, sourcePath }) =>
        !lasting.has(checkpointSha) && !isProtected(sourcePath) && statInside(layout.root, archivePath)?.isFile(),
    );
  } catch (error) {
    // The restore replaces a damaged manifest with the checkpoint's.
    if (error instanceof UserError) return [];
    throw error;
  }
}

/** What another machine's checkpoint left out is not here, whatever files of those names an older line left. */
export function leftOutHere(layout: Layout, { commits }: Entry): string[] {
  return commits.flatMap(({ sha, leftOut }) => (leftOut.length > 0 && wasMadeHere(layout, sha) ? leftOut : []));
}

export function salvageable(layout: Layout, kept: Kept[]): (path: string) => boolean {
  const files = new Set(archivedByUndone(layout, kept).map(({ sourcePath }) => sourcePath));
  const dirs = parentsOf(files);
  return (path) => isAtHand(layout, path) || files.has(path) || dirs.has(path.replace(/\/$/, ""));
}

/** Moves it all to where emptying the workspace leaves it alone. */
export async function salvage(workspace: Workspace, kept: Kept[]): Promise<void> {
  const { layout } = workspace;
  const paths = kept.flatMap(({ entry }) => leftOutHere(layout, entry));
  if (paths.length === 0) return;
  for (const { archivePath, sourcePath } of archivedByUndone(layout, kept)) {
    if (isAtHand(layout, sourcePath)) continue;
    renameSync(join(layout.root, archivePath), makeParentsInside(layout.agentRoot, sourcePath, "replace"));
  }
  await workspace.setAside(paths);
}

const shelterOf = (layout: Layout): string => join(layout.stateDir, "shelter");

function deliveriesAmong(withheld: Withheld[]): string[] {
  return withheld.flatMap(({ path }) =>
    [BRANCH.archive, BRANCH.output].some((dir) => path.startsWith(`${dir}/`)) ? path : [],
  );
}

function moveFile(from: string, to: string, path: string): void {
  if (statInside(from, path)?.isFile()) renameSync(join(from, path), makeParentsInside(to, path, "replace"));
}

/** The same, for archived files and outputs that were kept off the branch for their size or a secret. */
export function shelterDeliveries(layout: Layout, withheld: Withheld[]): void {
  for (const path of deliveriesAmong(withheld)) {
    mkdirSync(shelterOf(layout), { recursive: true });
    moveFile(layout.root, shelterOf(layout), path);
  }
}

/** Returns those that this machine never had. */
export function returnDeliveries(layout: Layout, withheld: Withheld[]): string[] {
  const paths = deliveriesAmong(withheld);
  for (const path of paths) moveFile(shelterOf(layout), layout.root, path);
  removeTree(shelterOf(layout));
  return paths.filter((path) => !statInside(layout.root, path));
}
