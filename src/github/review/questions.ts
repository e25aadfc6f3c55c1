/** What people have asked a reviewing hank, and which of it awaits an answer. The posted answers are the only record. */
import { z } from "zod";
import { groupBy } from "../../base/group-by.js";
import { count } from "../../base/shapes.js";
import { mentionsHank, parseCommands } from "../command-syntax.js";
import type { IsWriter } from "../context/discussion.js";
import { isMarked, readMarker, withoutMarker } from "../marker.js";
import type { ReviewComment, ReviewThread } from "../review-threads.js";
import type { Comment } from "../thread.js";
import type { KnownFinding } from "./known.js";
import { FINDING_ID } from "./record.js";

/** On one pull request. Someone who cannot write is answered only among the first few. */
export const MOST_ANSWERS = { writer: 40, author: 10 };
const EARLIER_TURNS = 20;

const turn = z.object({ author: z.string(), role: z.enum(["writer", "author", "reviewer"]), text: z.string() });
export type ThreadReply = z.infer<typeof turn>;

export const question = z.object({
  /** That of the finding that it is about, or else its own. */
  id: z.string(),
  /** Where a person's own thread is. */
  place: z.object({ path: z.string(), line: count }).optional(),
  replies: z.array(turn),
  /** The last comment that the answer is to. */
  comment: z.object({ id: count, url: z.string() }),
  /** The first comment of the thread in which it was asked. */
  threadStart: count.optional(),
  /** It is a command, and so gets a reply even if the hank has none. */
  isCommand: z.boolean(),
});
export type ReviewQuestion = z.infer<typeof question>;

/** A `/hank ask` that is for this hank. */
export interface Ask {
  comment: Comment;
  text: string;
  role: "writer" | "author";
}

export interface Talk {
  slug: string;
  threads: ReviewThread[];
  known: KnownFinding[];
  comments: Comment[];
  asks: Ask[];
  isWriter: IsWriter;
}

/** `answers` is the id of the comment that one of ours is to. */
type Said = ThreadReply &
  Pick<Comment, "id" | "url"> & { answers?: number; isCommand?: boolean; heardAuthor?: boolean };

/** An author who cannot write could have had the hank say anything, so its answers in that run count as their words. */
export function withoutOutsiders(said: Said[]): Said[] {
  return said.filter(({ role, heardAuthor }) => role !== "author" && !heardAuthor);
}

/** What someone who cannot write has said reaches only a run that is to answer them. */
function turnsOf(said: Said[]): ThreadReply[] {
  const told = said.at(-1)?.role === "author" ? said : withoutOutsiders(said);
  return told.map(({ author, role, text }) => ({ author, role, text }));
}

/** The hank's answers, what it was asked with a command, and in a thread of its own whatever else writers have said. */
export async function saidIn(thread: ReviewThread, { slug, known, asks, isWriter }: Talk): Promise<Said[]> {
  const isOwn = known.some((finding) => finding.thread?.id === thread.id);
  const said: Said[] = [];
  for (const comment of thread.comments) {
    const { id, url, author, body, byBot } = comment;
    const ask = asks.find((one) => one.comment.review?.kind === "thread" && one.comment.id === id);
    const isReply = isOwn && !ask && !byBot && author !== "" && !isMarked(body) && (await isWriter(author));
    if (isReply && !(mentionsHank(body) && parseCommands(body).length > 0))
      said.push({ id, url, author, role: "writer", text: body.trim() });
    said.push(...(ask ? [saidBy(ask)] : answerIn(comment, slug)));
  }
  return said;
}

/** Oldest first, as many as may still be answered. */
export async function openQuestions(all: Talk): Promise<ReviewQuestion[]> {
  const given = answersIn(all).length;
  // Otherwise an author's words below a writer's reply would keep that from its answer.
  const talk = { ...all, asks: all.asks.filter(({ role }) => role === "writer" || given < MOST_ANSWERS.author) };
  const questions = [...(await inThreads(talk)), ...(await inConversation(talk))];
  const allowed: ReviewQuestion[] = [];
  for (const one of questions.sort((a, b) => a.comment.id - b.comment.id)) {
    if (given + allowed.length < MOST_ANSWERS[isByAuthor(one) ? "author" : "writer"]) allowed.push(one);
  }
  return allowed;
}

