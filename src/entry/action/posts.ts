/** Sets the labels and writes the issues that a finished run asks for. */
import { oneLine } from "../../base/gate/log.js";
import { withoutReferences } from "../../base/gate/references.js";
import { UserError } from "../../base/user-error.js";
import { ownAccount } from "../../github/account.js";
import { type GitHub, getPullRequest } from "../../github/client.js";
import { explainFault, FEATURES, type Feature, onIssue } from "../../github/faults.js";
import { addLabels } from "../../github/label.js";
import { openOwnIssues, readIssueMarker } from "../../github/own-issues.js";
import { codonsOf, type Hank } from "../../hank/hank.js";
import { isSameLabel } from "../../hank/posts.js";
import { renderIssueFooter, renderIssueText } from "../../report/comment/posts.js";
import { postLine, type RunPost } from "../../report/posts.js";
import { verdictOf } from "../../report/verdict.js";
import { problemOf } from "../../run/conclude.js";
import { isSlugOf } from "../../workspace/slug.js";
import { superseded } from "./conversation.js";
import type { PostTarget } from "./publishing.js";
import { type ActionStep, usesJobToken } from "./step.js";
import type { Subject } from "./subject.js";
import type { ShownRun } from "./watch.js";

/** GitHub refuses a longer one. */
const LONGEST_TITLE = 256;

interface PostingRun extends Pick<PostTarget, "github" | "conversation" | "order"> {
  subject: Subject;
  watch: ShownRun;
  /** The commit that the run added to its pull request. */
  newHead?: string;
}

export const hasPosts = (hank: Hank): boolean => codonsOf(hank).some(({ ci }) => ci.posts);

/** With a person's token, the trigger label would say that a writer has read an issue and vouches for it. */
export function checkPostedLabels(step: ActionStep, hank: Hank): void {
  const trigger = step.inputs["trigger-label"];
  const codon = codonsOf(hank).find(({ ci }) => ci.posts?.labels?.some((label) => isSameLabel(label, trigger)));
  if (!codon || usesJobToken(step)) return;
  throw new UserError(
    `"${codon.id}" may set the label "${trigger}", which with this "github-token" starts runs in a writer's name`,
    `take it out of "posts", or leave "github-token" out to use the job's own`,
  );
}

/** Any token but the job's starts workflows. A hank that opened an issue for each new issue would never end. */
export async function isOwnIssue(step: ActionStep, github: GitHub, slug: string): Promise<boolean> {
  const { issue, sender = "" } = step.event;
  const marker = readIssueMarker(issue?.body ?? "");
  if (!marker || !isSlugOf(slug, marker.slug)) return false;
  return ownAccount(github, usesJobToken(step)).isOurs({ author: sender, byBot: sender.endsWith("[bot]") });
}

/** A run whose posts do not arrive has failed. Posting again changes nothing that is already there. */
export async function post(step: ActionStep, run: PostingRun): Promise<void> {
  const { watch } = run;
  const { list = [] } = watch.facts().posts ?? {};
  if (list.length === 0) return;
  if (!step.inputs.rehearse) {
    for (const one of list) one.outcome = "not-posted";
    watch.learn({ posting: { evenIfPartial: step.inputs["deliver-partial"] } });
    if (verdictOf(watch.state, watch.facts()).status !== "completed") return;
    // Labels and issues may need different permissions, so one kind's failure does not stop the other.
    const fail = async (error: unknown): Promise<void> =>
      watch.learn({ fault: watch.facts().fault ?? (await problemOf(error)) });
    if (await isCurrent(run).catch(fail)) {
      await setLabels(step, run, list).catch(fail);
      await writeIssues(step, run, list).catch(fail);
    }
  }
  for (const one of list) step.runner.log(postLine(one));
}

const failAs =
  (feature: Feature) =>
  (error: unknown): never => {
    throw explainFault(error, feature);
  };

/** Posts are for the commit that they were made from. */
async function isCurrent({ github, conversation, subject: { source }, watch, newHead }: PostingRun): Promise<boolean> {
  if (!conversation?.pullRequest || !source) return true;
  const { headSha } = await getPullRequest(github, conversation.number).catch(failAs(FEATURES.pullRequest));
  if ([source.headSha, conversation.pullRequest.headSha, newHead].includes(headSha)) return true;
  watch.learn({ superseded: superseded(source.headSha, headSha) });
  return false;
}

async function setLabels({ event }: ActionStep, run: PostingRun, list: RunPost[]): Promise<void> {
  const labels = list.filter((one) => "label" in one);
  if (labels.length === 0) return;
  const { github, conversation, watch } = run;
  const number = conversation?.number ?? event.issue?.number;
  if (number === undefined)
    return watch.note({ message: `no label was set, because a run on ${event.name} has no issue or pull request` });
  const feature = conversation?.pullRequest ? FEATURES.postLabels : onIssue(FEATURES.postLabels);
  const names = labels.map(({ label }) => label);
  const added = await addLabels(github, number, names).catch(failAs(feature));
  for (const one of labels) Object.assign(one, { outcome: added.includes(one.label) ? "set" : "unchanged", number });
}

async function writeIssues(step: ActionStep, run: PostingRun, list: RunPost[]): Promise<void> {
  const issues = list.filter((one) => "issue" in one);
  if (issues.length === 0) return;
  const { github, conversation, subject, order, watch } = run;
  const { redact } = step.secrets;
  const fail = failAs(FEATURES.postIssue);
  const madeFor = conversation?.pullRequest ? conversation.number : step.event.ref;
  const wanted = { slug: subject.slug, madeFor, order, keys: issues.map(({ issue }) => redact(issue.key)) };
  const write = await openOwnIssues(github, ownAccount(github, usesJobToken(step)), wanted).catch(fail);
  const { isWhole, title: lacks } = verdictOf(watch.state, { ...watch.facts(), fault: undefined });
  const footer = renderIssueFooter(step, subject.hank.name, step.event.runUrl);
  for (const one of issues) {
    const title = oneLine(withoutReferences(oneLine(redact(one.issue.title))), LONGEST_TITLE);
    const text = renderIssueText(step, one.issue.body, isWhole ? undefined : lacks);
    const written = await write({ key: redact(one.issue.key), title, text, footer }).catch(fail);
    Object.assign(one, written);
    if (written.outcome === "not-posted") watch.note({ message: `a newer run has written ${written.url}` });
    if (written.outcome !== "edited" || !written.isClosed) continue;
    watch.note({ message: `${written.url} has new text, but is closed`, remedy: "reopen it if that matters" });
  }
}
