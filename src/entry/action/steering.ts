import { shortSha } from "../../base/format.js";
import { oneLine } from "../../base/gate/log.js";
import { messageOf, UserError } from "../../base/user-error.js";
import { branchStem, openerOf } from "../../github/change/branch.js";
import type { GitHub } from "../../github/client.js";
import type { Command } from "../../github/command-syntax.js";
import { commandPrefix, pendingFor } from "../../github/commands.js";
import { waitsShown } from "../../github/comments.js";
import { gatherFeedback } from "../../github/context/feedback.js";
import { explainFault, FEATURES, isApiError } from "../../github/faults.js";
import { findOpenPullRequest } from "../../github/pulls.js";
import { listReviewThreads } from "../../github/review-threads.js";
import { byTime, listReviewRemarks } from "../../github/reviews.js";
import { type Comment, precedes } from "../../github/thread.js";
import { codonsOf, type Hank } from "../../hank/hank.js";
import { hasFindings } from "../../report/findings.js";
import type { Execution } from "../../run/execution.js";
import type { BranchOwner } from "../../store/checkpoint/branches.js";
import { byCodon } from "../../store/checkpoint/codon-commits.js";
import { withFeedbackPictures } from "./context.js";
import { type Discussion, refuse } from "./conversation.js";
import type { PullRequestReview } from "./review.js";
import type { ActionStep } from "./step.js";

const SHORTEST_COMMIT_PREFIX = 7;
const LONGEST_REFUSAL = 1000;

export interface SteeredExecution {
  github: GitHub;
  hank: Hank;
  /** It lies in this repository, so people here can edit it. */
  isOwnHank: boolean;
  slug: string;
  owner: BranchOwner;
  execution: Execution;
  /** Where the commands are. */
  conversation: Discussion;
  /** Where the run reports. That is another conversation when the commands are on a pull request that it opened. */
  home: Discussion;
  /** Absent on an issue. */
  review?: PullRequestReview;
}

/** Handles every command that no run has handled yet, in order. Returns those that it carried out. */
export async function obeyCommands(step: ActionStep, target: SteeredExecution): Promise<Command[]> {
  const { event, inputs, runner } = step;
  const { slug, execution, conversation } = target;
  // Without the branch, nothing records which earlier commands were handled.
  const requests = conversation.requests.filter(({ comment }) => inputs.checkpoints || comment.id === event.commentId);
  const obeyed: Command[] = [];

  const opener = conversation.pullRequest && openerOf(conversation.pullRequest)?.slug;
  const isHandled = (comment: Comment): boolean => {
    const { commentId, thread } = placeOf(comment, target);
    return commentId <= ((thread ? execution.state?.lastCommandOn?.[thread] : execution.state?.lastCommand) ?? 0);
  };
  const open = requests.filter(({ comment }) => !isHandled(comment));

  for (const { comment, commands } of pendingFor(slug, open, conversation.comments, opener)) {
    try {
      for (const command of commands) {
        runner.log(`${comment.author}: ${command.verb}: ${await obey(step, command, comment, target)}`);
        obeyed.push(command);
      }
      await conversation.thread.react(comment).catch((error) => runner.log(`no reaction: ${messageOf(error)}`));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const refusal = { message: oneLine(step.secrets.redact(error.message), LONGEST_REFUSAL), remedy: error.remedy };
      runner.annotate("warning", { ...refusal, message: `refused a command by ${comment.author}: ${refusal.message}` });
      // The reply is record enough. A commit would take the branch from a run that is still at work.
      if (await refuse(step, conversation, { slug, comment }, refusal)) continue;
    }
    if (!isHandled(comment)) await execution.acknowledge(placeOf(comment, target));
  }
  return obeyed;
}

/**
 * Comment ids rise across a repository, so one mark for two conversations would pass over a command that waits in the
 * other. Reviews have a mark of their own too.
 */
function placeOf(
  { id, review }: Comment,
  { conversation, home }: SteeredExecution,
): { commentId: number; thread?: string } {
  if (review) return { commentId: review.turn, thread: `${conversation.number}/reviews` };
  return { commentId: id, thread: conversation === home ? undefined : String(conversation.number) };
}

