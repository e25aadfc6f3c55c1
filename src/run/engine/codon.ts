import { randomUUID } from "node:crypto";
import { digest } from "../../base/digest.js";
import type { EventData, RunEnd } from "../../base/events.js";
import { compilePatterns, unmatchedPatterns } from "../../base/files/patterns.js";
import type { CodonRecord } from "../../hank/plan/codon-record.js";
import { continues, type Place, succeeded } from "../../hank/plan/place.js";
import { answersTo, feedbackOn, isSkipped } from "../../store/results/decisions.js";
import { handoffsOf } from "../../store/results/delivery.js";
import { marksOf } from "../../store/results/feedback.js";
import { lackedHandoff } from "../../store/results/handoff.js";
import { applyStep, type Result } from "../../store/results/result.js";
import { rigSawAt } from "../../store/results/results.js";
import { widestReader } from "../../workspace/input-view.js";
import { entriesIn } from "../../workspace/snapshot/snapshot.js";
import { announceDelivery } from "./announce.js";
import { attach } from "./attachments.js";
import { type Attempted, attemptWithRetries, type CodonParts, isRigDone } from "./attempts.js";
import type { Stop } from "./ceilings.js";
import { CodonAnswers, replayedBefore } from "./codon-answers.js";
import { CodonEvents } from "./codon-events.js";
import { ResultDraft } from "./draft.js";
import type { Engine } from "./engine.js";
import { askUntil } from "./if-until.js";
import { describeCommand, failed, mayBeOutage, type Outcome } from "./outcome.js";
import { gatherOutputs } from "./outputs.js";
import { Questions, withdrawQuestion } from "./question.js";
import { FINISHING_KIND } from "./recorder.js";
import { remedyForBeforeCopy, remedyForRehearsal } from "./remedies.js";
import { Spending } from "./spending.js";

/** A codon's life: rig, agent, checkpoint, outputs, commit, push. Says how the run ends, if it ends here. */
export async function runCodon(engine: Engine, place: Place, unfinished?: Result): Promise<RunEnd | Stop | undefined> {
  const { recorder, decisions } = engine;
  const codon = begin(engine, place, unfinished);
  const { draft, events } = codon;
  try {
    // An earlier run may have left only the outputs to do.
    let attempted: Attempted = { outcome: { kind: "done" }, finalMessage: unfinished?.finalMessage };
    if (!draft.result.record) {
      const skips = isSkipped(decisions, place);
      if (skips) await codon.questions.watch();
      attempted = skips ? { outcome: { kind: "skipped" } } : await attemptWithRetries(engine, codon);
      const { outcome } = attempted;
      if (outcome.kind === "reusable") return void recorder.noteRigCheck(outcome.result, draft.result.rigSaw);
      await events.sentinels?.drain();
      if (outcome.kind === "chain-refused") return void (await redoChain(engine, codon));
      const status = statusOf(place, outcome);
      const unfinishedBy = status ? await askUntil(engine, codon) : outcome;
      if (!status || unfinishedBy)
        return endOf(
          engine,
          codon,
          await leaveUnfinished(engine, codon, { ...attempted, outcome: unfinishedBy ?? outcome }),
        );
      await finish(engine, codon, attempted, status);
    }
    const { record, checkpoint } = draft.result;
    announceEnd(codon, attempted, record?.status ?? "completed", checkpoint);
    return endOf(engine, codon, await deliver(engine, codon));
  } finally {
    await events.sentinels?.close();
    await recorder.push();
  }
}

