/** A case's files as a repository of their own, whose path says nothing of the case, and which holds none of its answers. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../base/digest.js";
import { makeParentsInside, removeTree } from "../../base/files/confined-files.js";
import { realPathOf } from "../../base/files/locations.js";
import { walk } from "../../base/files/select.js";
import { copyEntries } from "../../base/files/tree-copy.js";
import { git, gitText, sealedGitEnv } from "../../base/git/git.js";
import type { Host } from "../../base/host.js";
import { UsageError } from "../../base/user-error.js";
import type { Case } from "../../hank/cases.js";
import { programsIn } from "../../hank/flow/shell.js";
import { withheldAmong } from "../../sandbox/secrets/untracked-credentials.js";
import { versionsOfPrograms } from "../../store/results/conditions.js";
import { BASE_REF } from "../../workspace/pull-request.js";
import type { PullRequestSource } from "../../workspace/pull-request-source.js";
import { EXACT_BYTES, IDENTITY } from "../../workspace/repo-copy.js";
import { hashSource } from "../../workspace/source-hash.js";
import { listSource, type SourceTree } from "../../workspace/source-tree.js";

type CaseTree = Pick<SourceTree, "root" | "onDisk">;

export interface ListedCase extends Case {
  files: Record<"data" | "before" | "check", CaseTree>;
  /** Hashes of what the hank gets, and of the check and findings that score it. */
  inputs: string;
  scoring: string;
}

export async function listCase(one: Case, host: Host): Promise<ListedCase> {
  async function list(name: string): Promise<[CaseTree, [string, string][]]> {
    const root = realPathOf(join(one.dir, name));
    if (!existsSync(root)) return [{ root, onDisk: [] }, []];
    const listed = await listSource(root, { env: host.env, excluded: [], ignored: "omit" });
    const withheld = new Set(await withheldAmong(root, listed.onDisk, { host }));
    const tree = { ...listed, onDisk: listed.onDisk.filter(({ path }) => !withheld.has(join(root, path))) };
    return [tree, [...(await hashSource(tree, host.env)).hashes].sort()];
  }
  const [[data, ofData], [before, ofBefore], [check, ofCheck]] = [
    await list("data"),
    await list("before"),
    await list("check"),
  ];
  const now = new Map(ofData);
  const isChange =
    one.pullRequest?.added?.some((path) => now.has(path)) || ofBefore.some(([path, hash]) => now.get(path) !== hash);
  if (one.pullRequest && !isChange)
    throw new UsageError(
      `the pull request of the case ${one.name} changes nothing`,
      "put the old versions of its files in before/",
    );
  const programs = versionsOfPrograms(programsIn(one.check ?? ""), host.env.PATH);
  return {
    ...one,
    files: { data, before, check },
    inputs: digest([ofData, ofBefore, one.pullRequest]),
    scoring: digest([one.check, one.checkSeconds, ofCheck, programs, one.findings]),
  };
}

/** One commit, or for a pull request two. The same files give the same commits on every machine. */
export async function stageCase(one: ListedCase, checkout: string, { env }: Host): Promise<PullRequestSource> {
  const { files, pullRequest } = one;
  const gitDir = join(checkout, ".git");
  const options = {
    cwd: checkout,
    env: { ...sealedGitEnv(env), ...IDENTITY, GIT_DIR: gitDir, GIT_WORK_TREE: checkout },
  };
  async function commit(title: string, ref: string, parent?: string): Promise<string> {
    await git(["add", "--all", "--force"], options);
    const tree = await gitText(["write-tree"], options);
    const sha = await gitText(["commit-tree", "-m", title, ...(parent ? ["-p", parent] : []), tree], options);
    await git(["update-ref", ref, sha], options);
    return sha;
  }

  removeTree(checkout);
  await layOver(checkout, files.data);
  await git(["init", "--quiet", "--template=", "--initial-branch=main"], options);
  mkdirSync(join(gitDir, "info"));
  writeFileSync(join(gitDir, "info/attributes"), EXACT_BYTES);
  if (!pullRequest) {
    const headSha = await commit("Base", "HEAD");
    await git(["update-ref", BASE_REF, headSha], options);
    return { checkout, gitDir, headSha, tree: headSha, mergeBase: headSha };
  }

  const { title = "A change", body = "", added = [] } = pullRequest;
  for (const path of added) removeTree(join(checkout, path));
  await layOver(checkout, files.before);
  const mergeBase = await commit("Base", BASE_REF);
  for (const { path } of walk(checkout, (path) => path !== ".git" && !path.includes("/")))
    removeTree(join(checkout, path));
  await layOver(checkout, files.data);
  const headSha = await commit(title || "A change", "HEAD", mergeBase);
  return {
    checkout,
    gitDir,
    headSha,
    tree: headSha,
    mergeBase,
    meta: { title, body, baseRef: "main", headRef: "change" },
  };
}

/** Replaces whatever is in the way, and writes through no link, which an agent may have left there. */
export async function layOver(target: string, { root, onDisk }: CaseTree): Promise<void> {
  const leaves = onDisk.filter(({ kind }) => kind !== "directory");
  mkdirSync(target, { recursive: true });
  for (const { path } of leaves) removeTree(makeParentsInside(target, path, "replace"));
  await copyEntries(root, leaves, target);
}
