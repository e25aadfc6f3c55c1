import { resolve } from "node:path";
import { readReplay } from "../../agents/answers/replay.js";
import type { NoticeCode } from "../../base/events.js";
import type { Problem } from "../../base/user-error.js";
import { Outdated } from "../../github/change/lineage.js";
import { commandPrefix } from "../../github/commands.js";
import { statusShown } from "../../github/comments.js";
import { isNewer, type Order } from "../../github/event.js";
import { isModelCredential } from "../../hank/credentials.js";
import { codonsOf, type Hank } from "../../hank/hank.js";
import { hasChange } from "../../report/change.js";
import { renderSummary } from "../../report/comment/render.js";
import { checkFailOn } from "../../report/findings.js";
import { applyEvent } from "../../report/fold.js";
import { createProgress, type Progress } from "../../report/progress.js";
import { toResult } from "../../report/result.js";
import { type VerdictFacts, verdictOf } from "../../report/verdict.js";
import { endAfterError, problemOf } from "../../run/conclude.js";
import type { Execution, RunOptions, RunOutcome } from "../../run/execution.js";
import { catchSignals } from "../../run/signals.js";
import { passedVariables } from "../../sandbox/environment.js";
import { NO_SLUG, tellSender } from "./conversation.js";
import { deliverChange } from "./deliver.js";
import type { ChangeTarget } from "./destination.js";
import { publishFindings } from "./findings.js";
import { concludePart, goesOnInMatrix } from "./matrix.js";
import { checkPostedLabels, post } from "./posts.js";
import { type LiveUpdates, type PostTarget, startPublishing } from "./publishing.js";
import { saveResults } from "./results.js";
import type { PullRequestReview } from "./review.js";
import { isRerun } from "./sequence.js";
import { installBubblewrap } from "./set-up.js";
import { type ActionStep, type Conclusion, problemMarkdown, skip } from "./step.js";
import type { Subject } from "./subject.js";
import { howToGoOn } from "./terminal-steps.js";
import { type ShownRun, watchExecution } from "./watch.js";

/** The warnings that become annotations. The rest stay in the log and the comment, and leave room for findings. */
const ABOUT_THE_JOB = new Set<NoticeCode | undefined>(["isolation", "push"]);

interface Drive
  extends Pick<RunOptions, "startNew" | "abandonsLast" | "followsDiscussion" | "redelivers" | "isolation" | "matrix">,
    Pick<VerdictFacts, "judgedAs" | "followsUp"> {
  subject: Subject;
  execution: Execution;
  /** Where checkpoints are pushed, if they are. */
  ref?: string;
  /** Absent in a leg of a matrix, and where the token cannot write. */
  postTo?: Pick<PostTarget, "github" | "conversation" | "aside">;
  /** Where findings are kept, if the run is for a pull request and may post there. */
  review?: PullRequestReview;
  /** Warnings from before the run. */
  notes: Problem[];
  /** Absent where the change is only applied to the checkout. */
  destination?: ChangeTarget;
  ceiling?: Pick<RunOptions, "maxCostUsd" | "maxCostSetting">;
}