function begin(engine: Engine, place: Place, unfinished: Result | undefined): CodonParts {
  const { workspace, files, recorder, results, decisions, agents, conditionsOf, redact } = engine;
  const { cursor } = recorder;
  const [answered, feedback, key] = [answersTo(decisions, place), feedbackOn(decisions, place), cursor.keyOf(place)];
  const blank = { id: randomUUID(), run: recorder.runNumber, writes: [], replaced: {}, edits: [] };
  const start: Result = {
    ...(unfinished ?? { ...blank, ...key, redoes: results.redone.get(key.key) }),
    codonId: place.id,
    answers: digest(answered),
    feedback: marksOf(feedback),
    rigSaw: rigSawAt(cursor, place),
    hasAsked: undefined,
  };
  results.claim(start);

  const events = new CodonEvents(place, engine.events);
  const spending = new Spending(place, cursor.budgets, events.emit, engine, unfinished?.spent);
  const answers = new CodonAnswers({
    ...{ place, start, redact, record: agents.record, warn: events.warn },
    isFresh: agents.areFresh || place.codon.ci.reuse === false,
    followsReplay: replayedBefore(place, cursor).length > 0,
    callsSoFar: () => spending.meter.calls,
  });
  const draft = new ResultDraft(place, start, files, recorder, async (kind, { record, conditions }) => ({
    recordings: answers.recordings,
    spent: record ? undefined : spending.total,
    // They can take a while to work out, so the agent does not wait for them.
    conditions: conditions ?? (kind === "rig-setup" ? undefined : await conditionsOf(place.codon)),
  }));

  const isCheck = !unfinished && results.rigsToCheck.has(key.key);
  const endedPhase = recorder.enter(place);
  events.begin(isCheck);
  // Validation lets no codon continue across phases, so the window is empty.
  const { result, record } = cursor.previous ?? {};
  const reset = {
    codonId: place.id,
    kind: "clear",
    boundary: "phase",
    tokensBefore: record?.contextTokens,
    tokensAfter: 0,
  } as const;
  if (endedPhase && result?.checkpoint) events.emit("context.reset", { ...reset, checkpoint: result.checkpoint });
  const withdraw = (): Promise<void> => {
    const afterRig = { ...start, writes: start.writes.filter(({ by }) => by === "rig"), edits: [] };
    return withdrawQuestion(
      workspace.layout.agentRoot,
      applyStep(cursor.snapshot, { result: afterRig }),
      files.contents,
    );
  };
  const attached = (): string[] => {
    const patterns = place.codon.ci.attach ?? [];
    if (patterns.length === 0) return [];
    const hiddenBy = (list: string[]): string[] => files.hiddenBy(list);
    const { text, paths } = attach(patterns, { layout: workspace.layout, hiddenBy, redact, warn: events.warn });
    events.emit("codon.attached", { codonId: place.id, paths });
    return [text];
  };
  return {
    place,
    draft,
    spending,
    answers,
    events,
    questions: new Questions(
      workspace,
      place,
      answered,
      feedback,
      attached,
      unfinished?.hasAsked ? withdraw : undefined,
    ),
  };
}

/** Absent where the run cannot go on after the codon. */
function statusOf({ codon }: Place, outcome: Outcome): CodonRecord["status"] | undefined {
  if (outcome.kind === "done") return "completed";
  if (outcome.kind === "truncated" || outcome.kind === "skipped") return outcome.kind;
  return outcome.kind === "failed" && codon.onFailure === "ignore" && !outcome.failure.fatal ? "failed" : undefined;
}

async function finish(
  { recorder: { cursor }, clock }: Engine,
  codon: CodonParts,
  attempted: Attempted,
  status: CodonRecord["status"],
): Promise<void> {
  const { place, draft, spending, events } = codon;
  const { outcome, finalMessage } = attempted;
  const { tokens, contextTokens, peakContextShare } = spending.meter;
  const passedOn = continues(place) ? cursor.previous?.record.conversation : undefined;
  const record: CodonRecord = {
    ...{ status, ...spending.total, contextTokens, peakContextShare },
    noAgent: outcome.kind === "done" ? outcome.noAgent : undefined,
    tokens: tokens.inputTokens + tokens.outputTokens || undefined,
    conversation: status === "failed" ? undefined : (attempted.conversation ?? passedOn),
  };
  // Sentinels write until the very end.
  const hasMoreToDo = (succeeded(record) && place.codon.outputFiles.length > 0) || events.sentinels !== undefined;
  const isExhausted = outcome.kind === "done" && outcome.exhausted;
  draft.extend({
    ...{ record, finalMessage, tasks: undefined, summary: undefined },
    mayBeOutage: (outcome.kind === "failed" && mayBeOutage(outcome.failure)) || undefined,
    reached: "breach" in outcome && outcome.breach ? "budget" : isExhausted ? "context" : undefined,
    finishedAt: new Date(clock.now()).toISOString(),
    outputs: hasMoreToDo ? undefined : [],
  });
  draft.extend({ checkpoint: (await draft.save(FINISHING_KIND[status])).sha });

  // Once is enough for a loop.
  if (!succeeded(record) || record.noAgent === "declined" || place.loop?.iteration) return;
  const { checkpointedFiles } = place.codon;
  const workspace = applyStep(cursor.snapshot, { result: draft.result }).entries.get("workspace");
  const found = [...entriesIn(workspace, compilePatterns([checkpointedFiles]).reaches)];
  const paths = found.flatMap(([path, entry]) => (entry.kind === "directory" || entry.ignored ? [] : path));
  for (const pattern of unmatchedPatterns(checkpointedFiles, paths))
    events.warn(`checkpointedFiles: "${pattern}" matched no file`, "empty-pattern");
}

