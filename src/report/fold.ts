import { sumCosts } from "../base/costs.js";
import { EVENTS, type EventData, type EventType, type HankEvent } from "../base/events.js";
import { asFinished, asReused, type CodonState, isFinished, type Notice, newCodon, progressOf } from "./codon-state.js";
import { definitionOf, type RunState } from "./run-state.js";

const SENTINEL_NOTES_KEPT = 20;

export function foldEvents(events: Iterable<HankEvent>): RunState {
  const state: RunState = {
    run: 0,
    hank: { name: "", file: "" },
    rehearsal: false,
    replay: false,
    isolation: "none",
    outline: [],
    definitions: new Map(),
    startedAt: 0,
    updatedAt: 0,
    durationMs: 0,
    costUsd: 0,
    totalCostUsd: 0,
    hasUnpricedCalls: false,
    codons: new Map(),
    earlier: new Map(),
    interrupted: new Map(),
    loopEnds: new Map(),
    notices: [],
    steeredBefore: [],
    steeredSince: [],
  };
  for (const event of events) applyEvent(state, event);
  return state;
}

/** Updates `state` in place. Only the events between runs take time in proportion to the number of codons. */
export function applyEvent(state: RunState, event: HankEvent): void {
  if (typeof event?.type !== "string" || !Object.hasOwn(HANDLERS, event.type)) return;
  const { type } = event;
  const parsed = EVENTS[type].safeParse(event.data);
  if (!parsed.success) return;
  const at = typeof event.timestamp === "string" ? Date.parse(event.timestamp) : Number.NaN;
  if (at >= 0) state.updatedAt = at;
  (HANDLERS[type] as Handler<typeof type>)(state, parsed.data);
  if (!state.end && state.run > 0) state.durationMs = Math.max(0, state.updatedAt - state.startedAt);
}

type Handler<T extends EventType> = (state: RunState, data: EventData[T]) => void;

/** An event about a codon that never began is ignored. */
function onCodon<Data extends { codonId: string }>(
  handle: (codon: CodonState, data: Data, state: RunState) => void,
): (state: RunState, data: Data) => void {
  return (state, data) => {
    const codon = state.codons.get(data.codonId);
    if (codon) handle(codon, data, state);
  };
}

