import { posix } from "node:path";
import type { Place } from "../../hank/plan/place.js";
import { inWorkspace } from "../../workspace/snapshot/areas.js";
import { asLeaf, entryAt } from "../../workspace/snapshot/snapshot.js";
import type { Cursor } from "./cursor.js";
import { applyStep, type Result } from "./result.js";

/** The `handoff` or file of `posts` that is missing or empty, though the codon ran to its end. `before` is where it began. */
export function lackedHandoff({ codon }: Place, before: Cursor, result: Result): string | undefined {
  if (result.record?.status !== "completed" || result.record.noAgent === "declined") return undefined;
  const { hashes, repository } = before.facts.inputs;
  return [codon.ci.handoff, codon.ci.posts?.file].find((written) => {
    if (written === undefined) return false;
    const path = posix.normalize(written);
    const entry = entryAt(applyStep(before.snapshot, { result }), inWorkspace(path));
    const isInput = Object.hasOwn(hashes, path) && !repository.has(path);
    return entry ? asLeaf(entry)?.size === 0 : !isInput;
  });
}
