/** Turns a run's change into commits for a branch, on top of whatever people have done there. */

import { shortSha, someOf } from "../../base/format.js";
import { ClientError, type Clone, startClone } from "../../base/git/clone.js";
import type { Remote } from "../../base/git/git.js";
import type { Environment } from "../../base/host.js";
import { once } from "../../base/memoized.js";
import { messageOf, UserError } from "../../base/user-error.js";
import type { GitHub } from "../client.js";
import { explainFault, FEATURES, isApiError } from "../faults.js";
import { isOnlyDelivered, LINEAGE_DEPTH, lineageLog, Outdated } from "./lineage.js";
import { publish } from "./publish.js";
import { explainGitFault, hasMoved, isRefusal } from "./push-faults.js";
import { type DeliveryStamp, stampIn, trailerOf } from "./stamp.js";

export interface ChangeRequest {
  github: GitHub;
  env: Environment;
  remote: Remote;
  /** An empty directory for this call alone. */
  dir: string;
  branch: string;
  /** For a branch of ours: the one that it is to be merged into, and is made from. Otherwise `branch` must exist. */
  into?: string;
  /** For a person's branch: the base of its pull request, whose rules the commit must meet too. */
  pullBase?: string;
  stamp: DeliveryStamp;
  subject: string;
  /** The whole change, as a checkpoint has it. */
  patchAt(checkpoint: string): Promise<Buffer | undefined>;
  /** For a commit for each: the tasks that were finished after this checkpoint, or all of them, oldest first. */
  tasksSince?(checkpoint: string | undefined): Promise<FinishedTask[]>;
  /** Throws if the change may not touch these paths. */
  permit(paths: string[]): void;
}

export interface FinishedTask {
  checkpoint: string;
  subject: string;
}

export interface CommitOutcome {
  /** The new head. Absent where the branch needed nothing. */
  sha?: string;
  /** Whether the branch exists now. */
  hasBranch: boolean;
  /** The files that conflict with `into`, so that the branch was made from the run's own starting commit. */
  conflicts: string[];
}

type ChangeInClone = ChangeRequest & Clone;
type Fetching = Pick<ChangeInClone, "online" | "remote" | "fetched">;

const ATTEMPTS = 3;
/** Our last commit is usually the head, or just below it. */
const DEPTHS = [1, 16, 256];
const NAMES_SHOWN = 10;

class Conflict extends UserError {
  constructor(
    branch: string,
    readonly paths: string[],
  ) {
    super(
      `the change does not apply to ${branch}, where others have changed the same lines of ${someOf(paths, NAMES_SHOWN)}`,
      "take what you need from changes.patch in the artifact",
    );
  }
}

export async function commitChange(request: ChangeRequest): Promise<CommitOutcome> {
  const work = { ...request, ...(await startClone(request.dir, request.remote, request.env)) };
  const prepare = once(async () => {
    await fetchCommit(work, request.stamp.base);
    const change = await rebuild(work, request.stamp);
    await checkPaths(work, change);
    return change;
  });
  return whileBranchMoves(request.branch, async () => pushOnce(work, await prepare()));
}

/** Tries again where someone else pushed first, and explains what git or GitHub refuses. */
export async function whileBranchMoves<T>(branch: string, push: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await push();
    } catch (error) {
      if (hasMoved(error) && attempt < ATTEMPTS) continue;
      if (error instanceof ClientError || isRefusal(error)) throw explainGitFault(branch, messageOf(error));
      throw isApiError(error) ? explainFault(error, FEATURES.commit) : error;
    }
  }
}

async function pushOnce(work: ChangeInClone, change: string): Promise<CommitOutcome> {
  const { git, branch, subject, stamp } = work;
  const existing = await headOf(work, branch);
  const footing = existing ? await addTo(work, existing, change) : await begin(work, change);
  const { parent, tree, conflicts } = footing;
  const parentTree = await git.revparse(`${parent}^{tree}`);
  if (tree === parentTree) return { hasBranch: existing !== undefined, conflicts };

  const steps = [...(await taskSteps(work, footing)), { tree, subject, checkpoint: stamp.checkpoint }];
  const changing = steps.filter(({ tree }, index) => tree !== (steps[index - 1]?.tree ?? parentTree));
  const commits = changing.map(({ tree, subject, checkpoint }, index) => {
    // The head stands for the whole delivery, even where it is the last task's.
    const trailer = trailerOf(index === changing.length - 1 ? stamp : { ...stamp, checkpoint });
    return { tree, message: `${subject}\n\n${trailer}\n` };
  });
  const mergesInto = work.into ?? work.pullBase;
  const sha = await publish({ ...work, mergesInto }, { parent, isNewBranch: !existing, commits });
  return { sha, hasBranch: true, conflicts };
}

