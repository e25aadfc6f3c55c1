/** Decides whether this event gets a run, and what the run is for. */

import { UserError } from "../../base/user-error.js";
import { openerOf } from "../../github/change/branch.js";
import { connect, type GitHub } from "../../github/client.js";
import { namedCommits } from "../../github/commands.js";
import type { PullRequest } from "../../github/event.js";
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
import { hearingReplies } from "./findings.js";
import { reasonToSkipIssue } from "./issue.js";
import { takeLessons } from "./lessons.js";
import { checkMatrixInputs } from "./matrix.js";
import { runUnasked } from "./outsiders.js";
import { isOwnIssue } from "./posts.js";
import { skipEdit, skipOutsider } from "./standing.js";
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

async function admit(started: ActionStep, github: GitHub, conversation: Discussion | undefined): Promise<Conclusion> {
  const pullRequest = conversation?.pullRequest;
  const trust = decideTrust({
    event: started.event,
    pullRequest,
    openedByStranger: conversation?.openedByStranger,
    rehearse: started.inputs.rehearse,
    outsiders: started.inputs.outsiders,
    namedCommits: namedCommits(conversation?.requests ?? []),
  });
  const loaded = await loadSubject(started, pullRequest, trust);
  if ("problem" in loaded) {
    await tellSender(started, conversation, NO_SLUG, loaded.problem);
    return { status: "invalid" };
  }
  const step = hearingReplies(started, loaded.hank);
  const idle = step === started ? undefined : await reasonToSkip(step, conversation);
  if (idle) return skip(step, idle);
  const subject = await nameUse(step, { github, conversation, subject: loaded, trust });
  const admission = { github, conversation, subject, trust };
  if (trust.level === "refused") return skipOutsider(step, admission, trust);
  const standing = skipEdit(step, admission);
  if (standing) return standing;
  if (trust.level === "unasked") return runUnasked(step, admission);
  if (trust.level === "read-only") {
    step.runner.annotate("notice", trust);
    step.runner.summarise(problemMarkdown("Nothing is posted", trust, step.secrets));
  }

  if (step.event.issue) return admitIssue(step, admission, loaded.slug);
  // Anyone can copy our trailer or a branch's name, and must not get past a review by that.
  const delivers = trust.level === "own" && step.inputs.deliver !== "checkout";
  return pullRequest && delivers ? admitOwn(step, admission, pullRequest, loaded.slug) : execute(step, admission);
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
