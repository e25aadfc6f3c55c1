import { digest } from "../base/digest.js";
import type { EventData } from "../base/events.js";
import { grouped, shortSha } from "../base/format.js";
import { QUESTION_FILE } from "../base/layout.js";
import { UserError } from "../base/user-error.js";
import { skipKey, writtenId } from "../hank/plan/place.js";
import type { Checkpoint, NoteKind } from "../store/checkpoint/checkpoint.js";
import { byCodon, isDone, withListed } from "../store/checkpoint/codon-commits.js";
import { BRANCH } from "../store/checkpoint/format.js";
import type { ExecutionState } from "../store/checkpoint/state.js";
import { lineUpTo, resolveTarget } from "../store/checkpoint/targets.js";
import { NOTHING_CARRIED } from "../store/results/carry.js";
import { QUESTION_MAX_BYTES, questionText } from "./engine/question.js";
import type { CommandOrigin, Steering } from "./execution.js";
import { rollBack } from "./rollback.js";
import { BLANK_STATE, type ExecutionParts, lastingState } from "./state.js";

const LONGEST_FEEDBACK = 100_000;

/** What a command does to the line. */
interface Decision {
  kind: NoteKind;
  summary: string;
  state: ExecutionState;
  codonId?: string;
  detail?: string;
  /** The commit that the line goes back to. */
  from?: Checkpoint;
}

export async function steer(execution: ExecutionParts, command: Steering, origin: CommandOrigin): Promise<string> {
  const { by } = origin;
  const { store, ledger, journal } = execution;
  const before = ledger.state;
  if (!before || before.run.number === 0) throw new UserError("no run has started yet", "run the hank first");
  const { kind, summary, codonId, detail, from, ...change } = await changeFor(execution, before, command);
  const state = handled(execution, change.state, origin);
  const title = by ? `${summary} (${by})` : summary;

  const line = from ? lineUpTo(store.line, from) : store.line;
  const kept = byCodon(line).flatMap((codon) => (isDone(codon) ? codon.id : []));
  journal.emit("run.steered", { action: command.action, by, detail, kept });
  const restored = kind === "rollback" && from ? await rollBack(execution, line, title, state) : 0;
  const edits = kind === "restart" ? NOTHING_CARRIED : [];
  if (kind !== "rollback") await ledger.commit({ kind, codonId, title, state, from: from?.sha, edits });
  execution.upstream.push();
  return restored > 0 ? `${summary}, and brought back ${restored} archived file(s)` : summary;
}

export async function acknowledge(execution: ExecutionParts, origin: CommandOrigin): Promise<void> {
  const { ledger, upstream } = execution;
  const state = handled(execution, ledger.state ?? BLANK_STATE, origin);
  await ledger.commit({ kind: ledger.state ? "noted" : "start", title: "handled a comment", state });
  upstream.push();
}

export async function noteScore(
  { journal, ledger, upstream }: ExecutionParts,
  score: EventData["sample.scored"],
): Promise<void> {
  journal.emit("sample.scored", score);
  await ledger.commit({ kind: "noted", title: "scored by an eval" });
  upstream.push();
}

/** It leaves the run's order as it is, and so takes the branch from no run. */
export async function keepReview({ ledger, upstream }: ExecutionParts, review: unknown): Promise<void> {
  const { state } = ledger;
  if (!state || upstream.superseded.aborted || digest(state.review ?? null) === digest(review)) return;
  await ledger.commit({ kind: "noted", title: "kept the findings", state: { ...state, review } });
  upstream.push();
}

function handled(
  execution: ExecutionParts,
  state: ExecutionState,
  { commentId, thread }: CommandOrigin,
): ExecutionState {
  const next = { ...state, ...lastingState(execution), finalMessage: undefined };
  if (commentId === undefined) return next;
  return thread
    ? { ...next, lastCommandOn: { ...next.lastCommandOn, [thread]: commentId } }
    : { ...next, lastCommand: commentId };
}

async function changeFor(execution: ExecutionParts, state: ExecutionState, command: Steering): Promise<Decision> {
  const { store } = execution;
  switch (command.action) {
    case "approve":
      return approve(state, command.checkpoint);
    case "answer":
      return answer(execution, state, command.text);
    case "revise":
      return revise(execution, state, command.text.trim());
    case "skip":
      return skip(execution, state, command.id);
    case "restart":
      return { kind: "restart", summary: "started over", state: BLANK_STATE, from: store.line[0] };
    case "rollback": {
      const from = resolveTarget(withListed(store.line), command.target);
      const there = await store.readState(lineUpTo(store.line, from).at(-1)?.sha ?? from.sha);
      const summary = `rolled back to ${from.codonId ? `${from.codonId}:` : ""}${from.kind} ${shortSha(from.sha)}`;
      return {
        kind: "rollback",
        summary,
        detail: command.target,
        state: { ...there, status: "paused" },
        from,
      };
    }
  }
}

