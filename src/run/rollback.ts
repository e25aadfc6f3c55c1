import { parentsOf } from "../base/files/select.js";
import { DIFF_FILE, META_FILE } from "../base/layout.js";
import type { Checkpoint } from "../store/checkpoint/checkpoint.js";
import { byCodon, isDone } from "../store/checkpoint/codon-commits.js";
import { BRANCH } from "../store/checkpoint/format.js";
import { Publisher } from "../store/checkpoint/publisher.js";
import type { ExecutionState } from "../store/checkpoint/state.js";
import { withoutWhatItLeft } from "../store/results/carry.js";
import { approvalOf } from "../store/results/decisions.js";
import { forgetEdits, markDisk, readMark, unmarkDisk, withEdits } from "../store/results/edits.js";
import { openDisk, startOf } from "../store/results/first-snapshot.js";
import { LocalCache } from "../store/results/local-cache.js";
import { archivesOf, manifestOf } from "../store/results/manifest.js";
import { type Archive, applyStep, archivePathOf, type StoredStep } from "../store/results/result.js";
import { StoredSteps } from "../store/results/stored-steps.js";
import { inWorkspace } from "../workspace/snapshot/areas.js";
import { asLeaf, type Change, EMPTY, entryAt, type Snapshot } from "../workspace/snapshot/snapshot.js";
import { writeManifest } from "./assemble.js";
import type { ExecutionParts } from "./state.js";

const fold = (steps: StoredStep[]): Snapshot => steps.reduce((snapshot, step) => applyStep(snapshot, step), EMPTY);

/** Goes on from the end of `keptLine`, and brings back what was archived after it. Returns how many files that was. */
export async function rollBack(
  execution: ExecutionParts,
  keptLine: readonly Checkpoint[],
  title: string,
  atTarget: ExecutionState,
): Promise<number> {
  const { layout, store, ledger, secrets, older } = execution;
  const cache = new LocalCache(layout, store, secrets);
  const stored = new StoredSteps(execution, cache, secrets, older?.readCodon);
  const stepsOn = (line: readonly Checkpoint[]): Promise<StoredStep[]> =>
    Promise.all(byCodon(line).map((codon) => stored.readLast(codon)));
  const [all, steps, codons] = [await stepsOn(store.line), await stepsOn(keptLine), byCodon(keptLine)];
  await cache.lookUp([...all, ...steps]);
  // One commit lists many codons, so its state may hold the approvals of later ones.
  const undone = all.slice(codons.filter(isDone).length).map(({ result }) => approvalOf(result));
  const state = { ...atTarget, approvals: atTarget.approvals.filter((approval) => !undone.includes(approval)) };
  const end = keptLine.at(-1) as Checkpoint;
  // A list that was cut short is committed anew, over the files of the commit that it now ends on.
  const cut = store.line.includes(end) ? undefined : end.listed;
  const target = cut?.at(-1)?.commits.at(-1) ?? end;
  const last = steps.at(-1);
  if (cut && last && !codons.slice(-1).every(isDone)) last.delivery = undefined;
  const list =
    cut &&
    stored.writeList(cut.map((codon, index) => ({ ...codon, delivery: steps.at(index - cut.length)?.delivery })));

  const later = all.flatMap(archivesOf).slice(steps.flatMap(archivesOf).length);
  const { changes, returned, left } = last ? bringBack(later, fold(all), fold(steps), last, cache) : NOTHING;
  if (last && changes.length > 0) {
    const edits = cache.remember({ by: "person", changes, unlisted: [] }, changes.filter(cache.canLay));
    const result = { ...withEdits(last.result, edits), leftArchived: [...(last.result.leftArchived ?? []), ...left] };
    steps.splice(-1, 1, { ...last, result });
  }

  const coverage = { patterns: state.patterns, always: [...state.always, ...returned] };
  const publisher = new Publisher(store.repository, cache.contents, secrets);
  const tree = await ledger.treeAt(target.sha);
  const { edits, withheld } = await publisher.publish(fold(steps), coverage, tree);
  const manifest = manifestOf(steps, keptLine);
  const step = steps.at(-1);
  for (const name of [BRANCH.patch, BRANCH.changes]) edits.set(name, tree.entries.get(name));
  edits.set(BRANCH.manifest, ledger.writeJson(manifest)).set(BRANCH.step, step && stored.write(step)[1]);
  const before = (await store.history.withheld(target.sha)).filter(
    ({ path }) => !withheld.some((one) => one.path === path),
  );
  if (withheld.length > 0) edits.set(BRANCH.withheld, ledger.writeJson([...before, ...withheld]));
  for (const edit of await withoutWhatItLeft(ledger)) edits.set(...edit);

  const mark = readMark(cache);
  for (const forget of [unmarkDisk, forgetEdits]) forget(cache);
  const from = list
    ? await ledger.commit({
        kind: "steps",
        title,
        state,
        listed: cut,
        from: keptLine.at(-2)?.sha,
        edits: [...edits, list],
      })
    : end;
  const result = step && { id: step.result.id, step: step.result.step, key: step.result.key };
  const spares = codons
    .filter(isDone)
    .flatMap(({ commits }) => commits.find((commit) => commit.result)?.result?.step ?? []);
  await ledger.commit({ kind: "rollback", title, state, from: from.sha, edits, result, spares });

  const [disk, start] = [
    openDisk(layout, cache, mark?.beside ?? [DIFF_FILE, META_FILE]),
    startOf(cache, mark?.beside ?? []),
  ];
  const wanted = cache.snapshotAfter(start, steps);
  await disk.compare(wanted);
  await disk.lay(wanted);
  writeManifest(layout, manifest);
  if (mark && !cache.damagedAmong(start, steps, disk)) markDisk(cache, store.line, mark);
  return returned.length;
}

interface BroughtBack {
  changes: Change[];
  /** Paths in `agentRoot`. */
  returned: string[];
  left: Archive[];
}

const NOTHING: BroughtBack = { changes: [], returned: [], left: [] };

/** The earliest version of a path comes back, unless the target has something there. The others stay in the archive. */
function bringBack(
  later: Archive[],
  atTip: Snapshot,
  atTarget: Snapshot,
  last: StoredStep,
  cache: LocalCache,
): BroughtBack {
  // The codon after the target began without these, and must do so again.
  const cleared = new Set(last.delivery?.archives.flatMap(({ paths }) => paths));
  const brought: BroughtBack = { changes: [], returned: [], left: [] };
  const [files, dirs] = [new Set<string>(), new Set<string>()];
  const place = (path: string, entry: Change[1]): boolean => {
    const isBlocked = [...parentsOf([path])].some((dir) => files.has(dir) || asLeaf(entryAt(atTarget, dir)));
    if (isBlocked || files.has(path) || dirs.has(path) || entryAt(atTarget, path)) return false;
    files.add(path);
    for (const dir of parentsOf([path])) dirs.add(dir);
    return brought.changes.push([path, entry]) > 0;
  };

  for (const archive of later) {
    const paths = archive.paths.filter((path) => {
      const file = asLeaf(entryAt(atTip, archivePathOf(archive, path)));
      if (!file || cleared.has(path)) return false;
      const isThere = asLeaf(entryAt(atTarget, inWorkspace(path)))?.id === file.id;
      const comesBack = isThere || (cache.contents.has(file) && place(inWorkspace(path), file));
      if (comesBack) brought.returned.push(path);
      return !comesBack && place(archivePathOf(archive, path), file);
    });
    if (paths.length > 0) brought.left.push({ ...archive, paths, emptied: [] });
  }
  return { ...brought, returned: [...new Set(brought.returned)] };
}
