import { branchName, checkPrefix, checkpointRef } from "../checkpoint/branches.js";
import { connect, type GitHub } from "../github/client.js";
import { namedCommits } from "../github/commands.js";
import { decideTrust, type Trust } from "../github/trust.js";
import { openExecution } from "../run/open-execution.js";
import { UserError } from "../user-error.js";
import { hideExecutions } from "../workspace/repository.js";
import { defaultExecutionDir } from "../workspace/slug.js";
import { type Conversation, NO_COMMAND, readConversation, reasonToSkip, reply, superseded } from "./conversation.js";
import { drive } from "./drive.js";
import { originOf } from "./origin.js";
import type { Problem } from "./runner.js";
import { obeyCommands } from "./steering.js";
import { type Conclusion, type Step, skip, tokenOf } from "./step.js";
import { loadSubject, type Subject } from "./subject.js";

/** Stands in a reply's marker where no hank could be loaded, or none was looked at. */
const NO_SLUG = "-";

export async function runMode(step: Step): Promise<Conclusion> {
  checkPrefix(step.inputs["checkpoint-prefix"]);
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
    rehearse: step.inputs.mode === "rehearse",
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
  return execute(step, { github, conversation, subject, trust });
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
  const isCommanded = event.commentId !== undefined;
  const canWrite = trust.level !== "read-only";
  const owner = conversation ? { pullRequest: conversation.pullRequest.number } : { ref: event.ref };
  const ref = inputs.checkpoints && canWrite ? checkpointRef(inputs["checkpoint-prefix"], owner, slug) : undefined;
  const remote = ref === undefined ? undefined : { ...(await originOf(step)), ref, optional: !isCommanded };
  // Otherwise an approval would throw away the work that it approves.
  const startNew = inputs["start-new"] && !isCommanded;

  hideExecutions(host.cwd);
  const dir = defaultExecutionDir(host.cwd, slug);
  const execution = await openExecution({ host, dir, remote, secrets, order: event.order, startNew });
  try {
    const pinned = execution.state?.dataCommit;
    const obeyed = conversation && canWrite ? await obeyCommands(step, { slug, execution, conversation }) : [];
    if (conversation && isCommanded) {
      if (obeyed.length === 0) return skip(step, NO_COMMAND);
      const { headSha } = conversation.pullRequest;
      if (pinned && pinned !== headSha && !obeyed.some(({ verb }) => verb === "run")) {
        await tellCommenter(step, conversation, NO_SLUG, superseded(pinned, headSha));
        return skip(step, superseded(pinned, headSha));
      }
    }

    runner.setOutputs({
      branch: ref && branchName(ref),
      "execution-path": dir,
      "output-path": execution.layout.outputDir,
    });
    const isPeriodic = event.name === "schedule" || event.name === "workflow_dispatch";
    return await drive(step, {
      subject,
      execution,
      ref,
      audience: canWrite ? { github, conversation } : undefined,
      startNew: startNew || (isPeriodic && execution.state?.status === "completed"),
      isolation: trust.level === "named" ? "required" : inputs.isolation,
    });
  } finally {
    await execution.close();
  }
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
