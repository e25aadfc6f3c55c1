/** Holds an agent's work to a check: a task's `verify`, or a codon's `expects` and `posts`. */

import type { Emit } from "../../base/events.js";
import { counted } from "../../base/format.js";
import { DEFAULT_ATTEMPTS, type Expects } from "../../hank/hank.js";
import type { Place } from "../../hank/plan/place.js";
import type { PostLimits } from "../../hank/posts.js";
import type { CommandOptions, Workspace } from "../../workspace/workspace.js";
import { unmetFiles } from "../expects/files.js";
import { unmetPosts } from "../expects/posts.js";
import type { Agent } from "./agent.js";
import type { Guard } from "./ceilings.js";
import { describeBreach, describeCommand, failed, type Outcome } from "./outcome.js";
import type { Questions } from "./question.js";

interface Check extends Partial<Expects> {
  maxAttempts: number;
  task?: string;
  posts?: PostLimits;
  /** What the check is of, and what to do once it has failed for good. */
  subject: string;
  remedy: string;
}

/** An attempt at the work. From the second on, it is told what the check found. */
type Attempt = (number: number, complaint: string | undefined) => Promise<Outcome>;

interface CheckerParts {
  place: Place;
  agent: Agent;
  questions: Questions;
  workspace: Pick<Workspace, "layout" | "runCommand">;
  commandOptions: CommandOptions;
  ceilings: Pick<Guard, "stop" | "signal">;
  emit: Emit;
  redact(text: string): string;
}

export class Checker {
  constructor(private readonly parts: CheckerParts) {}

  async untilItPasses(check: Check, attempt: Attempt): Promise<Outcome> {
    const { agent, questions } = this.parts;
    let complaint: string | undefined;
    for (let number = 1; ; number++) {
      const outcome = await attempt(number, complaint);
      if (outcome.kind !== "done") return outcome;
      if (await questions.hasAsked()) return { kind: "question" };
      complaint = await complaintOf(this.parts, check, agent.signal);
      if (complaint === undefined) return outcome;
      if (agent.signal.aborted) return agent.interruption();
      // A full window has no room for the complaint.
      if (number < check.maxAttempts && !outcome.exhausted) continue;
      return failed(
        `${check.subject} did not pass its check in ${counted(number, "attempt")}: ${complaint}`,
        check.remedy,
      );
    }
  }

  /** Does the codon's work, and has its agent mend what `expects` and `posts` find wrong with it. */
  async meetContract(work: () => Promise<Outcome>): Promise<Outcome> {
    const { place, agent, questions, ceilings, emit } = this.parts;
    const { expects, posts } = place.codon.ci;
    if (!expects && !posts) return work();
    const remedy = `say more plainly in its prompt what it must write${posts ? ', or allow more under "posts"' : ""}`;
    const check = { maxAttempts: DEFAULT_ATTEMPTS, ...expects, posts, subject: "the codon", remedy };
    const outcome = await this.untilItPasses(check, async (_, complaint) => {
      if (complaint === undefined) return work();
      emit("info", { message: `${place.id} did not pass its check, and is asked to mend that: ${complaint}` });
      // After tasks that an earlier run finished, the agent has yet to hear what the work is.
      const brief = agent.conversation ? [] : [questions.prompt()];
      return agent.judge(
        await agent.ask([...brief, "Your work did not pass its check. Mend the cause.", complaint].join("\n\n")),
      );
    });
    if (outcome.kind !== "truncated") return outcome;

    // Later codons build on work that a budget cut short, so that must pass too.
    const complaint = await complaintOf(this.parts, check, ceilings.signal);
    if (complaint === undefined) return outcome;
    if (ceilings.stop) return { kind: "stopped", stop: ceilings.stop };
    const { breach } = outcome;
    return {
      ...failed(`the codon ${describeBreach(breach)}, and did not pass its check: ${complaint}`, "raise the budget"),
      breach,
    };
  }
}

/** What a check finds wrong, if anything. */
export async function complaintOf(
  { place, workspace, commandOptions, redact }: Pick<CheckerParts, "place" | "workspace" | "commandOptions" | "redact">,
  { files = [], schemas = {}, verify, task, posts }: Partial<Check>,
  signal: AbortSignal,
): Promise<string | undefined> {
  const faults = unmetFiles(workspace.layout.agentRoot, { files, schemas }, redact);
  if (faults.length > 0) return redact(faults.join("\n"));
  const failure = verify && (await workspace.runCommand({ ...place, task }, verify, { ...commandOptions, signal }));
  if (failure) return redact(describeCommand(failure));
  // Last, since `verify` may write the file.
  return (posts && unmetPosts(workspace.layout.agentRoot, posts, redact).join("\n")) || undefined;
}
