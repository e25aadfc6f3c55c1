import { codonsOf } from "../hank/hank.js";
import { outlineOf } from "../hank/plan/outline.js";
import { BRANCH, MAX_FILE_BYTES } from "../store/checkpoint/format.js";
import type { ExecutionState } from "../store/checkpoint/state.js";
import { ABANDONED, Catalogue } from "../store/results/catalogue.js";
import { stepsOf } from "../store/results/plan.js";
import type { StagedInputs } from "../workspace/inputs.js";
import type { Assembly } from "./assemble.js";
import type { Ceilings } from "./engine/ceilings.js";
import type { RunOptions } from "./execution.js";
import { gatherShards } from "./parallel/matrix.js";
import type { Prepared } from "./prepare.js";
import { BLANK_STATE, type ExecutionParts, lastingState } from "./state.js";

export interface Run extends Assembly {
  prepared: Prepared;
  execution: ExecutionParts;
  options: RunOptions;
  staged: StagedInputs;
  ceilings: Ceilings;
  /** Says that a resumed run has its hank at another commit. */
  hankMoved?: string;
}

export function firstState(
  execution: ExecutionParts,
  options: RunOptions,
  { facts, decisions, plan, kept }: Prepared,
): ExecutionState {
  const { node, attempts, matrix } = (options.startNew ? undefined : execution.ledger.state) ?? BLANK_STATE;
  const lasting = lastingState(execution);
  const steps = [...plan.cursor.steps.slice(0, kept), ...stepsOf(plan).slice(plan.cursor.steps.length)];
  return {
    ...BLANK_STATE,
    ...lasting,
    ...decisions,
    ...{ node, attempts, matrix, tasks: plan.unfinished?.tasks },
    fingerprints: facts.definitions.codons,
    inputs: facts.definitions.inputs,
    status: "running",
    slug: options.slug,
    rehearsal: options.rehearse,
    run: { ...lasting.run, number: lasting.run.number + 1 },
    phase: steps.findLast(({ place }) => place.codon.ci.phase !== undefined)?.place.codon.ci.phase,
    dataCommit: options.pullRequest?.headSha,
    hankCommit: options.hank.origin?.commit,
    issue: options.issue ?? lasting.issue,
    reviser: codonsOf(options.hank).findLast(({ ci }) => ci.revise)?.id,
  };
}

export async function begin({
  execution,
  options,
  engine,
  course,
  ceilings,
  prepared,
  record,
  hankMoved,
}: Run): Promise<void> {
  const { workspace, recorder, results, events } = engine;
  const { facts, target, redo, carry } = prepared;
  const { hank } = options;
  const { told } = course.announcer;
  const state = recorder.currentState();
  for (const { result } of recorder.cursor.steps) told.add(result.id);
  events.emit("run.started", {
    run: state.run.number,
    hank: { name: hank.name, file: options.hankPath, description: hank.description, origin: hank.origin },
    rehearsal: state.rehearsal,
    replay: options.replay && true,
    isolation: workspace.isolation,
    commit: state.dataCommit,
    params: hank.params.length > 0 ? hank.params : undefined,
    trial: options.trial,
    outline: outlineOf(hank),
    reused: recorder.cursor.steps.map(({ place }) => place.id),
    redo,
    joins: options.matrix?.kind === "join" || undefined,
  });
  if (state.phase !== undefined) events.emit("phase.changed", { phase: state.phase });
  for (const { message, code } of [...workspace.warnings, ...(facts.inputs.warnings ?? [])])
    events.warnOnce(message, code);
  const warnings = [
    hankMoved,
    prepared.plan.warnings,
    (record ?? options.replay)?.faults,
    ...execution.sources.map(({ faults }) => faults),
  ];
  for (const message of warnings.flatMap((list) => list ?? [])) events.warnOnce(message);
  if (carry.note) events.emit("info", { message: carry.note });

  // The hashes only explain a change, so a list too large for the branch is left empty.
  const { files } = facts.definitions;
  const inputs = execution.ledger.writeJson(JSON.stringify(files).length < MAX_FILE_BYTES / 2 ? files : {});
  const kind = !target ? "start" : options.startNew ? "restart" : "run";
  // No later run could find these, since no commit has their keys.
  const unkeyed = [...results.unstored.values()].filter(({ key }) => results.catalogue.withKey(key).length === 0);
  const merges = [await recorder.store(unkeyed)];
  const title = `run ${state.run.number} of ${hank.name}`;
  const status = options.abandonsLast ? ABANDONED : undefined;
  await recorder.note({
    kind,
    title,
    status,
    from: target?.sha,
    merges,
    edits: [[BRANCH.inputs, inputs], ...carry.atStart()],
  });

  if (recorder.matrix && options.matrix?.kind !== "shard") {
    const gathered = await gatherShards(execution, recorder, ceilings);
    const joined = options.matrix?.kind === "join" ? gathered : [];
    for (const event of joined) execution.journal.publish(event);
    // What the shards have just run is this matrix's own work, and no reuse.
    for (const event of joined) if (event.type === "codon.completed") told.add(event.data.checkpoint ?? "none");
    results.catalogue = await Catalogue.of(execution.store);
    record?.load(results.catalogue);
  }
  await recorder.push();
}
