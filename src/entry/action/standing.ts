/** Jobs that start no run. GitHub shows a commit's latest job, so each must end as the commit's review stands. */
import type { Problem } from "../../base/user-error.js";
import { statusShown } from "../../github/comments.js";
import { setCommitStatus } from "../../github/commit-status.js";
import { explainFault, FEATURES } from "../../github/faults.js";
import { changeOf } from "../../github/marker.js";
import { failsOn } from "../../github/review/finding.js";
import { codonsOf } from "../../hank/hank.js";
import { tellSender } from "./conversation.js";
import type { Admission } from "./execute.js";
import { type ActionStep, type Conclusion, problemMarkdown, type Skip, skip } from "./step.js";

/** A gate stays shut until the commit has been reviewed against its present base. */
export async function skipOutsider(step: ActionStep, admission: Admission, refusal: Skip): Promise<Conclusion> {
  const { conversation, subject } = admission;
  await tellSender(step, conversation, subject.slug, refusal);
  const failOn = step.inputs["fail-on"];
  const pullRequest = conversation?.pullRequest;
  const { judged, ended } = statusShown(conversation?.comments ?? [], subject.slug) ?? {};
  const isOfHead = pullRequest && judged?.commit === pullRequest.headSha;
  // An older release did not record the base.
  const isOfBase = pullRequest && ended ? ended.change === changeOf(pullRequest) : step.event.edited !== "base";
  if (isOfHead && !isOfBase) await withdrawStatus(step, admission, pullRequest.headSha);
  const grade = isOfHead && isOfBase ? judged?.grade : undefined;
  if (!failsOn(grade ?? "partial", failOn)) return skip(step, refusal);
  const problem = grade
    ? { message: `the review of this commit does not pass "fail-on: ${failOn}"`, remedy: "see the hank's comment" }
    : {
        message: `nobody has reviewed this commit, and "fail-on" is ${failOn}; ${refusal.message}`,
        remedy: `${refusal.remedy}; then re-run this job`,
      };
  return fail(step, problem, refusal.reason);
}

async function withdrawStatus(
  { event, inputs, runner }: ActionStep,
  { github, subject }: Admission,
  sha: string,
): Promise<void> {
  // Under `pull_request`, an outsider's job has a token that cannot write.
  if (!inputs["commit-status"] || event.name === "pull_request") return;
  const status = { state: "pending", description: "Not reviewed against its new base" } as const;
  await setCommitStatus(github, { sha, slug: subject.slug, url: event.runUrl }, status).catch((error) =>
    runner.annotate("warning", explainFault(error, FEATURES.status)),
  );
}

/**
 * New words are no reason to review the same lines again. But GitHub keeps only one waiting job, so this one may have
 * taken the place of a push's, and then it does that work. Other hanks may well be about the words.
 */
export function skipEdit(step: ActionStep, { conversation, subject }: Admission): Conclusion | undefined {
  const isReviewer = codonsOf(subject.hank).some(({ ci }) => ci.findings);
  if (step.event.edited !== "words" || !isReviewer || !conversation?.pullRequest) return undefined;
  const { judged, ended } = statusShown(conversation.comments, subject.slug) ?? {};
  if (ended?.change !== changeOf(conversation.pullRequest)) return undefined;
  const message = "only the title or the description has changed, so the last review stands";
  const fails = ended.fails || (judged !== undefined && failsOn(judged.grade, step.inputs["fail-on"]));
  if (!fails) return skip(step, { reason: "edited", message });
  return fail(step, { message: `${message}, and it did not pass`, remedy: "see the hank's comment" }, "edited");
}

function fail({ runner, secrets }: ActionStep, problem: Problem, reason: Skip["reason"]): Conclusion {
  runner.annotate("error", problem);
  runner.summarise(problemMarkdown("Failed", problem, secrets));
  return { status: "skipped", reason, fails: true };
}
