import { shortSha } from "../format.js";
import { canWrite, type GitHub, getPullRequest } from "../github/client.js";
import type { AddressedCommand } from "../github/command-syntax.js";
import { type Request, writersRequests } from "../github/commands.js";
import type { PullRequest } from "../github/event.js";
import { explainFault, FEATURES, type Feature } from "../github/faults.js";
import { type Comment, openThread, type Thread } from "../github/thread.js";
import type { Problem } from "./runner.js";
import { problemMarkdown, type Skip, type Step, usesJobToken } from "./step.js";

/** A pull request as it is now, and what people have asked for on it. */
export interface Conversation {
  pullRequest: PullRequest;
  openedByStranger: boolean;
  thread: Thread;
  comments: Comment[];
  requests: Request<AddressedCommand>[];
}

export const NO_COMMAND: Skip = {
  reason: "no-command",
  message: "there is no /hank command to carry out from someone with write permission on this pull request",
};

/** A run that a comment started cannot do without the API. One whose event holds the pull request can. */
export async function readConversation(step: Step, github: GitHub): Promise<Conversation | undefined> {
  const { event, runner } = step;
  if (event.pullNumber === undefined) return undefined;

  async function attempt<T>(feature: Feature, read: Promise<T>, fallback: T | undefined): Promise<T> {
    try {
      return await read;
    } catch (error) {
      const fault = explainFault(error, feature);
      if (!event.pullRequest || fallback === undefined) throw fault;
      runner.log(`${fault.message}; going on without it`);
      return fallback;
    }
  }

  const thread = openThread(github, event.pullNumber, usesJobToken(step));
  const pullRequest = await attempt(FEATURES.pullRequest, getPullRequest(github, event.pullNumber), event.pullRequest);
  const comments = await attempt(FEATURES.commands, thread.list(), []);
  const isWriter = (login: string): Promise<boolean> => canWrite(github, login);
  const requests = await attempt(FEATURES.commands, writersRequests(comments, isWriter), []);
  // An app is no collaborator, but it can open a pull request only where someone installed it.
  const { author, fromFork, byApp, byInsider } = pullRequest;
  const isAsked = !fromFork && !byApp;
  const openedByStranger = isAsked && !(await attempt(FEATURES.author, isWriter(author), byInsider));
  return { pullRequest, openedByStranger, thread, comments, requests };
}

/** Why there is nothing to do, as far as that shows before anything is fetched. */
export function reasonToSkip({ event }: Step, conversation: Conversation | undefined): Skip | undefined {
  if (event.name === "issue_comment") {
    // Not only this comment counts: its run may have taken the place of a queued one, which GitHub then dropped.
    if (!conversation?.requests.length) return NO_COMMAND;
    if (conversation.pullRequest.closed) return { reason: "closed", message: "the pull request is closed" };
  }
  const [head, newest] = [event.pullRequest?.headSha, conversation?.pullRequest.headSha];
  return head && newest && head !== newest ? superseded(head, newest) : undefined;
}

export function superseded(commit: string, head: string): Skip {
  return {
    reason: "superseded",
    message: `this run is for ${shortSha(commit)}, but the pull request has moved on to ${shortSha(head)}`,
    remedy: `if no run has started for that commit, comment "/hank run ${head}"`,
  };
}

/**
 * Tells a writer why their command came to nothing, since GitHub does not show a comment's run on the pull request.
 * Returns whether the reply was posted.
 */
export async function reply(
  step: Step,
  { thread }: Conversation,
  to: { slug: string; comment: Comment },
  problem: Problem,
): Promise<boolean> {
  const { event, inputs, runner, secrets } = step;
  if (!inputs.comment) return false;
  const body = [
    problemMarkdown("That command could not be carried out", problem, secrets),
    `In reply to [this comment](${to.comment.url}). [Log](${event.runUrl})`,
  ].join("\n\n");
  try {
    await thread.post({ kind: "reply", slug: to.slug, commentId: to.comment.id }, body);
    return true;
  } catch (error) {
    runner.annotate("warning", explainFault(error, FEATURES.comment));
    return false;
  }
}