/** Where a change goes, and how it looks there. */
interface Footing {
  parent: string;
  /** With the whole change. */
  tree: string;
  /** The same for the change as it stood earlier. */
  treeWith(change: string): Promise<string>;
  /** What the branch already has. */
  last?: DeliveryStamp;
  conflicts: string[];
}

/**
 * The branch as each task left it. A state that could not be delivered by itself, as with a secret or a protected file
 * that a later task took out again, gets no commit, and its work goes into the next one.
 */
async function taskSteps(
  work: ChangeInClone,
  { treeWith, last }: Footing,
): Promise<(FinishedTask & { tree: string })[]> {
  const steps = [];
  for (const task of (await work.tasksSince?.(last?.checkpoint)) ?? []) {
    try {
      const change = await rebuild(work, { ...work.stamp, checkpoint: task.checkpoint });
      await checkPaths(work, change);
      steps.push({ ...task, tree: await treeWith(change) });
    } catch (error) {
      // A reused task's patch was made for an earlier commit, and may not apply.
      if (!(error instanceof UserError || error instanceof ClientError)) throw error;
    }
  }
  return steps;
}

/** A conflict does not keep a pull request from opening: GitHub shows it, and a person resolves it there. */
async function begin(work: ChangeInClone, change: string): Promise<Footing> {
  const head = work.into && (await headOf(work, work.into));
  if (!head)
    throw new UserError(`the change has nowhere to go, because the branch ${work.into ?? work.branch} is gone`);
  const on = async (parent: string, conflicts: string[]): Promise<Footing> => {
    const treeWith = (commit: string): Promise<string> => pick(work, commit, parent);
    return { parent, tree: await treeWith(change), treeWith, conflicts };
  };
  try {
    return await on(head, []);
  } catch (error) {
    if (!(error instanceof Conflict)) throw error;
    return on(work.stamp.base, error.paths);
  }
}

/** Only what differs from our last delivery is applied, so what people have done on the branch since then stays. */
async function addTo(work: ChangeInClone, head: string, change: string): Promise<Footing> {
  const last = await lastDelivery(work, head);
  await refuseOutdated(work, head, last);
  // Both changes are put on one base, or their difference would also hold all that lies between the two bases.
  const { base } = work.stamp;
  if (last) await fetchCommit(work, last.base);
  const delivered = last && (await commitTree(work, await pick(work, await rebuild(work, last), base), base));
  const treeWith = async (commit: string): Promise<string> =>
    pick(work, delivered ? await commitTree(work, `${commit}^{tree}`, delivered) : commit, head);
  return { parent: head, tree: await treeWith(change), treeWith, last, conflicts: [] };
}

/** A change is for the commit that it was made from. */
async function refuseOutdated(work: ChangeInClone, head: string, last: DeliveryStamp | undefined): Promise<void> {
  const { git, branch, into, stamp } = work;
  if (!into) {
    // `lastDelivery` has fetched as far as the base, or as our last commit.
    if (last) await fetchCommit(work, head, LINEAGE_DEPTH);
    if (isOnlyDelivered(await git.raw(lineageLog(head)), stamp.base)) return;
    throw new Outdated(
      `the change was made for ${shortSha(stamp.base)}, but ${branch} has moved on to ${shortSha(head)}`,
      `if no run has started for that commit, comment "/hank run ${head}"`,
    );
  }
  // After a force-push back to an older commit, that one is the newest.
  if (!last || last.base === stamp.base || (await headOf(work, into)) === stamp.base) return;
  await fetchCommit(work, last.base, LINEAGE_DEPTH);
  if (!(await git.raw("rev-list", "--first-parent", last.base, "--")).includes(stamp.base)) return;
  throw new Outdated(`${branch} already has the change for ${shortSha(last.base)}, a newer commit than this run's`);
}