const HANDLERS: { [T in EventType]?: Handler<T> } = {
  "run.started"(state, { reused, joins, ...run }) {
    keepOnly(state, reused);
    if (joins && state.end?.status === "paused" && state.end.reason === "matrix") {
      const beforeJoin = { costUsd: state.costUsd, durationMs: Math.max(0, state.updatedAt - state.startedAt) };
      Object.assign(state, { run: run.run, end: undefined, beforeJoin } satisfies Partial<RunState>);
      return;
    }
    for (const [id, codon] of state.codons) state.codons.set(id, asReused(codon));
    const written = run.outline.flatMap((step) => (step.type === "loop" ? step.codons : [step]));
    Object.assign(state, run, {
      run: Math.max(1, run.run),
      definitions: new Map(written.map((codon) => [codon.id, codon])),
      replay: run.replay ?? false,
      commit: run.commit,
      params: run.params,
      trial: run.trial,
      redo: run.redo,
      end: undefined,
      beforeJoin: undefined,
      startedAt: state.updatedAt,
      costUsd: 0,
      notices: state.notices.filter(({ codonId }) => codonId !== undefined && state.loopEnds.has(codonId)),
      steeredBefore: state.steeredSince,
      steeredSince: [],
    } satisfies Partial<RunState>);
  },
  "run.ended"(state, { costUsd, totalCostUsd, durationMs, ...end }) {
    const before = state.beforeJoin ?? { costUsd: 0, durationMs: 0 };
    const whole = { costUsd: sumCosts([before.costUsd, costUsd]), durationMs: before.durationMs + durationMs };
    Object.assign(state, { end, totalCostUsd, ...whole } satisfies Partial<RunState>);
    if (costUsd === null) state.hasUnpricedCalls = true;
    for (const codon of state.codons.values()) {
      if (end.status === "failed" && end.codonId === codon.id && !codon.failure) {
        codon.failure = { message: end.message, remedy: end.remedy, ignored: false };
        codon.status = "failed";
      }
      if (codon.status !== "running") continue;
      codon.status = end.status === "paused" ? "pending" : "cancelled";
      codon.endedAt = state.updatedAt;
      codon.durationMs = Math.max(0, state.updatedAt - (codon.startedAt ?? state.updatedAt));
    }
  },
  "run.steered"(state, { kept, ...steer }) {
    keepOnly(state, kept);
    if (steer.action === "restart") state.interrupted.clear();
    if (steer.action === "restart" || steer.action === "rollback") {
      state.phase = [...state.codons.values()].map((codon) => definitionOf(state, codon)?.phase).findLast(Boolean);
    }
    state.steeredSince.push(steer);
  },
  "phase.changed"(state, { phase }) {
    state.phase = phase;
  },
  "codon.preparing"(state, { codonId, codonName, model, loop }) {
    const before = state.codons.get(codonId) ?? state.interrupted.get(codonId);
    const progress = before && progressOf(before);
    state.interrupted.delete(codonId);
    // A run that goes back into a phase, after a rollback, does not announce it again.
    state.phase = definitionOf(state, { id: codonId, loop })?.phase ?? state.phase;
    const origin = { run: state.run, codonId, commit: state.commit };
    const begun = { name: codonName || codonId, model, loop, origin, startedAt: state.updatedAt };
    state.codons.set(codonId, newCodon(codonId, { ...begun, ...progress, status: "running" }));
  },
  "codon.attached": onCodon((codon, { paths }) => {
    codon.attached = [...new Set([...codon.attached, ...paths])];
  }),
  "codon.started": onCodon((codon, { codonDescription }, state) => {
    codon.description = codonDescription;
    codon.agentStartedAt ??= state.updatedAt;
  }),
  "token.usage": onCodon((codon, usage, state) => {
    const { totalCost, contextTokens, contextWindow, replayed, paidBecause, estimated } = usage;
    if (estimated && totalCost) state.costIsEstimate = true;
    const contextShare = contextTokens !== undefined && contextWindow ? contextTokens / contextWindow : undefined;
    codon.calls.push({ at: state.updatedAt, costUsd: totalCost, contextTokens, contextShare, replayed, paidBecause });
    codon.costUsd = sumCosts([codon.costUsd, totalCost]);
    if (contextShare !== undefined) codon.peakContextShare = Math.max(codon.peakContextShare ?? 0, contextShare);
    spend(state, totalCost);
  }),
  "codon.extended": onCodon((codon) => codon.extensions++),
  "codon.retrying": onCodon((codon) => codon.retries++),
  "codon.completed": onCodon((codon, { failureReason: reason, ...data }, state) => {
    Object.assign(codon, {
      status: data.status,
      endedAt: state.updatedAt,
      durationMs: data.duration,
      costUsd: data.cost,
      peakContextShare: data.peakContextShare ?? codon.peakContextShare,
      failure: reason && { message: reason.message, remedy: reason.remedy, ignored: data.failureIgnored ?? false },
      budgetExceeded: data.budgetExceeded,
      finalMessage: data.finalMessage,
      checkpoint: data.checkpoint ?? codon.checkpoint,
      handoffs: data.handoffs,
      noAgent: data.noAgent,
      until: data.until,
    } satisfies Partial<CodonState>);
  }),
  "codon.reused"(state, { codonId, codonName: name, previousCodonId, run, cost, duration, finishedAt, ...facts }) {
    const endedAt = Date.parse(finishedAt) || undefined;
    // By now, the id that it ran under may stand for another item, or for a later result.
    const before = state.earlier.get(previousCodonId);
    const isSame =
      before?.loop?.item === facts.loop?.item &&
      before?.source === facts.source &&
      (!run || before?.origin.run === run);
    const details =
      isSame && before ? { ...asReused(before), outputs: [] } : { origin: { run: run ?? 0, codonId: previousCodonId } };
    const known = { ...facts, id: codonId, name, costUsd: cost, durationMs: duration };
    const startedAt = endedAt && endedAt - duration;
    state.codons.set(codonId, asReused(newCodon(codonId, { startedAt, endedAt, ...details, ...known })));
  },
  "codons.reused"(state, { codons }) {
    for (const { id, was = id } of codons) {
      const before = state.earlier.get(was) ?? newCodon(id, { costUsd: null });
      const loop = before.loop && { ...before.loop, iteration: Number(/\d*$/.exec(id)?.[0]) };
      const { name = before.name, model = before.model } = definitionOf(state, { id, loop }) ?? {};
      state.codons.set(id, asReused(asFinished({ ...before, id, loop, name, model })));
    }
  },
  "codon.merged": onCodon((codon, { checkpoint, handoffs = codon.handoffs }) => {
    Object.assign(codon, { checkpoint, handoffs } satisfies Partial<CodonState>);
  }),
  "codon.undone": onCodon(({ id, loop }, _, state) => {
    state.codons.delete(id);
    if (loop) state.loopEnds.delete(loop.loopId);
  }),
  "task.started": onCodon((codon, { taskId, title, attempt, total }) => {
    if (codon.tasks.get(taskId)?.status === "done") forgetFrom(codon, taskId);
    codon.tasks.set(taskId, { id: taskId, title, status: "running", attempts: attempt });
    codon.taskCount = total;
  }),
  "task.ended": onCodon((codon, { taskId, title, status }) => {
    codon.tasks.set(taskId, { id: taskId, title, status, attempts: codon.tasks.get(taskId)?.attempts ?? 0 });
  }),
  "context.reset": onCodon((codon, { codonId: _, checkpoint: __, ...reset }, state) => {
    codon.resets.push({ ...reset, at: state.updatedAt });
  }),
  "checkpoint.created"(state, { codonId, kind, sha }) {
    state.checkpoint = sha;
    const codon = codonId === undefined ? undefined : state.codons.get(codonId);
    // After archiving, a handoff is no longer in the workspace.
    if (codon?.status !== "running" || kind === "archive") return;
    codon.checkpoint = sha;
  },
  "outputs.copied": onCodon((codon, { paths }) => {
    codon.outputs = codon.reused ? paths : codon.outputs.concat(paths);
  }),
  "archive.completed": onCodon((codon, { archivedPaths }) => {
    codon.archived = archivedPaths;
  }),
  "archive.partial"(state, { codonId, archivedPaths, failedPaths }) {
    HANDLERS["archive.completed"]?.(state, { codonId, archivedPaths });
    for (const { path, error } of failedPaths)
      notify(state, { codonId, message: `${path} was not archived: ${error}` });
  },
  "loop.iteration.completed"(state, { loopId, iteration, isFinal, terminationReason }) {
    if (isFinal) state.loopEnds.set(loopId, { iteration, reason: terminationReason });
    if (terminationReason !== "until") return;
    // Later iterations may have run beside the last one. They are no part of the loop.
    for (const { id, loop } of state.codons.values())
      if (loop?.loopId === loopId && loop.iteration > iteration) state.codons.delete(id);
  },
  "sentinel.output": onCodon((codon, { sentinelId, content, cost }, state) => {
    codon.sentinelNotes.push({ sentinelId, text: noteText(content) });
    if (++codon.sentinelNoteCount > SENTINEL_NOTES_KEPT) codon.sentinelNotes.shift();
    codon.sentinelCostUsd = sumCosts([codon.sentinelCostUsd, cost]);
    codon.sentinelTabs.set(sentinelId, (codon.sentinelTabs.get(sentinelId) ?? 0) + (cost ?? 0));
    spend(state, cost);
  }),
  "sentinel.unloaded": onCodon((codon, { sentinelId, finalCost, llmCallCount, replayed }, state) => {
    const { calls = 0, savedUsd = 0 } = replayed ?? {};
    codon.sentinelCalls.push({ paidCalls: Math.max(0, llmCallCount - calls), replayedCalls: calls, savedUsd });
    const rest = finalCost === null ? null : Math.max(0, finalCost - (codon.sentinelTabs.get(sentinelId) ?? 0));
    codon.sentinelTabs.delete(sentinelId);
    codon.sentinelCostUsd = sumCosts([codon.sentinelCostUsd, rest]);
    spend(state, rest);
  }),
  "sentinel.error"(state, { codonId, sentinelId, message }) {
    notify(state, { codonId, code: "sentinel", message: `sentinel ${sentinelId} failed: ${message}` });
  },
  error(state, { message, fatal, codon, code }) {
    // Release 1.0 stored this warning without its code.
    const kind = message.startsWith('its handoff, "') ? "handoff" : code;
    // What is fatal comes again in `run.ended`.
    if (!fatal) notify(state, { message, code: kind, codonId: codon });
  },
};

