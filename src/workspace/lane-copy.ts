/** A copy of the workspace and the archive that one iteration after another works in. */
import { linkSync, lstatSync, mkdirSync, readlinkSync, renameSync, symlinkSync, utimesSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { makeParentsInside, removeTree } from "../files/confined-files.js";
import { isProtected } from "../files/patterns.js";
import { readEntries, type WalkEntry, walk } from "../files/select.js";
import type { Layout } from "../layout.js";
import { copyEntries, hashFile } from "./tree-copy.js";

/** By path from the execution's root: an id for what is there now, or `null` where something was deleted. */
export type LaneChanges = Map<string, string | null>;

export const DIRECTORY = "directory";

export class LaneCopy {
  private readonly root: string;
  private readonly stamps = new Map<string, string>();
  private original: WalkEntry[] = [];

  /** `main` must not change while this copy is in use. */
  constructor(
    private readonly main: Layout,
    readonly layout: Layout,
  ) {
    this.root = dirname(layout.agentRoot);
  }

  async lay(): Promise<void> {
    removeTree(this.root);
    mkdirSync(this.layout.draftsDir, { recursive: true });
    this.original = this.list(this.main.root);
    await this.renew();
    // The data can be large, and nobody writes to it.
    mkdirSync(this.layout.dataDir);
    for (const { path, kind } of walk(this.main.dataDir)) {
      const [from, to] = [join(this.main.dataDir, path), join(this.layout.dataDir, path)];
      if (kind === "directory") mkdirSync(to);
      else if (kind === "file") linkSync(from, to);
      else symlinkSync(readlinkSync(from), to);
    }
  }

  /** Moves what an iteration made or changed into `dir`, and leaves the copy as it was before. */
  async harvest(dir: string): Promise<LaneChanges> {
    const changes: LaneChanges = new Map();
    const found = this.list(this.root);
    const present = new Set(found.map(({ path }) => path));
    for (const path of this.stamps.keys()) {
      if (present.has(path)) continue;
      this.stamps.delete(path);
      if (this.isWork(path)) changes.set(path, null);
    }
    // Children first, so that a directory is empty by its turn.
    for (const { path, kind } of found.toReversed()) {
      if (this.stamps.get(path) === stampOf(join(this.root, path))) continue;
      const id = idOf(join(this.root, path));
      const isChange = this.isWork(path) && !(this.stamps.delete(path) && id === idOf(join(this.main.root, path)));
      if (isChange) changes.set(path, id);
      if (isChange && kind !== "directory") renameSync(join(this.root, path), makeParentsInside(dir, path, "replace"));
      else removeTree(join(this.root, path));
      this.stamps.delete(path);
    }
    await this.renew();
    return changes;
  }

  /** Copies whatever the copy lacks. With the original's times, any write shows, and `make` sees nothing stale. */
  private async renew(): Promise<void> {
    const missing = this.original.filter(({ path }) => !this.stamps.has(path));
    await copyEntries(this.main.root, missing, this.root);
    for (const { path, kind } of missing) {
      if (kind === "file") {
        const { atimeMs, mtimeMs } = lstatSync(join(this.main.root, path));
        utimesSync(join(this.root, path), atimeMs / 1000, mtimeMs / 1000);
      }
      this.stamps.set(path, stampOf(join(this.root, path)));
    }
    const { outputDir, manifestFile } = this.layout;
    mkdirSync(outputDir, { recursive: true });
    for (const { name } of readEntries(outputDir)) removeTree(join(outputDir, name));
    removeTree(manifestFile);
  }

  private list(root: string): WalkEntry[] {
    const [agentRoot, archive] = [basename(this.layout.agentRoot), basename(this.layout.archiveDir)];
    const data = `${agentRoot}/${basename(this.layout.dataDir)}`;
    return walk(root, (path) => (path.includes("/") ? path !== data : path === agentRoot || path === archive));
  }

  /** Our inputs, the workspace's own `.git` and Python's caches are never merged. */
  private isWork(path: string): boolean {
    const [top, ...rest] = path.split("/");
    if (top !== basename(this.layout.agentRoot)) return rest.length > 0;
    const isOurs = isProtected(rest.slice(0, 2).join("/")) && rest[1] !== ".git";
    return rest.length > 0 && !isOurs && !rest.includes("__pycache__");
  }
}

function stampOf(path: string): string {
  const stats = lstatSync(path);
  return stats.isDirectory() ? DIRECTORY : `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

/** For a file, the same id as a checkpoint gives it. */
function idOf(path: string): string {
  const stats = lstatSync(path);
  if (stats.isDirectory()) return DIRECTORY;
  if (stats.isSymbolicLink()) return `link ${readlinkSync(path)}`;
  return `${hashFile(path)} ${stats.mode & 0o100 ? "100755" : "100644"}`;
}