/** On a person's branch, a delivery from another base is already part of what this run started from. */
async function lastDelivery(work: ChangeInClone, head: string): Promise<DeliveryStamp | undefined> {
  const { slug, base } = work.stamp;
  for (const depth of DEPTHS) {
    await fetchCommit(work, head, depth);
    const log = await work.git.raw("log", "--first-parent", "-z", "--format=%H %B", head, "--");
    for (const entry of log.split("\0")) {
      if (entry.startsWith(base)) return undefined;
      const stamp = stampIn(entry, slug);
      if (stamp) return work.into || stamp.base === base ? stamp : undefined;
    }
  }
  return undefined;
}

/** A commit that holds just this change, on the commit that the agents started from. */
async function rebuild(work: ChangeInClone, { base, checkpoint }: DeliveryStamp): Promise<string> {
  const { git, fed } = work;
  const patch = await work.patchAt(checkpoint);
  if (!patch) {
    throw new UserError(
      `${work.branch} holds an earlier delivery, and its checkpoint ${shortSha(checkpoint)} is gone, so the difference is unknown`,
      "merge or close that pull request, and delete its branch",
    );
  }
  await git.raw("reset", "--quiet", "--hard", base);
  if (patch.length > 0) {
    // Through the work tree, so that git converts line endings as it does for a person.
    await fed(patch).raw("apply", "--whitespace=nowarn");
    const paths = (await fed(patch).raw("apply", "--numstat", "-z")).replace(/(?<=^|\0)\S+\t\S+\t/g, "");
    await fed(paths).raw("update-index", "--add", "--remove", "--replace", "-z", "--stdin");
  }
  return commitTree(work, (await git.raw("write-tree")).trim(), base);
}

async function checkPaths({ git, fed, permit, stamp }: ChangeInClone, change: string): Promise<void> {
  const paths = await git.raw("diff-tree", "-r", "-z", "--name-only", stamp.base, change);
  if (!paths) return;
  permit(paths.split("\0").slice(0, -1));
  const attributes = await fed(paths).raw("check-attr", "-z", "--stdin", "filter");
  const filtered = [...attributes.matchAll(/([^\0]+)\0filter\0(?!unspecified\0|unset\0)/g)].map(
    ([, path = ""]) => path,
  );
  if (filtered.length === 0) return;
  throw new UserError(
    `the change was not delivered: ${someOf(filtered, NAMES_SHOWN)} must pass a git filter, such as LFS, and we run none`,
    "apply changes.patch from the artifact in your own clone",
  );
}

/** The tree that results from cherry-picking `commit` onto `onto`. */
async function pick({ git, branch }: ChangeInClone, commit: string, onto: string): Promise<string> {
  await git.raw("reset", "--quiet", "--hard", onto);
  try {
    await git.raw("cherry-pick", "--no-commit", commit);
  } catch (error) {
    const unmerged = await git.raw("diff", "--name-only", "-z", "--diff-filter=U");
    throw unmerged ? new Conflict(branch, unmerged.split("\0").slice(0, -1)) : error;
  }
  return (await git.raw("write-tree")).trim();
}

async function commitTree({ fed }: ChangeInClone, tree: string, parent: string): Promise<string> {
  return (await fed("draft").raw("commit-tree", "-p", parent, tree)).trim();
}

/** Fetches the branch, if it exists. */
export async function headOf(work: Fetching, branch: string): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const listed = await work.online.listRemote(["--", work.remote.url, ref]);
  const head = listed
    .split("\n")
    .find((line) => line.endsWith(`\t${ref}`))
    ?.split("\t")[0];
  if (head) await fetchCommit(work, head);
  return head;
}

async function fetchCommit({ online, remote, fetched }: Fetching, sha: string, depth = 1): Promise<void> {
  if (depth === 1 && fetched.has(sha)) return;
  // A ref for each, so that the server sends only what the earlier fetches lack.
  const flags = ["--no-tags", "--no-recurse-submodules", `--depth=${depth}`];
  await online.raw("fetch", ...flags, "--", remote.url, `${sha}:refs/fetched/${sha}`);
  fetched.add(sha);
}
