import { fillVariables } from "../hank/prompts.js";
import type { Workspace } from "../workspace/workspace.js";
import type { Job } from "./job.js";

/** An agent that writes this file pauses the run until a person answers. */
export const QUESTION_FILE = "QUESTION.md";
export const QUESTION_MAX_BYTES = 1024 * 1024;

export function questionText(bytes: Uint8Array | undefined): string {
  return new TextDecoder().decode(bytes).trim();
}

async function readQuestion(workspace: Workspace): Promise<string> {
  return questionText(await workspace.readFile(QUESTION_FILE, QUESTION_MAX_BYTES));
}

/** Returns a check for a new question. A file of that name that a rig or the repository supplies asks nothing. */
export async function watchForQuestion(job: Job): Promise<() => Promise<boolean>> {
  const { workspace } = job.context;
  job.questionBefore ??= await readQuestion(workspace);
  return async () => ![job.questionBefore, ""].includes(await readQuestion(workspace));
}

export async function removeAnsweredQuestion({ context, place }: Job): Promise<void> {
  const { workspace, recorder } = context;
  const onDisk = await readQuestion(workspace);
  const isAnswered = recorder.state.answers.some(
    ({ codonId, question }) => codonId === place.id && question === onDisk,
  );
  if (isAnswered) await workspace.removeFiles([QUESTION_FILE]);
}

/** The codon's prompt, followed by what people answered to its questions. */
export function promptWithAnswers({ context, place }: Job): string {
  const answers = context.recorder.state.answers
    .filter(({ codonId }) => codonId === place.id)
    .map(({ question, answer }) => `## You asked earlier\n\n${question}\n\n## A maintainer answered\n\n${answer}`);
  return [fillVariables(place.codon.prompt, context.workspace.layout.agentRoot), ...answers].join("\n\n");
}
