/** `--until` and `--only`: a run that pauses after one codon. */
import type { RunEnd } from "../../base/events.js";
import { UsageError } from "../../base/user-error.js";
import { codonNamed, indexOfItem, type NamedCodon } from "../codon-named.js";
import type { Hank } from "../hank.js";
import type { Place } from "./place.js";

export interface Until extends NamedCodon {
  /** How messages and remedies name it. */
  name: string;
  /** That codon runs anew, and no other may run. */
  isOnly: boolean;
}

/** A codon of a loop stands for its first iteration, unless the name has one, as in `edit#2`. */
export function untilCodon(hank: Hank, name: string, isOnly: boolean): Until {
  const named = codonNamed(hank, name);
  return { ...named, name: named.item === undefined ? named.place.id : name, isOnly };
}

/** The iteration that is meant. Only once an `each` loop begins, with these items, is it known which it has. */
export function iterationOf({ place: { within, loop }, item }: NamedCodon, items: string[] | undefined): number {
  if (!within || !loop || !items) return loop?.iteration ?? 0;
  if (item !== undefined) return indexOfItem(item, items, within);
  if (loop.iteration < items.length) return loop.iteration;
  const matched = items.length > 0 ? `they are 0 to ${items.length - 1}` : "it has none";
  throw new UsageError(
    `the loop "${loop.loopId}" has no iteration ${loop.iteration}`,
    `with the files that "${within.ci.each}" matches, ${matched}`,
  );
}

/** How far past the named codon a place is: in steps, in iterations and within the loop's body. */
function distanceOf(place: Place, until: Until): [step: number, iteration: number, body: number] {
  const step = place.stepIndex - until.place.stepIndex;
  if (step !== 0) return [step, 0, 0];
  return [0, (place.loop?.iteration ?? 0) - iterationOf(until, place.items), place.bodyIndex - until.place.bodyIndex];
}

export function isNamed(place: Place, until: Until): boolean {
  const [step, iteration, body] = distanceOf(place, until);
  return step === 0 && iteration === 0 && (body === 0 || until.isIteration === true);
}

/** Whether the run stops short of this place. The other iterations of a parallel loop are nothing to `--only`. */
export function isOutOfReach(place: Place, until: Until | undefined, isIteration: boolean): boolean {
  if (!until) return false;
  const [step, iteration, body] = distanceOf(place, until);
  return (until.isOnly && isIteration && iteration !== 0) || (step || iteration || body) > 0;
}

/**
 * The last codon pauses too. A run that completes applies its change to the checkout, and has the next run try
 * doubtful codons again. After either, the same `--only` would be refused.
 */
export function pauseAt({ name, isOnly }: Until, isAtEnd = false): RunEnd {
  const flag = isOnly ? "--only" : "--until";
  const rest = isAtEnd ? `; no codon is left, so a run without ${flag} finishes at no cost` : "";
  return { status: "paused", reason: "until", message: `${flag} goes no further than "${name}"${rest}` };
}