/** Runs the hank, shows it as it goes, and delivers what it leaves. */
export async function drive(step: ActionStep, plan: Drive): Promise<Conclusion> {
  const { runner } = step;
  const { subject, execution, ref, postTo, judgedAs, followsUp } = plan;
  const { hank, slug } = subject;
  checkFailOn(hank, step.inputs["fail-on"]);
  checkPostedLabels(step, hank);
  if (plan.isolation !== "off") await installBubblewrap(step.host.env);

  // Never released: a second signal must not stop the deliveries that follow a cancelled run.
  const { signal } = catchSignals();
  const command = postTo?.conversation && commandPrefix(slug, postTo.conversation.comments);
  const watch = await watchExecution(step, execution, { pushes: ref !== undefined, command, signal });
  const phases = [watch.state.phase, ...codonsOf(hank).map(({ ci }) => ci.phase)].flatMap((phase) => phase ?? []);
  const order = orderOf(step, plan);
  const publisher = postTo && startPublishing(step, watch, { ...postTo, slug, use: subject.use, order, phases });
  watch.learn({ unreadInputs: subject.unreadInputs, judgedAs, followsUp, remembers: plan.followsDiscussion });
  for (const problem of plan.notes) watch.note(problem);
  warnOfUnpassed(step, hank, watch);

  const progress = createProgress(step.host.stdout, watch.state, { secrets: step.secrets, env: step.host.env });
  const outcome = await runInView(step, execution, runOptions(step, plan, signal), { watch, progress, publisher });
  const { pushFault } = outcome;
  if (pushFault && !watch.hasStarted()) return skip(step, { ...pushFault, reason: "superseded" });
  const isPart = plan.matrix?.kind === "shard" || goesOnInMatrix(outcome.end);
  const annotations = isPart ? [] : await publishFindings(step, plan, watch);
  const newHead = await deliver(step, plan, outcome, watch);
  if (newHead) publisher?.followTo(newHead);
  if (postTo && !step.event.mergeGroup) await post(step, { ...postTo, subject, order, watch, newHead });
  if (verdictOf(watch.state, watch.facts()).status !== "completed") await outcome.withdrawCarried?.();
  if (pushFault && !step.inputs.rehearse) watch.learn({ fault: watch.facts().fault ?? unsaved(pushFault) });
  const onward = howToGoOn(step, outcome.end, pushFault ? undefined : ref);
  if (onward && !watch.facts().superseded && !(await publisher?.callForPerson())) watch.learn({ unheard: onward });
  watch.settle();
  progress.conclude(watch.facts());

  // A matrix has one artifact, the join's, unless a leg has checkpoints that would otherwise be lost.
  const uploads = step.inputs.artifact && (!isPart || pushFault !== undefined);
  await saveResults(step, { hank, slug, execution, watch, ref, pushFault, uploads });
  runner.summarise(renderSummary(await watch.view()));
  const { costUsd, findings, whole, missing } = toResult(watch.state, watch.facts());
  runner.setOutputs({
    "cost-usd": costUsd,
    findings: JSON.stringify(findings),
    whole: String(whole),
    missing: JSON.stringify([...new Set(missing.map(({ kind }) => kind))]),
    checkpoint: execution.store.line.at(-1)?.sha,
  });
  await publisher?.finish();
  if (followsUp) await explainFollowUp(step, plan, watch);

  const conclusion = conclude(step, plan, watch);
  // Last, because a step may make only so many annotations.
  for (const { endLine, ...finding } of annotations) {
    runner.annotate(finding.severity, endLine > finding.line ? { ...finding, endLine } : finding);
  }
  return conclusion;
}

/** The comment still shows the review, so whoever wrote learns in their own place why nothing came of it. */
async function explainFollowUp(step: ActionStep, { review, postTo }: Drive, watch: ShownRun): Promise<void> {
  const { status, failure, cause, remedy } = watch.verdict();
  if (!failure || status === "cancelled" || watch.end()?.status === "completed") return;
  const message = cause ?? failure.message;
  if (await review?.excuse({ message, remedy }, watch.note)) return;
  await tellSender(step, postTo?.conversation, NO_SLUG, {
    message,
    remedy: [remedy, 'comment "/hank retry"'].filter(Boolean).join("; then "),
  });
}

/** Only the branch knows what earlier runs spent, and what they finished. */
function unsaved({ message, remedy }: Problem): Problem {
  return { message: `${message}, so the next run would pay again, and "max-total-cost" cannot hold`, remedy };
}

/**
 * A run whose change does not arrive has failed. Its checkpoints say "completed", so the next try pays for nothing.
 * Returns the commit that it added to the run's pull request.
 */
async function deliver(
  step: ActionStep,
  { subject, execution, postTo, destination }: Drive,
  { end, applyChange }: RunOutcome,
  watch: ShownRun,
): Promise<string | undefined> {
  const { deliver: to, "deliver-partial": evenIfPartial, workspace } = step.inputs;
  if (end.status !== "completed" || workspace !== "repo") return;
  try {
    const isChanged = await hasChange(execution.store);
    if (isChanged) watch.learn({ change: { to, evenIfPartial } });
    const verdict = verdictOf(watch.state, watch.facts());
    const { status, delivery, isWhole } = verdict;
    // A whole run that changed nothing still takes back what an earlier one delivered.
    if (status !== "completed" || !(delivery || isWhole)) return;
    if (to === "checkout") return void (await applyChange?.());
    if (!postTo || !destination) {
      const problem = {
        message: "the change was not delivered, because this pull request comes from someone who cannot write",
        remedy: "take it from changes.patch in the artifact",
      };
      if (isChanged && step.inputs.rehearse) watch.note(problem);
      else if (isChanged) watch.learn({ fault: problem });
      return;
    }
    const toDeliver = { github: postTo.github, destination, subject, execution, watch, verdict };
    const { sentence, newHead, pullRequestUrl } = await deliverChange(step, toDeliver);
    step.runner.log(sentence.replaceAll("**", ""));
    step.runner.setOutputs({ "pull-request-url": pullRequestUrl });
    watch.showDelivery(sentence);
    return newHead;
  } catch (error) {
    watch.learn({ [error instanceof Outdated ? "superseded" : "fault"]: await problemOf(error) });
  }
}

