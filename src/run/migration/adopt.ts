/** Takes over the work of versions 1 and 2: it walks the hank and the old commits side by side, and gives each result its key. */
import { digest } from "../../base/digest.js";
import { DISCUSSION_FILES } from "../../base/layout.js";
import { limitOf, type Place, writtenId } from "../../hank/plan/place.js";
import {
  byCodon,
  type CodonCommits,
  has,
  isWork,
  lastVersionOf,
  usablePart,
} from "../../store/checkpoint/codon-commits.js";
import { FORMAT_VERSION } from "../../store/checkpoint/format.js";
import type { ExecutionState } from "../../store/checkpoint/state.js";
import { Cursor } from "../../store/results/cursor.js";
import { answersTo, approvalOf } from "../../store/results/decisions.js";
import { reasonFor } from "../../store/results/explain.js";
import { lackedHandoff } from "../../store/results/handoff.js";
import { merge } from "../../store/results/iterations.js";
import { isDone, type Result } from "../../store/results/result.js";
import { rigSawAt, whyNotFinal } from "../../store/results/results.js";
import { inputsSeen } from "../../workspace/input-view.js";
import { versionOf } from "../../workspace/snapshot/snapshot.js";
import type { OlderFormat } from "../prepare.js";
import type { OlderSources } from "./open.js";
import { changeFinder } from "./unchanged.js";
import { version1Reader } from "./version-1.js";

export { finishedReview } from "./finished-review.js";
export { keepDisk } from "./version-1.js";
export { convertCodon } from "./version-1-commits.js";

export async function adopt(
  sources: OlderSources,
  ...[planning, options, lent]: Parameters<OlderFormat["adopt"]>
): Promise<void> {
  const { store, ledger, upstream } = sources;
  const { facts, results, decisions, steps, conditionsOf } = planning;
  const { state, tip } = ledger;
  if (!state || !tip || state.version === FORMAT_VERSION) return;
  const findChange = await changeFinder(store, state.version, facts, options);
  const readOld = state.version === 1 ? version1Reader(sources, planning, options, lent) : undefined;
  const line = new Map(byCodon(store.line).map((codon) => [codon.id, codon]));
  const lastInputs = await store.history.inputs(tip);

  /** A finished run is no reason to keep what the last release may have reused although it was stale. */
  async function whyNotAfterFinish(result: Result, cursor: Cursor, place: Place): Promise<string | undefined> {
    const seen = inputsSeen(facts.inputs, place.codon, "agent");
    if (DISCUSSION_FILES.some((path) => seen.includes(path) && lastInputs[path] !== facts.inputs.hashes[path]))
      return reasonFor("discussion");
    if (lackedHandoff(place, cursor, result)) return "it left no handoff last time";
    await upstream.fetchFiles([result.checkpoint ?? ""].filter(Boolean));
    return whyNotFinal(place, result) ?? findChange(result.checkpoint ?? "", place);
  }

  /** Says whether the cursor has moved on. */
  async function take(cursor: Cursor, place: Place, whole: CodonCommits | undefined): Promise<boolean> {
    const codon = whole && usablePart(whole);
    const last = codon && lastVersionOf(codon);
    if (!codon || !last || last === codon.base || last.kind === "rig-setup") return false;
    await upstream.fetchFiles(codon.commits.map(({ sha }) => sha));
    const key = cursor.keyOf(place);
    let reason = await findChange(line.get(place.id) === whole ? (tip as string) : last.sha, place);
    const stored = reason
      ? undefined
      : await (readOld?.(codon, cursor, place) ?? steps.readLast(codon).then(({ result }) => result));
    // A person's edit since then is on this version of it.
    const old = stored && (results.unstored.get(stored.key) ?? stored);
    if (old && state?.status === "completed") reason = await whyNotAfterFinish(old, cursor, place);
    if (reason) results.refusals.set(key.key, reason);
    if (reason || !old) return false;

    const result = { ...old, ...key, rigSaw: rigSawAt(cursor, place), conditions: await conditionsOf(place.codon) };
    results.unstored.delete(old.key);
    results.unstored.set(key.key, result);
    if (readOld ? has(codon, "approved") : state?.approvals.includes(approvalThen(old)))
      decisions.approvals.push(approvalOf(result));
    if (result.record?.status === "skipped" && !decisions.skips.includes(place.id)) decisions.skips.push(place.id);
    if (readOld && !(result.hasAsked && has(codon, "answered"))) result.answers = digest(answersTo(decisions, place));
    if (isDone(result)) cursor.advance(cursor.stepOf({ place, result }));
    return isDone(result);
  }

  const cursor = new Cursor(facts);
  for (let { place } = cursor; place; { place } = cursor) {
    const loop = place.within?.ci.parallel ? place.within : undefined;
    if (!loop) {
      if (await take(cursor, place, line.get(place.id))) continue;
      return;
    }
    const aside = await iterationsBeside(
      sources,
      state,
      loop.codons.map(({ id }) => id),
      options.matrix?.kind === "shard",
    );
    const iterations = Array.from({ length: cursor.items?.length ?? limitOf(loop) }, (_, index) =>
      cursor.iteration(index),
    );
    for (const own of iterations)
      while (own.place && (await take(own, own.place, line.get(own.place.id) ?? aside.get(own.place.id))));
    const merged = merge(cursor, iterations);
    if (!merged.isWhole) return;
    for (const step of merged.steps) cursor.advance(cursor.stepOf(step));
  }
}

/** How version 2 hashed an approval. */
function approvalThen({ key, writes }: Result): string {
  const written = new Map(writes.flatMap(({ by, changes }) => (by === "agent" ? changes : [])));
  return digest([key, [...written.values()].map(versionOf).sort()]);
}

/** The newest try at each iteration of a loop that is under way, here or in a shard, by the runtime ids of its codons. */
async function iterationsBeside(
  { store, upstream }: OlderSources,
  { matrix }: ExecutionState,
  body: string[],
  isShard: boolean,
): Promise<Map<string, CodonCommits>> {
  const isInLoop = (id = ""): boolean => body.includes(writtenId(id));
  const before = store.line.findLast(
    (commit) => (isWork(commit) && !isInLoop(commit.codonId)) || /^(rollback|restart|start)$/.test(commit.kind),
  );
  const shards = isShard ? [] : (matrix?.shards ?? []);
  const tips = [store.line.at(-1)?.sha];
  for (const index of shards.keys()) tips.push(await upstream.fetchShard(index + 1));

  const newest = new Map<string | undefined, string>();
  for (const tip of tips.filter((sha) => sha !== undefined)) {
    const commits = (await store.history.graph(before?.sha ?? tip, tip)).filter(
      (one) => isWork(one) && isInLoop(one.codonId),
    );
    for (const { codonId, sha } of commits) newest.set(codonId?.split("#").at(-1), sha);
  }
  const found = new Map<string, CodonCommits>();
  for (const [number, sha] of newest)
    for (const codon of byCodon(await store.history.log([sha])))
      if (isInLoop(codon.id) && codon.id.endsWith(`#${number}`)) found.set(codon.id, codon);
  return found;
}
