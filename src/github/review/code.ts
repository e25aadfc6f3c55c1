import { git, gitRecords } from "../../base/git/git.js";
import { ObjectReader } from "../../base/git/object-reader.js";
import type { Environment } from "../../base/host.js";
import type { PullRequestSource } from "../../workspace/pull-request-source.js";
import { headGit } from "../../workspace/source-tree.js";
import { type Hunk, type Hunks, hunksOf } from "./diff.js";

/** A pull request's lines, as far as its findings need them. */
export interface Code {
  /** Where GitHub takes a thread. For a deleted file, those are its old lines. */
  hunks: Hunks;
  /** All the lines of a file. For a deleted one, its old lines. */
  files: ReadonlyMap<string, Hunk>;
  deleted: ReadonlySet<string>;
  /** The new path of each file that was renamed, by its path in the base. */
  renamed: ReadonlyMap<string, string>;
  /** The files that the base does not have under their names. */
  arrived: string[];
}

export type Commits = Pick<PullRequestSource, "gitDir" | "mergeBase" | "headSha">;

const LONGEST_FILE = 16 * 2 ** 20;

/**
 * From the commits, as GitHub has them. The agents' copy lacks the hank's own files, and an agent could change it. Where
 * one of `paths` is gone, the files that it may have become are read too.
 */
export async function readCode(commits: Commits, env: Environment, paths: string[]): Promise<Code> {
  const repository = headGit(commits, env);
  const compare = ["-c", "core.quotePath=false", "diff-tree", "-r", "-M", commits.mergeBase, commits.headSha];
  const [patch, changes, listing] = await Promise.all([
    git([...compare, "-p"], repository),
    gitRecords([...compare, "-z"], repository),
    paths.length > 0 ? gitRecords(["ls-tree", "-r", "-z", commits.headSha], repository) : [],
  ]);
  const blobs = new Map(listing.map((record) => [record.slice(record.indexOf("\t") + 1), record.split(/\s/)[2]]));
  const isAnyGone = paths.some((path) => !blobs.has(path));

  const [deleted, renamed, arrived] = [new Set<string>(), new Map<string, string>(), [] as string[]];
  // A change is ":MODE MODE BLOB BLOB STATUS", then its path, then for a rename the new path.
  for (let at = 0; at < changes.length; at += 2) {
    const [, , oldBlob, , status = ""] = changes[at]?.split(" ") ?? [];
    const path = changes[at + 1] ?? "";
    if (status === "A") arrived.push(path);
    if (status === "D") blobs.set(path, oldBlob);
    if (status === "D") deleted.add(path);
    if (status.startsWith("R")) renamed.set(path, changes[++at + 1] ?? "");
  }
  for (const path of renamed.values()) arrived.push(path);

  const [hunks, files] = [new Map(hunksOf(String(patch))), new Map<string, Hunk>()];
  const reader = new ObjectReader(repository);
  try {
    for (const path of new Set(isAnyGone ? [...paths, ...arrived] : paths)) {
      const blob = await reader.read(blobs.get(path) ?? "", LONGEST_FILE);
      if (blob?.type !== "blob") continue;
      const lines = String(blob.content)
        .replace(/\r?\n$/, "")
        .split(/\r?\n/);
      const file = { start: 1, lines: lines.map((text) => ({ text, isAdded: false })) };
      files.set(path, file);
      if (deleted.has(path)) hunks.set(path, [file]);
    }
  } finally {
    reader.close();
  }
  return { hunks, files, deleted, renamed, arrived };
}
