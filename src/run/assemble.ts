/** Wires the parts of a run together. */
import { writeFileSync } from "node:fs";
import { replaySource } from "../agents/answers/replay.js";
import type { Harnesses } from "../agents/harness/harnesses.js";
import { sentinelLoader } from "../agents/sentinel/load.js";
import { compilePatterns } from "../base/files/patterns.js";
import type { AnswerRecord } from "../store/answers/record.js";
import { Publisher } from "../store/checkpoint/publisher.js";
import type { ExecutionState } from "../store/checkpoint/state.js";
import { forgetEdits } from "../store/results/edits.js";
import { manifestOf } from "../store/results/manifest.js";
import { hasWork } from "../store/results/plan.js";
import { InputView } from "../workspace/input-view.js";
import { type Mirror, openMirror } from "../workspace/mirror.js";
import { asDirectory, asLeaf, diff, EMPTY } from "../workspace/snapshot/snapshot.js";
import type { Workspace } from "../workspace/workspace.js";
import { openRecord } from "./answers.js";
import { Announcer } from "./engine/announce.js";
import type { Ceilings } from "./engine/ceilings.js";
import type { Engine } from "./engine/engine.js";
import { Recorder, type RecorderParts } from "./engine/recorder.js";
import type { Course } from "./engine/run-steps.js";
import { unsavedWarner } from "./engine/unsaved.js";
import { WorkingFiles, type WorkingParts } from "./engine/working-files.js";
import type { RunOptions } from "./execution.js";
import { runParallelLoop } from "./parallel/loop.js";
import { conversationsIn, type Planning, type Prepared } from "./prepare.js";
import type { ExecutionParts } from "./state.js";

interface RunParts {
  execution: ExecutionParts;
  options: RunOptions;
  workspace: Workspace;
  harnesses: Harnesses;
  ceilings: Ceilings;
}

export interface Assembly {
  engine: Engine;
  course: Course;
  progress: RecorderParts["progress"];
  /** Only a live run keeps one. */
  record?: AnswerRecord;
  mirror?: Mirror;
  publisher: Publisher;
}

export function workingPartsOf(
  { facts: { inputs }, results, cache, disk, first, repo, applied }: Planning & Pick<Prepared, "applied">,
  run: Pick<WorkingParts, "events" | "signal"> & { workspace: Workspace },
): WorkingParts {
  return {
    ...{ ...run, disk, cache, inputs, forcedIn: repo?.forcedIn },
    view: new InputView(run.workspace.layout, inputs),
    start: () => first.snapshot(),
    renewStart: (need) => first.renew(repo, { ...need, keepsCopy: applied !== undefined }),
    isFromThisRun: (result) => results.isFromThisRun(result),
  };
}

export async function assemble(parts: RunParts, prepared: Prepared, state: ExecutionState): Promise<Assembly> {
  const { execution, options, workspace, harnesses, ceilings } = parts;
  const { host, layout, store, ledger, upstream, secrets, clock, journal: events } = execution;
  const { plan, kept, target, line, planner, results, decisions, conditionsOf, cache, steps, disk, repo } = prepared;
  const { hank, replay } = options;

  const record = options.rehearse
    ? undefined
    : await openRecord({ ...execution, warn: events.warnOnce }, results, options.startNew);
  ceilings.recall(record?.forgottenUsd ?? 0);
  const workingParts = workingPartsOf(prepared, { workspace, events, signal: ceilings.signal });
  const files = new WorkingFiles(workingParts, hasWork(plan));

  const cursor = plan.cursor.after(kept);
  const progress = { here: false, elsewhere: false };
  const announcer = new Announcer(events, line, (result) => results.isFromThisRun(result));
  const withheld = target ? await store.history.withheld(target.sha) : [];
  const publisher = new Publisher(store.repository, cache.contents, secrets, compilePatterns([hank.carry]));
  let warnedOfPush = false;
  const recorder = new Recorder(
    cursor,
    { ...state, ...cursor.coverage },
    {
      ...{ ledger, steps, results, events, announcer, progress, before: line },
      publisher,
      warnedOf: new Set(withheld.map(({ path }) => path)),
      totalCostUsd: () => ceilings.totalCostUsd,
      takeAnswers: () => record?.takeUnsaved(),
      changeAfter: repo && ((done, unfinished) => files.restore(done, unfinished).then(repo.change)),
      warnOfUnsaved: upstream.exists ? unsavedWarner(repo !== undefined) : undefined,
      storesRigChecks: options.matrix?.kind === "shard",
      async push() {
        const fault = await upstream.flush();
        if (!fault || fault.kind === "superseded" || warnedOfPush) return;
        warnedOfPush = true;
        events.warnOnce(`${fault.message}; ${fault.remedy}`, "push");
      },
    },
  );

  const agents = {
    async prepare() {
      for (const message of (await harnesses.prepare(ceilings.signal)).warnings) events.warnOnce(message);
    },
    harnessFor: harnesses.harnessFor,
    loadSentinels: sentinelLoader({ gateway: harnesses.gateway, host, hank, secrets }),
    hasConversation: conversationsIn(layout),
    record: replay ? replaySource(replay, secrets) : record,
    areFresh: options.until?.isOnly === true,
  };
  const engine = {
    workspace,
    files,
    recorder,
    ceilings,
    events,
    agents,
    results,
    decisions,
    conditionsOf,
    clock,
    redact: secrets.redact,
  };

  const mirror = openMirror({ ...options, layout });
  let mirrored = EMPTY;
  const course: Course = {
    planner,
    announcer,
    async prepareWorkspace() {
      for (const message of await workspace.prepare()) events.warnOnce(message);
    },
    runParallel: (next) =>
      runParallelLoop({ engine, course, ceilings, files: workingParts, jobs: options.jobs }, next, options),
    afterRestore() {
      forgetEdits(cache);
      const outputs = asDirectory(disk.snapshot.entries.get("output")) ?? EMPTY;
      mirror?.copy([...diff(mirrored, outputs)].flatMap(([path, entry]) => (asLeaf(entry) ? path : [])).sort());
      mirrored = outputs;
      // Only a command that is not isolated can see the manifest before the run ends.
      if (workspace.isolation === "none") writeManifest(layout, manifestOf(recorder.cursor.steps, ledger.line));
    },
  };
  return { engine, course, progress, record, mirror, publisher };
}

export function writeManifest({ manifestFile }: ExecutionParts["layout"], manifest: object): void {
  writeFileSync(manifestFile, `${JSON.stringify(manifest, null, 2)}\n`);
}
