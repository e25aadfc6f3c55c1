/** Brings a pull request's threads into line with its findings. */
import { counted, shortSha } from "../../base/format.js";
import type { Secrets } from "../../base/gate/secrets.js";
import { UserError } from "../../base/user-error.js";
import type { GitHub } from "../../github/client.js";
import { explainFault, FEATURES, type TrySending } from "../../github/faults.js";
import type { Code } from "../../github/review/code.js";
import { hunkAt, linesIn } from "../../github/review/diff.js";
import { bySeverity } from "../../github/review/finding.js";
import { endLineOf } from "../../github/review/known.js";
import type { OwnThread } from "../../github/review/own-threads.js";
import type { JudgedFinding } from "../../github/review/settle.js";
import { withThreadMarker } from "../../github/review/thread-marker.js";
import { editReviewComment, type NewThread, postReview, setResolved } from "../../github/review-threads.js";
import { renderThread, type ThreadNews } from "../../report/comment/thread.js";

/** More than this would bury the pull request. The rest are in the comment, and get a thread as others close. */
const MOST_OPEN_THREADS = 30;

/** A pull request at one commit, and the hank whose threads are meant. */
export interface ThreadTarget {
  github: GitHub;
  number: number;
  sha: string;
  slug: string;
  secrets: Secrets;
  attempt: TrySending;
  warn(fault: UserError): void;
}

/** Opens threads for the findings that lack one, the gravest first. Returns whether it tried to. `caveat` heads the review. */
export async function openThreads(
  target: ThreadTarget,
  findings: JudgedFinding[],
  { code, caveat }: { code: Code; caveat?: string },
): Promise<boolean> {
  const { github, number, sha, slug, attempt, warn } = target;
  const room = MOST_OPEN_THREADS - findings.filter(({ thread, state }) => thread && state === "open").length;
  const threads = findings
    .filter(({ counts, thread, isThreadless, isChanged }) => counts && !thread && !isThreadless && !isChanged)
    .sort(bySeverity)
    .flatMap((finding) => threadFor(target, finding, code))
    .slice(0, Math.max(0, room));
  if (threads.length === 0) return false;

  const body = `New findings of \`${slug}\` at ${shortSha(sha)}.${caveat ? `\n\n> 🎭 ${caveat}` : ""}`;
  const refusals = (await attempt(FEATURES.review, () => postReview(github, { number, sha, body }, threads))) ?? [];
  if (refusals.length === 0) return true;
  const fault = explainFault(refusals[0], { ...FEATURES.review, action: `open ${counted(refusals.length, "thread")}` });
  warn(new UserError(fault.message, "find those findings in the hank's comment"));
  return true;
}

/** GitHub takes only lines of one hunk. Where the finding's do not fit, its thread has the first. */
function threadFor({ slug, secrets }: ThreadTarget, finding: JudgedFinding, { hunks }: Code): NewThread[] {
  const { path, line, anchor, isDeleted } = finding;
  const hunk = hunkAt(hunks, path, line);
  if (!hunk || !anchor) return [];
  const last = line + anchor.count - 1;
  const endLine = linesIn(hunk, line, last).length === anchor.count ? last : line;
  const text = renderThread(finding, { canApply: !isDeleted && endLine === endLineOf(finding) }, secrets);
  const body = withThreadMarker({ ...finding, slug, anchor }, text);
  return [{ path, line, endLine, body, side: isDeleted ? "LEFT" : "RIGHT" }];
}

/** Returns whether the thread now shows all that is known of its finding. */
export async function updateThread(
  { github, slug, secrets, attempt }: ThreadTarget,
  finding: JudgedFinding,
  thread: OwnThread,
  { heard = thread.marker.heard, ...news }: ThreadNews & { heard?: number },
): Promise<boolean> {
  const { id, first, marker, isResolved } = thread;
  const isSettled = finding.state !== "open";
  const isUntouched = isSettled ? thread.record.state === finding.state : !finding.counts;
  const edit = (body: string): Promise<boolean | undefined> =>
    attempt(FEATURES.review, () => editReviewComment(github, first.id, body).then(() => true));
  const resolve = (value: boolean): Promise<boolean | undefined> =>
    attempt(FEATURES.resolve, () => setResolved(github, id, value).then(() => true));
  if (isUntouched) {
    if (heard !== marker.heard) await edit(withThreadMarker({ ...marker, heard }, thread.text));
    if (isResolved && finding.isReopened) await resolve(false);
    return true;
  }

  const { path, line, isDeleted, anchor = marker.anchor } = finding;
  const isInPlace = thread.path === path && thread.startLine === line;
  const canApply = isInPlace && !isDeleted && thread.line === endLineOf(finding);
  const text = renderThread(finding, { ...news, canApply, hasMoved: !isInPlace && !isSettled }, secrets);
  const body = withThreadMarker({ ...finding, slug, anchor, heard }, text);
  // It is reopened before its marker forgets who resolved it. The resolve of someone who cannot write never stays.
  const staysResolved = isResolved && isSettled && thread.record.state !== "open";
  if (isResolved && !staysResolved && !(await resolve(false))) return false;
  // And it is marked before it is resolved, since a resolve that we had not recorded could pass for a dismissal.
  if (body !== first.body && !(await edit(body))) return false;
  if (staysResolved || !isSettled || (await resolve(true))) return true;
  await edit(first.body);
  return false;
}
