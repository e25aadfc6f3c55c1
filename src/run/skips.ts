import type { Entry } from "../checkpoint/entries.js";
import type { ExecutionState } from "../checkpoint/state.js";
import type { Fingerprints } from "./fingerprint.js";
import { changedParts } from "./redo-reason.js";

/** The parts of a fingerprint that an author changes to mend a codon. */
const isOwnPart = (part: string): boolean => !["inputs", "items", "environment"].includes(part);

export function writtenId(runtimeId: string): string {
  return runtimeId.replace(/#\d+$/, "");
}

/** Editing a codon that was passed over asks for it to run. A task's number means nothing once its list is gone. */
export function standingSkips(
  state: ExecutionState,
  entries: Entry[],
  { codons }: Fingerprints,
  redoes: boolean,
): string[] {
  const passedOver = new Set(
    entries.flatMap(({ id, finished }) => (finished?.record.status === "skipped" ? [id, writtenId(id)] : [])),
  );
  return state.skips.filter((skip) => {
    const id = [skip, writtenId(skip)].find((one) => Object.hasOwn(codons, one));
    if (id === undefined) return !redoes;
    const changed = changedParts({ before: state.fingerprints[id] ?? {}, now: codons[id] ?? {} });
    return !passedOver.has(skip) || !changed.some(isOwnPart);
  });
}
