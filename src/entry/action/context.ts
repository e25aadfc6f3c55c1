/** Fetches what a hank's `context` asks for. Agents never hold the token, so they get it as files. */

import { join } from "node:path";
import { repositoryGit } from "../../base/files/repository.js";
import { FEEDBACK_PICTURES, HISTORY_FILE } from "../../base/layout.js";
import { type Problem, UserError } from "../../base/user-error.js";
import type { GitHub } from "../../github/client.js";
import { readFailedLogs } from "../../github/context/ci-logs.js";
import { closedIssuesText, issueText, threadText } from "../../github/context/discussion.js";
import type { ContextFiles } from "../../github/context/excerpt.js";
import { withGuides } from "../../github/context/guides.js";
import { fetchHistory } from "../../github/context/history.js";
import { hasWords, withPictures } from "../../github/context/pictures.js";
import type { IssueText } from "../../github/event.js";
import { explainFault, FEATURES, type Feature, isPermanent, onIssue } from "../../github/faults.js";
import { issuesClosedBy } from "../../github/issues.js";
import { byTime, listReviewRemarks } from "../../github/reviews.js";
import type { ContextKind, Hank } from "../../hank/hank.js";
import { changedPaths } from "../../workspace/changed-files.js";
import { BASE_REF } from "../../workspace/pull-request.js";
import { headGit } from "../../workspace/source-tree.js";
import type { Discussion } from "./conversation.js";
import { checkedOut } from "./destination.js";
import { originOf } from "./origin.js";
import type { PullRequestReview } from "./review.js";
import type { ActionStep } from "./step.js";
import type { Subject } from "./subject.js";

export interface Gathering {
  github: GitHub;
  /** The issue or pull request that the run is for. */
  home: Discussion | undefined;
  review?: PullRequestReview;
  /** Which part of a matrix the job is. */
  part?: "split" | "follower";
  note(problem: Problem): void;
}

type ContextReader = (step: ActionStep, gathering: Gathering, subject: Subject) => Promise<ContextFiles>;

const FROM_THE_API: [ContextKind, Feature, ContextReader][] = [
  ["issue", FEATURES.issue, readIssues],
  ["thread", FEATURES.readThreads, readThread],
  ["ci-logs", FEATURES.logs, readLogs],
];

export function contextKinds({ inputs }: ActionStep, hank: Hank): Set<ContextKind> {
  return new Set([...hank.context, ...inputs.context]);
}

/** For feedback or an answer. The text is kept with the run, and its pictures are fetched for each job. */
export function withFeedbackPictures(
  { event }: ActionStep,
  github: GitHub,
  text: string,
): ReturnType<typeof withPictures> {
  return withPictures(text, FEEDBACK_PICTURES, { github, repoUrl: event.repoUrl }).catch((error) => {
    throw explainFault(error, FEATURES.pictures);
  });
}

/** `said` is the feedback and the answers that the run has been given. */
export async function addContext(
  step: ActionStep,
  gathering: Gathering,
  subject: Subject,
  said: string[],
): Promise<Subject> {
  const { host, scratchDir, secrets } = step;
  const { source } = subject;
  const kinds = contextKinds(step, subject.hank);
  const context: ContextFiles = {};
  const unreadInputs: string[] = [];
  let { hank, history } = subject;

  for (const [, feature, read] of FROM_THE_API.filter(([kind]) => kinds.has(kind))) {
    try {
      Object.assign(context, await read(step, gathering, subject));
    } catch (error) {
      const fault = explainFault(error, gathering.home && !gathering.home.pullRequest ? onIssue(feature) : feature);
      // Going on after a passing fault would pay for work that the next run, which has the file, does again.
      if (!isPermanent(error)) throw fault;
      gathering.note({ message: `${fault.message}; the run goes on without it`, remedy: fault.remedy });
      unreadInputs.push(fault.message);
    }
  }
  for (const text of said) Object.assign(context, (await withFeedbackPictures(step, gathering.github, text)).files);
  if (subject.issue) requireContent(step, subject.issue, context);
  if (kinds.has("guides")) {
    const repository = source ? headGit(source, host.env) : repositoryGit(host.cwd, host.cwd, host.env);
    const commit = source?.meta ? BASE_REF : (source?.headSha ?? "HEAD");
    const changed = source?.meta && (await changedPaths(source, host.env));
    hank = await withGuides(hank, { repository, commit, changed }, secrets);
  }
  if (kinds.has("history")) {
    const where = { env: host.env, remote: await originOf(step), dir: join(scratchDir, "history"), secrets };
    const { gitDir, summary } = await fetchHistory({ ...where, commit: await commitOf(step, subject) });
    history = gitDir;
    context[HISTORY_FILE] = summary;
  }
  return { ...subject, hank, context, history, unreadInputs };
}

async function readIssues(step: ActionStep, { github, home }: Gathering, { issue }: Subject): Promise<ContextFiles> {
  const { inputs, secrets } = step;
  if (issue) return illustrated(step, github, "issue", issueText(issue, secrets));
  if (!home) return {};
  const vouching = { label: inputs["trigger-label"], isWriter: home.isWriter };
  const { issues, leftOut } = await issuesClosedBy(github, home.number, vouching);
  return illustrated(step, github, "issue", closedIssuesText(issues, leftOut, secrets));
}

async function readThread(step: ActionStep, { github, home, review, part }: Gathering): Promise<ContextFiles> {
  if (!home) return {};
  const { number, pullRequest, thread, isWriter } = home;
  // Asked again, because a conversation whose comments could not be read has none.
  const comments = home.comments.length > 0 ? home.comments : await thread.list();
  const talk = await review?.recall();
  const remarks = pullRequest ? await listReviewRemarks(github, number) : [];
  const summaries = remarks.filter(({ review }) => review?.kind !== "thread");
  const text = await threadText(
    { comments: byTime(comments, summaries), threads: talk?.threads ?? [] },
    isWriter,
    step.secrets,
  );
  const files = await illustrated(step, github, "thread", text);
  return { ...files, ...(talk && (await review?.files(talk, part))) };
}

/** `github/NAME.md`, and its pictures. They lie beside it, since a new directory would change every key. */
async function illustrated({ event }: ActionStep, github: GitHub, name: string, plain: string): Promise<ContextFiles> {
  const { text, files } = await withPictures(plain, `github/${name}-`, { github, repoUrl: event.repoUrl });
  return { [`github/${name}.md`]: text, ...files };
}

/** Agents would have only the title to go by. */
function requireContent({ event, inputs }: ActionStep, { body }: IssueText, context: ContextFiles): void {
  if (hasWords(body, event.repoUrl) || Object.keys(context).some((path) => path.startsWith("github/issue-"))) return;
  throw new UserError(
    "the issue has no words, and no picture that could be fetched for the agents",
    `say there what it shows and what is wanted, then remove the label "${inputs["trigger-label"]}" and add it again`,
  );
}

async function readLogs(step: ActionStep, { github, note }: Gathering, subject: Subject): Promise<ContextFiles> {
  const { followedRunId: runId, workflow: ownWorkflow } = step.event;
  const of = runId ? { runId } : { commit: await commitOf(step, subject) };
  return readFailedLogs(github, { of, ownWorkflow, secrets: step.secrets, warn: (message) => note({ message }) });
}

async function commitOf(step: ActionStep, { source }: Subject): Promise<string> {
  return source?.headSha ?? (await checkedOut(step)).commit;
}