async function obey(step: ActionStep, command: Command, comment: Comment, target: SteeredExecution): Promise<string> {
  const { execution, home, review } = target;
  const origin = { by: comment.author, ...placeOf(comment, target) };
  const illustrated = async (text: string): Promise<string> =>
    (await withFeedbackPictures(step, target.github, text)).text;
  switch (command.verb) {
    case "invalid":
      throw new UserError(command.problem, command.isSentence && howToSay(target));
    case "ask":
      if (!review?.setting.answers) throw new UserError("this hank answers no questions here", howToSay(target));
      return review.ask(comment).catch(explainThreads);
    case "dismiss":
      if (!review || !hasFindings(target.hank)) throw new UserError("this hank has no findings here");
      return review.dismiss(command.ids, comment).catch(explainThreads);
    case "remember":
      throw new Error("a lesson is taken out before the run");
    case "retry":
      return "going on from the last checkpoint";
    case "run":
      if (!home.pullRequest) throw new UserError('"run" is for a pull request\'s own commits', 'use "/hank retry"');
      return `running ${requireHead(command.argument, home.pullRequest.headSha)}`;
    case "approve":
      return execution.steer({ action: "approve", checkpoint: pauseSeenBy(comment, target) }, origin);
    case "answer":
      pauseSeenBy(comment, target);
      return execution.steer({ action: "answer", text: await illustrated(command.argument) }, origin);
    case "revise": {
      if (!mayTakeFeedback(target))
        throw new UserError("this hank takes no feedback", howToSay(target) ?? PUSH_INSTEAD);
      pauseSeenBy(comment, target);
      const text = await feedbackOf(step, comment, command.argument, target);
      if (text === undefined) return "earlier feedback holds it";
      return execution.steer({ action: "revise", text: await illustrated(text) }, origin);
    }
    case "skip":
      return execution.steer({ action: "skip", id: command.argument }, origin);
    case "rollback":
      return execution.steer({ action: "rollback", target: command.argument }, origin);
    case "restart":
      await review?.restart();
      // Without checkpoints every run starts afresh, and only the findings are left to settle.
      if (!execution.state && review?.setting.remembers) return "started over";
      return execution.steer({ action: "restart" }, origin);
  }
}

const PUSH_INSTEAD = 'push a change, or say what you want in the workflow\'s "instructions"';

/** The command that takes a person's own words, if the hank would accept one now. */
function howToSay({ hank, slug, execution: { state }, conversation, review }: SteeredExecution): string | undefined {
  const begin = (purpose: string, verb: string): string =>
    `to ${purpose} in your own words, begin with "${commandPrefix(slug, conversation.comments)} ${verb}"`;
  const isRevisable = state?.status === "completed" && codonsOf(hank).some(({ ci }) => ci.revise);
  if (state?.pause?.reason === "question") return begin("answer its question", "answer");
  if (state?.pause?.reason === "approval" || isRevisable) return begin("ask for a change", "revise");
  return review?.setting.answers ? begin("ask about the review or object to it", "ask") : undefined;
}

/** The advice to add `revise` to the sidecar is only for someone who has one, and does not mean to talk to a reviewer. */
function mayTakeFeedback({ hank, review, isOwnHank }: SteeredExecution): boolean {
  return codonsOf(hank).some(({ ci }) => ci.revise || ci.approval) || (isOwnHank && !review?.setting.answers);
}

function explainThreads(error: unknown): never {
  throw isApiError(error) ? explainFault(error, FEATURES.readThreads) : error;
}

/** What writers have said of the result, in comments or in a review, is part of the feedback. */
async function feedbackOf(
  { inputs, secrets }: ActionStep,
  command: Comment,
  text: string,
  { github, slug, owner, execution, conversation }: SteeredExecution,
): Promise<string | undefined> {
  const { comments, thread, isWriter } = conversation;
  const shown = comments.findLast(
    ({ marker }) => (marker?.kind === "status" || marker?.kind === "waiting") && marker.slug === slug,
  );
  const since = comments.filter((comment) => !shown || precedes(shown, comment));
  const wasGiven = (passage: string): boolean =>
    (execution.state?.feedback ?? []).some((given) => `${given.text}\n\n`.includes(`${secrets.redact(passage)}\n\n`));
  try {
    const opened = inputs.deliver === "pull-request" && (await findOpenPullRequest(github, branchStem(owner, slug)));
    const reviewed = (!command.review && opened) || conversation.pullRequest;
    const remarks = byTime(since, reviewed ? await listReviewRemarks(github, reviewed.number) : []);
    const threads = reviewed ? await listReviewThreads(github, reviewed.number, thread) : [];
    return await gatherFeedback({ command, text, remarks, threads, isWriter, wasGiven });
  } catch (error) {
    throw explainFault(error, FEATURES.readThreads);
  }
}

function requireHead(named: string, head: string): string {
  if (named.length >= SHORTEST_COMMIT_PREFIX && head.startsWith(named.toLowerCase())) return head;
  throw new UserError(`"${named}" is not the pull request's head commit`, `read ${head}, then name that commit`);
}

/** The checkpoint that the execution waits at, provided that it is the one this comment's author was shown. */
function pauseSeenBy(comment: Comment, { slug, execution, home }: SteeredExecution): string | undefined {
  const checkpoint = execution.state?.pause?.checkpoint;
  if (!checkpoint) return undefined;
  const waits = waitsShown(home.comments, slug);
  const { commits = [], listed } = byCodon(execution.store.line).at(-1) ?? {};
  const savedAt = (listed?.in ?? commits.find(({ sha }) => sha === checkpoint))?.time ?? "";
  // Where the pause was never announced, as under `comment: false`, only the time tells what could have been seen.
  const wasSeen = waits.some((wait) => wait.checkpoint === checkpoint)
    ? waits.findLast((wait) => precedes(wait.comment, comment))?.checkpoint === checkpoint
    : Date.parse(comment.createdAt) >= Date.parse(savedAt);
  if (wasSeen) return checkpoint;
  throw new UserError(
    `the hank now waits at ${shortSha(checkpoint)}, which had not been shown when this was written`,
    "read the newest result, then comment again",
  );
}
