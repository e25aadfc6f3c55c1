import { posix } from "node:path";
import { compilePatterns } from "../base/files/patterns.js";
import { someOf } from "../base/format.js";
import { DATA_DIR_NAME } from "../base/layout.js";
import { UsageError } from "../base/user-error.js";
import { type Codon, codonsOf, type Hank, type Loop } from "./hank.js";
import { limitOf, type Place, placeAt } from "./plan/place.js";
import { didYouMean, quote } from "./wording.js";

export interface NamedCodon {
  /** Where an item is named, the iteration is known only once the loop begins. Until then this has the first. */
  place: Place;
  /** As it was typed. `indexOfItem` finds it. */
  item?: string;
  /** Only the item was named, so `place` is the last of the codons that are meant. */
  isIteration?: boolean;
}

/** The codon that a person names: `id`, or in a loop `id#iteration`, `id#item` or just an item. */
export function codonNamed(hank: Hank, name: string): NamedCodon {
  const codons = codonsOf(hank);
  const exact = codons.find(({ id }) => id === name);
  if (exact) return { place: placeOf(hank, exact) };

  const loops = hank.steps.filter((step) => step.type === "loop");
  const after = ({ id }: { id: string }): string | undefined =>
    name.startsWith(`${id}#`) ? name.slice(id.length + 1) : undefined;
  for (const loop of loops) {
    const codon = loop.codons.findLast(after);
    const which = after(codon ?? loop);
    if (which && !/^\d+$/.test(which) && loop.ci.each !== undefined)
      return { place: placeOf(hank, codon ?? loop.codons.at(-1)), item: which, isIteration: !codon };
    if (!codon && (loop.id === name || which !== undefined))
      throw new UsageError(`${quote(loop.id)} is a loop`, `name one of its codons: ${listOf(loop.codons)}`);
    if (!codon) continue;
    const limit = limitOf(loop);
    if (/^\d+$/.test(which ?? "") && Number(which) < limit) return { place: placeOf(hank, codon, Number(which)) };
    throw new UsageError(`the loop ${quote(loop.id)} has no iteration ${which}`, `they are 0 to ${limit - 1}`);
  }
  const stem = name.replace(/#.*/s, "");
  const guess = /[./]/.test(stem) ? undefined : didYouMean(stem, idsOf(codons));
  const loop = guess ? undefined : loops.find((one) => mayHaveItem(one, name));
  if (loop) return { place: placeOf(hank, loop.codons.at(-1)), item: name, isIteration: true };
  throw new UsageError(`the hank has no codon ${quote(name)}`, guess ?? `its codons are ${listOf(codons)}`);
}

/** An item goes by its path, or by as much of the end of that as tells it from the others. */
export function indexOfItem(name: string, items: string[], loop: Loop): number {
  const path = posix.normalize(name);
  const exact = items.find((item) => item === path) ?? items.find((item) => item === `${DATA_DIR_NAME}/${path}`);
  const [found, ...others] = exact ? [exact] : items.filter((item) => item.endsWith(`/${path}`));
  if (found !== undefined && others.length === 0) return items.indexOf(found);
  if (found !== undefined)
    throw new UsageError(`${quote(name)} could be ${someOf([found, ...others], 5)}`, "give more of its path");
  const remedy = items.length > 0 ? `its items are ${someOf(items, 10)}` : `${quote(loop.ci.each)} matches no file`;
  throw new UsageError(`the loop ${quote(loop.id)} has no item ${quote(name)}`, remedy);
}

function mayHaveItem({ ci: { each } }: Loop, name: string): boolean {
  if (each === undefined) return false;
  const folders = [posix.dirname(each), each];
  const paths = [name, posix.join(DATA_DIR_NAME, name), ...folders.map((dir) => posix.join(dir, posix.basename(name)))];
  return paths.some(compilePatterns([[each]]).matches);
}

function placeOf(hank: Hank, codon: Codon | undefined, iteration = 0): Place {
  for (const [stepIndex, step] of hank.steps.entries()) {
    const bodyIndex = codon ? codonsOf({ steps: [step] }).indexOf(codon) : -1;
    const place = bodyIndex < 0 ? undefined : placeAt(hank, stepIndex, iteration, bodyIndex);
    if (place) return place;
  }
  throw new Error(`the codon ${codon?.id} is in no step`);
}

const idsOf = (codons: Codon[]): string[] => codons.map(({ id }) => id);
const listOf = (codons: Codon[]): string => someOf(idsOf(codons), 20);
