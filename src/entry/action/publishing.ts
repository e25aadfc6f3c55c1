import type { EventType } from "../../base/events.js";
import { oneLine } from "../../base/gate/log.js";
import { type GitHub, getPullRequest } from "../../github/client.js";
import { commandPrefix } from "../../github/commands.js";
import { announceWait, statusComment } from "../../github/comments.js";
import { type CommitStatus, setCommitStatus } from "../../github/commit-status.js";
import { type Sender, startDelivery } from "../../github/delivery.js";
import type { Order } from "../../github/event.js";
import { FEATURES, type Feature, onIssue } from "../../github/faults.js";
import { setPhaseLabel } from "../../github/label.js";
import { changeOf } from "../../github/marker.js";
import { renderComment, renderPointer, renderWaiting } from "../../report/comment/render.js";
import { verdictOf } from "../../report/verdict.js";
import { waitOf } from "../../report/wording.js";
import { type Discussion, reply } from "./conversation.js";
import { markSettled, markUnsettled } from "./settle.js";
import type { ActionStep } from "./step.js";
import type { ShownRun } from "./watch.js";

const CHANGES_THE_COMMENT = new Set<EventType>([
  "run.started",
  "codon.preparing",
  "codon.retrying",
  "codon.completed",
  "task.started",
  "task.ended",
  "sentinel.output",
]);

export interface PostTarget {
  github: GitHub;
  conversation?: Discussion;
  /** The pull request that we opened, where a command on it goes on with its issue's run. */
  aside?: Discussion;
  slug: string;
  use?: string;
  order: Order;
  /** The phases that this hank may have put on a label. */
  phases: string[];
}

/** The comment, the label and the commit status, kept up to date while a run goes on. */
export interface LiveUpdates {
  /** Call it once the event is in the state. */
  hear(type: EventType): void;
  /** Sends what is current now. */
  flush(): Promise<void>;
  /** Gives the status to the commit that the run added to the pull request too, since no run starts for that one. */
  followTo(sha: string): void;
  /** For a run that waits. Resolves to whether a comment now says so. */
  callForPerson(): Promise<boolean>;
  /** Sends the result, and sets the comment's outputs. */
  finish(): Promise<void>;
}

export function startPublishing(
  step: ActionStep,
  watch: ShownRun,
  { github, conversation, aside, slug, use, order, phases }: PostTarget,
): LiveUpdates {
  const { event, inputs, runner } = step;
  const pullRequest = conversation?.pullRequest;
  const isOnIssue = conversation !== undefined && !pullRequest;
  const deliver = (feature: Feature, send: () => Promise<void>): Sender =>
    startDelivery(isOnIssue ? onIssue(feature) : feature, send, (fault) => runner.annotate("warning", fault));
  const thread = inputs.comment ? conversation?.thread : undefined;
  const posting = thread && statusComment(thread, slug, order, use);
  const setsStatus = inputs["commit-status"] && !isOnIssue;
  const sha = pullRequest?.headSha ?? event.sha;

  /** The verdict that this run follows up stays until it has a new one, or waits for a person. */
  const isHeld = (): boolean =>
    watch.facts().followsUp === true && watch.end()?.status !== "completed" && !waitOf(watch.state);

  const comment = deliver(FEATURES.comment, async () => {
    if (!posting || isHeld()) return;
    const view = await watch.view();
    const [{ grade, status, failure }, { commit }] = [verdictOf(view.state, view), view.state];
    const hasEnded = pullRequest && status !== "cancelled" && (grade || failure);
    await posting.write(renderComment(view), {
      judged: grade && commit ? { commit, grade } : undefined,
      ended: hasEnded ? { change: changeOf(pullRequest), fails: failure !== undefined } : undefined,
    });
  });

  let calledForPerson = false;
  const wait = deliver(FEATURES.comment, async () => {
    const end = watch.end();
    if (!thread || !end || !("checkpoint" in end)) return;
    const view = await watch.view();
    // Another hank may have joined the pull request during this run, and then commands need a name.
    await announceWait(thread, { slug, checkpoint: end.checkpoint }, (comments) =>
      renderWaiting({ ...view, command: commandPrefix(slug, comments) }),
    );
    calledForPerson = true;
  });

  let labelled: { phase?: string } | undefined;
  const label = deliver(FEATURES.label, async () => {
    const { phase } = watch.state;
    if (!conversation || phases.length === 0 || watch.facts().superseded || (labelled && labelled.phase === phase))
      return;
    const clean = (name: string): string => oneLine(step.secrets.redact(name));
    await setPhaseLabel(github, conversation.number, phase && clean(phase), phases.map(clean));
    labelled = { phase };
  });

  /** A newer run for the same commit owns its status. One for another commit would leave ours pending for ever. */
  async function currentStatus(): Promise<CommitStatus | undefined> {
    const { reason, commitStatus } = watch.verdict();
    if (reason !== "superseded") return commitStatus;
    const headMoved = pullRequest && (await getPullRequest(github, pullRequest.number)).headSha !== sha;
    return headMoved ? commitStatus : undefined;
  }

  const commits = [sha];
  let described: string | undefined;
  const status = deliver(FEATURES.status, async () => {
    const current = setsStatus && !isHeld() && (await currentStatus());
    if (!current || `${current.state} ${current.description}` === described) return;
    for (const sha of commits) await setCommitStatus(github, { sha, slug, url: event.runUrl }, current);
    described = `${current.state} ${current.description}`;
  });

  async function answerAside(): Promise<void> {
    if (!aside) return;
    const comment = aside.requests.find(({ comment }) => comment.id === event.commentId)?.comment;
    await reply(step, aside, { slug, comment }, renderPointer(await watch.view(), posting?.posted?.url));
  }

  async function flush(): Promise<void> {
    await Promise.all([comment.flush(), status.flush(), label.flush()]);
  }

  const shown = { slug, use, order, number: thread && conversation?.number, sha: setsStatus ? sha : undefined };

  return {
    flush,
    hear(type) {
      if (CHANGES_THE_COMMENT.has(type)) comment.update();
      if (type === "run.started" && !isHeld())
        markUnsettled(step, { ...shown, name: step.secrets.redact(watch.state.hank.name) });
      if (type === "run.started") void status.flush();
      if (type === "run.started" || type === "phase.changed") void label.flush();
    },
    followTo: (sha) => void commits.push(sha),
    async callForPerson() {
      await comment.flush();
      await wait.flush();
      return calledForPerson;
    },
    async finish() {
      await flush();
      markSettled(step);
      if (!watch.facts().superseded) await answerAside();
      runner.setOutputs({ "comment-url": posting?.posted?.url, "comment-id": posting?.posted?.id });
    },
  };
}
