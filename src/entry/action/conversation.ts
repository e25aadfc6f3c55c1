import { join } from "node:path";
import { shortSha } from "../../base/format.js";
import type { Problem } from "../../base/user-error.js";
import { hasOnlyDeliveries } from "../../github/change/lineage.js";
import { canWrite, type GitHub, getPullRequest } from "../../github/client.js";
import type { AddressedCommand } from "../../github/command-syntax.js";
import { authorsRequests, type CommandComment, writersRequests } from "../../github/commands.js";
import type { PullRequest } from "../../github/event.js";
import { explainFault, FEATURES, type Feature, isPermanent, onIssue } from "../../github/faults.js";
import { byTime, listReviewRemarks } from "../../github/reviews.js";
import { type Comment, openThread, type Thread } from "../../github/thread.js";
import { isSameLabel } from "../../hank/posts.js";
import { originOf } from "./origin.js";
import { type ActionStep, problemMarkdown, type Skip, usesJobToken } from "./step.js";

/** A pull request or an issue as it is now, and what people have asked for on it. */
export interface Discussion {
  number: number;
  /** Absent for an issue. */
  pullRequest?: PullRequest;
  openedByStranger?: boolean;
  thread: Thread;
  comments: Comment[];
  requests: CommandComment<AddressedCommand>[];
  /** The questions of a pull request's author who cannot write. */
  authorsRequests: CommandComment<AddressedCommand>[];
  /** Someone has written in a review thread, and may await an answer there. */
  hasReplies?: boolean;
  /** Asks GitHub once about each person. */
  isWriter(login: string): Promise<boolean>;
}

export const NO_COMMAND: Skip = {
  reason: "no-command",
  message: "there is no /hank command to carry out from someone with write permission in this conversation",
};

const CLOSED: Skip = { reason: "closed", message: "the pull request is closed" };

/** Stands in a reply's marker where no hank could be loaded, or none was looked at. */
export const NO_SLUG = "-";

/** An event on an issue has a conversation only if it is a comment, or a writer's adding of the trigger label. */
export async function readConversation(step: ActionStep, github: GitHub): Promise<Discussion | undefined> {
  const { event } = step;
  if (event.pullNumber !== undefined) return readPullRequest(step, github, event.pullNumber);
  if (!event.issue) return undefined;
  if (event.commentId === undefined) {
    const fail = (error: unknown): never => {
      throw explainFault(error, onIssue(FEATURES.author));
    };
    if (!isTriggerLabel(step) || !(await canWrite(github, event.sender ?? "").catch(fail))) return undefined;
  }
  return readIssue(step, github, event.issue.number);
}

export function isTriggerLabel({ event, inputs }: ActionStep): boolean {
  return event.addedLabel !== undefined && isSameLabel(event.addedLabel, inputs["trigger-label"]);
}

/** A run that a comment started cannot do without the API. One whose event holds the pull request can. */
async function readPullRequest(step: ActionStep, github: GitHub, number: number): Promise<Discussion> {
  const { event, runner } = step;

  async function attempt<T>(feature: Feature, read: Promise<T>, fallback: T | undefined): Promise<T> {
    try {
      return await read;
    } catch (error) {
      const fault = explainFault(error, feature);
      if (!event.pullRequest || event.commentId !== undefined || fallback === undefined) throw fault;
      runner.log(`${fault.message}; going on without it`);
      return fallback;
    }
  }

  const conversation = unread(step, github, number);
  const { thread, isWriter } = conversation;
  const pullRequest = await attempt(FEATURES.pullRequest, getPullRequest(github, number), event.pullRequest);
  const comments = await attempt(FEATURES.commands, thread.list(), []);
  // An app is no collaborator, but it can open a pull request only where someone installed it.
  const { author, fromFork, byApp, byInsider } = pullRequest;
  const isAsked = !fromFork && !byApp;
  const openedByStranger = isAsked && !(await attempt(FEATURES.author, isWriter(author), byInsider));
  // The queue's commit stands in for the head. Commands are left for the pull request's own runs.
  if (event.mergeGroup)
    return { ...conversation, pullRequest: { ...pullRequest, ...event.mergeGroup }, openedByStranger, comments };
  const remarks = await attempt(FEATURES.readThreads, listReviewRemarks(github, number), []);
  const written = byTime(comments, remarks);
  const requests = await attempt(FEATURES.commands, writersRequests(written, isWriter), []);
  const unheard = written.filter((comment) => !requests.some((request) => request.comment === comment));
  const talk = {
    authorsRequests: authorsRequests(unheard, author),
    hasReplies: remarks.some(({ review, byBot }) => review?.kind === "thread" && !byBot),
  };
  return { ...conversation, ...talk, pullRequest, openedByStranger, comments, requests };
}

