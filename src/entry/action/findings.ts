import { git } from "../../base/git/git.js";
import type { Environment } from "../../base/host.js";
import { messageOf } from "../../base/user-error.js";
import { type Hunks, hunksOf, isAdded } from "../../github/review/diff.js";
import { type ReviewFinding, SEVERITIES } from "../../github/review/finding.js";
import { codonsOf } from "../../hank/hank.js";
import { gatherContents } from "../../report/findings.js";
import { verdictOf } from "../../report/verdict.js";
import { describeRehearsal } from "../../report/wording.js";
import type { Execution } from "../../run/execution.js";
import type { PullRequestSource } from "../../workspace/pull-request-source.js";
import { headGit } from "../../workspace/source-tree.js";
import type { PostTarget } from "./publishing.js";
import { updateThreads } from "./review-threads.js";
import type { ActionStep } from "./step.js";
import type { Subject } from "./subject.js";
import type { ShownRun } from "./watch.js";

const ANNOTATIONS_A_LEVEL = 10;

interface EndedRun {
  subject: Subject;
  execution: Execution;
  postTo?: Pick<PostTarget, "github" | "conversation">;
}

/** Reads what the run found, and updates its threads. Returns the findings that need an annotation to show in the diff. */
export async function publishFindings(
  { host, inputs, runner, secrets }: ActionStep,
  { subject: { hank, slug, source }, execution: { store }, postTo }: EndedRun,
  watch: ShownRun,
): Promise<ReviewFinding[]> {
  const { state } = watch;
  const contents = await gatherContents({ store, state });
  watch.learn(contents);
  const found = contents.review;
  if (!found) return [];
  for (const message of found.problems) runner.annotate("warning", { message });
  const unreadable = (error: unknown): undefined =>
    void watch.note({ message: `the diff could not be read, so no finding has a thread: ${messageOf(error)}` });
  const hunks = source && (await readHunks(source, host.env).catch(unreadable));

  let review = found;
  const wantsThreads = inputs.threads ?? codonsOf(hank).some(({ ci }) => ci.threads);
  const { status, missing } = verdictOf(state, watch.facts());
  if (wantsThreads && status !== "cancelled" && hunks && postTo?.conversation?.pullRequest) {
    const { number, thread, isWriter } = postTo.conversation;
    const target = { github: postTo.github, number, thread, isWriter, sha: source.headSha, hunks, slug };
    const isWhole = status === "completed" && missing.every(({ kind }) => ["unreviewed", "not-ready"].includes(kind));
    const wasReviewed = (path: string): boolean => isWhole && !found.unreviewed.includes(path);
    const caveat = state.rehearsal ? describeRehearsal(state) : undefined;
    review = await updateThreads(target, found, { wasReviewed, caveat, secrets, warn: watch.note });
    watch.learn({ review });
  }

  const unshown = review.findings.filter(
    ({ path, line, threadUrl }) => !threadUrl && (!hunks || isAdded(hunks, path, line)),
  );
  return SEVERITIES.flatMap((level) =>
    unshown.filter(({ severity }) => severity === level).slice(0, ANNOTATIONS_A_LEVEL),
  );
}

/** From the commits, as GitHub has it. The agents' copy lacks the hank's own files, and an agent could change it. */
export async function readHunks(source: PullRequestSource, env: Environment): Promise<Hunks> {
  const args = ["-c", "core.quotePath=false", "diff-tree", "-r", "-p", "-M", source.mergeBase, source.headSha];
  return hunksOf(String(await git(args, headGit(source, env))));
}
