import { writtenId } from "../codon-state.js";
import type { ShownStep } from "../steps.js";
import type { ArchivedFile } from "./model.js";

type ArchivePlace = Pick<ArchivedFile, "codonId" | "version">;

/** Tells from a path in the archive which codon put it there: `revise-1/edit-1/draft.md` is from `edit#1`. */
export function placesInArchive(steps: ShownStep[]): (path: string) => ArchivePlace {
  const folders = new Map<string, (rest: string) => ArchivePlace>();
  for (const { loop, codons } of steps) {
    for (const codon of codons) {
      const codonId = codon.id;
      if (!codon.loop) {
        folders.set(codonId, () => ({ codonId }));
        continue;
      }
      const { loopId, iteration, item } = codon.loop;
      const label = `iteration ${iteration}${item === undefined ? "" : ` (${item})`}`;
      // An iteration with an item of its own is no later draft of the one before it.
      const isIndependent = Boolean(loop?.parallel) || item !== undefined;
      folders.set(`${loopId}-${iteration}/${writtenId(codon)}-${iteration}`, (rest) => ({
        codonId,
        version: { of: `${writtenId(codon)}/${rest}`, label, isIndependent },
      }));
    }
  }

  return (path) => {
    const parts = path.split("/");
    const placeAt = (depth: number): ArchivePlace | undefined =>
      folders.get(parts.slice(0, depth).join("/"))?.(parts.slice(depth).join("/"));
    return placeAt(2) ?? placeAt(1) ?? {};
  };
}
