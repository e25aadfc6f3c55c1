import { openerOf } from "../change/branch.js";
import { branchName, checkPrefix, checkpointRef } from "../checkpoint/branches.js";
import { shardRef } from "../checkpoint/format.js";
import { hideExecutions } from "../files/repository.js";
import { connect, type GitHub } from "../github/client.js";
import { namedCommits } from "../github/commands.js";
import { orderShown } from "../github/comments.js";
import { decideTrust, type Trust } from "../github/trust.js";
import type { Execution } from "../run/execution.js";
import { openExecution } from "../run/open-execution.js";
import { UserError } from "../user-error.js";
import { defaultExecutionDir } from "../workspace/slug.js";
import { type Conversation, NO_COMMAND, readConversation, reasonToSkip, reply, superseded } from "./conversation.js";
import { checkDeliverInput, destinationOf, stampOfHead } from "./destination.js";
import { drive } from "./drive.js";
import { checkMatrixInputs, roleOf } from "./matrix.js";
import { originOf } from "./origin.js";
import type { Problem } from "./runner.js";
import { obeyCommands, type Target } from "./steering.js";
import { type Conclusion, type Skip, type Step, skip, tokenOf } from "./step.js";
import { loadSubject, type Subject } from "./subject.js";

/** Stands in a reply's marker where no hank could be loaded, or none was looked at. */
const NO_SLUG = "-";

const OPENED_BY_US: Skip = {
  reason: "delivered",
  message: "this hank opened the pull request, so it does not run on it",
};
const COMMITTED_BY_US: Skip = {
  reason: "delivered",
  message: "this hank made the head commit, so it does not run on it",
};

export async function runMode(step: Step): Promise<Conclusion> {
  checkPrefix(step.inputs["checkpoint-prefix"]);
  checkMatrixInputs(step.inputs);
  const github = connect(step.event, tokenOf(step));
  const conversation = await readConversation(step, github);
  const idle = reasonToSkip(step, conversation);
  if (idle) return skip(step, idle);

  try {
    return await admit(step, github, conversation);
  } catch (error) {
    if (error instanceof UserError) await tellCommenter(step, conversation, NO_SLUG, error);
    throw error;
  }
}

async function admit(step: Step, github: GitHub, conversation: Conversation | undefined): Promise<Conclusion> {
  const trust = decideTrust({
    event: step.event,
    pullRequest: conversation?.pullRequest,
    openedByStranger: conversation?.openedByStranger,
    rehearse: step.inputs.rehearse,
    namedCommits: namedCommits(conversation?.requests ?? []),
  });
  const subject = await loadSubject(step, conversation?.pullRequest, trust);
  if ("problem" in subject) {
    await tellCommenter(step, conversation, NO_SLUG, subject.problem);
    return { status: "invalid" };
  }
  if (trust.level === "refused") {
    await tellCommenter(step, conversation, subject.slug, trust);
    return skip(step, trust);
  }
  const admission = { github, conversation, subject, trust };
  const pullRequest = conversation?.pullRequest;
  if (!pullRequest || trust.level !== "own") return execute(step, admission);
  if (openerOf(pullRequest)?.slug === subject.slug) {
    await tellCommenter(step, conversation, subject.slug, OPENED_BY_US);
    return skip(step, OPENED_BY_US);
  }

  const stamp = await stampOfHead(step, subject);
  if (!stamp) return execute(step, admission);
  if (step.event.commentId === undefined) return skip(step, COMMITTED_BY_US);
  // A command goes on with the run that made the head commit, and that run started below it.
  const earlier = await loadSubject(step, { ...pullRequest, headSha: stamp.base }, trust);
  return "problem" in earlier ? { status: "invalid" } : execute(step, { ...admission, subject: earlier });
}

interface Admission {
  github: GitHub;
  conversation: Conversation | undefined;
  subject: Subject;
  trust: Trust;
}

