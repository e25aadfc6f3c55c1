import { randomUUID } from "node:crypto";
import { lstatSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { isAbsolute, join, posix } from "node:path";
import { digest, slowDigest } from "../base/digest.js";
import { hashContent, hashFile } from "../base/files/hash.js";
import { unlessUnreadable, walk } from "../base/files/select.js";
import { linkTarget, pathsOf } from "../base/files/tree-copy.js";
import { git, gitText, sealedGitEnv } from "../base/git/git.js";
import type { Environment } from "../base/host.js";
import { fetchedFromLfs } from "./lfs.js";
import type { SourceTree } from "./source-tree.js";

/** Past these, what lies behind a link out of the data is taken to have changed. */
const MAX_OUTSIDE = { files: 10_000, bytes: 2 ** 28 };

export const modeSuffix = (mode: number): string => (mode & 0o100 ? "+x" : "");

/**
 * Git's id for each file's content, with `+x` for an executable one. A link is `link:<id of its target's name>:<hash of
 * what it leads to>`, and `behind` has the paths that it leads to.
 */
export async function hashSource(
  tree: SourceTree,
  host: Environment,
): Promise<{ hashes: Map<string, string>; behind: Map<string, string[]> }> {
  const { root, onDisk, committed } = tree;
  const hashes = new Map<string, string>();
  const links = new Map(pathsOf(onDisk, "link").map((path) => [path, linkTarget(root, path)]));
  for (const { path, mode, blob } of committed) {
    if (mode === "120000" && tree.git) links.set(path, (await git(["cat-file", "blob", blob], tree.git)).toString());
    else hashes.set(path, blob + modeSuffix(Number.parseInt(mode, 8)));
  }

  const files = [...pathsOf(onDisk, "file"), ...(await fetchedFromLfs(tree))];
  if (files.length > 0) {
    // Git does this in half the time, and on another core. It is kept from finding a repository, whose hash may differ.
    const input = files.map((path) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`).join("");
    const options = { cwd: root, env: { ...sealedGitEnv(host), GIT_DIR: devNull, GIT_FLUSH: "0" }, input };
    const ids = (await gitText(["hash-object", "--no-filters", "--stdin-paths"], options)).split("\n");
    for (const [index, path] of files.entries())
      hashes.set(path, ids[index] + modeSuffix(lstatSync(`${root}/${path}`).mode));
  }

  const behind = new Map([...links.keys()].map((link) => [link, reachedFrom(link, links, [...hashes.keys()])]));
  const describe = (path: string): string => {
    const target = links.get(path);
    return target === undefined ? `${path} ${hashes.get(path)}` : isAbsolute(target) ? hashOutside(target) : target;
  };
  const linkHashes = [...links].map(([path, target]): [string, string] => {
    const found = (behind.get(path) ?? []).map(describe).sort();
    return [path, `link:${hashContent(Buffer.from(target))}:${digest(found)}`];
  });
  return { hashes: new Map([...hashes, ...linkHashes]), behind };
}

/** A link and all that it leads to, through any further links. */
function reachedFrom(first: string, links: Map<string, string>, files: string[]): string[] {
  const found = new Set([first]);
  for (const link of found) {
    const target = links.get(link);
    if (target === undefined || isAbsolute(target)) continue;
    const dir = posix.join(posix.dirname(link), target, "/");
    for (const path of [...files, ...links.keys()])
      if (dir === "./" || `${path}/`.startsWith(dir) || dir.startsWith(`${path}/`)) found.add(path);
  }
  return [...found];
}

/** It may be anything on this machine, and the hash goes on the branch, so it is the slow one. */
function hashOutside(target: string): string {
  const stats = unlessUnreadable(() => statSync(target, { throwIfNoEntry: false }));
  let seen = 0;
  const inside = stats?.isDirectory() ? walk(target, () => seen++ < MAX_OUTSIDE.files) : [];
  const files = stats?.isFile()
    ? [target]
    : pathsOf(inside, "file")
        .map((path) => join(target, path))
        .sort();
  const bytes = files.reduce((sum, file) => sum + (unlessUnreadable(() => statSync(file).size) ?? 0), 0);
  if (seen > MAX_OUTSIDE.files || bytes > MAX_OUTSIDE.bytes) return randomUUID();
  return slowDigest(files.map((file) => [file, unlessUnreadable(() => hashFile(file))]));
}
