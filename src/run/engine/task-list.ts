import { UserError } from "../../base/user-error.js";
import { skipKey } from "../../hank/plan/place.js";
import type { TaskProgress } from "../../store/checkpoint/state.js";
import { feedbackTasks } from "../../store/results/feedback.js";
import type { Workspace } from "../../workspace/workspace.js";
import { parseChecklist, setBox, ticksIn } from "../tasks/checklist.js";

export type ListedTask = TaskProgress["list"][number];

const MAX_BYTES = 1024 * 1024;

interface TaskSources {
  workspace: Pick<Workspace, "readFile" | "writeFile">;
  file: string;
  codonId: string;
  skips: string[];
  feedback: string[];
  warn(message: string): void;
}

/** A codon's checklist. The state says which tasks are done, and the file is made to agree, whatever an agent ticked. */
export class TaskList {
  private constructor(
    private readonly sources: TaskSources,
    private state: TaskProgress,
  ) {}

  /** The list is fixed when the codon first starts. */
  static async open(sources: TaskSources, progress: TaskProgress | undefined): Promise<TaskList> {
    if (progress) return new TaskList(sources, progress);
    const tasks = parseChecklist(await read(sources), sources.file);
    return new TaskList(sources, {
      list: [...tasks.map(({ ticked: _, ...task }) => task), ...feedbackTasks(sources.feedback)],
      done: tasks.filter((task) => task.ticked).map((task) => task.id),
    });
  }

  get progress(): TaskProgress {
    return this.state;
  }

  /** Those that a person skipped, and the optional ones. */
  get skipped(): ListedTask[] {
    const { skips, codonId } = this.sources;
    const { list, done } = this.progress;
    return list.filter(({ id, optional }) => !done.includes(id) && (optional || skips.includes(skipKey(codonId, id))));
  }

  /** The first open task whose dependencies are done or skipped. */
  next(): ListedTask | undefined {
    const closed = new Set([...this.progress.done, ...this.skipped.map(({ id }) => id)]);
    return this.progress.list.find(({ id, dependsOn }) => !closed.has(id) && dependsOn.every((on) => closed.has(on)));
  }

  workOn(current: TaskProgress["current"]): void {
    this.state = { ...this.state, current };
  }

  async finish(task: ListedTask): Promise<void> {
    if (!task.isFeedback) await this.rewrite((bytes) => setBox(bytes, task, true, this.sources.file));
    this.state = { list: this.state.list, done: [...this.state.done, task.id] };
    await this.correctTicks();
  }

  /** A file that the agent has wrecked is left as it is: `finish` reports that, if the task gets so far. */
  async correctTicks(): Promise<void> {
    const { list, done } = this.progress;
    try {
      await this.rewrite((bytes) => {
        const isTicked = ticksIn(bytes, this.sources.file);
        const wrong = list.filter((task) => !task.isFeedback && isTicked(task) === !done.includes(task.id));
        return wrong.reduce((text, task) => setBox(text, task, done.includes(task.id), this.sources.file), bytes);
      });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.sources.warn(`the ticks in ${this.sources.file} could not be checked: ${error.message}`);
    }
  }

  private async rewrite(change: (bytes: Uint8Array) => Uint8Array): Promise<void> {
    const before = await read(this.sources);
    const after = change(before);
    if (!before.equals(after)) await this.sources.workspace.writeFile(this.sources.file, after);
  }
}

async function read({ workspace, file }: TaskSources): Promise<Buffer> {
  const bytes = await workspace.readFile(file, MAX_BYTES);
  if (bytes) return bytes;
  throw new UserError(`the task list ${file} is not in the workspace`, "have an earlier codon or a rig write it");
}