function approve(state: ExecutionState, shown: string | undefined): Decision {
  const { reason, codonId, approval, checkpoint = "" } = state.pause ?? {};
  if (reason !== "approval") throw new UserError("nothing is waiting for approval", standing(state));
  if (shown !== undefined && !checkpoint.startsWith(shown)) {
    throw new UserError(
      `the hank waits at ${shortSha(checkpoint)}, not at ${shortSha(shown)}`,
      "read that result first",
    );
  }
  const summary = `approved "${codonId}" at ${shortSha(checkpoint)}`;
  const approvals = [...state.approvals, ...(approval ? [approval] : [])];
  return { kind: "approved", summary, codonId, detail: codonId, state: { ...state, approvals, pause: undefined } };
}

async function answer(execution: ExecutionParts, state: ExecutionState, text: string): Promise<Decision> {
  const { reason, codonId } = state.pause ?? {};
  if (reason !== "question") throw new UserError("no question is waiting for an answer", standing(state));
  if (text.trim() === "") throw new UserError("the answer is empty", "write it after the command");
  const summary = `answered the question of "${codonId}"`;
  return {
    kind: "answered",
    summary,
    codonId,
    detail: codonId,
    state: await withAnswer(execution, state, text.trim()),
  };
}

function revise({ store, secrets }: ExecutionParts, state: ExecutionState, text: string): Decision {
  if (text === "") throw new UserError("the feedback is empty", "write it after the command");
  if (text.length > LONGEST_FEEDBACK) {
    throw new UserError(
      `the feedback is over ${grouped(LONGEST_FEEDBACK)} characters`,
      "give it in parts, or resolve some threads",
    );
  }
  const codonId = codonToRevise(store.line, state);
  if (byCodon(store.line).findLast(({ id }) => id === codonId)?.finished?.record.noAgent === "script") {
    const remedy = "change its rig or the data and run the hank again, or roll back to an earlier codon";
    throw new UserError(`"${codonId}" is a script step, so it has no agent to take feedback`, remedy);
  }
  const feedback = [...(state.feedback ?? []), { codonId, text: secrets.redact(text) }];
  const next: ExecutionState = { ...state, feedback, status: "paused", pause: undefined };
  return { kind: "revised", summary: `sent "${codonId}" back with feedback`, codonId, detail: codonId, state: next };
}

function codonToRevise(line: readonly Checkpoint[], state: ExecutionState): string {
  const { pause, status, reviser } = state;
  if (pause?.reason === "approval" && pause.codonId) return pause.codonId;
  // Feedback that no run has taken up yet is added to.
  const last = line.findLast(({ kind }) => kind !== "noted");
  if (last?.kind === "revised" && last.codonId) return last.codonId;
  if (status !== "completed") throw new UserError("no result is waiting for feedback", standing(state));
  const marked = byCodon(line).findLast(({ id }) => writtenId(id) === reviser);
  if (marked?.finished?.record.status === "skipped") {
    throw new UserError(`"${marked.id}" was skipped, so it has no result to rework`, "roll back to before it");
  }
  if (marked) return marked.id;
  throw new UserError(
    "the hank has completed, and names no codon to rework its result",
    'set "revise": true on one in the sidecar, and run it once more',
  );
}

async function withAnswer({ store }: ExecutionParts, state: ExecutionState, answer: string): Promise<ExecutionState> {
  const codonId = state.pause?.codonId ?? "";
  const path = `${BRANCH.workspace}/${QUESTION_FILE}`;
  const file = await store.readFile(store.line.at(-1)?.sha ?? "", path, QUESTION_MAX_BYTES);
  const answers = [...state.answers, { codonId, question: questionText(file?.content), answer }];
  return { ...state, answers, pause: undefined };
}

async function skip(execution: ExecutionParts, state: ExecutionState, id: string): Promise<Decision> {
  const { node = "", tasks, pause, skips } = state;
  const open = tasks?.list.filter((task) => !tasks.done.includes(task.id)) ?? [];
  const task = open.find((task) => id === task.id || id === skipKey(node, task.id));
  if (!task)
    checkSkippableCodon(
      execution,
      state,
      id,
      open.map((task) => task.id),
    );

  const key = task ? skipKey(node, task.id) : id;
  const isAsking = task ? task.id === tasks?.current?.id : id === node || id === writtenId(node);
  const endsQuestion = pause?.reason === "question" && isAsking;
  const next = endsQuestion ? await withAnswer(execution, state, "That work was skipped. Leave it undone.") : state;
  const summary = task ? `skipped task ${task.id} of "${node}"` : `skipped "${id}"`;
  return { kind: "skip", summary, detail: key, state: { ...next, skips: [...new Set([...skips, key])] } };
}

function checkSkippableCodon({ store }: ExecutionParts, state: ExecutionState, id: string, openTasks: string[]): void {
  const finished = new Set(byCodon(store.line).flatMap((codon) => (codon.finished ? codon.id : [])));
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
