import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Entry, entriesOf, has, isDone, leftOutOf, usablePart } from "../checkpoint/entries.js";
import { BRANCH } from "../checkpoint/format.js";
import type { ExecutionState } from "../checkpoint/state.js";
import type { Checkpoint, Store } from "../checkpoint/store.js";
import { beginsLoop, continues, type Place, placeAfter, placeAt, withItem } from "../engine/plan.js";
import { QUESTION_FILE } from "../engine/question.js";
import { awaitingApproval, needsApproval } from "../engine/run-steps.js";
import type { RunEnd } from "../events.js";
import { parentsOf } from "../files/select.js";
import type { Codon, Hank } from "../hank/hank.js";
import type { Environment } from "../host.js";
import type { Layout } from "../layout.js";
import type { Fingerprints } from "./fingerprint.js";
import { findLacks, type Lack, LEFT_OUT_FIX } from "./left-out.js";
import { changedKeys, changedParts, explain } from "./redo-reason.js";
import { patchedPaths, repositoryPart } from "./repository-change.js";
import { leftOutHere, salvageable } from "./salvage.js";
import { standingSkips } from "./skips.js";
import { isExactAt } from "./workspace-mark.js";

interface ReuseRequest {
  hank: Hank;
  store: Store;
  layout: Layout;
  env: Environment;
  fingerprints: Fingerprints;
  startNew: boolean;
}

export interface Kept {
  place: Place;
  entry: Entry;
}

export interface Redo {
  codonId: string;
  reason: string;
}

/** What a run keeps of the live line. `hank plan` prints this, and `hank run` acts on it. */
export interface Reuse {
  /** Only the last can be short of done: between its tasks, at a question, or with its outputs still to copy. */
  kept: Kept[];
  /** The commit that the run goes on from. Absent for a new execution. */
  target?: Checkpoint;
  /** The first codon whose agent has work to do. */
  next?: Place;
  redo?: Redo;
  /** Set where nothing can run until a person acts. */
  waiting?: RunEnd;
  /** Files that the resume lacks, and that nothing later names. */
  lacks: Lack[];
  /** The skips that still hold. */
  skips: string[];
}

export async function planReuse(request: ReuseRequest): Promise<Reuse> {
  const { hank, store, startNew } = request;
  const tip = store.line.at(-1);
  const entries = entriesOf(store.line);
  if (!tip || startNew) {
    const redo = entries[0] && { codonId: entries[0].id, reason: "the run was asked to start new" };
    return { kept: [], target: store.line[0], next: placeAt(hank, 0), redo, lacks: [], skips: [] };
  }

  const state = await store.readState(tip.sha);
  let { kept, redo } = await matchingPrefix(request, entries, state);
  const cause = redo ? `"${redo.codonId}" runs again (${redo.reason}), and ` : "";
  for (;;) {
    kept = withoutPartialParallelLoop(kept);
    const target = kept.at(-1)?.entry.commits.at(-1) ?? entries[0]?.base ?? tip;
    const next = nextAfter(hank, kept);
    const skips = standingSkips(state, entries, request.fingerprints, redo !== undefined);
    const waiting = await waitingAt(store, kept, target);
    if (waiting) return { kept, target, next, redo, waiting, lacks: [], skips };

    const lacks = await lacksOf(request, kept, next, target);
    const retreat = brokenChain(request, kept, next) ?? neededLack(lacks) ?? (await lostPatch(request, kept, target));
    if (!retreat) return { kept, target, next, redo, lacks: next ? lacks : [], skips };
    kept = kept.slice(0, kept.indexOf(retreat.to));
    redo = { codonId: retreat.to.place.id, reason: cause + retreat.reason };
  }
}

interface Retreat {
  to: Kept;
  reason: string;
}

/** Walks the hank and the line side by side, for as long as they agree. */
async function matchingPrefix(
  request: ReuseRequest,
  entries: Entry[],
  state: ExecutionState,
): Promise<{ kept: Kept[]; redo?: Redo }> {
  const { hank, store, fingerprints } = request;
  const whyOutdated = await watchRepository(request);
  const changes = ({ id }: Codon): string[] =>
    changedParts({ before: state.fingerprints[id] ?? {}, now: fingerprints.codons[id] ?? {} });
  const kept: Kept[] = [];
  let place = placeAt(hank, 0);
  for (const entry of entries) {
    const hadNoItems = (at: Place): boolean =>
      at.id !== entry.id && beginsLoop(at) && at.within?.ci.each !== undefined && changes(at.codon).length === 0;
    while (place && hadNoItems(place)) place = placeAt(hank, place.stepIndex + 1);
    const usable = entry.finished ? entry : usablePart(entry);
    if (!place || !usable) break;

    const codonId = place.id;
    const parts = changes(place.codon);
    const isKnown = Object.hasOwn(state.fingerprints, place.codon.id);
    if (isKnown && parts.length > 0) {
      const files = { before: await store.readInputs(store.line.at(-1)?.sha ?? ""), now: fingerprints.files };
      return { kept, redo: { codonId, reason: explain(parts, place, hank, files) } };
    }
    if (codonId !== entry.id || !isKnown)
      return { kept, redo: { codonId, reason: `it now stands where "${entry.id}" ran` } };
    const reason = (state.status === "completed" && whyNotFinal(place, entry)) || (await whyOutdated(usable));
    if (reason) return { kept, redo: { codonId, reason } };

    kept.push({ place: withItem(place, entry.finished?.record.item), entry: usable });
    if (!entry.finished || !isDone(entry)) break;
    place = placeAfter(hank, place, entry.finished.record);
  }
  return { kept };
}

