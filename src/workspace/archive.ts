import { lstatSync, renameSync } from "node:fs";
import { basename, join, posix } from "node:path";
import { makeParentsInside, removeEmptyParents, removeTree, statInside } from "../files/confined-files.js";
import { compilePatterns, isProtected, type Patterns, unmatchedPatterns } from "../files/patterns.js";
import { selectFiles, walk } from "../files/select.js";
import type { Compat } from "../hank/hank.js";
import type { Layout } from "../layout.js";
import { codeOf, messageOf } from "../user-error.js";
import { type ManifestEntry, readManifest, writeManifest } from "./manifest.js";
import type { ArchiveRequest, ArchiveResult } from "./workspace.js";

/**
 * The manifest is written first and is the plan: each file then moves by one rename, so after a kill every file is
 * whole in one of its two places, and the same request finishes the same plan.
 */
export function archive(layout: Layout, compat: Compat, request: ArchiveRequest): ArchiveResult {
  const { owner, checkpointSha } = request;
  const directories = compat === "0.11" ? "none" : "named";
  const patterns = compilePatterns([request.patterns], directories);
  const destination = (path: string): string => posix.join(folderOf(owner), path);
  const archivePath = (path: string): string => `${basename(layout.archiveDir)}/${destination(path)}`;

  const before = readManifest(layout);
  const isPlanned = (entry: ManifestEntry): boolean =>
    entry.codonId === owner.id &&
    entry.checkpointSha === checkpointSha &&
    entry.archivePath === archivePath(entry.sourcePath);
  let plan = before.filter((entry) => isPlanned(entry) && !isProtected(entry.sourcePath));
  let entries = before;
  if (plan.length === 0) {
    const timestamp = new Date().toISOString();
    const loop = owner.kind === "codon" ? owner.loop : undefined;
    plan = (request.paths ?? selectFiles(layout.agentRoot, patterns)).map((sourcePath) => ({
      sourcePath,
      archivePath: archivePath(sourcePath),
      codonId: owner.id,
      ...(loop && { loopContext: { loopId: loop.loopId, iteration: loop.iteration } }),
      checkpointSha,
      timestamp,
    }));
    const taken = new Set(plan.map((entry) => entry.archivePath));
    entries = [...before.filter((entry) => !taken.has(entry.archivePath)), ...plan];
    if (plan.length > 0) writeManifest(layout, entries);
  }

  const errors = new Map<ManifestEntry, string>();
  for (const entry of plan) {
    try {
      move(layout, entry.sourcePath, destination(entry.sourcePath));
    } catch (error) {
      // Space can be freed and the run resumed, so this is no reason to give a file up.
      if (codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT") throw error;
      errors.set(entry, messageOf(error));
    }
  }
  if (errors.size > 0)
    writeManifest(
      layout,
      entries.filter((entry) => !errors.has(entry)),
    );

  const paths = plan.filter((entry) => !errors.has(entry)).map(({ sourcePath }) => sourcePath);
  if (paths.length > 0)
    removeEmptyParents(layout.agentRoot, [...paths, ...coveredDirectories(layout.agentRoot, patterns)]);
  return {
    paths,
    failed: [...errors].map(([{ sourcePath }, error]) => ({ path: sourcePath, error })),
    unmatchedPatterns: unmatchedPatterns(
      request.patterns,
      plan.map(({ sourcePath }) => sourcePath),
      directories,
    ),
  };
}

export function folderOf(owner: ArchiveRequest["owner"]): string {
  if (owner.kind === "loop") return `${owner.id}-loop`;
  if (!owner.loop) return owner.id;
  return `${owner.loop.loopId}-${owner.loop.iteration}/${owner.id.replace(/#(?=\d+$)/, "-")}`;
}

function move({ agentRoot, archiveDir }: Layout, path: string, destination: string): void {
  if (!statInside(agentRoot, path)?.isFile()) {
    if (statInside(archiveDir, destination)?.isFile()) return;
    throw new Error("the file is gone");
  }
  const target = makeParentsInside(archiveDir, destination, "replace");
  if (lstatSync(target, { throwIfNoEntry: false })?.isDirectory()) removeTree(target);
  renameSync(join(agentRoot, path), target);
}

/** An empty `work/cache/` would otherwise keep `work/` alive after `work/**` was archived. */
function coveredDirectories(agentRoot: string, patterns: Patterns): string[] {
  const dirs = walk(agentRoot, (path, entry) => entry.isDirectory() && patterns.reaches(path) && !isProtected(path));
  return dirs.filter(({ path }) => patterns.matches(path)).map(({ path }) => `${path}/`);
}