export function isByAuthor({ replies }: ReviewQuestion): boolean {
  return replies.at(-1)?.role === "author";
}

/** The ids of the comments that the hank has answered. */
export function answersIn({ slug, threads, comments }: Talk): number[] {
  const all = [...threads.flatMap((thread) => thread.comments), ...ours(comments)];
  return all.flatMap((comment) => answerIn(comment, slug)).map(({ answers = 0 }) => answers);
}

async function inThreads(talk: Talk): Promise<ReviewQuestion[]> {
  const questions: ReviewQuestion[] = [];
  for (const thread of talk.threads) {
    const finding = talk.known.find((known) => known.thread?.id === thread.id);
    const said = await saidIn(thread, talk);
    const heard = Math.max(finding?.thread?.marker.heard ?? 0, ...said.map(({ answers = 0 }) => answers));
    // Whoever dismisses a finding is done with it, and so were people with those that release 1.0 resolved.
    const isOver = finding?.state === "dismissed" || (thread.isResolved && !finding?.thread?.marker.id);
    const waiting = said.filter(
      ({ id, role, isCommand }) => role !== "reviewer" && id > heard && (isCommand || !isOver),
    );
    const last = waiting.at(-1);
    if (!last) continue;
    questions.push({
      id: finding?.id ?? `q${last.id}`,
      place: finding ? undefined : { path: thread.path, line: thread.line ?? thread.originalLine },
      // A reply that came during the last run stands above that run's answer.
      replies: turnsOf([...said.filter((one) => !waiting.includes(one)), ...waiting]),
      comment: { id: last.id, url: last.url },
      threadStart: thread.comments[0]?.id,
      isCommand: waiting.some(({ isCommand }) => isCommand),
    });
  }
  return questions;
}

async function inConversation(talk: Talk): Promise<ReviewQuestion[]> {
  const { slug, known, comments } = talk;
  const asks = talk.asks.filter(({ comment }) => comment.review?.kind !== "thread").map(saidBy);
  const answers = groupBy(
    ours(comments).flatMap((comment) => answerIn(comment, slug)),
    (answer) => answer.answers,
  );
  const earlier = asks.flatMap((ask) => (answers.has(ask.id) ? [ask, ...(answers.get(ask.id) ?? [])] : []));

  const questions: ReviewQuestion[] = [];
  for (const ask of asks.filter(({ id }) => !answers.has(id))) {
    const named = ask.text
      .toLowerCase()
      .match(FINDING_ID)
      ?.flatMap((id) => known.find((one) => one.id === id) ?? []);
    const [finding] = named ?? [];
    const inThread = finding?.thread ? await saidIn(finding.thread, talk) : [];
    questions.push({
      id: finding?.id ?? `q${ask.id}`,
      replies: turnsOf([...earlier.slice(-EARLIER_TURNS), ...inThread, ask]),
      comment: { id: ask.id, url: ask.url },
      isCommand: true,
    });
  }
  return questions;
}

function saidBy({ comment: { id, url, author }, text, role }: Ask): Said {
  return { id, url, author, role, text, isCommand: true };
}

function ours(comments: Comment[]): ReviewComment[] {
  return comments.map((comment) => ({ ...comment, isOurs: comment.marker !== undefined }));
}

function answerIn({ id, url, author, body, isOurs }: ReviewComment, slug: string): Said[] {
  const marker = isOurs ? readMarker(body) : undefined;
  if (marker?.kind !== "answer" || marker.slug !== slug) return [];
  const text = withoutMarker(body).replace(/\n\n<sub>.*<\/sub>\s*$/, "");
  return [
    {
      id,
      url,
      author,
      role: "reviewer",
      text: text.trim(),
      answers: marker.commentId,
      heardAuthor: marker.heardAuthor,
    },
  ];
}
