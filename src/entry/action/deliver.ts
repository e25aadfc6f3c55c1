/** Carries a finished run's change to a branch, and opens its pull request. */

import { join } from "node:path";
import { shortSha, someOf } from "../../base/format.js";
import { fitMarkdown, inlineCode } from "../../base/gate/markdown.js";
import { UserError } from "../../base/user-error.js";
import { commitChange } from "../../github/change/commit.js";
import { refuseProtected } from "../../github/change/protected.js";
import { asTitle, LONGEST_TITLE } from "../../github/change/title.js";
import type { GitHub } from "../../github/client.js";
import { explainFault, FEATURES } from "../../github/faults.js";
import * as pulls from "../../github/pulls.js";
import { chosenParams } from "../../hank/params.js";
import { writtenId } from "../../hank/plan/place.js";
import { blocks, link } from "../../report/comment/markup.js";
import { accountOf } from "../../report/missing-work.js";
import type { Verdict } from "../../report/verdict.js";
import type { Execution } from "../../run/execution.js";
import { tasksSince } from "../../store/checkpoint/finished-tasks.js";
import { BRANCH } from "../../store/checkpoint/format.js";
import type { ChangeTarget } from "./destination.js";
import { originOf } from "./origin.js";
import type { ActionStep } from "./step.js";
import type { Subject } from "./subject.js";
import type { ShownRun } from "./watch.js";

const ACCOUNT_BYTES = 30_000;

export interface ChangeToDeliver {
  github: GitHub;
  destination: ChangeTarget;
  subject: Subject;
  execution: Pick<Execution, "store" | "state">;
  watch: ShownRun;
  verdict: Verdict;
}

export interface Delivered {
  /** One sentence of Markdown, for the comment and the summary. */
  sentence: string;
  /** The commit that was added to the run's own pull request. */
  newHead?: string;
  pullRequestUrl?: string;
}

const NOTHING: Delivered = { sentence: "**Nothing was delivered:** the run changed no file that the branch lacks." };

export async function deliverChange(step: ActionStep, toDeliver: ChangeToDeliver): Promise<Delivered> {
  const { branch, stem } = toDeliver.destination;
  if (stem) return propose(step, toDeliver, stem);
  const { sha } = await commit(step, toDeliver, { branch, subject: subjectOf(step, toDeliver) });
  return sha ? { sentence: `**Delivered** as ${commitLink(step, sha)}.`, newHead: sha } : NOTHING;
}

async function propose(step: ActionStep, toDeliver: ChangeToDeliver, stem: string): Promise<Delivered> {
  const { github, destination, subject, watch } = toDeliver;
  const fail = (error: unknown): never => {
    throw explainFault(error, FEATURES.proposal);
  };
  const open = await pulls.findOpenPullRequest(github, stem).catch(fail);
  const [branch, into] = [open?.headRef ?? stem + shortSha(destination.base), destination.branch];
  const title = titleOf(step, subject);
  const draft = toDeliver.verdict.delivery === "draft";
  // Before the commit, so that unfinished work can never be merged.
  if (open && draft) await pulls.markUnfinished(github, open).catch(fail);
  const outcome = await commit(step, toDeliver, { branch, into, subject: open ? subjectOf(step, toDeliver) : title });
  if (!outcome.hasBranch) return NOTHING;
  if (outcome.conflicts.length > 0) {
    const message = `the change conflicts with what ${into} has gained in ${someOf(outcome.conflicts, 10)}`;
    watch.note({ message, remedy: "resolve that in the pull request" });
  }

  const account = describeChange(step, toDeliver);
  if (open) {
    // The commit is what matters, and it is there.
    const note = (error: unknown): void => watch.note(explainFault(error, FEATURES.proposal));
    if (outcome.sha) await pulls.updateAccount(github, open, account).catch(note);
    if (!draft) await pulls.unmarkTitle(github, open).catch(note);
    const how = outcome.sha ? `**Delivered** as ${commitLink(step, outcome.sha)} to` : "**Nothing new** for";
    return inPullRequest(step, how, open.number);
  }
  const closed = outcome.sha ? undefined : await pulls.findClosedPullRequest(github, branch).catch(fail);
  if (closed) return inPullRequest(step, "**Nothing new** since the closed", closed.number);
  return openOrLink(step, toDeliver, { branch, into, title, account, draft, closes: subject.issue?.number });
}

