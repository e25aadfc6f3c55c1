import { shortSha } from "../format.js";
import { oneLine } from "../gate/log.js";
import type { Command } from "../github/command-syntax.js";
import { pendingFor } from "../github/commands.js";
import { waitsShown } from "../github/comments.js";
import type { Comment } from "../github/thread.js";
import type { Execution } from "../run/execution.js";
import { messageOf, UserError } from "../user-error.js";
import { type Conversation, reply } from "./conversation.js";
import type { Step } from "./step.js";

const SHORTEST_COMMIT_PREFIX = 7;
const LONGEST_REFUSAL = 1000;

export interface Target {
  slug: string;
  execution: Execution;
  conversation: Conversation;
}

/** Handles every command that no run has handled yet, in order. Returns those that it carried out. */
export async function obeyCommands(step: Step, target: Target): Promise<Command[]> {
  const { event, inputs, runner } = step;
  const { slug, execution, conversation } = target;
  // Without the branch, nothing records which earlier commands were handled.
  const requests = conversation.requests.filter(({ comment }) => inputs.checkpoints || comment.id === event.commentId);
  const obeyed: Command[] = [];

  for (const { comment, commands } of pendingFor(slug, requests, conversation.comments, execution.state?.lastCommand)) {
    try {
      for (const command of commands) {
        runner.log(`${comment.author}: ${command.verb}: ${await obey(command, comment, target)}`);
        obeyed.push(command);
      }
      await conversation.thread.react(comment.id).catch((error) => runner.log(`no reaction: ${messageOf(error)}`));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      const refusal = { message: oneLine(step.secrets.redact(error.message), LONGEST_REFUSAL), remedy: error.remedy };
      runner.annotate("warning", { ...refusal, message: `refused a command by ${comment.author}: ${refusal.message}` });
      // The reply is record enough. A commit would take the branch from a run that is still at work.
      if (await reply(step, conversation, { slug, comment }, refusal)) continue;
    }
    if (execution.state?.lastCommand !== comment.id) await execution.acknowledge(comment.id);
  }
  return obeyed;
}

async function obey(command: Command, comment: Comment, target: Target): Promise<string> {
  const { execution, conversation } = target;
  const origin = { by: comment.author, commentId: comment.id };
  switch (command.verb) {
    case "invalid":
      throw new UserError(command.problem);
    case "retry":
      return "going on from the last checkpoint";
    case "run":
      return `running ${requireHead(command.argument, conversation.pullRequest.headSha)}`;
    case "approve":
      return execution.steer({ action: "approve", checkpoint: pauseSeenBy(comment, target) }, origin);
    case "answer":
      pauseSeenBy(comment, target);
      return execution.steer({ action: "answer", text: command.argument }, origin);
    case "skip":
      return execution.steer({ action: "skip", id: command.argument }, origin);
    case "rollback":
      return execution.steer({ action: "rollback", target: command.argument }, origin);
    case "restart":
      return execution.steer({ action: "restart" }, origin);
  }
}

function requireHead(named: string, head: string): string {
  if (named.length >= SHORTEST_COMMIT_PREFIX && head.startsWith(named.toLowerCase())) return head;
  throw new UserError(`"${named}" is not the pull request's head commit`, `read ${head}, then name that commit`);
}

/** The checkpoint that the execution waits at, provided that it is the one this comment's author was shown. */
function pauseSeenBy(comment: Comment, { slug, execution, conversation }: Target): string | undefined {
  const checkpoint = execution.state?.pause?.checkpoint;
  if (!checkpoint) return undefined;
  const waits = waitsShown(conversation.comments, slug);
  const savedAt = execution.store.line.find(({ sha }) => sha === checkpoint)?.time ?? "";
  // Where the pause was never announced, as under `comment: false`, only the time tells what could have been seen.
  const wasSeen = waits.some((wait) => wait.checkpoint === checkpoint)
    ? waits.findLast(({ commentId }) => commentId < comment.id)?.checkpoint === checkpoint
    : Date.parse(comment.createdAt) >= Date.parse(savedAt);
  if (wasSeen) return checkpoint;
  throw new UserError(
    `the hank now waits at ${shortSha(checkpoint)}, which had not been shown when this was written`,
    "read the newest result, then comment again",
  );
}
