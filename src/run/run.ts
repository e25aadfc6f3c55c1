import type { CommandSpending } from "../agents/harness/command-tokens.js";
import { type Harnesses, openHarnesses } from "../agents/harness/harnesses.js";
import type { RunEnd } from "../base/events.js";
import { removeTree } from "../base/files/confined-files.js";
import { UserError } from "../base/user-error.js";
import { needAnAgent } from "../hank/hank.js";
import type { PushFault } from "../store/checkpoint/checkpoint.js";
import { BRANCH, MAX_FILE_BYTES } from "../store/checkpoint/format.js";
import type { Edits } from "../store/checkpoint/repository.js";
import { withoutWhatItLeft } from "../store/results/carry.js";
import { describeLostEdits, markDisk, unmarkDisk } from "../store/results/edits.js";
import { repositoryDigest } from "../store/results/first-snapshot.js";
import { checkItemsInData } from "../store/results/items.js";
import { hasWork, stepsOf } from "../store/results/plan.js";
import { createWorkspace } from "../workspace/create.js";
import { placeData } from "../workspace/data-place.js";
import { ignoredMentions } from "../workspace/ignored-mentions.js";
import { hashInputs, stageInputs } from "../workspace/inputs.js";
import { adoptCopies } from "../workspace/mirror.js";
import { recordingsBehind, whileSaving } from "./answers.js";
import { assemble } from "./assemble.js";
import { begin, firstState, type Run } from "./begin.js";
import { conclude, endAfterError, endAfterStop, refusePause } from "./conclude.js";
import { Ceilings } from "./engine/ceilings.js";
import { runSteps } from "./engine/run-steps.js";
import type { RunOptions, RunOutcome } from "./execution.js";
import { checkHankCommit } from "./hank-commit.js";
import { tryLaterServers } from "./later-servers.js";
import { tallyCalls } from "./open-calls.js";
import { checkParams, checkRole, shareOfCeilings } from "./parallel/matrix.js";
import { forgetApplied, markApplied, prepareRun } from "./prepare.js";
import type { ExecutionParts } from "./state.js";

const OVERTAKEN: PushFault = {
  kind: "superseded",
  message: "a newer run has taken the checkpoint branch",
  remedy: "see that run for the result, or run it again",
};

/** One pass over an execution: plan, run what remains, and record how it ended. */
export async function run(opened: ExecutionParts, options: RunOptions): Promise<RunOutcome> {
  const execution = { ...opened, layout: placeData(opened.layout, { ...options, host: opened.host }) };
  const { host, ledger, upstream, journal, secrets, clock } = execution;
  if (isOvertaken(execution, options)) return { end: { status: "cancelled" }, pushFault: OVERTAKEN };
  options.signal.addEventListener("abort", () => {
    upstream.hurry();
    for (const source of execution.sources) source.stop();
  });
  const startedAt = clock.now();
  const limits = shareOfCeilings(
    { ...options, spentBeforeUsd: ledger.state?.totalCostUsd ?? 0 },
    options.matrix,
    ledger.state,
  );
  const notify = (message: string): void => void journal.emit("info", { message });
  const replays = options.replay !== undefined;
  const own = openHarnesses({
    hank: options.hank,
    host,
    rehearse: options.rehearse && !replays,
    replays,
    secrets,
    notify,
  });
  const harnesses = { ...own, ...options.harnesses };
  const ceilings = new Ceilings({ ...limits, cancel: [options.signal, upstream.superseded] }, clock);
  try {
    const [lastTip, callsBefore] = [ledger.tip, ledger.state?.pause?.calls ?? 0];
    const ready = await prepare(execution, options, harnesses, ceilings);
    const { record, engine } = ready;
    const { recorder } = engine;
    let edits: Edits = [];
    const end = await begin(ready)
      .then(async () => {
        const ending = await whileSaving(record, engine, () => work(ready, callsBefore));
        if (ending.status === "completed") edits = await leaveToNext(ready);
        return ending;
      })
      .catch(endAfterError);
    const borrowed = recorder.cursor.steps.filter(({ result }) => result.source);
    if (!options.signal.aborted) await record?.borrow(recordingsBehind({ steps: borrowed }));
    for (const fault of execution.sources.flatMap(({ faults }) => faults)) journal.warnOnce(fault);
    await record?.writeRecordFile(recordingsBehind(recorder.cursor));
    const outcome = await conclude(execution, { recorder, ceilings, lastTip, edits }, end, startedAt);
    record?.tidy(recordingsBehind(recorder.cursor));
    return { ...outcome, applyChange: () => applyChange(ready), withdrawCarried: () => withdrawCarried(ready) };
  } finally {
    ceilings.close();
    await harnesses.close();
  }
}

/** A newer run that has ended on the same commit is no rival: that is someone pressing "Re-run" on an older one. */
function isOvertaken({ ledger: { state }, order }: ExecutionParts, { pullRequest }: RunOptions): boolean {
  const [runId, attempt] = state?.run.order ?? order;
  const isNewer = runId > order[0] || (runId === order[0] && attempt > order[1]);
  return isNewer && (state?.status === "running" || state?.dataCommit !== pullRequest?.headSha);
}

