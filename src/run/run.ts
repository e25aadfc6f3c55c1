import { type Entry, entriesOf, has, isDone } from "../checkpoint/entries.js";
import { BRANCH } from "../checkpoint/format.js";
import type { PushFault } from "../checkpoint/store.js";
import { Ceilings } from "../engine/ceilings.js";
import type { Context } from "../engine/context.js";
import { outlineOf } from "../engine/outline.js";
import { Recorder } from "../engine/recorder.js";
import { runSteps } from "../engine/run-steps.js";
import type { NoticeCode, RunEnd } from "../events.js";
import { someOf } from "../format.js";
import { type Harnesses, openHarnesses } from "../harness/harnesses.js";
import { runParallelLoop } from "../parallel/loop.js";
import { checkRole, gatherShards, shareOfCeilings } from "../parallel/matrix.js";
import type { Parallel } from "../parallel/parallel.js";
import { reusableIterations } from "../parallel/reuse.js";
import { sentinelLoader } from "../sentinel/load.js";
import { createWorkspace } from "../workspace/create.js";
import { hashInputs } from "../workspace/inputs.js";
import { conclude, endAfterError, endAfterStop } from "./conclude.js";
import { saveEdits } from "./edits.js";
import type { RunOptions, RunOutcome } from "./execution.js";
import type { Fingerprints } from "./fingerprint.js";
import { LEFT_OUT_FIX } from "./left-out.js";
import { planRun } from "./plan-run.js";
import { type Position, positionOf } from "./re-enter.js";
import { markApplied } from "./repository-change.js";
import { restore } from "./restore.js";
import type { Reuse } from "./reuse.js";
import { lastingState, note, type Session } from "./session.js";
import { clearMark, isExactAt, markExact } from "./workspace-mark.js";

interface Run {
  session: Session;
  options: RunOptions;
  context: Context;
  parallel: Parallel;
  fingerprints: Fingerprints;
  reuse: Reuse;
  position: Position;
  /** The workspace needs no rebuilding. */
  isExact: boolean;
}

const OVERTAKEN: PushFault = {
  kind: "superseded",
  message: "a newer run has taken the checkpoint branch",
  remedy: "see that run for the result, or run it again",
};

/** One pass over an execution: plan, restore, run what remains, and record how it ended. */
export async function run(session: Session, options: RunOptions): Promise<RunOutcome> {
  const { host, store, journal, secrets, clock } = session;
  if (isOvertaken(session, options)) return { end: { status: "cancelled" }, pushFault: OVERTAKEN };
  options.signal.addEventListener("abort", () => store.hurry());
  const startedAt = clock.now();
  const limits = shareOfCeilings(
    { ...options, spentBeforeUsd: session.state?.totalCostUsd ?? 0 },
    options.matrix,
    session.state,
  );
  const notify = (message: string): void => void journal.emit("info", { message });
  const harnesses = openHarnesses({ hank: options.hank, host, rehearse: options.rehearse, secrets, notify });
  const ceilings = new Ceilings({ ...limits, cancel: [options.signal, store.superseded] }, clock);
  try {
    const prepared = await prepare(session, options, harnesses, ceilings);
    const madeProgress = watchProgress(prepared);
    const end = await begin(prepared)
      .then(() => work(prepared, madeProgress))
      .catch(endAfterError);
    return await conclude(session, prepared.context, end, startedAt);
  } finally {
    ceilings.close();
    await harnesses.close();
  }
}

/** A newer run that has ended on the same commit is no rival: that is someone pressing "Re-run" on an older one. */
function isOvertaken({ state, order }: Session, { pullRequest }: RunOptions): boolean {
  const [runId, attempt] = state?.run.order ?? order;
  const isNewer = runId > order[0] || (runId === order[0] && attempt > order[1]);
  return isNewer && (state?.status === "running" || state?.dataCommit !== pullRequest?.headSha);
}

/** Everything that can refuse a run, before anything is changed or spent. */
async function prepare(session: Session, options: RunOptions, harnesses: Harnesses, ceilings: Ceilings): Promise<Run> {
  const { host, layout, store, journal, secrets, clock } = session;
  const { hank, slug, rehearse: rehearsal, startNew, pullRequest } = options;
  const workspace = await createWorkspace({ ...options, host, layout, secrets });
  const { fingerprints, reuse } = await planRun(session, options, await workspace.stageInputs());
  checkRole(options, session.state, reuse);
  const isExact = isExactAt(layout, store.line, reuse.target, fingerprints.files);
  if (reuse.next && !reuse.waiting) await harnesses.prepare(ceilings.signal);

  const position = await positionOf(hank, store, layout, reuse, startNew ? undefined : session.state);
  const lasting = lastingState(session);
  const state = {
    ...position.state,
    ...lasting,
    slug,
    rehearsal,
    run: { ...lasting.run, number: lasting.run.number + 1 },
    fingerprints: fingerprints.codons,
    dataCommit: pullRequest?.headSha,
  };
  const { emit } = journal;
  const { jobs, matrix: role } = options;
  const parallel = { jobs, role, finished: startNew ? {} : await reusableIterations(store), joined: new Set<string>() };
  const context: Context = {
    hank,
    rehearsal,
    workspace,
    recorder: new Recorder(state, { store, workspace, ceilings, emit }),
    ceilings,
    clock,
    harnessFor: harnesses.harnessFor,
    loadSentinels: sentinelLoader({ gateway: harnesses.gateway, host, hank, secrets }),
    runParallel: (cursor, items) => runParallelLoop(context, parallel, cursor, items),
    redact: secrets.redact,
    emit,
  };
  return { session, options, context, parallel, fingerprints, reuse, position, isExact };
}

