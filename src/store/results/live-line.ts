/** How a run's first plan stands to the live line: how much of the line stays, and why not more. */
import { digest } from "../../base/digest.js";
import type { Checkpoint } from "../checkpoint/checkpoint.js";
import { byCodon, type CodonCommits, isDone, lastVersionOf, usablePart } from "../checkpoint/codon-commits.js";
import type { Store } from "../checkpoint/store.js";
import type { CodonResult } from "./cursor.js";
import { namedFilesOf } from "./delivery.js";
import { changedNames, explain, listChanged } from "./explain.js";
import { HANK_FILE_PREFIX } from "./own-files.js";
import { type Plan, stepsOf } from "./plan.js";
import { allWrites, type StoredStep } from "./result.js";
import type { Results } from "./results.js";
import type { StoredSteps } from "./stored-steps.js";

export interface Redo {
  codonId: string;
  reason: string;
}

/** A codon of the line as the run found it. */
export interface LineCodon extends StoredStep {
  codon: CodonCommits;
}

/** Without the last attempt of a codon that failed or was stopped. */
export async function readLine(line: readonly Checkpoint[], steps: StoredSteps): Promise<LineCodon[]> {
  const codons = byCodon(line)
    .map(usablePart)
    .filter((codon) => lastVersionOf(codon).result && codon.commits.length > 0);
  return Promise.all(codons.map(async (codon) => ({ ...(await steps.readLast(codon)), codon })));
}

/** How many of the plan's steps are on the line just as the plan has them, and the commit that the line goes on from. */
export async function sharedWith(
  plan: Plan,
  line: LineCodon[],
  store: Store,
): Promise<{ kept: number; target?: Checkpoint }> {
  let kept = 0;
  let target: Checkpoint | undefined = byCodon(store.line)[0]?.base ?? store.line.at(-1);
  for (const [index, step] of stepsOf(plan).entries()) {
    const { codon } = line[index] ?? {};
    const record = plan.cursor.steps[index]?.record;
    if (!codon || (record && (!isDone(codon) || codon.finished?.record.endsLoop !== record.endsLoop))) break;
    if (!(await holds(line[index] as LineCodon, step, store))) break;
    // The line can end only at a commit of its own. A parallel loop's iterations all start from the files before it.
    const isInList = codon.listed && codon.listed.index + 1 !== codon.listed.in.listed?.length;
    if (isInList || (step.place.within?.ci.parallel && !record?.endsLoop)) continue;
    kept = record ? index + 1 : index;
    target = codon.commits.at(-1);
  }
  return { kept, target };
}

async function holds(stored: LineCodon, step: CodonResult, store: Store): Promise<boolean> {
  const identity = (one: StoredStep): string =>
    digest([
      one.result.id,
      one.result.key,
      allWrites(one).map(({ id }) => id),
      one.delivery?.outputs.map(([path]) => path) ?? [],
    ]);
  const { codon } = stored;
  if (codon.id !== step.place.id || identity(stored) !== identity(step)) return false;
  // A file that the sidecar has only now come to name is not in the commits yet.
  const named = namedFilesOf(step.place.codon);
  const { always = [] } = named.length > 0 ? await store.readState((codon.listed?.in ?? lastVersionOf(codon)).sha) : {};
  return named.every((path) => always.includes(path));
}

/** Why the first codon that has run before runs again. */
export async function redoOf(plan: Plan, line: LineCodon[], results: Results, store: Store): Promise<Redo | undefined> {
  const begun = line.filter(({ codon }) => lastVersionOf(codon).kind !== "rig-setup");
  const byStep = new Map(begun.map((stored) => [stored.result.step, stored]));
  for (const { cursor, unfinished, waiting, paused } of plan.iterations ?? [plan]) {
    const { place, facts } = cursor;
    if (!place || unfinished || waiting || paused) continue;
    const { step, key, parts } = cursor.keyOf(place);
    const [stored, other] = [byStep.get(step), plan.iterations ? undefined : line[cursor.steps.length]?.codon];
    let reason = results.refusals.get(key);
    const [was, item] = [stored?.result.record?.item, place.loop?.item];
    if (was && item && was !== facts.redact(item)) reason ??= `its item is now ${item}, and was ${was}`;
    if (!reason && stored) {
      const files = {
        before: await store.history.inputs(lastVersionOf(stored.codon).sha),
        now: facts.definitions.files,
      };
      const inData = changedNames(files).filter(
        (path) => !path.startsWith(HANK_FILE_PREFIX) && !facts.inputs.own.has(path),
      );
      reason =
        explain({ before: stored.result.parts, now: parts }, files, place, facts.hank, facts.inputs) ||
        (inData.length > 0 ? `${listChanged(inData)}, which its rig can see` : undefined) ||
        (results.rigsToCheck.has(key) && place.codon.params ? "a parameter that its rig gets changed" : undefined);
    } else if (other?.finished && other.id !== place.id) reason ??= `it now stands where "${other.id}" ran`;
    if (reason) return { codonId: place.id, reason };
  }
  return undefined;
}
