import type { Layout } from "../../base/layout.js";
import type { CodonOptions } from "../../hank/hank.js";
import { fillVariables } from "../../hank/prompts.js";
import type { Agent } from "./agent.js";
import type { Guard } from "./ceilings.js";
import type { Checker } from "./checks.js";
import type { CodonEvents } from "./codon-events.js";
import type { ResultDraft } from "./draft.js";
import type { Meter } from "./meter.js";
import { failed, type Outcome } from "./outcome.js";
import type { ListedTask, TaskList } from "./task-list.js";

export { TaskList } from "./task-list.js";

interface TaskParts {
  codonId: string;
  options: NonNullable<CodonOptions["tasks"]>;
  list: TaskList;
  agent: Agent;
  checker: Checker;
  draft: ResultDraft;
  /** The codon's prompt, which comes before each task. */
  prompt(): string;
  layout: Layout;
  meter: Pick<Meter, "contextTokens" | "contextShare">;
  events: Pick<CodonEvents, "emit" | "warn">;
  ceilings: Pick<Guard, "reached">;
  push(): Promise<void>;
  redact(text: string): string;
}

/** The share of the window at which a task is interrupted to be compacted. */
const COMPACT_AT = 0.75;
/** A task that fills the window this often is not getting anywhere. */
const MAX_COMPACTIONS = 20;

/**
 * One task at a time: the agent works, we verify, tick and commit, and only then is the conversation compacted. The next
 * one opens with the summary, which the checkpoint has too. So a task begins alike on any machine, and finds its recorded answers.
 */
export class Tasks {
  constructor(private readonly parts: TaskParts) {}

  async workThrough(): Promise<Outcome> {
    const { codonId, list, draft, events } = this.parts;
    const report = ({ id, title }: ListedTask, status: "done" | "skipped" | "failed"): void =>
      events.emit("task.ended", { codonId, taskId: id, title, status });
    for (const task of list.skipped) report(task, "skipped");

    let checkpoint: string | undefined;
    for (let task = list.next(); task; task = list.next()) {
      const outcome = (checkpoint ? await this.betweenTasks(checkpoint) : undefined) ?? (await this.doTask(task));
      if (outcome.kind !== "done") {
        if (outcome.kind === "failed") report(task, "failed");
        await list.correctTicks();
        draft.extend({ tasks: list.progress });
        return outcome;
      }
      await list.finish(task);
      report(task, "done");
      checkpoint = await this.save("task", task);
    }
    draft.extend({ tasks: list.progress });
    return { kind: "done" };
  }

  private async save(kind: "task" | "interim", task: ListedTask): Promise<string> {
    const { draft, list, push } = this.parts;
    draft.extend({ tasks: list.progress, summary: draft.result.summary ?? "" });
    const { sha } = await draft.save(kind, `task ${task.id}: ${task.title}`);
    await push();
    return sha;
  }

  private async betweenTasks(checkpoint: string): Promise<Outcome | undefined> {
    const { codonId, ceilings, meter, events } = this.parts;
    const stop = ceilings.reached();
    if (stop) return { kind: "stopped", stop };
    const outcome = await this.compact("task", checkpoint);
    if (outcome.kind === "done") return undefined;
    if (outcome.kind !== "failed" || outcome.breach || outcome.failure.fatal) return outcome;

    // Everything is in the checkpoint, so doing without the summary is a safe second choice here.
    events.warn(`compacting failed, so the next task starts a new conversation: ${outcome.failure.message}`);
    const sizes = { tokensBefore: meter.contextTokens, tokensAfter: 0 };
    events.emit("context.reset", { codonId, kind: "clear", boundary: "task", checkpoint, ...sizes });
    return undefined;
  }

  private doTask(task: ListedTask): Promise<Outcome> {
    const { codonId, options, list, checker, events } = this.parts;
    const { id: taskId, title } = task;
    const remedy = `run again to retry it, or pass over it with "hank skip ${taskId}" ("/hank skip ${taskId}" in a comment)`;
    const check = { ...options, task: taskId, subject: `task ${taskId}`, remedy };
    return checker.untilItPasses(check, (attempt, complaint) => {
      const { current } = list.progress;
      list.workOn({ ...(current?.id === taskId && current), id: taskId, attempt });
      events.emit("task.started", { codonId, taskId, title, attempt, total: list.progress.list.length });
      const feedback =
        complaint && `Task ${taskId} did not pass its check. Mend the cause, and do no other task.\n\n${complaint}`;
      return this.askWithinWindow(task, feedback);
    });
  }

  /** Where the window fills up inside a task: checkpoint, compact and repeat the task. Never clear. */
  private async askWithinWindow(task: ListedTask, feedback: string | undefined): Promise<Outcome> {
    const { agent, list, meter } = this.parts;
    // The call that ended the last attempt may have filled the window, and then even the feedback would not fit.
    const startsFull = feedback !== undefined && (meter.contextShare ?? 0) >= COMPACT_AT;
    for (let round = 0; round <= MAX_COMPACTIONS; round++) {
      if (round > 0 || !startsFull) {
        const prompt = feedback && round === 0 ? feedback : this.promptFor(task, feedback);
        const result = await agent.ask(prompt, { task: task.id, stopAtContextShare: COMPACT_AT });
        if (result.ending !== "context-high") return agent.judge(result);
      }

      const { attempt = 1, compactions = 0 } = list.progress.current ?? {};
      list.workOn({ id: task.id, attempt, compactions: compactions + 1 });
      await list.correctTicks();
      const outcome = await this.compact("window", await this.save("interim", task));
      if (outcome.kind !== "done") return outcome;
    }
    return failed(`task ${task.id} filled the context window more than ${MAX_COMPACTIONS} times`, "split the task");
  }

  private async compact(boundary: "task" | "window", checkpoint: string): Promise<Outcome> {
    const { codonId, options, agent, draft, meter, events, layout, redact } = this.parts;
    const sizeBefore = meter.contextTokens;
    const { outcome, summary, tokensBefore = sizeBefore, tokensAfter } = await agent.compact(options.keep);
    if (outcome.kind === "skipped") return { kind: "done" };
    if (outcome.kind !== "done") return outcome;
    events.emit("context.reset", { codonId, kind: "compact", boundary, checkpoint, tokensBefore, tokensAfter });
    if (!summary) return outcome;
    draft.extend({ summary: redact(summary).replaceAll(layout.seen(layout.agentRoot), "<%AGENT_ROOT%>") });
    await draft.save("interim", "the summary of the conversation");
    return outcome;
  }

  private promptFor(task: ListedTask, feedback: string | undefined): string {
    const { options, list, draft, prompt, layout } = this.parts;
    const { summary } = draft.result;
    const { compactions } = list.progress.current ?? {};
    const check = options.verify === undefined ? "" : ` once \`${options.verify}\` passes`;
    return [
      summary && `## A summary of your work so far\n\n${fillVariables(summary, layout)}\n\n## Your instructions`,
      // With the count, no answer that was recorded for earlier files is replayed over these.
      compactions &&
        `The conversation was compacted part-way through this task (time ${compactions}). Go on from the files as they are now.`,
      feedback,
      prompt(),
      "## Your task",
      task.isFeedback
        ? `The tasks of ${options.file} are done. Your task is to act on a maintainer's feedback on the result, given below. It is done${check || " when you stop"}.`
        : `Do only task ${task.id} of ${options.file}, given below. Its box will be ticked for you${check}.`,
      task.text,
    ]
      .filter(Boolean)
      .join("\n\n");
  }
}
