import type { CodonRun } from "../codon-run.js";
import type { Codon, Hank, Loop } from "../hank.js";
import { codonIn } from "../placeholders.js";
import type { CodonRecord } from "./codon-record.js";

/**
 * A codon run and where it stands in the hank. Its codon has the paths of that iteration. Places are made one at a time,
 * so a long loop costs nothing up front.
 */
export interface Place extends CodonRun {
  stepIndex: number;
  within?: Loop;
  /** Its position in the loop's body. */
  bodyIndex: number;
  /** The files that its `each` loop runs for. */
  items?: string[];
  /** The same, with those that a trial leaves out. An iteration is shown what it would be in a whole run. */
  matched?: string[];
}

export function placeAt(hank: Hank, stepIndex: number, iteration = 0, bodyIndex = 0): Place | undefined {
  const step = hank.steps[stepIndex];
  if (step?.type !== "loop") return step && { id: step.id, codon: step, stepIndex, bodyIndex };
  const codon = step.codons[bodyIndex];
  const loop = { loopId: step.id, iteration };
  return (
    codon && { id: `${codon.id}#${iteration}`, codon: codonIn(codon, loop), loop, stepIndex, within: step, bodyIndex }
  );
}

export function placeAfter(hank: Hank, place: Place, record: CodonRecord): Place | undefined {
  const { loop, stepIndex, bodyIndex } = place;
  if (!loop || record.endsLoop || reachesLimit(place)) return placeAt(hank, stepIndex + 1);
  return endsIteration(place) || record.endsIteration
    ? placeAt(hank, stepIndex, loop.iteration + 1)
    : placeAt(hank, stepIndex, loop.iteration, bodyIndex + 1);
}

export function withItems(place: Place, items: string[] | undefined, matched = items): Place {
  const item = place.loop && items?.[place.loop.iteration];
  if (!place.loop || item === undefined) return place;
  const loop = { ...place.loop, item };
  return { ...place, items, matched, loop, codon: codonIn(place.within?.codons[place.bodyIndex] ?? place.codon, loop) };
}

export function endsIteration({ within, bodyIndex }: Place): boolean {
  return within !== undefined && bodyIndex === within.codons.length - 1;
}

/** Whether the codon was the last of its iteration to run. */
export function closesIteration(place: Place, record: CodonRecord): boolean {
  return endsIteration(place) || record.endsLoop !== undefined || record.endsIteration === true;
}

export function limitOf({ terminateOn }: Loop): number {
  return terminateOn.type === "iterationLimit" ? terminateOn.limit : Number.POSITIVE_INFINITY;
}

/** `iterations` stands in for the loop's own limit under `each`, and in a rehearsal. */
export function reachesLimit(place: Place, iterations?: number): boolean {
  const { loop, within } = place;
  return !!loop && !!within && endsIteration(place) && loop.iteration + 1 >= (iterations ?? limitOf(within));
}

export function continues({ codon }: CodonRun): boolean {
  return codon.continuationMode === "continue-previous";
}

export function rigCommandsOf({ rigSetup }: Codon): string[] {
  return rigSetup.flatMap((operation) => (operation.type === "command" ? [operation.run] : []));
}

/** The commands that judge a codon's work, or ask whether there is any. */
export function checksOf({ outputFiles, ci }: Codon): string[] {
  const own = [ci.if, ci.tasks?.verify, ci.expects?.verify, ci.until].filter((command) => typeof command === "string");
  return [...own, ...outputFiles.flatMap(({ beforeCopy }) => beforeCopy)];
}

/** A script step names a model only because the hank's format asks for one. */
export function modelShown({ model, ci }: Codon): string {
  return ci.if === false ? "" : model.written;
}

/** The id as the hank writes it: `edit` for `edit#0`. */
export function writtenId(runtimeId: string): string {
  return runtimeId.replace(/#\d+$/, "");
}

/** How the state names a skipped task. */
export function skipKey(codonId: string, taskId: string): string {
  return `${codonId}/${taskId}`;
}

/** Whether the codon did its work, in full or until its budget ran out. Only then do its files go anywhere. */
export function succeeded({ status }: CodonRecord): boolean {
  return status === "completed" || status === "truncated";
}