/** Drops every other codon, but remembers what it handed off, or how far it got with its tasks. */
function keepOnly(state: RunState, ids: string[]): void {
  const kept = new Map<string, CodonState>();
  for (const id of ids) {
    const known = state.codons.get(id) ?? state.earlier.get(id) ?? newCodon(id, { costUsd: null });
    kept.set(id, asFinished(known));
  }
  for (const codon of state.codons.values()) {
    if (kept.has(codon.id)) continue;
    if (isFinished(codon)) state.earlier.set(codon.id, codon);
    else if (codon.tasks.size > 0) state.interrupted.set(codon.id, codon);
    if (codon.loop) state.loopEnds.delete(codon.loop.loopId);
  }
  state.codons = kept;
}

/** A finished task that starts again means that the work went back to it. */
function forgetFrom(codon: CodonState, taskId: string): void {
  const ids = [...codon.tasks.keys()];
  const index = ids.indexOf(taskId);
  for (const id of ids.slice(index)) codon.tasks.delete(id);
  if (index > 0) return;
  codon.resets = [];
  codon.carried = undefined;
}

function spend(state: RunState, cost: number | null): void {
  state.costUsd = sumCosts([state.costUsd, cost]);
  state.totalCostUsd += cost ?? 0;
  if (cost === null) state.hasUnpricedCalls = true;
}

function notify(state: RunState, notice: Notice): void {
  const codon = notice.codonId === undefined ? undefined : state.codons.get(notice.codonId);
  (codon ?? state).notices.push(notice);
}

function noteText(content: unknown): string {
  if (typeof content === "string") return content;
  try {
    return JSON.stringify(content) ?? "";
  } catch {
    return "(nested too deeply to show)";
  }
}
