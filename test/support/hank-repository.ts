import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { git, scratch, type Tree, writeTree } from "./files.js";

/** Fills a bare repository, such as a git server's. Each call is a commit on `main`, whose id it returns. */
export function publisherTo(dir: string) {
  const work = scratch();
  git(work, "init", "--quiet");
  return (tree: Tree, links: Record<string, string> = {}): string => {
    writeTree(work, tree);
    for (const [path, target] of Object.entries(links)) symlinkSync(target, join(work, path));
    git(work, "add", "--all");
    git(work, "commit", "--quiet", "--message", "Change");
    git(work, "push", "--quiet", dir, "HEAD:refs/heads/main");
    return git(work, "rev-parse", "HEAD");
  };
}
