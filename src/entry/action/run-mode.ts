/** Decides whether this event gets a run, and what the run is for. */

import { UserError } from "../../base/user-error.js";
import { openerOf } from "../../github/change/branch.js";
import { connect, type GitHub } from "../../github/client.js";
import { namedCommits } from "../../github/commands.js";
import { statusShown } from "../../github/comments.js";
import type { PullRequest } from "../../github/event.js";
import { failsOn } from "../../github/review/finding.js";
import { decideTrust } from "../../github/trust.js";
import { checkPrefix } from "../../store/checkpoint/branches.js";
import { isSlugOf } from "../../workspace/slug.js";
import { contextKinds } from "./context.js";
import {
  type Discussion,
  NO_COMMAND,
  NO_SLUG,
  readConversation,
  readIssue,
  reasonToSkip,
  tellSender,
} from "./conversation.js";
import { stampOfHead } from "./destination.js";
import { type Admission, execute } from "./execute.js";
import { reasonToSkipIssue } from "./issue.js";
import { takeLessons } from "./lessons.js";
import { checkMatrixInputs } from "./matrix.js";
import { isOwnIssue } from "./posts.js";
import { type ActionStep, type Conclusion, problemMarkdown, type Skip, skip, tokenOf } from "./step.js";
import { loadSubject } from "./subject.js";
import { nameUse } from "./use.js";

const ours = (what: string): Skip => ({ reason: "delivered", message: `this hank ${what}, so it does not run on it` });

export async function runMode(step: ActionStep): Promise<Conclusion> {
  step.runner.setOutputs({ whole: "false" });
  checkPrefix(step.inputs["checkpoint-prefix"]);
  checkMatrixInputs(step.inputs);
  const github = connect(step.event, tokenOf(step));
  const heard = await readConversation(step, github);
  const conversation = heard && (await takeLessons(step, github, heard));
  const idle = await reasonToSkip(step, conversation);
  if (idle) return skip(step, idle);

  try {
    return await admit(step, github, conversation);
  } catch (error) {
    if (error instanceof UserError) await tellSender(step, conversation, NO_SLUG, error);
    throw error;
  }
}

async function admit(step: ActionStep, github: GitHub, conversation: Discussion | undefined): Promise<Conclusion> {
  const pullRequest = conversation?.pullRequest;
  const trust = decideTrust({
    event: step.event,
    pullRequest,
    openedByStranger: conversation?.openedByStranger,
    rehearse: step.inputs.rehearse,
    namedCommits: namedCommits(conversation?.requests ?? []),
  });
  const loaded = await loadSubject(step, pullRequest, trust);
  if ("problem" in loaded) {
    await tellSender(step, conversation, NO_SLUG, loaded.problem);
    return { status: "invalid" };
  }
  const subject = await nameUse(step, { github, conversation, subject: loaded, trust });
  if (trust.level === "refused") {
    await tellSender(step, conversation, subject.slug, trust);
    return skipOutsider(step, trust, conversation, subject.slug);
  }
  if (trust.level === "read-only") {
    step.runner.annotate("notice", trust);
    step.runner.summarise(problemMarkdown("Nothing is posted", trust, step.secrets));
  }

  const admission = { github, conversation, subject, trust };
  if (step.event.issue) return admitIssue(step, admission, loaded.slug);
  // Anyone can copy our trailer or a branch's name, and must not get past a review by that.
  const delivers = trust.level === "own" && step.inputs.deliver !== "checkout";
  return pullRequest && delivers ? admitOwn(step, admission, pullRequest, loaded.slug) : execute(step, admission);
}

/** A gate stays shut until the commit has been reviewed, by a run that a writer asked for. */
function skipOutsider(step: ActionStep, refusal: Skip, conversation: Discussion | undefined, slug: string): Conclusion {
  const failOn = step.inputs["fail-on"];
  const judged = statusShown(conversation?.comments ?? [], slug)?.judged;
  const grade = judged?.commit === conversation?.pullRequest?.headSha ? judged?.grade : undefined;
  if (!failsOn(grade ?? "partial", failOn)) return skip(step, refusal);
  const problem = grade
    ? { message: `the review of this commit does not pass "fail-on: ${failOn}"`, remedy: "see the hank's comment" }
    : {
        message: `nobody has reviewed this commit, and "fail-on" is ${failOn}; ${refusal.message}`,
        remedy: `${refusal.remedy}; then re-run this job`,
      };
  step.runner.annotate("error", problem);
  step.runner.summarise(problemMarkdown("Failed", problem, step.secrets));
  return { status: "skipped", reason: refusal.reason, fails: true };
}

/** For a hank without `issue` in its context, an event on an issue is like any other that has no pull request. */
async function admitIssue(step: ActionStep, admission: Admission, hankSlug: string): Promise<Conclusion> {
  const { conversation, subject } = admission;
  if (!contextKinds(step, subject.hank).has("issue")) {
    if (step.event.commentId !== undefined) return skip(step, NO_COMMAND);
    if (await isOwnIssue(step, admission.github, hankSlug)) return skip(step, ours("wrote the issue"));
    return execute(step, { ...admission, conversation: undefined });
  }
  const idle = reasonToSkipIssue(step, conversation, subject.slug);
  if (!idle) return execute(step, admission);
  if (idle.remedy) await tellSender(step, conversation, subject.slug, idle);
  return skip(step, idle);
}

/** What a hank has delivered never starts it again. A command there goes on with the run that delivered it. */
async function admitOwn(
  step: ActionStep,
  admission: Admission,
  pullRequest: PullRequest,
  hankSlug: string,
): Promise<Conclusion> {
  const { github, conversation, subject, trust } = admission;
  const isCommand = step.event.commentId !== undefined;

  async function goOn(from: PullRequest | undefined, issue?: Discussion): Promise<Conclusion> {
    const earlier = await loadSubject(step, from, trust);
    const { slug, use } = subject;
    if (!("problem" in earlier)) return execute(step, { ...admission, subject: { ...earlier, slug, use }, issue });
    await tellSender(step, conversation, NO_SLUG, earlier.problem);
    return { status: "invalid" };
  }

  const opener = openerOf(pullRequest);
  if (opener && isSlugOf(hankSlug, opener.slug)) {
    if (isCommand && opener.issue && opener.slug !== subject.slug) return skip(step, NO_COMMAND);
    if (isCommand && opener.issue) return goOn(undefined, await readIssue(step, github, opener.issue));
    await tellSender(step, conversation, subject.slug, ours("opened the pull request"));
    return skip(step, ours("opened the pull request"));
  }
  const stamp = await stampOfHead(step, subject);
  if (!stamp) return execute(step, admission);
  return isCommand ? goOn({ ...pullRequest, headSha: stamp.base }) : skip(step, ours("made the head commit"));
}
