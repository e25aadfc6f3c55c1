/** Posts what a review has come to: the changes to its threads, its answers, and its new threads. */
import { commandPrefix } from "../../github/commands.js";
import { FEATURES } from "../../github/faults.js";
import { withMarker } from "../../github/marker.js";
import type { Code } from "../../github/review/code.js";
import type { FindingRemark } from "../../github/review/finding.js";
import { ownThreads } from "../../github/review/own-threads.js";
import { answersIn, isByAuthor, MOST_ANSWERS, type ReviewQuestion, type Talk } from "../../github/review/questions.js";
import type { JudgedFinding } from "../../github/review/settle.js";
import { listReviewThreads, replyInThread } from "../../github/review-threads.js";
import type { Thread } from "../../github/thread.js";
import { renderAnswer } from "../../report/comment/thread.js";
import { openThreads, type ThreadTarget, updateThread } from "./review-threads.js";

interface ReviewNews {
  talk: Talk & { code: Code };
  /** Those that the run was given. */
  questions: ReviewQuestion[];
  remarks: FindingRemark[];
  lacksWork?: boolean;
  opensThreads: boolean;
  caveat?: string;
}

/** Returns the findings with their new threads, and the ids of those whose threads are up to date. */
export async function showReview(
  target: ThreadTarget,
  conversation: Thread,
  judged: JudgedFinding[],
  { talk, questions, remarks, lacksWork, opensThreads, caveat }: ReviewNews,
): Promise<{ judged: JudgedFinding[]; shown: Set<string> }> {
  const { github, number, slug, attempt } = target;
  // One entry may give a finding its status, and another its reply.
  const remarkOn = (id: string): Partial<FindingRemark> => Object.assign({}, ...remarks.filter((one) => one.id === id));
  // A reply in a thread may need no answer, but silence must not hide a failure, and never meets a command.
  const getsAnswer = ({ id, isCommand }: ReviewQuestion): boolean =>
    Boolean(isCommand || lacksWork || remarkOn(id).reply || remarkOn(id).reason);

  const shown = new Set<string>();
  for (const finding of judged) {
    const { id, thread } = finding;
    if (!thread) continue;
    const here = questions.find(({ threadStart }) => threadStart === thread.first.id);
    const isAnswered = here !== undefined && getsAnswer(here);
    const news = {
      isAnswered,
      heard: isAnswered ? undefined : here?.comment.id,
      reply: remarkOn(id).reply,
      isTalkedOf: thread.comments.length > 1 || questions.some((one) => one.id === id),
    };
    if (await updateThread(target, finding, thread, news)) shown.add(id);
  }
  const answers = questions.filter(getsAnswer).map((question) => ({ question, remark: remarkOn(question.id) }));
  if (answers.length > 0)
    await postAnswers(target, conversation, { talk, judged, answers, heardAuthor: questions.some(isByAuthor) });

  const hasOpened = opensThreads && (await openThreads(target, judged, { code: talk.code, caveat }));
  const after =
    hasOpened && (await attempt(FEATURES.readThreads, () => listReviewThreads(github, number, conversation)));
  const opened = new Map((await ownThreads(after || [], slug, talk.isWriter)).map((one) => [one.record.id, one]));
  for (const { id, thread } of judged) if (!thread && opened.has(id)) shown.add(id);
  return { shown, judged: judged.map((one) => ({ ...one, thread: one.thread ?? opened.get(one.id) })) };
}

interface Answering {
  talk: Talk;
  judged: JudgedFinding[];
  answers: { question: ReviewQuestion; remark: Partial<FindingRemark> }[];
  heardAuthor?: boolean;
}

export async function postAnswers(
  { github, number, slug, secrets, attempt }: ThreadTarget,
  conversation: Thread,
  { talk, judged, answers, heardAuthor }: Answering,
): Promise<void> {
  // Read again, because another run may have answered since this one began.
  const comments = await attempt(FEATURES.commands, () => conversation.list());
  if (!comments) return;
  const given = answersIn({ ...talk, comments });
  for (const { question, remark } of answers) {
    const { id, comment, threadStart } = question;
    if (given.includes(comment.id)) continue;
    const answer = {
      remark,
      finding: judged.find((finding) => finding.id === id),
      command: commandPrefix(slug, comments),
      isLast: given.push(comment.id) >= MOST_ANSWERS[isByAuthor(question) ? "author" : "writer"],
      inReplyTo: threadStart ? undefined : comment.url,
    };
    const marker = { kind: "answer", slug, commentId: comment.id, heardAuthor } as const;
    const text = renderAnswer(answer, secrets);
    await attempt<unknown>(FEATURES.answer, () =>
      threadStart
        ? replyInThread(github, number, threadStart, withMarker(marker, text))
        : conversation.post(marker, text),
    );
  }
}