/** A workflow for pull requests hears the comments on issues too, and must not fail for lack of a permission there. */
export async function readIssue(step: ActionStep, github: GitHub, number: number): Promise<Discussion> {
  const conversation = unread(step, github, number);
  try {
    const comments = await conversation.thread.list();
    return { ...conversation, comments, requests: await writersRequests(comments, conversation.isWriter) };
  } catch (error) {
    const fault = explainFault(error, onIssue(FEATURES.commands));
    if (!isPermanent(error)) throw fault;
    step.runner.annotate("warning", fault);
    return conversation;
  }
}

function unread(step: ActionStep, github: GitHub, number: number): Discussion {
  const answers = new Map<string, Promise<boolean>>();
  function isWriter(login: string): Promise<boolean> {
    const answer = answers.get(login) ?? canWrite(github, login);
    answers.set(login, answer);
    return answer;
  }
  return {
    number,
    thread: openThread(github, number, usesJobToken(step)),
    comments: [],
    requests: [],
    authorsRequests: [],
    isWriter,
  };
}

/** Why there is nothing to do, as far as that shows before the hank is loaded. */
export async function reasonToSkip(step: ActionStep, conversation: Discussion | undefined): Promise<Skip | undefined> {
  const { event, host, scratchDir } = step;
  if (event.commentId !== undefined) {
    // Not only this comment counts: its run may have taken the place of a queued one, which GitHub then dropped.
    const { requests = [], authorsRequests = [], hasReplies } = conversation ?? {};
    if (!conversation || (requests.length + authorsRequests.length === 0 && !hasReplies)) return NO_COMMAND;
    return conversation.pullRequest?.closed ? CLOSED : undefined;
  }
  if (event.edited && conversation?.pullRequest?.closed) return CLOSED;
  const [head, newest] = [event.pullRequest?.headSha, conversation?.pullRequest?.headSha];
  if (!head || !newest || head === newest) return undefined;
  // A commit that the job's token pushes starts no run, so this one goes on with it.
  const where = { dir: join(scratchDir, "lineage"), remote: await originOf(step), env: host.env };
  const isHeir = !event.pullRequest?.fromFork && (await hasOnlyDeliveries(where, head, newest).catch(() => false));
  return isHeir ? undefined : superseded(head, newest);
}

export function superseded(commit: string, head: string): Skip {
  return {
    reason: "superseded",
    message: `this run is for ${shortSha(commit)}, but the pull request has moved on to ${shortSha(head)}`,
    remedy: `if no run has started for that commit, comment "/hank run ${head}"`,
  };
}

/** Tells the writer whose command or label started this job why it came to nothing. */
export async function tellSender(
  step: ActionStep,
  conversation: Discussion | undefined,
  slug: string,
  problem: Problem,
): Promise<void> {
  const comment = conversation?.requests.find((request) => request.comment.id === step.event.commentId)?.comment;
  if (conversation && (comment || isTriggerLabel(step))) await refuse(step, conversation, { slug, comment }, problem);
}

interface Addressee {
  slug: string;
  /** Absent for a label. */
  comment?: Comment;
}

export function refuse(step: ActionStep, conversation: Discussion, to: Addressee, problem: Problem): Promise<boolean> {
  const title = to.comment ? "That command could not be carried out" : "The run could not start";
  return reply(step, conversation, to, problemMarkdown(title, problem, step.secrets));
}

/** GitHub does not show in a conversation the run that a comment or a label starts. Returns whether it was posted. */
export async function reply(
  { event, inputs, runner }: ActionStep,
  { thread, pullRequest }: Discussion,
  { slug, comment }: Addressee,
  markdown: string,
): Promise<boolean> {
  if (!inputs.comment) return false;
  const footer = `${comment ? `In reply to [this comment](${comment.url}). ` : ""}[Log](${event.runUrl})`;
  try {
    await thread.post({ kind: "reply", slug, commentId: comment?.id ?? 0 }, `${markdown}\n\n${footer}`);
    return true;
  } catch (error) {
    runner.annotate("warning", explainFault(error, pullRequest ? FEATURES.comment : onIssue(FEATURES.comment)));
    return false;
  }
}