async function openOrLink(
  step: ActionStep,
  { github, watch }: ChangeToDeliver,
  proposal: pulls.Proposal,
): Promise<Delivered> {
  try {
    const { number, isDraft } = await pulls.openPullRequest(github, proposal);
    const how = isDraft ? " as a draft:" : proposal.draft ? " and marked as not ready:" : "";
    return inPullRequest(step, `**Opened**${how}`, number);
  } catch (error) {
    const url = pulls.compareUrl(step.event.repoUrl, proposal);
    if (!pulls.isBarredFromOpening(error)) {
      const { message, remedy } = explainFault(error, FEATURES.proposal);
      throw new UserError(`${message}; the change is on the branch ${proposal.branch}`, remedy, { cause: error });
    }
    step.runner.log(`To open the pull request, go to ${url}`);
    watch.note({
      message: "this repository does not let Actions open pull requests, so only the branch was pushed",
      remedy: 'turn on "Allow GitHub Actions to create and approve pull requests" under Settings, Actions, General',
    });
    return { sentence: `**Pushed** to ${inlineCode(proposal.branch)}. ${link("Open the pull request", url)}.` };
  }
}

async function commit(
  step: ActionStep,
  { github, destination, subject, execution: { store } }: ChangeToDeliver,
  target: { branch: string; into?: string; subject: string },
): ReturnType<typeof commitChange> {
  const { host, inputs, scratchDir, secrets } = step;
  const { hank, slug, source } = subject;
  async function patchAt(checkpoint: string): Promise<Buffer | undefined> {
    return (await store.readFile(checkpoint, BRANCH.patch, Number.POSITIVE_INFINITY).catch(() => undefined))?.content;
  }

  const checkpoint = store.line.at(-1)?.sha ?? "";
  if (!(await patchAt(checkpoint))) {
    throw new UserError(
      "the change was not delivered, because it holds a secret or is too large for a checkpoint",
      "have it revised without the secret, or add generated files to .gitignore",
    );
  }
  return commitChange({
    ...target,
    github,
    pullBase: destination.pullBase,
    env: host.env,
    remote: await originOf(step),
    dir: join(scratchDir, "delivery"),
    stamp: { slug, base: destination.base, checkpoint },
    patchAt,
    async tasksSince(since) {
      const tasks = inputs["deliver-commits"] === "tasks" ? await tasksSince(store, since) : [];
      return tasks.map(({ checkpoint, title, isFeedback }) => ({
        checkpoint,
        subject: isFeedback ? revisionTitle(title) : asTitle(secrets.redact(title)),
      }));
    },
    permit(paths) {
      if (!inputs["deliver-protected"]) refuseProtected(paths, hank, source?.exportRoot ?? host.cwd);
    },
  });
}

export function titleOf({ event, inputs, secrets }: ActionStep, { hank, issue }: Subject): string {
  // Two dispatches may differ in nothing else.
  const chosen = event.name.endsWith("_dispatch") ? chosenParams(hank.params) : {};
  const params = Object.entries(chosen).map(([name, value]) => `${name}=${value}`);
  const own = firstSentence(inputs.instructions ?? hank.name) + (params.length > 0 ? ` (${params.join(", ")})` : "");
  return asTitle(secrets.redact(issue?.title ?? own));
}

/** A commit that answers feedback on the finished change is named for that. */
function subjectOf(step: ActionStep, { subject, execution: { state } }: ChangeToDeliver): string {
  const feedback = state?.feedback?.findLast(({ codonId }) => writtenId(codonId) === state.reviser);
  return feedback ? revisionTitle(feedback.text) : titleOf(step, subject);
}

function revisionTitle(feedback: string): string {
  return asTitle(`Revise: ${firstSentence(feedback)}`);
}

function firstSentence(text: string): string {
  return text.split(/\n|\.(?:\s|$)/, 1)[0] ?? "";
}

function describeChange(
  { event, secrets }: ActionStep,
  { subject: { hank }, watch, verdict }: ChangeToDeliver,
): string {
  const { markdown, cut } = fitMarkdown(secrets.redact(accountOf(watch.state, watch.facts().files)), ACCOUNT_BYTES);
  const origin = `Made by ${inlineCode(hank.name, LONGEST_TITLE)} in ${link("this run", event.runUrl)}.`;
  const caveat = !verdict.isWhole && `> ⚠️ **${verdict.title}.**`;
  return blocks(caveat, markdown, cut && "_The rest is in the run's report._", origin);
}

function inPullRequest({ event }: ActionStep, words: string, number: number): Delivered {
  const pullRequestUrl = `${event.repoUrl}/pull/${number}`;
  return { sentence: `${words} ${link(`pull request #${number}`, pullRequestUrl)}.`, pullRequestUrl };
}

function commitLink({ event }: ActionStep, sha: string): string {
  return link(inlineCode(shortSha(sha)), `${event.repoUrl}/commit/${sha}`);
}