/** When someone re-runs an older workflow run, it takes the place of a newer one that was for the same commit. */
function orderOf({ event }: ActionStep, { subject, execution, postTo }: Drive): Order {
  const isSameCommit = execution.state?.dataCommit === subject.source?.headSha;
  const shown = statusShown(postTo?.conversation?.comments ?? [], subject.slug)?.order;
  return isSameCommit && shown && isNewer(shown, event.order) ? shown : event.order;
}

/** A hank comes with the pull request, so only the workflow may say which of the job's variables it gets. */
function warnOfUnpassed({ host, inputs }: ActionStep, hank: Hank, watch: ShownRun): void {
  const passed = [...inputs["pass-env"], ...Object.keys(passedVariables({ host, hank, passEnv: [] }))];
  const unpassed = hank.requirements.env.filter((name) => !isModelCredential(name) && !passed.includes(name));
  if (unpassed.length === 0) return;
  watch.note({
    message: `the hank requires ${unpassed.join(", ")}, which rigs and agents do not get`,
    remedy: `add "pass-env: ${[...inputs["pass-env"], ...unpassed].join(", ")}" to the step's inputs`,
  });
}

async function runInView(
  { runner }: ActionStep,
  execution: Execution,
  options: RunOptions,
  { watch, progress, publisher }: { watch: ShownRun; progress: Progress; publisher?: LiveUpdates },
): Promise<RunOutcome> {
  const { state, hasStarted } = watch;
  execution.subscribe((event) => {
    applyEvent(state, event);
    if (event.type === "error" && ABOUT_THE_JOB.has(event.data.code)) runner.annotate("warning", event.data);
    else progress.show(event);
    publisher?.hear(event.type);
    // The runner kills us 10 s after its first signal, so the comment cannot wait for the run to wind down.
    if (event.type === "run.started") options.signal.addEventListener("abort", () => void publisher?.flush());
  });
  try {
    return await execution.run(options);
  } catch (error) {
    if (!hasStarted()) throw error;
    // Even if the run could not record its own end, the comment and the status must not say "running" for ever.
    state.end = await endAfterError(error);
    return { end: state.end };
  } finally {
    progress.close();
  }
}

function runOptions(step: ActionStep, plan: Drive, signal: AbortSignal): RunOptions {
  const { host, inputs } = step;
  const { subject, startNew, abandonsLast, followsDiscussion, redelivers, isolation, matrix } = plan;
  const { source: pullRequest, ...what } = subject;
  return {
    ...what,
    pullRequest,
    startNew,
    abandonsLast,
    followsDiscussion,
    redelivers,
    isRerun: isRerun(step, plan.execution.state),
    isolation,
    matrix,
    signal,
    rehearse: inputs.rehearse,
    replay: inputs.replay === undefined ? undefined : readReplay(resolve(host.cwd, inputs.replay), inputs.replay),
    maxCostUsd: inputs["max-cost"],
    ...plan.ceiling,
    maxTimeSeconds: inputs["timeout-minutes"] * 60,
    // A branch has no end, so a nightly run would reach any total and then never run again.
    maxTotalCostUsd: pullRequest && inputs["max-total-cost"],
    workspace: inputs.workspace,
    network: inputs.network && { source: "input", entries: inputs.network },
    settings: "input",
    passEnv: inputs["pass-env"],
    passFiles: inputs["pass-files"].map((path) => resolve(host.cwd, path)),
    writable: inputs.writable.map((path) => resolve(host.cwd, path)),
    jobs: inputs.jobs,
  };
}

function conclude({ runner, secrets }: ActionStep, { matrix, execution }: Drive, watch: ShownRun): Conclusion {
  const { status, reason, failure, cause = "", remedy } = watch.verdict();
  if (reason === "superseded") {
    runner.annotate("notice", { message: cause, remedy });
    return { status: "skipped", reason };
  }
  if (reason === "matrix") return concludePart(runner, matrix, execution.state);
  if (failure) runner.annotate("error", failure);
  if (failure && watch.facts().unheard) runner.summarise(`\n${problemMarkdown("To go on", failure, secrets)}`);
  return { status: status === "running" ? "failed" : status, reason, fails: failure !== undefined };
}