/** The event's cost and time are this run's alone. */
function announceEnd(
  { place, draft, spending, events }: CodonParts,
  { outcome, exit, finalMessage }: Attempted,
  status: EventData["codon.completed"]["status"],
  checkpoint: string | undefined,
): void {
  const success = status === "completed" || status === "truncated";
  const type = success ? "success" : outcome.kind === "failed" ? "error" : "killed";
  events.emit("codon.completed", {
    ...{ codonId: place.id, success, status, finalMessage, checkpoint },
    cost: spending.meter.paidUsd,
    duration: spending.elapsedMs,
    exitStatus: { type, code: exit?.code ?? undefined, signal: exit?.signal ?? undefined },
    ...(outcome.kind === "failed" && { failureReason: outcome.failure, failureIgnored: draft.result.record && true }),
    ...("breach" in outcome && { budgetExceeded: outcome.breach }),
    peakContextShare: spending.meter.peakContextShare,
    ...{ noAgent: draft.result.record?.noAgent, until: draft.result.until },
    handoffs: checkpoint ? handoffsOf(place.codon, draft.result) : [],
  });
}

/** Outputs, then the commit, which archives. A resume repeats this without calling the agent. */
async function deliver(
  { workspace, files, recorder, ceilings }: Engine,
  codon: CodonParts,
): Promise<Outcome | undefined> {
  const { place, draft, spending, answers, events } = codon;
  const { cursor } = recorder;
  const { sentinels, warn } = events;
  const groups = draft.result.record && succeeded(draft.result.record) ? place.codon.outputFiles : [];
  async function run(command: string): Promise<Outcome | undefined> {
    const failure = await workspace.runCommand(place, command, spending.commandOptions);
    if (failure && ceilings.stop) return { kind: "stopped", stop: ceilings.stop };
    if (failure) answers.dropAll();
    return failure && failed(describeCommand(failure), remedyForBeforeCopy(cursor));
  }

  await sentinels?.drain();
  files.showTo(widestReader(place.codon), place);
  // The outputs of an agent that did not start are not missed.
  const isDeclined = draft.result.record?.noAgent === "declined";
  const sources = {
    agentRoot: workspace.layout.agentRoot,
    contents: files.contents,
    run,
    warn: isDeclined ? () => undefined : warn,
  };
  const outputs = draft.result.outputs ?? (await gatherOutputs(groups, sources));
  if (!Array.isArray(outputs)) return outputs;
  draft.extend({ outputs });
  if (sentinels || groups.some(({ beforeCopy }) => beforeCopy.length > 0)) await draft.capture("check");
  if (lackedHandoff(place, cursor, draft.result)) answers.dropAll();
  announceDelivery(cursor.stepOf({ place, result: draft.result }), cursor, events.emit, true);
  await sentinels?.drain();
  if (sentinels) await draft.capture("check");
  await recorder.commit({ place, result: { ...draft.result, recordings: answers.recordings } }, warn);
  return undefined;
}

/** Saves what the agent left, for a person to look at. A resume goes on from it only after a question. */
async function leaveUnfinished({ recorder }: Engine, codon: CodonParts, attempted: Attempted): Promise<Outcome> {
  const { outcome } = attempted;
  const kind = outcome.kind === "question" ? "interim" : outcome.kind === "failed" ? "error" : "exit";
  if (outcome.kind === "question") codon.draft.extend({ hasAsked: true });
  const saved = isRigDone(codon) ? await codon.draft.save(kind) : undefined;
  const isCancelled = outcome.kind === "stopped" && outcome.stop.reason === "cancelled";
  announceEnd(
    codon,
    attempted,
    outcome.kind === "failed" ? "failed" : isCancelled ? "cancelled" : "pending",
    saved?.sha,
  );
  return outcome.kind === "question" && recorder.cursor.loopStart ? codon.questions.asFailure() : outcome;
}

/** Takes the run back to before the replayed codons of the chain, which then run again with no recorded answer. */
async function redoChain(
  { recorder, results, agents, files, events }: Engine,
  { place, draft }: CodonParts,
): Promise<void> {
  const steps = [...replayedBefore(place, recorder.cursor), { place, result: draft.result }];
  const first = steps[0]?.place ?? place;
  const reason = `the provider would not let "${place.id}" go on from the replayed answers of "${first.id}"`;
  events.warnOnce(`${reason}, so the run goes back to there without them`);
  for (const { result } of steps) {
    results.reject(result, reason);
    agents.record?.passOver(result.step);
  }
  events.emit("codon.undone", { codonId: place.id });
  await recorder.goBack(first, "going back to before replayed answers");
  files.forget();
}

/** After a question the run goes on, to find the unfinished result that waits for its answer. */
function endOf({ recorder }: Engine, codon: CodonParts, outcome: Outcome | undefined): RunEnd | Stop | undefined {
  if (outcome?.kind === "stopped") return outcome.stop;
  if (outcome?.kind !== "failed") return undefined;
  const { message, remedy, fatal } = outcome.failure;
  const { place, draft, events } = codon;
  const { record } = draft.result;
  const hasPlayed = record ? !record.noAgent : events.hasPrompted;
  return {
    status: "failed",
    codonId: place.id,
    message,
    remedy: (fatal ? undefined : remedyForRehearsal(recorder.cursor, place, hasPlayed)) ?? remedy,
  };
}