/** Whatever `reads` says, a change cannot be laid over a file that is no longer the one it was made to. */
async function watchRepository({
  store,
  env,
  fingerprints,
}: ReuseRequest): Promise<(entry: Entry) => Promise<string | undefined>> {
  const now = repositoryPart(fingerprints.files);
  const before = isEmpty(now) ? {} : repositoryPart(await store.readInputs(store.line.at(-1)?.sha ?? ""));
  const changed = new Set(isEmpty(before) ? [] : changedKeys({ before, now }));
  return async ({ commits }) => {
    const edited = changed.size > 0 ? await patchedPaths(store, commits.at(-1)?.sha ?? "", env) : [];
    const path = edited.find((one) => changed.has(one));
    return path && `${path}, which it edited, changed in the repository`;
  };
}

const isEmpty = (files: object): boolean => Object.keys(files).length === 0;

/** A resume keeps these, or it could never get past them. The run after a finished one has another try. */
function whyNotFinal({ codon }: Place, { finished }: Entry): string | undefined {
  if (finished?.record.status === "truncated") return "its budget cut it short last time";
  if (finished?.record.status === "failed") return "it failed last time";
  return codon.ci.reuse === false ? 'its sidecar entry says "reuse": false' : undefined;
}

/** Its remaining iterations must start from the files that it began with. The finished ones are reused one by one. */
function withoutPartialParallelLoop(kept: Kept[]): Kept[] {
  const last = kept.at(-1);
  if (!last?.place.within?.ci.parallel || (isDone(last.entry) && last.entry.finished?.record.endsLoop)) return kept;
  return kept.filter(({ place }) => place.within !== last.place.within);
}

function nextAfter(hank: Hank, kept: Kept[]): Place | undefined {
  const last = kept.at(-1);
  if (!last) return placeAt(hank, 0);
  return last.entry.finished ? placeAfter(hank, last.place, last.entry.finished.record) : last.place;
}

async function waitingAt(store: Store, kept: Kept[], target: Checkpoint): Promise<RunEnd | undefined> {
  const last = kept.at(-1);
  if (!last) return undefined;
  const { place, entry } = last;
  if (entry.finished) {
    const waits = isDone(entry) && needsApproval(place, entry.finished.record) && !has(entry, "approved");
    return waits ? awaitingApproval(place, entry.finished.sha) : undefined;
  }
  const asked = entry.commits.findLast(({ kind }) => kind === "interim");
  if (!asked || (await store.readState(target.sha)).pause?.reason !== "question") return undefined;
  return { status: "paused", reason: "question", codonId: place.id, checkpoint: asked.sha, file: QUESTION_FILE };
}

/** Conversations are not pushed, so a chain starts over unless this machine has it. Ticked tasks never do. */
function brokenChain({ layout }: ReuseRequest, kept: Kept[], next: Place | undefined): Retreat | undefined {
  const isUnderWay = kept.at(-1)?.place === next;
  if (!next || (isUnderWay && next.codon.ci.tasks)) return undefined;
  let to: Kept | undefined;
  for (const before of kept.slice(0, isUnderWay ? -1 : undefined).toReversed()) {
    const conversation = before.entry.finished?.record.conversation;
    const isLost = conversation !== undefined && !hasConversation(layout, conversation);
    if (!continues(to?.place ?? next) || !isLost || before.place.codon.ci.tasks) break;
    to = before;
  }
  return to && { to, reason: `"${next.id}" continues its conversation, which is not on this machine` };
}

export function hasConversation(layout: Layout, conversation: string): boolean {
  return existsSync(join(layout.conversationsDir, conversation));
}

async function lacksOf(
  request: ReuseRequest,
  kept: Kept[],
  next: Place | undefined,
  target: Checkpoint,
): Promise<Lack[]> {
  const { hank, store, layout, fingerprints } = request;
  if (kept.every(({ entry }) => leftOutOf(entry).length === 0)) return [];
  const files = new Set((await store.listFiles(target.sha, "workspace")).map(({ path }) => path));
  const dirs = parentsOf(files);
  const isHeld = (path: string): boolean => files.has(path) || dirs.has(path.replace(/\/$/, ""));
  // Where the workspace is exact, a file that was written here and is gone was removed on purpose.
  const isStillHere = isExactAt(layout, store.line, target, fingerprints.files)
    ? () => true
    : salvageable(layout, kept);
  const isHere = (path: string, writer: Entry): boolean =>
    leftOutHere(layout, writer).includes(path) && isStillHere(path);
  return findLacks(hank, kept, next, (path, writer) => isHeld(path) || isHere(path, writer));
}

function neededLack(lacks: Lack[]): Retreat | undefined {
  const lack = lacks.find(({ neededBy }) => neededBy);
  if (!lack) return undefined;
  const reason = `it wrote ${lack.path}, which "${lack.neededBy}" needs and no checkpoint holds; ${LEFT_OUT_FIX}`;
  return { to: lack.writer, reason };
}

/** Under `--workspace repo` the patch is all that a checkpoint has of the work. */
async function lostPatch(
  { store, layout, fingerprints }: ReuseRequest,
  kept: Kept[],
  target: Checkpoint,
): Promise<Retreat | undefined> {
  const to = kept.at(-1);
  if (!to || isExactAt(layout, store.line, target, fingerprints.files)) return undefined;
  const withheld = (await store.readWithheld(target.sha)).find(({ path }) => path === BRANCH.patch);
  const cause = withheld?.reason === "size" ? "is over 50 MiB" : "holds a secret";
  return withheld && { to, reason: `its change to the repository ${cause}, so no checkpoint has it` };
}
