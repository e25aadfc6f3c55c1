import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeTree } from "../base/files/confined-files.js";
import { findRepository, realPathOf } from "../base/files/locations.js";
import { repositoryGit } from "../base/files/repository.js";
import { type GitOptions, git, gitText } from "../base/git/git.js";
import type { Environment } from "../base/host.js";
import type { PullRequestSource } from "./pull-request-source.js";
import { EXACT_BYTES } from "./repo-copy.js";
import { headGit } from "./source-tree.js";

type Head = Pick<PullRequestSource, "checkout" | "gitDir" | "headSha">;

/** A record of `check-attr -z` is a path, an attribute and its value. */
export const ATTRIBUTE = /([^\0]+)\0([^\0]+)\0([^\0]*)\0/g;

/**
 * The head commit's tree with each file as a checkout would write it: with its line endings, `ident` and encoding.
 * From then on files are copied and hashed byte for byte. No filter runs, since none is configured.
 */
export async function checkedOutTree(head: Head, env: Environment): Promise<string> {
  const { gitDir, headSha } = head;
  const [workTree, attributes] = [join(dirname(gitDir), "converted"), join(gitDir, "info/attributes")];
  mkdirSync(workTree, { recursive: true });
  const places = { GIT_WORK_TREE: workTree, GIT_INDEX_FILE: join(gitDir, "converted.index") };
  const drafting: GitOptions = { cwd: workTree, env: { ...headGit(head, env).env, ...places } };
  const crlf = await crlfSettings(head.checkout, env);
  try {
    writeFileSync(attributes, "");
    await git(["read-tree", headSha], drafting);
    const all = await git(["ls-files", "-z"], drafting);
    const input = crlf.length > 0 ? all : await convertedPaths(all, drafting);
    if (input.length === 0) return headSha;
    await git([...crlf, "checkout-index", "-z", "--stdin"], { ...drafting, input });
    writeFileSync(attributes, EXACT_BYTES);
    await git(["update-index", "-z", "--stdin"], { ...drafting, input });
    return await gitText(["write-tree"], drafting);
  } finally {
    writeFileSync(attributes, EXACT_BYTES);
    removeTree(workTree);
  }
}

async function convertedPaths(paths: Buffer, options: GitOptions): Promise<Buffer> {
  const args = ["check-attr", "--cached", "-z", "--stdin", "eol", "ident", "working-tree-encoding"];
  // Latin-1 carries any name through unchanged.
  const records = (await git(args, { ...options, input: paths })).toString("latin1").matchAll(ATTRIBUTE);
  const converted = [...records].filter(([, , , value = ""]) => !["unspecified", "unset", "lf"].includes(value));
  return Buffer.from([...new Set(converted.map(([, path]) => `${path}\0`))].join(""), "latin1");
}

/** The checkout's own settings that ask for CRLF, as arguments for git. */
async function crlfSettings(checkout: string, env: Environment): Promise<string[]> {
  const repository = findRepository(realPathOf(checkout));
  if (!repository) return [];
  const get = (...args: string[]): Promise<string> =>
    gitText(["config", ...args], repositoryGit(repository, repository, env));
  const [auto, eol] = await Promise.all([
    get("--type=bool-or-str", "--default=false", "core.autocrlf"),
    get("--default=native", "core.eol"),
  ]);
  return auto === "true" || eol === "crlf" ? ["-c", `core.autocrlf=${auto}`, "-c", `core.eol=${eol}`] : [];
}
