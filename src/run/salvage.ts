import { renameSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../user-error.js";
import { isAtHand } from "../workspace/aside.js";
import { makeParentsInside, statInside } from "../workspace/confined-files.js";
import type { Layout } from "../workspace/layout.js";
import { type ManifestEntry, readManifest } from "../workspace/manifest.js";
import { isProtected } from "../workspace/patterns.js";
import { parentsOf } from "../workspace/select.js";
import type { Workspace } from "../workspace/workspace.js";
import { isDone, leftOutOf } from "./ledger.js";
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

export function salvageable(layout: Layout, kept: Kept[]): (path: string) => boolean {
  const files = new Set(archivedByUndone(layout, kept).map(({ sourcePath }) => sourcePath));
  const dirs = parentsOf(files);
  return (path) => isAtHand(layout, path) || files.has(path) || dirs.has(path.replace(/\/$/, ""));
}

/** Moves it all to where emptying the workspace leaves it alone. */
export async function salvage(workspace: Workspace, kept: Kept[]): Promise<void> {
  const { layout } = workspace;
  const paths = kept.flatMap(({ entry }) => leftOutOf(entry));
  if (paths.length === 0) return;
  for (const { archivePath, sourcePath } of archivedByUndone(layout, kept)) {
    if (isAtHand(layout, sourcePath)) continue;
    renameSync(join(layout.root, archivePath), makeParentsInside(layout.agentRoot, sourcePath, "replace"));
  }
  await workspace.setAside(paths);
}
