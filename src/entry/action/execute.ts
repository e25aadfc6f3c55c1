/** Opens the execution of a run that was admitted, carries out people's commands, and gathers what the run needs. */

import type { HankEvent } from "../../base/events.js";
import { hideExecutions } from "../../base/files/repository.js";
import type { Problem } from "../../base/user-error.js";
import type { GitHub } from "../../github/client.js";
import { statusShown } from "../../github/comments.js";
import { explainFault, FEATURES } from "../../github/faults.js";
import { changeOf } from "../../github/marker.js";
import type { Grade } from "../../github/review/finding.js";
import type { Trust } from "../../github/trust.js";
import { isBuiltin } from "../../hank/builtin.js";
import type { Execution, RunOptions } from "../../run/execution.js";
import { openExecution } from "../../run/open-execution.js";
import { type BranchOwner, branchName, findCheckpointRef } from "../../store/checkpoint/branches.js";
import { shardRef } from "../../store/checkpoint/format.js";
import { defaultExecutionDir } from "../../workspace/slug.js";
import { baseRunsOf, dropIfAnothers, markOwner } from "./base-run.js";
import { addContext } from "./context.js";
import { type Discussion, NO_COMMAND, NO_SLUG, superseded, tellSender } from "./conversation.js";
import { checkDeliverInput, destinationOf } from "./destination.js";
import { drive } from "./drive.js";
import { catchUp, reviewOf } from "./findings.js";
import { takeUpIssue } from "./issue.js";
import { roleOf } from "./matrix.js";
import { originOf } from "./origin.js";
import { hasPosts } from "./posts.js";
import { isNewWork, overtaken } from "./sequence.js";
import { obeyCommands, type SteeredExecution } from "./steering.js";
import { type ActionStep, type Conclusion, type Skip, skip } from "./step.js";
import type { Subject } from "./subject.js";

export interface Admission {
  github: GitHub;
  /** Where the event happened. */
  conversation: Discussion | undefined;
  /** Where that is a pull request that we opened: the issue whose run goes on. */
  issue?: Discussion;
  subject: Subject;
  trust: Trust;
  /** In place of `max-cost`. */
  ceiling?: Pick<RunOptions, "maxCostUsd" | "maxCostSetting">;
  hear?(event: HankEvent): void;
}

export async function execute(step: ActionStep, admission: Admission): Promise<Conclusion> {
  const { event, host, inputs, runner, secrets } = step;
  const { github, conversation, trust } = admission;
  const { slug } = admission.subject;
  const home = admission.issue ?? conversation;
  checkDeliverInput(step, home?.pullRequest);
  const canWrite = trust.level !== "read-only";
  const owner = ownerOf(step, home, admission.subject);
  const origin = inputs.checkpoints && canWrite ? await originOf(step) : undefined;
  const ref = origin && (await findCheckpointRef({ prefix: inputs["checkpoint-prefix"], owner, slug }, origin, host));
  // A merge group goes on from its pull request's checkpoints, and leaves nothing there or in the conversation.
  const isQueued = event.mergeGroup !== undefined;
  const ownRef = isQueued ? undefined : ref;
  // With no branch to meet on, a split runs the whole hank.
  const matrix = ownRef ? roleOf(inputs) : undefined;
  const followsSplit = matrix !== undefined && matrix.kind !== "split";
  // Starting new here would throw away the work that a person has just approved, or that the split has done.
  const carriesOn = followsSplit || event.commentId !== undefined;
  const startNew = inputs["start-new"] && !carriesOn;
  const { shard } = inputs;

  hideExecutions(host.cwd);
  const dir = defaultExecutionDir(host.cwd, slug);
  const optional = !carriesOn && !matrix && !isQueued;
  const remote = origin && ref ? { ...origin, ref, shard, optional, isReadOnly: isQueued } : undefined;
  const reuseFrom = home?.pullRequest ? await baseRunsOf(step, home.pullRequest, admission.subject) : [];
  const dirOwner = isQueued ? { ref: event.ref } : owner;
  dropIfAnothers(dir, dirOwner);
  // No run on the pull request takes a queue's place, however much later it began.
  const order = isQueued ? undefined : event.order;
  const onLocked = (): void => markOwner(dir, dirOwner);
  const execution = await openExecution({ host, dir, remote, reuseFrom, secrets, order, startNew, onLocked });
  if (admission.hear) execution.subscribe(admission.hear);
  try {
    const canTalk = canWrite && !isQueued;
    const review = reviewOf(step, { github, home, subject: admission.subject, execution, canWrite: canTalk });
    const whose = { hank: admission.subject.hank, isOwnHank: !isBuiltin(inputs.hank[0] ?? ".") };
    const target = conversation &&
      home &&
      canTalk && { ...whose, github, slug, owner, execution, conversation, home, review };
    const steered = target ? await steer(step, target, admission.subject, followsSplit) : {};
    const stop = steered.stop ?? (home ? undefined : await overtaken(step, execution.state));
    if (stop) return skip(step, stop);

    const notes: Problem[] = [];
    if (canWrite && !followsSplit) await catchUp(review, execution);
    const part = matrix && (followsSplit ? ("follower" as const) : ("split" as const));
    const gathering = { github, home, review, part, note: (problem: Problem) => void notes.push(problem) };
    const start = { kept: execution.state?.issue, isFresh: startNew || steered.restarted === true };
    const plain =
      home && !home.pullRequest
        ? await takeUpIssue(step, { ...gathering, home }, admission.subject, start)
        : admission.subject;
    const { feedback = [], answers = [] } = execution.state ?? {};
    const said = [...feedback.map(({ text }) => text), ...answers.map(({ answer }) => answer)];
    const subject = await addContext(step, gathering, plain, said);

    const pushesTo = ownRef && shard ? shardRef(ownRef, shard) : ownRef;
    const { outputDir } = execution.layout;
    runner.setOutputs({ branch: pushesTo && branchName(pushesTo), "execution-path": dir, "output-path": outputDir });
    const delivers = inputs.deliver !== "checkout" && trust.level === "own";
    const isNew = !carriesOn && isNewWork(step, subject.hank, execution.state);
    const postTo = { github, conversation: isQueued ? undefined : home, aside: admission.issue && conversation };
    const judgedAs = isQueued || steered.restarted ? undefined : gradeShown(home, slug);
    return await drive(step, {
      subject,
      execution,
      matrix,
      notes,
      review: canWrite && !shard ? review : undefined,
      ref: pushesTo,
      postTo: canWrite && !shard ? postTo : undefined,
      destination: delivers ? await destinationOf(step, owner, subject, home?.pullRequest) : undefined,
      startNew: startNew || (isNew && !inputs.reuse),
      abandonsLast: isNew && inputs.reuse && execution.state?.status !== "completed",
      followsDiscussion: review?.setting.remembers,
      judgedAs,
      followsUp: judgedAs && steered.onlyTalks,
      // A job whose delivery failed is re-run for the delivery's sake.
      redelivers: delivers && event.order[1] > 1,
      isolation: trust.level === "named" || trust.level === "unasked" ? "required" : inputs.isolation,
      ceiling: admission.ceiling,
    });
  } finally {
    await execution.close();
  }
}

