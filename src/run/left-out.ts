import { type Entry, isDone, leftOutOf } from "../checkpoint/entries.js";
import { codonsFrom, deliveryNeedsOf, type Needs, needsOf, rigNeedsOf, selects } from "../engine/needs.js";
import { archivingAfter, type Place } from "../engine/plan.js";
import type { Hank } from "../hank/hank.js";
import type { Kept } from "./reuse.js";

/** A file that a kept codon wrote, that no checkpoint holds, and that this machine does not have. */
export interface Lack {
  path: string;
  writer: Kept;
  /** The codon that cannot do without it. */
  neededBy?: string;
}

export const LEFT_OUT_FIX = "list it in checkpointedFiles, and keep it under 50 MiB and free of secrets";

/** `isAtHand` says whether the last checkpoint or this machine has a path that an entry wrote. */
export function findLacks(
  hank: Hank,
  kept: Kept[],
  next: Place | undefined,
  isAtHand: (path: string, writer: Entry) => boolean,
): Lack[] {
  const lacks = new Map<string, Lack>();
  for (const writer of kept) {
    const { place, entry } = writer;
    const isReplayed = place.codon.ci.replayRig !== false;
    if (isReplayed && next && lacks.size > 0) claim(lacks, place.id, rigNeedsOf(place.codon));
    for (const path of leftOutOf(entry)) {
      if (!lacks.get(path)?.neededBy && !isAtHand(path, entry)) lacks.set(path, { path, writer });
    }
    if (!entry.finished || lacks.size === 0) continue;

    const isArchived = selects(archivingAfter(hank, place, entry.finished.record).map(({ patterns }) => patterns));
    if (!isDone(entry)) for (const needs of [isArchived, deliveryNeedsOf(place.codon)]) claim(lacks, place.id, needs);
    for (const { path, neededBy } of lacks.values()) if (!neededBy && isArchived(path)) lacks.delete(path);
  }

  // From inside a loop, the whole body may run again.
  if (next && lacks.size > 0)
    for (const codon of codonsFrom(hank, next.stepIndex)) claim(lacks, codon.id, needsOf(codon));
  return [...lacks.values()];
}

function claim(lacks: Map<string, Lack>, codonId: string, needs: Needs): void {
  for (const lack of lacks.values()) if (!lack.neededBy && needs(lack.path)) lack.neededBy = codonId;
}
