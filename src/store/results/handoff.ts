import { posix } from "node:path";
import type { Place } from "../../hank/plan/place.js";
import { inWorkspace } from "../../workspace/snapshot/areas.js";
import { asLeaf, entryAt } from "../../workspace/snapshot/snapshot.js";
import type { Cursor } from "./cursor.js";
import { applyStep, type Result } from "./result.js";

/** Whether a codon ran to its end, and its `handoff` is missing or empty. `before` is where it began. */
export function lacksHandoff({ codon }: Place, before: Cursor, result: Result): boolean {
  if (codon.ci.handoff === undefined || result.record?.status !== "completed") return false;
  if (result.record.noAgent === "declined") return false;
  const path = posix.normalize(codon.ci.handoff);
  const entry = entryAt(applyStep(before.snapshot, { result }), inWorkspace(path));
  const { hashes, repository } = before.facts.inputs;
  const isInput = Object.hasOwn(hashes, path) && !repository.has(path);
  return entry ? asLeaf(entry)?.size === 0 : !isInput;
}
