import { wholeWords } from "../../base/gate/log.js";
import { UserError } from "../../base/user-error.js";
import { type Box, type Outline, readOutline } from "./boxes.js";
import { dependencyGraph, type Refuse } from "./dependencies.js";
import { nearMissIn } from "./near-misses.js";
import { keyOf } from "./numbers.js";

const MAX_TASKS = 1000;

export interface Task {
  /** The task's own number, such as `1`, `2.1` or `T3`, or else its position. */
  id: string;
  /** Its first line as plain text, without the number. */
  title: string;
  /** The task with its sub-lines, as written. */
  text: string;
  /** Ids. A task with numbered subtasks depends on them, and they depend on whatever it names. */
  dependsOn: string[];
  ticked: boolean;
  /** Marked `- [ ]*`, or part of such a task. It is passed over. */
  optional?: true;
}

/** What finds a task again. */
type TaskName = Pick<Task, "id" | "title">;

/** The tasks of a Markdown checklist, in the file's order. */
export function parseChecklist(bytes: Uint8Array, fileName: string): Task[] {
  const refuse: Refuse = (line, problem, remedy) => {
    throw new UserError(`${fileName}:${line}: ${problem}`, remedy);
  };
  const outline = readOutline(bytes, fileName);
  const { boxes, lines } = outline;
  refuseNearMisses(outline, refuse);
  if (boxes.length === 0) {
    throw new UserError(`${fileName} has no tasks`, 'Write each task as "- [ ] 1. What to do", in a UTF-8 file.');
  }
  const extra = boxes[MAX_TASKS];
  if (extra) refuse(extra.line, `a list can have at most ${MAX_TASKS} tasks`, "split it between several codons");

  const graph = dependencyGraph(outline, refuse);
  return boxes.map((box) => ({
    id: box.id,
    title: box.title,
    text: dedent(lines.slice(box.line - 1, box.endLine)),
    dependsOn: [...(graph.get(box) ?? [])].map(({ id }) => id),
    ticked: box.ticked,
    ...(box.optional && { optional: true }),
  }));
}

/** Says whether a task's box is ticked, or nothing where the task is no longer in the file. */
export function ticksIn(bytes: Uint8Array, fileName: string): (task: TaskName) => boolean | undefined {
  const { boxes } = readOutline(bytes, fileName);
  return (task) => findAgain(boxes, task)?.ticked;
}

/** Ticks or clears the task's box and changes no other byte. The file may have been edited since it was parsed. */
export function setBox(bytes: Uint8Array, task: TaskName, ticked: boolean, fileName: string): Uint8Array {
  const box = findAgain(readOutline(bytes, fileName).boxes, task);
  if (!box) {
    throw new UserError(
      `Task ${task.id} ("${wholeWords(task.title, 80)}") is no longer in ${fileName}`,
      "put it back, and say in the prompt that the agent must leave the list alone",
    );
  }
  if (box.ticked === ticked) return bytes;
  // Latin-1 maps bytes to characters one to one, so even bytes that are not UTF-8 come back as they were.
  const lines = Buffer.from(bytes)
    .toString("latin1")
    .split(/(?<=\n|\r(?!\n))/);
  const mark = (line: string): string => line.replace(/\[[^\]]*\]/, ticked ? "[x]" : "[ ]");
  return Buffer.from(lines.map((line, index) => (index + 1 === box.line ? mark(line) : line)).join(""), "latin1");
}

/** The title outranks the number, which moves when a task is put in above. A bare position proves nothing. */
function findAgain(boxes: Box[], { id, title }: TaskName): Box | undefined {
  const only = (found: Box[]): Box | undefined => (found.length === 1 ? found[0] : undefined);
  const sameTitle = boxes.filter((box) => box.title === title);
  const sameId = boxes.filter((box) => keyOf(box.id) === keyOf(id));
  const isAnnotated = (box: Box): boolean => ` ${box.title.replace(/[.,:;]( |$)/g, " ")} `.includes(` ${title} `);
  return (
    sameTitle.find((box) => sameId.includes(box)) ??
    only(sameTitle) ??
    sameId.find(isAnnotated) ??
    only(sameId.filter((box) => box.numbered))
  );
}

function refuseNearMisses(outline: Outline, refuse: Refuse): void {
  const line = nearMissIn(outline);
  if (line === undefined) return;
  refuse(
    line,
    `"${wholeWords(outline.lines[line - 1] ?? "", 60)}" looks like a task, but Markdown does not read it as one`,
    'Write "- [ ] What to do", or "- [x]" if it is done, with no hidden characters, in line with its list, and outside any HTML or open fence. Fence any examples.',
  );
}

function dedent(lines: string[]): string {
  const indent = /^\s*/.exec(lines[0] ?? "")?.[0] ?? "";
  return lines
    .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line))
    .join("\n")
    .trimEnd();
}
