/** Where a run meets its pull request's review. */
import { messageOf } from "../../base/user-error.js";
import type { GitHub } from "../../github/client.js";
import { explainFault, FEATURES, isApiError, isPermanent } from "../../github/faults.js";
import { readCode } from "../../github/review/code.js";
import { isAdded } from "../../github/review/diff.js";
import { type ReviewFinding, SEVERITIES } from "../../github/review/finding.js";
import { placeShown } from "../../github/review/shown.js";
import { outsiderOf } from "../../github/trust.js";
import { codonsOf, type Hank } from "../../hank/hank.js";
import { gatherContents, gatherReview, hasFindings } from "../../report/findings.js";
import { foldEvents } from "../../report/fold.js";
import { verdictOf } from "../../report/verdict.js";
import { describeRehearsal } from "../../report/wording.js";
import type { Execution } from "../../run/execution.js";
import { readHistory } from "../../run/history.js";
import { contextKinds } from "./context.js";
import type { Discussion } from "./conversation.js";
import { PullRequestReview, withoutIds } from "./review.js";
import type { ActionStep } from "./step.js";
import type { Subject } from "./subject.js";
import type { ShownRun } from "./watch.js";

const ANNOTATIONS_A_LEVEL = 10;

function remembers(step: ActionStep, hank: Hank): boolean {
  return hasFindings(hank) && contextKinds(step, hank).has("thread");
}

/** For a hank that answers, a reply in a thread is like a command: its job has work only if something awaits it. */
export function hearingReplies(step: ActionStep, hank: Hank): ActionStep {
  const { event } = step;
  if (event.commentId !== undefined || event.replyId === undefined || !remembers(step, hank)) return step;
  return { ...step, event: { ...event, commentId: event.replyId } };
}

interface Reviewed {
  github: GitHub;
  home?: Discussion;
  subject: Subject;
  execution: Execution;
  canWrite: boolean;
}

/** Absent where the run is for no pull request. */
export function reviewOf(step: ActionStep, reviewed: Reviewed): PullRequestReview | undefined {
  const { host, inputs, secrets } = step;
  const { github, home, subject, execution, canWrite } = reviewed;
  const { hank, slug, source } = subject;
  if (!home?.pullRequest || !source) return undefined;
  return new PullRequestReview({
    ...{ github, conversation: home, slug, commits: source, env: host.env, secrets },
    remembers: remembers(step, hank),
    answers: remembers(step, hank) && canWrite && inputs.comment,
    opensThreads: inputs.threads ?? codonsOf(hank).some(({ ci }) => ci.threads),
    outsider: outsiderOf(home),
    stored: execution.state?.review,
    keep: (memory) => execution.keepReview(memory),
  });
}

export async function catchUp(review: PullRequestReview | undefined, { state, store }: Execution): Promise<void> {
  if (state?.status !== "completed" || !state.dataCommit) return;
  await review
    ?.catchUp(state.dataCommit, async () => gatherReview({ store, state: foldEvents(await readHistory(store)) }))
    .catch((error) => {
      // A missing permission is met again when the context is read, which makes the run partial.
      if (!isPermanent(error)) throw isApiError(error) ? explainFault(error, FEATURES.readThreads) : error;
    });
}

interface EndedRun {
  subject: Subject;
  execution: Execution;
  review?: PullRequestReview;
}

/** Reads what the run found, and publishes it. Returns the findings that need an annotation to show in the diff. */
export async function publishFindings(
  { host, runner }: ActionStep,
  { subject: { source }, execution: { store }, review: lasting }: EndedRun,
  watch: ShownRun,
): Promise<ReviewFinding[]> {
  const { state } = watch;
  const contents = await gatherContents({ store, state });
  const found = contents.review;
  watch.learn({ ...contents, review: found && withoutIds(found) });
  if (!found) return [];
  for (const message of found.problems) runner.annotate("warning", { message });

  // A codon that failed has not chosen its silence, even where the verdict forgives that.
  const { status, missing } = verdictOf(state, { ...watch.facts(), followsUp: false });
  const isWhole = status === "completed" && missing.every(({ kind }) => ["unreviewed", "not-ready"].includes(kind));
  const published =
    status !== "cancelled" &&
    (await lasting?.publish(found, {
      isCompleted: status === "completed",
      lacksWork: !isWhole,
      wasReviewed: (path) => isWhole && !found.unreviewed.includes(path),
      caveat: state.rehearsal ? describeRehearsal(state) : undefined,
      warn: watch.note,
    }));
  const unreadable = (error: unknown): undefined =>
    void watch.note({ message: `the diff could not be read: ${messageOf(error)}` });
  const plain = published || withoutIds(found);
  const paths = [...plain.findings, ...(plain.settled ?? [])].map(({ path }) => path);
  const code = source && paths.length > 0 ? await readCode(source, host.env, paths).catch(unreadable) : undefined;
  const review = code && source ? placeShown(plain, code, source.mergeBase) : plain;
  watch.learn({ review });

  const unshown = review.findings.filter(
    ({ path, line, threadUrl }) => !threadUrl && (!code || isAdded(code.hunks, path, line)),
  );
  return SEVERITIES.flatMap((level) =>
    unshown.filter(({ severity }) => severity === level).slice(0, ANNOTATIONS_A_LEVEL),
  );
}