function ownerOf({ event }: ActionStep, home: Discussion | undefined, { hank }: Subject): BranchOwner {
  // On one branch, the run for a newer issue would supersede this one, whose issue would then get no label.
  if (!home) return event.issue && hasPosts(hank) ? { issue: event.issue.number } : { ref: event.ref };
  return home.pullRequest ? { pullRequest: home.number } : { issue: home.number };
}

/** Absent unless the comment shows a run that went to its end on this very change. */
function gradeShown(home: Discussion | undefined, slug: string): Grade | undefined {
  const { judged, ended } = statusShown(home?.comments ?? [], slug) ?? {};
  return home?.pullRequest && ended?.change === changeOf(home.pullRequest) ? judged?.grade : undefined;
}

interface Steered {
  /** Why the run goes no further. */
  stop?: Skip;
  restarted?: boolean;
  /** A comment started the job, and it has only questions and dismissals to see to. */
  onlyTalks?: boolean;
}

/** In a matrix, only the split carries out commands. */
async function steer(
  step: ActionStep,
  target: SteeredExecution,
  subject: Subject,
  followsSplit: boolean,
): Promise<Steered> {
  // Before the commands, because a restart forgets the commit.
  const outdated = movedOn(target.execution, subject);
  if (followsSplit) return { stop: outdated };
  if (wouldReplay(step, target) && !(await isAsked(step, target))) return { stop: NO_COMMAND };
  const verbs = (await obeyCommands(step, target)).map(({ verb }) => verb);
  const onlyTalks = step.event.commentId !== undefined && verbs.every((verb) => verb === "ask" || verb === "dismiss");
  const done = { restarted: verbs.includes("restart"), onlyTalks };
  if (step.event.commentId === undefined) return done;
  if (verbs.length === 0 && !(await isAsked(step, target))) return { stop: NO_COMMAND };
  // A comment's job may get its turn before that of a push. It is the newer, so the review of the push falls to it.
  if (!outdated || verbs.includes("run") || target.review?.setting.remembers) return done;
  await tellSender(step, target.conversation, NO_SLUG, outdated);
  return { stop: outdated };
}

/**
 * Another comment's job may have taken the place of the question's own. But anyone can start such a job, so it never goes
 * on with a run that has stopped.
 */
async function isAsked({ event }: ActionStep, { review, execution }: SteeredExecution): Promise<boolean> {
  const questions = await review?.openQuestions().catch((error) => {
    throw explainFault(error, FEATURES.readThreads);
  });
  return !!questions?.some(({ comment }) => comment.id === event.commentId || execution.state?.status === "completed");
}

/**
 * Only the branch records which commands were handled. Where it is gone or could never be pushed, anyone's comment would
 * have an old command carried out, and paid for, again.
 */
function wouldReplay(
  { event, inputs }: ActionStep,
  { slug, execution, conversation, home }: SteeredExecution,
): boolean {
  const { commentId } = event;
  if (commentId === undefined || conversation.requests.some(({ comment }) => comment.id === commentId)) return false;
  const mayHaveRun = !inputs.comment || statusShown(home.comments, slug) !== undefined;
  return mayHaveRun && !execution.state;
}

function movedOn({ state }: Execution, { source }: Subject): Skip | undefined {
  const [before, now] = [state?.dataCommit, source?.headSha];
  return before && now && before !== now ? superseded(before, now) : undefined;
}
