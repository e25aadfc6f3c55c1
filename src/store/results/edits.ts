/** What a person changes in the workspace between two runs goes with the last step, and lasts as long as that does. */
import { existsSync } from "node:fs";
import { someOf } from "../../base/format.js";
import { dataDirsOf, type Layout } from "../../base/layout.js";
import { below } from "../../workspace/snapshot/areas.js";
import { asLeaf, diff, entryAt, type Snapshot } from "../../workspace/snapshot/snapshot.js";
import type { Checkpoint } from "../checkpoint/checkpoint.js";
import { byCodon, isAbandoned, isWork } from "../checkpoint/codon-commits.js";
import type { Store } from "../checkpoint/store.js";
import { openDisk, startOf } from "./first-snapshot.js";
import { listingOf } from "./listing.js";
import type { LocalCache } from "./local-cache.js";
import { allWrites, applyStep, isDone, type Result, type StoredStep, type Writes } from "./result.js";
import type { StoredSteps } from "./stored-steps.js";

/** Says that the disk is just as a commit left it. It is absent while anything may write there, and so after a kill. */
interface Mark {
  commit: string;
  /** Under `--workspace repo`, a hash of the repository that the workspace is a copy of. */
  repository: string;
  beside: string[];
}

interface EditSources {
  store: Store;
  steps: StoredSteps;
  cache: LocalCache;
}

const [MARK, EDITED] = ["mark", "edited"];
const NAMED_FILES = 5;

function lastWorkOn(line: readonly Checkpoint[]): Checkpoint | undefined {
  return line.findLast((commit) => isWork(commit) || commit.kind === "rollback" || commit.kind === "steps");
}

export function markDisk(cache: LocalCache, line: readonly Checkpoint[], facts: Omit<Mark, "commit">): void {
  const last = lastWorkOn(line);
  if (last && !isAbandoned(last)) cache.write(MARK, { ...facts, commit: last.sha });
}

export function readMark(cache: LocalCache): Mark | undefined {
  return cache.read(MARK);
}

export function unmarkDisk(cache: LocalCache): void {
  cache.forget(MARK);
}

/** Is called once the edits are on the branch, or are no longer wanted. */
export function forgetEdits(cache: LocalCache): void {
  cache.forget(EDITED);
}

function isMarked({ cache, store }: EditSources, layout: Layout, repository: string): boolean {
  const mark = readMark(cache);
  return (
    !!mark &&
    mark.commit === lastWorkOn(store.line)?.sha &&
    mark.repository === repository &&
    dataDirsOf(layout).some((dir) => existsSync(dir))
  );
}

/** The last step's result with the edits, if there are any. `start` is the snapshot before the first step. */
export async function findEdits(
  sources: EditSources,
  layout: Layout,
  repository: string,
  start: Snapshot,
): Promise<Result | undefined> {
  const { cache, store } = sources;
  // A run that was killed before it committed them left them here.
  if (!isMarked(sources, layout, repository)) return cache.read(EDITED);
  const steps = await Promise.all(byCodon(store.line).map((codon) => sources.steps.readLast(codon)));
  await cache.lookUp(steps);
  const beside = readMark(cache)?.beside ?? [];
  const expected = cache.snapshotAfter(startOf(cache, beside), steps);
  const disk = openDisk(layout, cache, beside);
  await disk.capture({ since: expected });

  const listed = steps.reduce((snapshot, step) => applyStep(snapshot, step), start);
  // A file that this machine never had is not one that a person removed.
  const wasLaid = (path: string): boolean => cache.canLay([path, asLeaf(entryAt(expected, path)) ?? null]);
  const changes = [...diff(expected, disk.snapshot)].filter(
    ([path, entry]) => entry || wasLaid(path) || !entryAt(listed, path),
  );
  const listing = listingOf(changes, "person", { listed, onDisk: disk.snapshot });
  const last = steps.at(-1)?.result;
  forgetEdits(cache);
  if (!last || listing.changes.length + listing.unlisted.length === 0) return undefined;
  const edited = withEdits(last, cache.remember(listing, changes));
  cache.write(EDITED, edited);
  return edited;
}

/** Says so if a run ends without the edits that it found. */
export function describeLostEdits(edited: Result, steps: readonly StoredStep[]): string | undefined {
  const edits = edited.edits.at(-1);
  if (!edits || steps.some((step) => allWrites(step).some(({ id }) => id === edits.id))) return undefined;
  const paths = [...edits.changes.map(([path]) => path), ...edits.unlisted].map(
    (path) => below("workspace", path) ?? path,
  );
  return `your edits of ${someOf(paths, NAMED_FILES)} were undone, because they came after "${edited.codonId}" and the run went back before that`;
}

export function withEdits(result: Result, edits: Writes): Result {
  return isDone(result)
    ? { ...result, edits: [...result.edits, edits] }
    : { ...result, writes: [...result.writes, edits] };
}
