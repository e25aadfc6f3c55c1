/** Keeps files that no checkpoint holds while the workspace is rebuilt around them. */
import { lstatSync, mkdirSync, readlinkSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { makeParentsInside, removeTree, statInside } from "../files/confined-files.js";
import { isProtected } from "../files/patterns.js";
import { walk } from "../files/select.js";
import type { Layout } from "../layout.js";
import { copyWritable } from "./tree-copy.js";
import type { Workspace } from "./workspace.js";

const asideDir = (layout: Layout): string => join(layout.stateDir, "aside");

/** Whether anything is at this path, in `agentRoot` or set aside, with no link on the way to it. */
export function isAtHand(layout: Layout, path: string): boolean {
  return [layout.agentRoot, asideDir(layout)].some((root) => statInside(root, path));
}

export function openAside(layout: Layout): Pick<Workspace, "setAside" | "putBack" | "dropAside"> {
  const { agentRoot } = layout;
  const aside = asideDir(layout);
  const childrenOf = (root: string, dir: string): string[] =>
    walk(join(root, dir), (path) => !path.includes("/")).map(({ path }) => join(dir, path));

  /** What a killed run already set aside is the original, so it stays. */
  function moveOut(path: string): void {
    const source = statInside(agentRoot, path);
    const kept = statInside(aside, path);
    if (source && !kept) renameSync(join(agentRoot, path), makeParentsInside(aside, path, "replace"));
    else if (source?.isDirectory() && kept?.isDirectory()) childrenOf(agentRoot, path).forEach(moveOut);
  }

  function copyBack(path: string): void {
    const source = statInside(aside, path);
    if (!source) return;
    const target = makeParentsInside(agentRoot, path, "replace");
    if (!source.isDirectory() || !lstatSync(target, { throwIfNoEntry: false })?.isDirectory()) removeTree(target);
    if (source.isFile()) copyWritable(join(aside, path), target);
    if (source.isSymbolicLink()) symlinkSync(readlinkSync(join(aside, path)), target);
    if (source.isDirectory()) {
      mkdirSync(target, { recursive: true });
      childrenOf(aside, path).forEach(copyBack);
    }
  }

  const unprotected = (paths: string[]): string[] => paths.filter((path) => !isProtected(path));
  return {
    async setAside(paths) {
      mkdirSync(aside, { recursive: true });
      unprotected(paths).forEach(moveOut);
    },
    putBack: async (paths) => unprotected(paths).forEach(copyBack),
    async dropAside() {
      // Renamed first, so that a kill cannot leave half of a directory to pass for the whole.
      const doomed = join(layout.draftsDir, "aside");
      if (statInside(layout.stateDir, "aside")) renameSync(aside, doomed);
      removeTree(doomed);
    },
  };
}
