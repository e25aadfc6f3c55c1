/** `builtin:pr-review` had other codons in version 2, so no result of theirs has a place in it. Its scripts take them over. */
import { EMPTY_TREE, subtree, type Tree } from "../../base/git/tree.js";
import { BRANCH } from "../../store/checkpoint/format.js";
import { changedNames } from "../../store/results/explain.js";
import type { Inputs } from "../../workspace/inputs.js";
import type { PlanOptions } from "../prepare.js";
import type { OlderSources } from "./open.js";
import { dataAmong } from "./unchanged.js";

const RESULTS = ["findings.json", "unreviewed.json"];

/** The files for `previous/`, if the review had finished on this very data. */
export async function finishedReview(
  { store, ledger }: OlderSources,
  { hankPath, startNew }: PlanOptions,
  inputs: Inputs,
): Promise<Tree | undefined> {
  const { state, tip } = ledger;
  if (!hankPath.startsWith("builtin:pr-review") || startNew || !tip || state?.status !== "completed") return undefined;
  const before = dataAmong(await store.history.inputs(tip), inputs, state.version);
  if (changedNames({ before, now: dataAmong(inputs.hashes, inputs, state.version) }).length > 0) return undefined;
  const { entries } = subtree(await ledger.treeAt(), BRANCH.workspace);
  return store.repository.editTree(
    EMPTY_TREE,
    RESULTS.map((name) => [name, entries.get(name)]),
  );
}