async function execute(step: Step, { github, conversation, subject, trust }: Admission): Promise<Conclusion> {
  const { event, host, inputs, runner, secrets } = step;
  const { slug } = subject;
  checkDeliverInput(step, conversation?.pullRequest);
  const canWrite = trust.level !== "read-only";
  const owner = conversation ? { pullRequest: conversation.pullRequest.number } : { ref: event.ref };
  const ref = inputs.checkpoints && canWrite ? checkpointRef(inputs["checkpoint-prefix"], owner, slug) : undefined;
  // With no branch to meet on, a split runs the whole hank.
  const matrix = ref ? roleOf(inputs) : undefined;
  const followsSplit = matrix !== undefined && matrix.kind !== "split";
  // Starting new here would throw away the work that a person has just approved, or that the split has done.
  const carriesOn = followsSplit || event.commentId !== undefined;
  const startNew = inputs["start-new"] && !carriesOn;
  const { shard } = inputs;

  hideExecutions(host.cwd);
  const dir = defaultExecutionDir(host.cwd, slug);
  const remote = ref ? { ...(await originOf(step)), ref, shard, optional: !carriesOn && !matrix } : undefined;
  const execution = await openExecution({ host, dir, remote, secrets, order: event.order, startNew });
  try {
    if (conversation && canWrite) {
      const stop = followsSplit
        ? movedOn(execution, subject)
        : await steer(step, { slug, execution, conversation }, subject);
      if (stop) return skip(step, stop);
    }

    const pushesTo = ref && shard ? shardRef(ref, shard) : ref;
    const { outputDir } = execution.layout;
    runner.setOutputs({ branch: pushesTo && branchName(pushesTo), "execution-path": dir, "output-path": outputDir });
    const delivers = inputs.deliver !== "checkout" && trust.level === "own";
    // A job whose delivery failed is re-run for the delivery's sake, and not for new work.
    const isRepeat = carriesOn || (delivers && event.order[1] > 1);
    const isPeriodic = !isRepeat && (event.name === "schedule" || event.name === "workflow_dispatch");
    return await drive(step, {
      subject,
      execution,
      matrix,
      ref: pushesTo,
      audience: canWrite && !shard ? { github, conversation } : undefined,
      destination: delivers ? await destinationOf(step, owner, subject, conversation?.pullRequest) : undefined,
      startNew: startNew || (isPeriodic && execution.state?.status === "completed"),
      isolation: trust.level === "named" ? "required" : inputs.isolation,
    });
  } finally {
    await execution.close();
  }
}

/** Carries out people's commands. Returns why a run that a comment started goes no further, if it does not. */
async function steer(step: Step, target: Target, subject: Subject): Promise<Skip | undefined> {
  if (wouldReplay(step, target)) return NO_COMMAND;
  // Before the commands, because a restart forgets the commit.
  const outdated = movedOn(target.execution, subject);
  const obeyed = await obeyCommands(step, target);
  if (step.event.commentId === undefined) return undefined;
  if (obeyed.length === 0) return NO_COMMAND;
  if (!outdated || obeyed.some(({ verb }) => verb === "run")) return undefined;
  await tellCommenter(step, target.conversation, NO_SLUG, outdated);
  return outdated;
}

/**
 * Only the branch records which commands were handled. Where it is gone or could never be pushed, anyone's comment would
 * have an old command carried out, and paid for, again.
 */
function wouldReplay({ event, inputs }: Step, { slug, execution, conversation }: Target): boolean {
  const { comments, requests } = conversation;
  if (event.commentId === undefined || requests.some(({ comment }) => comment.id === event.commentId)) return false;
  const mayHaveRun = !inputs.comment || orderShown(comments, slug) !== undefined;
  return mayHaveRun && !execution.state;
}

function movedOn({ state }: Execution, { source }: Subject): Skip | undefined {
  const [before, now] = [state?.dataCommit, source?.headSha];
  return before && now && before !== now ? superseded(before, now) : undefined;
}

async function tellCommenter(
  step: Step,
  conversation: Conversation | undefined,
  slug: string,
  problem: Problem,
): Promise<void> {
  const comment = conversation?.requests.find((request) => request.comment.id === step.event.commentId)?.comment;
  if (conversation && comment) await reply(step, conversation, { slug, comment }, problem);
}