async function begin({ session, options, context, parallel, fingerprints, reuse }: Run): Promise<void> {
  const { hank, workspace, recorder, emit } = context;
  const state = recorder.snapshot();
  emit("run.started", {
    run: state.run.number,
    hank: { name: hank.name, file: options.hankPath, description: hank.description },
    rehearsal: state.rehearsal,
    isolation: workspace.isolation,
    commit: state.dataCommit,
    outline: outlineOf(hank),
    reused: reuse.kept.flatMap(({ entry }) => (isDone(entry) ? entry.id : [])),
    redo: reuse.redo,
    joins: options.matrix?.kind === "join" || undefined,
  });
  if (state.phase !== undefined) emit("phase.changed", { phase: state.phase });
  if (workspace.isolationGap)
    warn(context, `rigs and agents run without isolation: ${workspace.isolationGap}`, "isolation");
  for (const name of workspace.refusedVariables) warn(context, `${name} is never passed to rigs or agents`);

  const kind = !reuse.target ? "start" : options.startNew ? "restart" : "run";
  const title = `run ${state.run.number} of ${hank.name}`;
  await note(session, {
    kind,
    title,
    state,
    inputs: fingerprints.files,
    iterations: parallel.finished,
    from: reuse.target?.sha,
  });
  await gatherShards(context, parallel, session.journal.publish);
  await recorder.publish();
}

async function work(run: Run, madeProgress: () => boolean): Promise<RunEnd> {
  const { session, context, reuse, position, isExact } = run;
  const { workspace, ceilings } = context;
  const hasWork = !reuse.waiting && (reuse.next !== undefined || position.reentry !== undefined);
  if (isExact && hasWork) await saveEdits(context, reuse.kept.at(-1));
  clearMark(session.layout);
  await (isExact ? workspace.refreshInputs() : restore(context, reuse, hasWork));
  if (!ceilings.stop) await workspace.mirrorOutputs();
  warnOfLacks(run);

  const ending = ceilings.stop ?? reuse.waiting ?? (await runSteps(context, position.cursor, position.reentry));
  await context.recorder.saveStrays();
  const end = "status" in ending ? ending : endAfterStop(ending, madeProgress());

  const isWhole = isExact || hasWork || (await checkpointsHoldAll(run));
  if (isWhole && !ceilings.stop && end.status !== "failed")
    markExact(session.layout, session.store.line, run.fingerprints.files);
  if (end.status === "completed") {
    await workspace.pruneOutputs();
    await applyChange(run);
  }
  return end;
}

/** A run with no work replays no rig, and does not redo a codon for the sake of its withheld change. */
async function checkpointsHoldAll({ session, reuse: { kept, target } }: Run): Promise<boolean> {
  const withheld = target ? await session.store.readWithheld(target.sha) : [];
  return !kept.some(({ entry }) => has(entry, "rig-setup")) && !withheld.some(({ path }) => path === BRANCH.patch);
}

/** Whether the next run would start further on. With a remote, it may well be on a machine without our conversations. */
function watchProgress({ session, position, parallel }: Run): () => boolean {
  const { store, hasRemote } = session;
  const finished = (): number => (hasRemote ? position.cursor.finishedChains : position.cursor.finishedCodons);
  const finishedBefore = finished();
  const known = new Set([
    ...store.line.map(({ sha }) => sha),
    ...Object.values(parallel.finished).map(({ tip }) => tip),
  ]);
  const awaitsDelivery = (entry?: Entry): boolean =>
    !!entry?.finished && !isDone(entry) && !known.has(entry.finished.sha);
  return () =>
    finished() > finishedBefore ||
    awaitsDelivery(entriesOf(store.line).at(-1)) ||
    store.line.some(({ kind, sha }) => kind === "task" && !known.has(sha)) ||
    Object.values(parallel.finished).some(({ tip }) => !known.has(tip));
}

function warnOfLacks({ context, reuse }: Run): void {
  for (const writer of new Set(reuse.lacks.map(({ writer }) => writer))) {
    const paths = reuse.lacks.flatMap((lack) => (lack.writer === writer ? lack.path : []));
    const lost = `"${writer.place.id}" wrote ${someOf(paths, 5)}, which no checkpoint holds and this machine lacks`;
    warn(context, `${lost}; if later codons need such a file, ${LEFT_OUT_FIX}`, "left-out");
  }
}

async function applyChange({ session: { host, layout }, options, context }: Run): Promise<void> {
  if (!context.workspace.repo) return;
  const complaint = await context.workspace.repo.applyToCheckout();
  if (!complaint) return markApplied(layout, await hashInputs({ ...options, host, layout }));
  const where = "changes.patch, in the last checkpoint and in the artifact, has the whole change";
  warn(context, `the change does not apply to the checkout, which is left as it was; ${where}. ${complaint}`, "patch");
}

function warn({ emit }: Context, message: string, code?: NoticeCode): void {
  emit("error", { message, fatal: false, severity: "warning", code });
}
