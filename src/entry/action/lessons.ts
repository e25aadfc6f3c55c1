/** `/hank remember TEXT`. A lesson is the repository's, so it needs no hank, no key and no open pull request. */
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { printable } from "../../base/gate/log.js";
import { inlineCode } from "../../base/gate/markdown.js";
import { secretValues } from "../../base/gate/secret-values.js";
import { createSecrets } from "../../base/gate/secrets.js";
import { messageOf, UserError } from "../../base/user-error.js";
import { asTitle } from "../../github/change/title.js";
import type { GitHub } from "../../github/client.js";
import { LESSONS_FILE } from "../../github/lessons/file.js";
import { LESSONS_BRANCH, type LessonPlace, proposeLesson } from "../../github/lessons/propose.js";
import { compareUrl } from "../../github/pulls.js";
import type { Comment } from "../../github/thread.js";
import { carriesCommands, decideTrust } from "../../github/trust.js";
import { isModelCredential } from "../../hank/credentials.js";
import { link } from "../../report/comment/markup.js";
import { type Discussion, NO_SLUG, refuse, reply } from "./conversation.js";
import { originOf } from "./origin.js";
import type { ActionStep } from "./step.js";

const LONGEST_LESSON = 2000;

/** Carries out the lessons that have no reply yet. Returns the conversation without any of them. */
export async function takeLessons(step: ActionStep, github: GitHub, conversation: Discussion): Promise<Discussion> {
  const requests: Discussion["requests"] = [];
  for (const { comment, commands } of conversation.requests) {
    const others = commands.filter(({ verb }) => verb !== "remember");
    if (others.length > 0) requests.push({ comment, commands: others });
    const lessons = commands.flatMap((command) => (command.verb === "remember" ? command.argument : []));
    if (lessons.length > 0 && isDue(step, conversation, comment))
      await answer(step, github, conversation, comment, lessons);
  }
  return { ...conversation, requests };
}

function isDue({ event, inputs }: ActionStep, conversation: Discussion, comment: Comment): boolean {
  if (inputs.shard !== undefined || inputs.mode === "join" || hasReply(conversation.comments, comment)) return false;
  // Only the reply records that a lesson was handled.
  if (!inputs.comment && comment.id !== event.commentId) return false;
  const isOwn = decideTrust({ ...conversation, event, rehearse: false }).level === "own";
  return isOwn || carriesCommands(event, conversation.pullRequest) || event.name === "pull_request_target";
}

function hasReply(comments: Comment[], { id }: Comment): boolean {
  return comments.some(({ marker }) => marker?.kind === "reply" && marker.commentId === id);
}

async function answer(
  step: ActionStep,
  github: GitHub,
  conversation: Discussion,
  comment: Comment,
  written: string[],
): Promise<void> {
  const { event, host, runner, scratchDir, secrets } = step;
  const to = { slug: NO_SLUG, comment };
  const sentences = new Set<string>();
  try {
    for (const lesson of written.map((text) => checkLesson(step, text))) {
      const message = `${asTitle(`Remember: ${lesson}`)}\n\nAsked for by ${comment.author} in ${comment.url}\n`;
      const where = { env: host.env, remote: await originOf(step), dir: mkdtempSync(join(scratchDir, "lesson-")) };
      sentences.add(
        describe(step, await proposeLesson({ ...where, github, into: event.defaultBranch, lesson, message })),
      );
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const remedy = `${error.remedy ?? "mend that"}; then give the lesson again, in a new comment`;
    const problem = { message: secrets.redact(error.message), remedy };
    runner.annotate("warning", { ...problem, message: `refused a lesson by ${comment.author}: ${problem.message}` });
    return void (await refuse(step, conversation, to, problem));
  }
  const markdown = [...sentences].join("\n\n");
  runner.log(`${comment.author}: remember: ${markdown}`);
  runner.summarise(`${markdown}\n`);
  await conversation.thread.react(comment).catch((error) => runner.log(`no reaction: ${messageOf(error)}`));
  // Every workflow that listens for commands has heard this one.
  if (!hasReply(await conversation.thread.list().catch(() => []), comment))
    await reply(step, conversation, to, markdown);
}

/** A comment can be edited, but a commit stays. */
function checkLesson({ host, inputs, secrets }: ActionStep, written: string): string {
  const lesson = printable(written)
    .replace(/^[-*+]\s+/, "")
    .trim();
  if (lesson.length > LONGEST_LESSON) {
    throw new UserError(`the lesson has ${lesson.length} characters, and the limit is ${LONGEST_LESSON}`, "shorten it");
  }
  // No run has started, so the gate does not know the job's keys yet.
  const isOurs = (name: string): boolean =>
    isModelCredential(name) || name.startsWith("HANKWEAVE_") || inputs["pass-env"].includes(name);
  const keys = createSecrets(
    secretValues(Object.fromEntries(Object.entries(host.env).filter(([name]) => isOurs(name)))),
  );
  if (keys.redact(secrets.redact(lesson)) === lesson) return lesson;
  throw new UserError("the lesson holds a secret of this job", "delete the comment, and replace that secret");
}

function describe({ event }: ActionStep, place: LessonPlace): string {
  const file = inlineCode(LESSONS_FILE);
  if (place.kind === "merged") return `${file} says that already.`;
  if (place.kind === "pull-request") {
    const pullRequest = link(`pull request #${place.number}`, `${event.repoUrl}/pull/${place.number}`);
    return `The lesson is in ${pullRequest}. Reviews follow it once that has been merged into ${file}.`;
  }
  const open = link("Open the pull request", compareUrl(event.repoUrl, place.proposal));
  return `The lesson is on the branch ${inlineCode(LESSONS_BRANCH)}, but this repository does not let Actions open pull requests. ${open}.`;
}
