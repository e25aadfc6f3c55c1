/** `--workspace repo`: how the saved change and the repository bear on each other between runs. */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BRANCH } from "../checkpoint/format.js";
import type { InputHashes, Store } from "../checkpoint/store.js";
import { digest } from "../digest.js";
import { GitError, gitRecords, sealedGitEnv } from "../git/git.js";
import type { Environment } from "../host.js";
import { DATA_DIR_NAME, DIFF_FILE, type Layout, META_FILE } from "../layout.js";
import { HANK_FILE_PREFIX } from "./fingerprint.js";

/** The inputs that only a rebuild brings up to date. */
export function repositoryPart(files: InputHashes): InputHashes {
  const isOther = (path: string): boolean =>
    [HANK_FILE_PREFIX, `${DATA_DIR_NAME}/`].some((prefix) => path.startsWith(prefix)) ||
    [DIFF_FILE, META_FILE].includes(path);
  return Object.fromEntries(Object.entries(files).filter(([path]) => !isOther(path)));
}

/** The files that a checkpoint's change touches. The restore refuses a patch that git cannot read. */
export async function patchedPaths(store: Store, sha: string, env: Environment): Promise<string[]> {
  const patch = await store.readFile(sha, BRANCH.patch, Number.POSITIVE_INFINITY);
  if (!patch?.size) return [];
  // Inside a work tree, git would list only the files below its directory.
  const options = { cwd: "/", env: sealedGitEnv(env), input: patch.content };
  try {
    return (await gitRecords(["apply", "--numstat", "-z"], options)).map((line) => line.replace(/^\S+\t\S+\t/, ""));
  } catch (error) {
    if (error instanceof GitError) return [];
    throw error;
  }
}

const appliedFile = (layout: Layout): string => join(layout.stateDir, "applied");

/** `inputs` are the checkout's just after the change went into it. */
export function markApplied(layout: Layout, inputs: InputHashes): void {
  writeFileSync(appliedFile(layout), digest(inputs));
}

export function isAsApplied(layout: Layout, inputs: InputHashes): boolean {
  return existsSync(appliedFile(layout)) && readFileSync(appliedFile(layout), "utf8") === digest(inputs);
}
