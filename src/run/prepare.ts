/** What a run would reuse, and why it would not reuse more. `hank plan` prints this, and `hank run` acts on it. */

import { statSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../base/digest.js";
import { portablePath } from "../base/files/repository.js";
import { parentsOf } from "../base/files/select.js";
import type { Secrets } from "../base/gate/secrets.js";
import type { Tree } from "../base/git/tree.js";
import type { Host } from "../base/host.js";
import type { Layout } from "../base/layout.js";
import { passedByKind } from "../sandbox/environment.js";
import type { Checkpoint } from "../store/checkpoint/checkpoint.js";
import { byCodon, type CodonCommits, isWork } from "../store/checkpoint/codon-commits.js";
import type { Checkpoints } from "../store/checkpoint/open.js";
import { Borrowing } from "../store/results/borrowing.js";
import { Carry } from "../store/results/carry.js";
import { Catalogue } from "../store/results/catalogue.js";
import { type ConditionsOf, conditionsFrom } from "../store/results/conditions.js";
import { Cursor, type RunFacts } from "../store/results/cursor.js";
import type { Decisions } from "../store/results/decisions.js";
import { findEdits } from "../store/results/edits.js";
import { FirstSnapshot, listedStart, namedBy, openDisk, repositoryDigest } from "../store/results/first-snapshot.js";
import { definitionsOf } from "../store/results/key.js";
import { type LineCodon, type Redo, readLine, redoOf, sharedWith } from "../store/results/live-line.js";
import { LocalCache } from "../store/results/local-cache.js";
import { type Plan, Planner } from "../store/results/plan.js";
import type { Result, StoredStep } from "../store/results/result.js";
import { Results } from "../store/results/results.js";
import { StoredSteps } from "../store/results/stored-steps.js";
import { type InputHashes, type Inputs, inputsOf } from "../workspace/inputs.js";
import { withPrevious } from "../workspace/previous.js";
import { openRepoCopy, type RepoCopy } from "../workspace/repo-copy.js";
import { snapshotDigester } from "../workspace/snapshot/digest.js";
import type { Disk } from "../workspace/snapshot/disk.js";
import type { Workspace } from "../workspace/workspace.js";
import type { RunOptions } from "./execution.js";
import { checkOwnership, checkSources } from "./ownership.js";
import { isTaskSkip, standingSkips } from "./skips.js";

/** What a run finds its results with. */
export interface Planning {
  facts: RunFacts;
  results: Results;
  planner: Planner;
  decisions: Decisions;
  conditionsOf: ConditionsOf;
  cache: LocalCache;
  steps: StoredSteps;
  disk: Disk;
  first: FirstSnapshot;
  repo?: RepoCopy;
  line: LineCodon[];
  carry: Carry;
  /** The last step's result, with what a person has edited since. */
  edited?: Result;
}

export interface Prepared extends Planning {
  plan: Plan;
  /** How many of the plan's steps keep their commits on the live line, and the commit that the line goes on from. */
  kept: number;
  target?: Checkpoint;
  redo?: Redo;
  /** Set where the checkout holds this execution's own change, and the run goes on from the files before that. */
  applied?: Applied;
}

/** Checkpoints that an earlier release wrote. */
export interface OlderFormat {
  /** Reads a codon whose commits have no `step.json`. */
  readCodon(codon: CodonCommits): Promise<StoredStep>;
  /** Offers their finished work under today's keys, as unstored results. `hank plan` has no workspace to lend. */
  adopt(planning: Planning, options: PlanOptions, lent?: { workspace: Workspace; layInputs(): void }): Promise<void>;
  /** What `previous/` is to hold, although that release carried nothing. */
  carried(options: PlanOptions, inputs: Inputs): Promise<Tree | undefined>;
}

export type PlanOptions = Omit<RunOptions, "signal"> & { host: Host; layout: Layout };
export type PlanSources = Omit<Checkpoints, "close"> & {
  host: Host;
  layout: Layout;
  secrets: Secrets;
  older?: OlderFormat;
};

/** The record that a finished run's change went into the checkout. */
interface Applied {
  before: InputHashes;
  after: string;
  commit: string;
}

const APPLIED = "applied";
const digestOfInputs = ({ hashes, own }: Inputs): string =>
  digest(Object.entries(hashes).filter(([path]) => !own.has(path)));

/** Changes no checkpoint, so `hank plan` and `hank run` give the same answer. Without `lent`, it writes nothing. */
export async function prepareRun(
  execution: PlanSources,
  runOptions: Omit<RunOptions, "signal">,
  inputs: Inputs,
  lent?: Parameters<OlderFormat["adopt"]>[2],
): Promise<Prepared> {
  const { host, layout, store, ledger, secrets, older } = execution;
  const options = { ...runOptions, host, layout };
  const cache = new LocalCache(layout, store, secrets, !lent);
  const prepareWith = async (given: Inputs): Promise<Prepared> => {
    const planning = await openPlanning(execution, options, given, inputs.repository, cache);
    if (!options.startNew) await older?.adopt(planning, options, lent);
    return firstPlan(planning, execution, options.startNew);
  };

  // A checkout that differs only by the last run's own change is no reason to make that change again.
  const applied = options.startNew ? undefined : cache.read<Applied>(APPLIED);
  if (!applied?.before || applied.after !== digestOfInputs(inputs)) return prepareWith(inputs);
  const own = Object.fromEntries([...inputs.own].map((path) => [path, inputs.hashes[path] ?? ""]));
  const asBefore = await prepareWith(inputsOf({ ...applied.before, ...own }, inputs));
  if (!asBefore.plan.cursor.place || ledger.state?.status !== "completed") return { ...asBefore, applied };
  const prepared = await prepareWith(inputs);
  if (prepared.redo) prepared.redo.reason += "; the checkout holds the last run's change";
  return prepared;
}

/** `after` are the checkout's inputs just after the change of `commit` went into it. */
export function markApplied(cache: LocalCache, before: Inputs, after: Inputs, commit: string): void {
  const hashes = Object.fromEntries(Object.entries(before.hashes).filter(([path]) => !before.previous?.has(path)));
  cache.write(APPLIED, { before: hashes, after: digestOfInputs(after), commit } satisfies Applied);
}

export const forgetApplied = (cache: LocalCache): void => cache.forget(APPLIED);

async function openPlanning(
  execution: PlanSources,
  options: PlanOptions,
  given: Inputs,
  /** The checkout's files that are not ignored. The last run's change may have added some that `inputs` lack. */
  checkout: Set<string>,
  cache: LocalCache,
): Promise<Planning> {
  const { host, layout, store, upstream, secrets } = execution;
  const { hank, startNew, matrix: role, until, overwriteOutput = false } = options;
  const state = startNew ? undefined : execution.ledger.state;
  const keepsAll = options.redelivers || until?.isOnly || (role !== undefined && role.kind !== "split");
  const inherited = await execution.older?.carried(options, given);
  const carry = await Carry.open(execution, { ...options, keepsAll, inherited }, given);
  const inputs = withPrevious(given, hank, carry.previous);
  const { values: environment, credentials } = passedByKind(options);
  const definitions = definitionsOf({ ...options, inputs, environment }, secrets);
  if (state) checkOwnership(store.line, state, options, definitions);

  const { redact } = secrets;
  const { start, own } = listedStart(inputs);
  const rehearsal = options.rehearse && !options.replay;
  const facts = {
    hank,
    rehearsal,
    overwriteOutput,
    trial: options.trial,
    dataPath: typeof options.data === "string" ? portablePath(host.cwd, options.data) : undefined,
    inputs,
    definitions,
    start,
    redact,
    digestOf: snapshotDigester(own, redact, [...parentsOf(inputs.beside)]),
  };
  const disk = openDisk(layout, cache, inputs.beside, namedBy(hank, inputs));
  const repo = options.workspace === "repo" ? openRepoCopy(options, () => disk.snapshot) : undefined;
  const conditionsOf = conditionsFrom({
    inputs,
    credentials,
    hashIgnored: () => repo?.hashIgnored(checkout),
    path: environment.PATH ?? host.env.PATH,
  });
  const { answers = [], feedback, approvals = [] } = state ?? {};
  const skips = state ? standingSkips(state, store.line, definitions.codons) : [];
  const decisions = { skips, answers, feedback, approvals: [...approvals] };

  const steps = new StoredSteps(execution, cache, secrets);
  const line = state ? await readLine(store.line, steps) : [];
  const onLine = new Set(line.map(({ result }) => result.id));
  const catalogue = state ? await Catalogue.of(store, options.abandonsLast) : new Catalogue();
  const sources = startNew || catalogue.awaitsNewWork ? [] : execution.sources;
  checkSources(sources, options.rehearse);
  const { contents, readOnly } = cache;
  const borrowing = new Borrowing(sources, { repository: store.repository, contents, secrets, readOnly });
  const isResume = state?.status !== "completed" && !options.abandonsLast;
  const results = new Results({
    ...{ upstream, steps, cache, borrowing, decisions, conditionsOf },
    isResumed: ({ id }) => keepsAll || (onLine.has(id) && isResume),
    isSample: options.sample !== undefined,
    isRigChecked: ({ id }) => onLine.has(id) && state?.inputs === definitions.inputs,
  });
  results.catalogue = catalogue;
  const edited = state && (await findEdits({ store, steps, cache }, layout, repositoryDigest(inputs), start));
  if (edited) results.unstored.set(edited.key, edited);

  const first = new FirstSnapshot(cache, disk, inputs);
  const holdsAt = role?.kind === "shard" ? state?.matrix?.loopId : undefined;
  const planner = new Planner({
    results,
    decisions,
    cache,
    disk,
    first,
    holdsAt,
    until,
    needsAllFiles: options.sample?.needsAllFiles,
    hasConversation: conversationsIn(layout),
  });
  return { facts, results, planner, decisions, conditionsOf, cache, steps, disk, first, repo, line, carry, edited };
}

/** Says whether this machine has a conversation. A power cut can leave its file empty. */
export function conversationsIn({ conversationsDir }: Layout): (name: string) => boolean {
  return (name) => !!statSync(join(conversationsDir, name), { throwIfNoEntry: false })?.size;
}

async function firstPlan(planning: Planning, { store }: PlanSources, startNew: boolean): Promise<Prepared> {
  const { facts, planner, results, decisions, line } = planning;
  const plan = await planner.plan(new Cursor(facts));
  if (startNew) {
    const [codon] = byCodon(store.line);
    const redo = codon && { codonId: codon.id, reason: "the run was asked to start new" };
    return { ...planning, plan, redo, kept: 0, target: store.line[0] };
  }

  const redo = await redoOf(plan, line, results, store);
  // A task's number means nothing once its codon starts over with another list.
  const { place } = plan.cursor;
  const isSameCodon = place && plan.cursor.keyOf(place).key === store.line.findLast(isWork)?.result?.key;
  if (redo && !isSameCodon)
    decisions.skips = decisions.skips.filter((skip) => !isTaskSkip(skip, facts.definitions.codons));
  return { ...planning, plan, redo, ...(await sharedWith(plan, line, store)) };
}
