/** Gives this use of a hank a slug that no other has. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { digest, slowDigest } from "../../base/digest.js";
import { statInside } from "../../base/files/confined-files.js";
import { oneLine } from "../../base/gate/log.js";
import { ClientError } from "../../base/git/clone.js";
import { UserError } from "../../base/user-error.js";
import { branchStem, openerOf } from "../../github/change/branch.js";
import { statusShown } from "../../github/comments.js";
import { explainFault, FEATURES } from "../../github/faults.js";
import { findOpenPullRequest } from "../../github/pulls.js";
import { updateList } from "../../github/shared-list.js";
import {
  assignSuffix,
  type HankUse,
  hankUse,
  isCommand,
  isDispatch,
  type Newcomer,
  suffixesOnBranches,
  suffixFor,
  twinOf,
} from "../../github/uses/assign.js";
import { chosenParams } from "../../hank/params.js";
import { isSlugOf, withSuffix } from "../../workspace/slug.js";
import { contextKinds } from "./context.js";
import { titleOf } from "./deliver.js";
import type { Admission } from "./execute.js";
import { originOf } from "./origin.js";
import type { ActionStep } from "./step.js";
import type { Subject } from "./subject.js";

interface Naming {
  suffix: string;
  /** Goes into the marker of the comment, where no list records the use. */
  id?: string;
  onBranches?: string[];
}

export async function nameUse(step: ActionStep, admission: Admission): Promise<Subject> {
  const { event, inputs, runner } = step;
  const { subject } = admission;
  const use = useOf(step, admission);
  if (!event.workflow && !event.job && !isDispatch(use)) return subject;

  const mayPush = inputs.checkpoints || inputs.deliver !== "checkout";
  const listed = mayPush ? await suffixByList(step, admission, use) : undefined;
  const { suffix, id, onBranches }: Naming = listed ?? suffixByComments(step, admission, use);
  const slug = withSuffix(subject.slug, suffix);
  if (suffix) runner.log(`Another use of this hank has the name ${subject.slug}, so this one is ${slug}.`);
  return { ...subject, slug, use: id, branchSlugs: onBranches?.map((other) => withSuffix(subject.slug, other)) };
}

function useOf(step: ActionStep, { conversation, subject }: Admission): Newcomer {
  const { event, host, inputs } = step;
  const pullRequest = conversation?.pullRequest;
  const opener = pullRequest && openerOf(pullRequest);
  const isForIssue = pullRequest
    ? opener?.issue !== undefined && isSlugOf(subject.slug, opener.slug)
    : event.issue !== undefined && contextKinds(step, subject.hank).has("issue");
  // Whoever gives a key says which use is meant.
  const { workflow, job, leg } = inputs.key
    ? { workflow: "", job: "", leg: [] }
    : { workflow: event.workflowFile ?? event.workflow ?? "", job: event.job ?? "", leg: event.matrixValues };
  const isFollower = inputs.shard !== undefined || inputs.mode === "join";
  const params = chosenParams(subject.hank.params);
  const task = Object.keys(params).length > 0 ? [inputs.instructions, params] : inputs.instructions;
  return {
    id: digest([workflow, job, leg]),
    scope: isForIssue ? "issue" : pullRequest ? "pr" : "ref",
    event: event.commentId === undefined ? event.name : "command",
    workflow,
    job,
    isListed: hasJob(host.cwd, { workflow, job }),
    task: task ? slowDigest(task, 8) : "",
    run: task ? event.order[0] : 0,
    role: isFollower ? "follower" : inputs.mode === "split" ? "split" : undefined,
  };
}

function hasJob(checkout: string, { workflow, job }: Pick<HankUse, "workflow" | "job">): boolean {
  if (!workflow.startsWith(".github/") || !statInside(checkout, workflow)?.isFile()) return false;
  const keys = readFileSync(join(checkout, workflow), "utf8").matchAll(/^ +["']?([\w-]+)["']? *:/gm);
  return [...keys].some(([, key]) => key === job);
}

/** Absent where the list cannot say. */
async function suffixByList(step: ActionStep, admission: Admission, use: Newcomer): Promise<Naming | undefined> {
  const { host, inputs, scratchDir } = step;
  const { slug } = admission.subject;
  // An event on an issue has no conversation unless a writer asked for a run.
  const isAsked = use.scope !== "issue" || admission.conversation !== undefined;
  const mayWrite = isAsked && !step.event.mergeGroup && ["own", "named", "unasked"].includes(admission.trust.level);
  const isGone = (other: HankUse): boolean => use.isListed && other.isListed && !hasJob(host.cwd, other);
  const list = {
    ref: `refs/hank-uses/${slug}`,
    file: "uses.json",
    entry: hankUse,
    subject: "Record a use of the hank",
  };
  let naming: Naming | undefined;
  try {
    const request = { env: host.env, remote: await originOf(step), dir: join(scratchDir, "uses") };
    await updateList(list, request, async (uses) => {
      const isUnclaimed = !uses.some((other) => other.scope === use.scope && other.suffix === "");
      const isSlugTaken = isUnclaimed && isDispatch(use) && (await hasOtherProposal(step, admission));
      const assigned = assignSuffix(uses, use, { isGone, isSlugTaken });
      naming = { suffix: assigned.suffix, onBranches: suffixesOnBranches(uses, use) };
      return mayWrite ? assigned.uses : uses;
    });
    return naming;
  } catch (error) {
    if (!(error instanceof ClientError)) throw error;
    if (inputs.deliver !== "pull-request") return naming?.suffix ? naming : undefined;
    throw new UserError(
      `could not update ${list.ref}, which says whose pull request is whose: ${oneLine(error.message, 300)}`,
      'check that the workflow\'s permissions have "contents: write", then re-run the job',
    );
  }
}

/** Release 1.0 gave every dispatch the same pull request, titled for the first. */
async function hasOtherProposal(step: ActionStep, { github, subject }: Admission): Promise<boolean> {
  if (step.inputs.deliver !== "pull-request") return false;
  const open = await findOpenPullRequest(github, branchStem({ ref: step.event.ref }, subject.slug)).catch((error) => {
    throw explainFault(error, FEATURES.proposal);
  });
  return open !== undefined && !open.title.includes(titleOf(step, subject));
}

/** A job that pushes nothing has only the comments to go by. */
function suffixByComments({ event }: ActionStep, { conversation, subject }: Admission, newcomer: Newcomer): Naming {
  const shownAs = (suffix: string): ReturnType<typeof statusShown> =>
    statusShown(conversation?.comments ?? [], withSuffix(subject.slug, suffix));
  const apart = (use: Newcomer): { suffix: string; id: string } => ({ suffix: suffixFor(use), id: idOf(use) });
  const idOf = ({ id }: Newcomer): string => digest([subject.slug, id]);

  const known = [twinOf(newcomer), newcomer].find((use) => shownAs(suffixFor(use)));
  if (known) return apart(known);
  const holder = shownAs("");
  const isFollowUp = isCommand(newcomer) || event.mergeGroup !== undefined;
  if (!holder?.use) return { suffix: "", id: isFollowUp ? undefined : idOf(newcomer) };
  if (holder.use !== idOf(newcomer)) return isFollowUp ? { suffix: "", id: holder.use } : apart(newcomer);
  const isSecondStep = newcomer.task !== "" && holder.order.join() === event.order.join();
  return isSecondStep ? apart(twinOf(newcomer)) : { suffix: "", id: holder.use };
}
