/** What writers have said on issues and pull requests, as files for agents. Nobody else's words get through here. */
import { counted } from "../../base/format.js";
import type { Secrets } from "../../base/gate/secrets.js";
import { mentionsHank, parseCommands, wordsBesideCommands } from "../command-syntax.js";
import type { IssueText } from "../event.js";
import type { CheckedIssue } from "../issues.js";
import { isMarked } from "../marker.js";
import { findingIn } from "../review/own-threads.js";
import { readThreadMarker } from "../review/thread-marker.js";
import type { ReviewComment, ReviewThread } from "../review-threads.js";
import type { Comment } from "../thread.js";
import { excerpt } from "./excerpt.js";

/** GitHub takes no more for one issue's body. */
const LONGEST_ISSUE = 66_000;
export const LONGEST_THREAD = 200_000;

type Remark = Pick<Comment, "author" | "byBot" | "body">;
export type IsWriter = (login: string) => Promise<boolean>;

export function issueText({ number, title, body }: IssueText, secrets: Secrets): string {
  return excerpt(`# Issue ${number}: ${title}\n\n${body}`, LONGEST_ISSUE, "start", secrets);
}

export function closedIssuesText(issues: CheckedIssue[], leftOut: number, secrets: Secrets): string {
  const texts = issues.map((issue) =>
    issue.isTakenUp
      ? issueText(issue, secrets)
      : `# Issue ${issue.number}\n\n[Left out: it holds text by someone who cannot write to the repository.]\n`,
  );
  if (leftOut > 0) texts.push(`[Left out: ${counted(leftOut, "more issue")}, past the limit or elsewhere.]\n`);
  return texts.join("\n") || "The pull request closes no issue.\n";
}

/** It holds no times, counts or line numbers: those change with a push or a stranger's comment, and void paid work. */
export async function threadText(
  { comments, threads }: { comments: Comment[]; threads: ReviewThread[] },
  isWriter: IsWriter,
  secrets: Secrets,
): Promise<string> {
  const sections = await quoted(comments, isWriter);
  for (const { path, comments } of threads) {
    const remarks = await quoted(comments, isWriter);
    // Until a run has updated a thread of release 1.0, it reads as it did, so that the upgrade voids no finished review.
    const finding = readThreadMarker(comments[0]?.body ?? "")?.marker.id ? findingOf(comments) : [];
    if (remarks.length > 0) sections.push(`## Review thread on ${path}`, ...finding, ...remarks);
  }
  return excerpt(sections.join("\n\n") || "No maintainer has commented.", LONGEST_THREAD, "end", secrets);
}

/** A reply to one of our findings makes no sense without it. */
export function findingOf([first]: ReviewComment[]): string[] {
  const finding = first && findingIn(first);
  return finding ? [`### An automatic review found\n\n${finding}`] : [];
}

/** The words of writers. Those of an answer or of feedback reach the agent through their command, and so are left out. */
export async function quoted(remarks: Remark[], isWriter: IsWriter, { withFeedback = false } = {}): Promise<string[]> {
  const texts: string[] = [];
  for (const { author, byBot, body } of remarks) {
    if (!author || byBot || isMarked(body) || !(await isWriter(author))) continue;
    const words = wordsOf(body, withFeedback);
    if (words) texts.push(`### ${author} wrote\n\n${words}`);
  }
  return texts;
}

function wordsOf(body: string, withFeedback: boolean): string {
  const last = mentionsHank(body) ? parseCommands(body).at(-1) : undefined;
  if (!last) return body.trim();
  if (last.verb === "ask" || (last.verb === "revise" && withFeedback)) return last.argument;
  return last.verb === "revise" || last.verb === "answer" ? "" : wordsBesideCommands(body);
}
