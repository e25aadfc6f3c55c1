/** Which files a pull request changes, and what its base says of them. */
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { git, gitRecords } from "../base/git/git.js";
import type { Environment } from "../base/host.js";
import { ATTRIBUTE } from "./checked-out-tree.js";
import { BASE_REF } from "./pull-request.js";
import type { PullRequestSource } from "./pull-request-source.js";
import { headGit } from "./source-tree.js";

/** Git's attributes for files that no person wrote line by line, and the word for each. */
const KINDS = new Map([
  ["binary", "binary"],
  ["linguist-vendored", "vendored"],
  ["linguist-generated", "generated"],
]);

/** A renamed file has both of its names here. */
export function changedPaths(source: PullRequestSource, env: Environment): Promise<string[]> {
  return gitRecords(["diff-tree", "-r", "-z", "--name-only", source.mergeBase, source.headSha], headGit(source, env));
}

/**
 * The files of the head commit, and those that it removes, that have such an attribute. The base decides, or a change
 * could excuse itself from review.
 */
export async function markedByBase(source: PullRequestSource, env: Environment): Promise<Record<string, string>> {
  const index = join(source.gitDir, `${randomUUID()}.index`);
  const ours = headGit(source, env);
  const ofTheBase = { ...ours, env: { ...ours.env, GIT_INDEX_FILE: index } };
  try {
    const [changed, present] = await Promise.all([
      changedPaths(source, env),
      gitRecords(["ls-tree", "-r", "-z", "--name-only", "--full-tree", source.headSha], ours),
      git(["read-tree", BASE_REF], ofTheBase),
    ]);
    const input = [...new Set([...changed, ...present])].map((path) => `${path}\0`).join("");
    const answer = await git(["check-attr", "--cached", "-z", "--stdin", ...KINDS.keys()], { ...ofTheBase, input });
    return Object.fromEntries(
      [...answer.toString().matchAll(ATTRIBUTE)].flatMap(([, path, name = "", value]) =>
        value === "set" || value === "true" ? [[path, KINDS.get(name)]] : [],
      ),
    );
  } finally {
    rmSync(index, { force: true });
  }
}