/** Everything that can refuse a run, before anything is changed or spent. */
async function prepare(
  execution: ExecutionParts,
  options: RunOptions,
  harnesses: Harnesses,
  ceilings: Ceilings,
): Promise<Run> {
  const { host, layout, ledger, secrets } = execution;
  const hankMoved = checkHankCommit(options, ledger.state);
  const spending: CommandSpending = {
    gateway: harnesses.gateway,
    refusal: () => ceilings.refusal(),
    onUsage: ({ costUsd }) => ceilings.charge(costUsd),
  };
  const workspace = await createWorkspace({
    ...options,
    host,
    layout,
    secrets,
    ...(!options.rehearse && { spending }),
  });
  const { tip } = ledger;
  if (tip && execution.upstream.exists)
    await adoptCopies({ ...options, layout }, () => execution.store.repository.everHeld(tip, BRANCH.output));
  // A run with nothing to reuse is sure to need its agent programs. If they cannot be had, it hears so below.
  const { steps } = options.hank;
  if ((!ledger.state || options.startNew) && needAnAgent(steps))
    harnesses.prepare(ceilings.signal).catch(() => undefined);
  const staged = await stageInputs({ ...options, host, layout });
  const prepared = await prepareRun(execution, options, staged.inputs, { workspace, layInputs: staged.lay });
  const { plan, planner, redo } = prepared;
  checkItemsInData(plan.cursor, options.until);
  checkParams(options, ledger.state, prepared.facts.definitions);
  checkRole(options, ledger.state, { next: (planner.undone ?? plan).cursor.place, redo });
  const state = firstState(execution, options, prepared);
  const assembly = await assemble({ execution, options, workspace, harnesses, ceilings }, prepared, state);
  // Where an `if` decides on every agent, this waits for the first that starts.
  if (hasWork(plan) && needAnAgent(steps.slice(plan.cursor.place?.stepIndex))) await harnesses.prepare(ceilings.signal);
  return { execution, options, staged, ceilings, prepared, hankMoved, ...assembly };
}

async function work(run: Run, callsBefore: number): Promise<RunEnd> {
  const { execution, options, engine, course, prepared, ceilings } = run;
  const { recorder, files, events } = engine;
  const { facts, plan, planner, cache, first, redo, applied } = prepared;
  // The total is known only from the branch, so every run would be free to spend it again.
  const isCapped = !options.rehearse && options.maxTotalCostUsd !== undefined && hasWork(plan);
  const fault = isCapped ? await execution.upstream.flush() : undefined;
  if (fault && fault.kind !== "superseded" && !ceilings.stop)
    throw new UserError(`${fault.message}, so "max-total-cost" could not hold, and nothing was spent`, fault.remedy);
  unmarkDisk(cache);
  if (!applied) forgetApplied(cache);
  if (stepsOf(plan).length === 0) removeTree(execution.layout.sentinelsDir);
  run.staged.lay();
  for (const message of await ignoredMentions(options, execution)) events.warnOnce(message);
  if (plan.cursor.place && hasWork(plan)) await tryLaterServers(engine, plan.cursor.place, options, execution.secrets);

  const tally = tallyCalls(execution.journal);
  const ending = await runSteps(engine, course).finally(() => files.showAll());
  const lost = prepared.edited && !options.startNew && describeLostEdits(prepared.edited, recorder.cursor.steps);
  if (lost) events.warnOnce(lost);
  const isShared = execution.upstream.exists && options.matrix?.kind !== "shard";
  const isHandedOn =
    "status" in ending ? ending.status === "paused" && ending.reason === "approval" : ending.reason !== "cancelled";
  const { here, elsewhere } = run.progress;
  const hasFinishedSome = execution.upstream.exists ? elsewhere : here;
  // Where nothing was finished that another machine could use, all of this run's calls are replayed in the next.
  const calls = hasFinishedSome ? tally().open : tally().all;
  const gotFurther = calls > callsBefore;
  // An eval holds a failure at a codon against the hank, and this one would be the ceiling's doing.
  const mayRefuse = isShared && isHandedOn && !gotFurther && !options.sample;
  const end =
    (mayRefuse && (await refusePause(planner, facts))) ||
    ("status" in ending ? ending : endAfterStop(ending, hasFinishedSome || gotFurther));
  if (!("status" in ending) && ending.reason !== "cancelled")
    recorder.update({ pause: { reason: ending.reason, calls } });
  if (!ceilings.stop && end.status !== "failed") {
    markDisk(cache, recorder.line, { repository: repositoryDigest(facts.inputs), beside: facts.inputs.beside });
    if (redo) cache.prune(first.snapshot(), recorder.cursor.steps);
  }
  // A trial has none of the other items' outputs, which are no less wanted for that.
  if (end.status === "completed" && !options.trial) run.mirror?.prune();
  return end;
}

async function leaveToNext({ prepared, publisher, options, engine: { recorder, events } }: Run): Promise<Edits> {
  if (options.trial) return [];
  return prepared.carry.atEnd(recorder.cursor.snapshot, publisher, events.warnOnce);
}

async function withdrawCarried({ execution: { ledger, upstream }, options }: Run): Promise<void> {
  if (options.hank.carry.length === 0 || ledger.state?.status !== "completed") return;
  await ledger.commit({ kind: "noted", title: "the work was not delivered", edits: await withoutWhatItLeft(ledger) });
  await upstream.flush();
}

async function applyChange({ execution, options, prepared: { repo, cache, facts, applied } }: Run): Promise<void> {
  const { host, layout, store, ledger } = execution;
  if (!repo) return;
  const earlier = applied && (await store.readFile(applied.commit, BRANCH.patch, MAX_FILE_BYTES));
  const complaint = await repo.applyToCheckout(earlier?.content);
  if (!complaint)
    return markApplied(cache, facts.inputs, await hashInputs({ ...options, host, layout }), ledger.tip ?? "");
  throw new UserError(
    `the change does not apply to the checkout, which is left as it was\n${complaint}`,
    "bring the two into line, or take the change from changes.patch, in the last checkpoint and in the artifact",
  );
}
