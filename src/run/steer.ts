import { entriesOf, isDone } from "../checkpoint/entries.js";
import { BRANCH } from "../checkpoint/format.js";
import { resolveTarget } from "../checkpoint/rollback.js";
import type { ExecutionState } from "../checkpoint/state.js";
import type { Checkpoint, NoteKind } from "../checkpoint/store.js";
import { coveredPatterns } from "../engine/coverage.js";
import { skipKey } from "../engine/plan.js";
import { QUESTION_FILE, QUESTION_MAX_BYTES, questionText } from "../engine/question.js";
import { shortSha } from "../format.js";
import { UserError } from "../user-error.js";
import type { Steering } from "./execution.js";
import { BLANK_STATE, lastingState, note, type Session } from "./session.js";
import { writtenId } from "./skips.js";
import { clearMark } from "./workspace-mark.js";

interface Origin {
  by?: string;
  commentId?: number;
}

/** What a command does to the line. */
interface Change {
  kind: NoteKind;
  summary: string;
  state: ExecutionState;
  codonId?: string;
  detail?: string;
  /** The commit that the line goes back to. */
  from?: Checkpoint;
}

export async function steer(session: Session, command: Steering, { by, commentId }: Origin): Promise<string> {
  const { store, journal, layout, state: before } = session;
  if (!before || before.run.number === 0) throw new UserError("no run has started yet", "run the hank first");
  const { kind, summary, codonId, detail, from, ...change } = await changeFor(session, before, command);
  const lasting = lastingState(session);
  const state = { ...change.state, ...lasting, lastCommand: commentId ?? lasting.lastCommand, finalMessage: undefined };
  const title = by ? `${summary} (${by})` : summary;

  const line = from ? store.line.slice(0, store.line.indexOf(from) + 1) : store.line;
  const kept = entriesOf(line).flatMap((entry) => (isDone(entry) ? entry.id : []));
  journal.emit("run.steered", { action: command.action, by, detail, kept });
  if (kind !== "rollback" || !from) {
    await note(session, { kind, codonId, title, state, from: from?.sha });
    store.push();
    return summary;
  }

  clearMark(layout);
  const { sha, restored } = await store.rollBack({ target: from.sha, title, state });
  session.state = state;
  store.push();
  await store.checkOut(sha, coveredPatterns(before));
  return restored.length > 0 ? `${summary}, and brought back ${restored.length} archived file(s)` : summary;
}

export async function acknowledge(session: Session, commentId: number): Promise<void> {
  const state = { ...(session.state ?? BLANK_STATE), ...lastingState(session), lastCommand: commentId };
  await note(session, { kind: session.state ? "noted" : "start", title: "handled a comment", state });
  session.store.push();
}

async function changeFor(session: Session, state: ExecutionState, command: Steering): Promise<Change> {
  const { store } = session;
  switch (command.action) {
    case "approve":
      return approve(state, command.checkpoint);
    case "answer":
      return answer(session, state, command.text);
    case "skip":
      return skip(session, state, command.id);
    case "restart":
      return { kind: "restart", summary: "started over", state: BLANK_STATE, from: store.line[0] };
    case "rollback": {
      const from = resolveTarget(store.line, command.target);
      const there = await store.readState(from.sha);
      const summary = `rolled back to ${from.codonId ? `${from.codonId}:` : ""}${from.kind} ${shortSha(from.sha)}`;
      return { kind: "rollback", summary, detail: command.target, state: { ...there, status: "paused" }, from };
    }
  }
}

function approve(state: ExecutionState, shown: string | undefined): Change {
  const { reason, codonId, checkpoint = "" } = state.pause ?? {};
  if (reason !== "approval") throw new UserError("nothing is waiting for approval", standing(state));
  if (shown !== undefined && !checkpoint.startsWith(shown)) {
    throw new UserError(
      `the hank waits at ${shortSha(checkpoint)}, not at ${shortSha(shown)}`,
      "read that result first",
    );
  }
  const summary = `approved "${codonId}" at ${shortSha(checkpoint)}`;
  return { kind: "approved", summary, codonId, detail: codonId, state: { ...state, pause: undefined } };
}

async function answer(session: Session, state: ExecutionState, text: string): Promise<Change> {
  const { reason, codonId } = state.pause ?? {};
  if (reason !== "question") throw new UserError("no question is waiting for an answer", standing(state));
  if (text.trim() === "") throw new UserError("the answer is empty", "write it after the command");
  const summary = `answered the question of "${codonId}"`;
  return { kind: "answered", summary, codonId, detail: codonId, state: await withAnswer(session, state, text.trim()) };
}

async function withAnswer({ store }: Session, state: ExecutionState, answer: string): Promise<ExecutionState> {
  const codonId = state.pause?.codonId ?? "";
  const path = `${BRANCH.workspace}/${QUESTION_FILE}`;
  const file = await store.readFile(store.line.at(-1)?.sha ?? "", path, QUESTION_MAX_BYTES);
  const answers = [...state.answers, { codonId, question: questionText(file?.content), answer }];
  return { ...state, answers, pause: undefined };
}

async function skip(session: Session, state: ExecutionState, id: string): Promise<Change> {
  const { node = "", tasks, pause, skips } = state;
  const open = tasks?.list.filter((task) => !tasks.done.includes(task.id)) ?? [];
  const task = open.find((task) => id === task.id || id === skipKey(node, task.id));
  if (!task)
    checkSkippableCodon(
      session,
      state,
      id,
      open.map((task) => task.id),
    );

  const key = task ? skipKey(node, task.id) : id;
  const isAsking = task ? task.id === tasks?.current?.id : id === node || id === writtenId(node);
  const endsQuestion = pause?.reason === "question" && isAsking;
  const next = endsQuestion ? await withAnswer(session, state, "That work was skipped. Leave it undone.") : state;
  const summary = task ? `skipped task ${task.id} of "${node}"` : `skipped "${id}"`;
  return { kind: "skip", summary, detail: key, state: { ...next, skips: [...new Set([...skips, key])] } };
}

function checkSkippableCodon({ store }: Session, state: ExecutionState, id: string, openTasks: string[]): void {
  const finished = new Set(entriesOf(store.line).flatMap((entry) => (entry.finished ? entry.id : [])));
  if (finished.has(id)) throw new UserError(`"${id}" has already run`, "roll back to before it, then skip it");
  if (Object.hasOwn(state.fingerprints, writtenId(id))) return;
  const choices = [...openTasks, ...Object.keys(state.fingerprints).filter((codon) => !finished.has(codon))];
  const remedy = choices.length > 0 ? `name one of ${choices.slice(0, 20).join(", ")}` : "nothing is left to skip";
  throw new UserError(`"${id}" is neither a codon nor an open task`, remedy);
}

function standing({ status, pause }: ExecutionState): string {
  if (pause?.reason === "approval") return `"${pause.codonId}" waits for approval`;
  if (pause?.reason === "question") return `"${pause.codonId}" waits for an answer`;
  return status === "completed" ? "the hank has completed" : "run the hank to go on";
}
