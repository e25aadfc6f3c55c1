import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { removeInside } from "../../base/files/confined-files.js";
import { QUESTION_FILE } from "../../base/layout.js";
import type { CodonRun } from "../../hank/codon-run.js";
import { fillPrompt } from "../../hank/placeholders.js";
import type { Decisions } from "../../store/results/decisions.js";
import { inWorkspace } from "../../workspace/snapshot/areas.js";
import type { Contents } from "../../workspace/snapshot/contents.js";
import { asLeaf, entryAt, type Snapshot } from "../../workspace/snapshot/snapshot.js";
import type { Workspace } from "../../workspace/workspace.js";
import { failed, type Outcome } from "./outcome.js";

export const QUESTION_MAX_BYTES = 1024 * 1024;

const SENT_BACK = `## A maintainer sent your result back

If that result is in the workspace, rework it; do not start again. Meet all of the feedback below, of which the last is the newest.`;

export function questionText(bytes: Uint8Array | undefined): string {
  return new TextDecoder().decode(bytes).trim();
}

/** Puts back what a question was written over, such as the repository's own file of that name. */
export async function withdrawQuestion(agentRoot: string, beforeAgent: Snapshot, contents: Contents): Promise<void> {
  const [file, original] = [join(agentRoot, QUESTION_FILE), asLeaf(entryAt(beforeAgent, inWorkspace(QUESTION_FILE)))];
  removeInside(agentRoot, [QUESTION_FILE]);
  if (original) await contents.lookUp([original]);
  if (!original || !contents.has(original)) return;
  if (original.target !== undefined) return symlinkSync(original.target, file);
  await contents.copyTo(original.id, file);
  chmodSync(file, original.mode);
}

/** What one codon asks of people, and what they have told it. */
export class Questions {
  /** What the file held before the agent began. One that a rig or the repository supplies asks nothing. */
  private before?: string;

  constructor(
    private readonly workspace: Pick<Workspace, "layout" | "readFile">,
    private readonly run: CodonRun,
    private readonly answers: Decisions["answers"],
    readonly feedback: string[],
    /** Reads the files that `attach` names, as they are at that moment. */
    private readonly attached: () => string[],
    /** Present where the codon has asked before. */
    private readonly withdraw?: () => Promise<void>,
  ) {}

  /** The codon's prompt, then its attached files, the answers to its questions, and the feedback unless that is a task. */
  prompt(): string {
    const answers = this.answers.map(
      ({ question, answer }) => `## You asked earlier\n\n${question}\n\n## A maintainer answered\n\n${answer}`,
    );
    const { codon } = this.run;
    const feedback = codon.ci.tasks ? [] : this.feedback;
    const sentBack = feedback.length > 0 ? [SENT_BACK, ...feedback.map((text) => `### Feedback\n\n${text}`)] : [];
    return [
      fillPrompt(codon.prompt, this.run, this.workspace.layout),
      ...this.attached(),
      ...answers,
      ...sentBack,
    ].join("\n\n");
  }

  /** Is called before each attempt's agent. A question that has been dealt with must not become part of the work. */
  async watch(): Promise<void> {
    await this.withdraw?.();
    this.before = await this.read();
  }

  async hasAsked(): Promise<boolean> {
    return ![this.before, ""].includes(await this.read());
  }

  /** The other iterations of a parallel loop have no way to wait for an answer. */
  async asFailure(): Promise<Outcome> {
    const remedy = 'answer it in the prompt or the item, or take "parallel" off the loop';
    return failed(`an iteration of a parallel loop asked: ${await this.read()}`, remedy);
  }

  private async read(): Promise<string> {
    return questionText(await this.workspace.readFile(QUESTION_FILE, QUESTION_MAX_BYTES));
  }
}
