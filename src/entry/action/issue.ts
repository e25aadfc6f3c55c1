/** Runs on issues: what starts one, and which text and commit it works from. */

import { join } from "node:path";
import { UserError } from "../../base/user-error.js";
import { hanksIn } from "../../github/commands.js";
import type { IssueText } from "../../github/event.js";
import { explainFault, FEATURES } from "../../github/faults.js";
import { getIssue } from "../../github/issues.js";
import { isSameLabel } from "../../hank/posts.js";
import type { KeptIssue } from "../../store/checkpoint/state.js";
import { fetchPullRequest } from "../../workspace/pull-request.js";
import type { Gathering } from "./context.js";
import { type Discussion, isTriggerLabel, NO_COMMAND } from "./conversation.js";
import { checkedOut } from "./destination.js";
import { originOf } from "./origin.js";
import type { ActionStep, Skip } from "./step.js";
import type { Subject } from "./subject.js";

type OnIssue = Gathering & { home: Discussion };

/** A skip that has a remedy is worth telling the writer who asked. */
export function reasonToSkipIssue(step: ActionStep, issue: Discussion | undefined, slug: string): Skip | undefined {
  const { event, inputs } = step;
  const label = inputs["trigger-label"];
  if (!issue) {
    return isTriggerLabel(step)
      ? { reason: "stranger", message: `${event.sender} added the label, and cannot write to the repository` }
      : { reason: "label", message: `on an issue, only the adding of the label "${label}" starts a run` };
  }
  const present = hanksIn(issue.comments);
  const isLabelled = isTriggerLabel(step) || event.issue?.labels.some((name) => isSameLabel(name, label));
  if (!isLabelled && !present.includes(slug)) {
    if (present.length > 0) return NO_COMMAND;
    return { reason: "label", message: "no run has started on this issue", remedy: `add the label "${label}"` };
  }
  if (!event.issue?.closed) return undefined;
  return { reason: "closed", message: "the issue is closed", remedy: "reopen it, then ask again" };
}

/**
 * A run keeps its first text and commit until it starts afresh. So neither a merge nor an edit between two events voids
 * paid work, and no edit reaches an agent before a writer has taken it up.
 */
export async function takeUpIssue(
  step: ActionStep,
  gathering: OnIssue,
  subject: Subject,
  { kept, isFresh }: { kept?: KeptIssue; isFresh: boolean },
): Promise<Subject> {
  const { event, host, scratchDir } = step;
  const issue =
    kept && !isFresh ? kept : { ...(await textNow(step, gathering, kept)), commit: await startingCommit(step) };
  const now = event.issue && cleaned(step, event.issue);
  if (issue === kept && now && (now.title !== kept.title || now.body !== kept.body)) {
    gathering.note({
      message: "the issue has been edited since this run took it up, and the run keeps the earlier text",
      remedy: 'to start again from the new text, comment "/hank restart"',
    });
  }
  const where = { host, checkout: host.cwd, remote: await originOf(step), dir: join(scratchDir, "issue") };
  return { ...subject, issue, source: await fetchPullRequest({ ...where, headSha: issue.commit }) };
}

/** For a command in a review, the usual checkout is that pull request's merge commit, which holds the earlier change. */
async function startingCommit(step: ActionStep): Promise<string> {
  const { commit } = await checkedOut(step);
  const { pullRequest, sha } = step.event;
  return pullRequest && [sha, pullRequest.headSha].includes(commit) ? pullRequest.baseSha : commit;
}

async function textNow(
  step: ActionStep,
  { github, home, note }: OnIssue,
  kept: IssueText | undefined,
): Promise<IssueText> {
  const label = step.inputs["trigger-label"];
  const labelled = isTriggerLabel(step) && step.event.issue;
  const issue = labelled
    ? { ...labelled, isTakenUp: true }
    : await getIssue(github, home.number, { label, isWriter: home.isWriter }).catch((error) => {
        throw explainFault(error, FEATURES.issue);
      });

  const again = `remove the label "${label}" and add it again`;
  if (!issue.isTakenUp) {
    const message = "the issue holds text by someone who cannot write, which no writer has taken up";
    if (!kept) throw new UserError(message, `read it, then ${again}`);
    note({ message: `${message}, so the run keeps the earlier text`, remedy: `read it, ${again}, then restart` });
    return kept;
  }
  if (issue.body.trim() !== "") return cleaned(step, issue);
  throw new UserError("the issue has a title but no description", `describe the work there, then ${again}`);
}

/** The text is kept on the checkpoint branch. */
function cleaned({ secrets }: ActionStep, { number, title, body }: IssueText): IssueText {
  return { number, title: secrets.redact(title), body: secrets.redact(body) };
}
