/**
 * This machine's record of the files that its checkpoints left out. It tells them from an older line's files of the same
 * names, and holds the small ones as they were, since later codons may change them.
 */
import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { unlessUnreadable } from "../checkpoint/stamp.js";
import { makeParentsInside, removeTree, statInside } from "../files/confined-files.js";
import { readEntries } from "../files/select.js";
import type { Layout } from "../layout.js";
import { copyWritable } from "./tree-copy.js";

const MAX_BYTES_PER_CHECKPOINT = 2 ** 20;

const homeOf = (layout: Layout): string => join(layout.stateDir, "keepsakes");

/** The directory appears whole or not at all. */
export function keepCopies(layout: Layout, sha: string, paths: string[]): void {
  const draft = join(layout.draftsDir, "keepsakes");
  removeTree(draft);
  for (const dir of [draft, homeOf(layout)]) mkdirSync(dir, { recursive: true });
  let room = MAX_BYTES_PER_CHECKPOINT;
  for (const path of paths) {
    unlessUnreadable(() => {
      const stats = statInside(layout.agentRoot, path);
      if (!stats?.isFile() || stats.size > room) return;
      copyWritable(join(layout.agentRoot, path), makeParentsInside(draft, path));
      room -= stats.size;
    });
  }
  removeTree(join(homeOf(layout), sha));
  renameSync(draft, join(homeOf(layout), sha));
}

export function wasMadeHere(layout: Layout, sha: string): boolean {
  return existsSync(join(homeOf(layout), sha));
}

/** A file that is gone stays gone: a kept codon may have removed it. */
export function revertToCopies(layout: Layout, sha: string, paths: string[]): void {
  const dir = join(homeOf(layout), sha);
  for (const path of paths) {
    if (!statInside(dir, path)?.isFile() || !statInside(layout.agentRoot, path)?.isFile()) continue;
    removeTree(join(layout.agentRoot, path));
    copyWritable(join(dir, path), join(layout.agentRoot, path));
  }
}

export function dropCopiesExcept(layout: Layout, live: Set<string>): void {
  for (const { name } of readEntries(homeOf(layout))) if (!live.has(name)) removeTree(join(homeOf(layout), name));
}
