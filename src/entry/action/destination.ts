import { repositoryGit } from "../../base/files/repository.js";
import { gitText } from "../../base/git/git.js";
import { UserError } from "../../base/user-error.js";
import { branchStem } from "../../github/change/branch.js";
import { isOnlyDelivered, lineageLog } from "../../github/change/lineage.js";
import { type DeliveryStamp, stampIn } from "../../github/change/stamp.js";
import type { PullRequest } from "../../github/event.js";
import type { BranchOwner } from "../../store/checkpoint/branches.js";
import { headGit } from "../../workspace/source-tree.js";
import type { ActionStep } from "./step.js";
import type { Subject } from "./subject.js";

/** Where a finished run's change goes. */
export interface ChangeTarget {
  /** The commit that the agents start from. */
  base: string;
  /** The branch that gets the commit or, with `stem`, the one that the pull request is opened against. */
  branch: string;
  /** How the name of our own branch begins. */
  stem?: string;
  /** The base of the run's own pull request. */
  pullBase?: string;
}

/** Before anything is spent. */
export function checkDeliverInput({ event, inputs }: ActionStep, pullRequest: PullRequest | undefined): void {
  if (inputs.deliver !== "checkout" && event.mergeGroup) {
    throw new UserError(
      `"deliver: ${inputs.deliver}" has nowhere to deliver to in a merge queue`,
      'use "deliver: checkout" on merge_group, or leave that event out',
    );
  }
  if (inputs.deliver !== "checkout" && inputs.workspace !== "repo") {
    throw new UserError(`"deliver: ${inputs.deliver}" needs a change to deliver`, 'add "workspace: repo"');
  }
  if (inputs.deliver === "checkout" && inputs["deliver-commits"] === "tasks") {
    throw new UserError(
      '"deliver: checkout" makes no commits for "deliver-commits: tasks"',
      'set "deliver" to commit or pull-request',
    );
  }
  if (inputs.deliver === "commit" && !pullRequest) {
    throw new UserError(
      '"deliver: commit" adds a commit to a pull request, and this run is not for one',
      'use "deliver: pull-request"',
    );
  }
}

export async function destinationOf(
  step: ActionStep,
  owner: BranchOwner,
  { slug, source }: Subject,
  pullRequest: PullRequest | undefined,
): Promise<ChangeTarget> {
  const stem = step.inputs.deliver === "pull-request" ? branchStem(owner, slug) : undefined;
  if (pullRequest)
    return {
      base: source?.headSha ?? pullRequest.headSha,
      branch: pullRequest.headRef,
      stem,
      pullBase: pullRequest.baseRef,
    };
  const checkout = await checkedOut(step);
  return { base: source?.headSha ?? checkout.commit, branch: checkout.branch, stem };
}

/** A workflow may check out another branch than the event's. A tag, or a bare commit, has none. */
export async function checkedOut({ host, event }: ActionStep): Promise<{ commit: string; branch: string }> {
  const names = ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"];
  const [commit = "", head = ""] = (await gitText(names, repositoryGit(host.cwd, host.cwd, host.env))).split("\n");
  const ref = [head, event.ref].find((name) => name.startsWith("refs/heads/"));
  return { commit, branch: ref?.slice("refs/heads/".length) ?? event.defaultBranch };
}

/** Present where the pull request's head is a commit that this hank delivered, and that nobody has rewritten. */
export async function stampOfHead({ host }: ActionStep, { slug, source }: Subject): Promise<DeliveryStamp | undefined> {
  if (!source) return undefined;
  const repository = headGit(source, host.env);
  const stamp = stampIn(await gitText(["log", "-1", "--format=%B", source.headSha, "--"], repository), slug);
  return stamp && isOnlyDelivered(await gitText(lineageLog(source.headSha), repository), stamp.base)
    ? stamp
    : undefined;
}
