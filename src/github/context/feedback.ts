/** What `/hank revise` takes along. People ask for a change by reviewing it, and then only point at that. */

import { parseCommands } from "../command-syntax.js";
import type { ReviewThread } from "../review-threads.js";
import type { Comment } from "../thread.js";
import { findingOf, type IsWriter, quoted } from "./discussion.js";

export interface FeedbackSources {
  /** The comment with the command, and the words that it gave. */
  command: Comment;
  text: string;
  /** Comments and the summaries of reviews, oldest first. */
  remarks: Comment[];
  threads: ReviewThread[];
  isWriter: IsWriter;
  /** Whether earlier feedback holds this passage. */
  wasGiven(passage: string): boolean;
}

/** Absent for a command in a thread that earlier feedback took along whole, as when one review has several. */
export async function gatherFeedback(sources: FeedbackSources): Promise<string | undefined> {
  const { command, text, remarks, threads, isWriter, wasGiven } = sources;
  const passages: string[] = [];
  for (const [index, remark] of remarks.entries()) {
    const isSettled = remarks.slice(index + 1).some((later) => isApprovalBy(remark.author, later));
    const [passage] = remark.review?.kind === "thread" || isSettled ? [] : await quoted([remark], isWriter);
    // One with a command of its own has its own turn.
    if (passage && !wasGiven(passage) && parseCommands(remark.body).length === 0) passages.push(passage);
  }
  if (passages.length > 0) passages.unshift("## Reviews and comments");

  for (const thread of threads) {
    const holdsCommand = command.review?.kind === "thread" && thread.comments.some(({ id }) => id === command.id);
    const passage =
      holdsCommand || !thread.isResolved ? await threadPassage(thread, isWriter, holdsCommand) : undefined;
    if (passage && holdsCommand && wasGiven(passage)) return undefined;
    if (passage) passages.push(passage);
  }
  return [text || (passages.length > 0 ? "Act on the review." : ""), ...passages].join("\n\n");
}

function isApprovalBy(login: string, { author, review }: Comment): boolean {
  return author === login && review?.kind === "approval";
}

/** A writer who answers one of our findings has taken it up. */
async function threadPassage(
  { path, line, comments }: ReviewThread,
  isWriter: IsWriter,
  holdsCommand: boolean,
): Promise<string | undefined> {
  const remarks = await quoted(comments, isWriter, { withFeedback: true });
  if (remarks.length === 0 && !holdsCommand) return undefined;
  return [`## Open review thread on ${path}${line ? `, line ${line}` : ""}`, ...findingOf(comments), ...remarks].join(
    "\n\n",
  );
}
