import type { Emit } from "../../base/events.js";
import { compilePatterns } from "../../base/files/patterns.js";
import { parentsOf } from "../../base/files/select.js";
import { UserError } from "../../base/user-error.js";
import type { Place } from "../../hank/plan/place.js";
import { type CodonResult, hiddenItems } from "../../store/results/cursor.js";
import { listingOf } from "../../store/results/listing.js";
import type { LocalCache } from "../../store/results/local-cache.js";
import { applyStep, type Result, type Writes } from "../../store/results/result.js";
import type { InputView, Reader } from "../../workspace/input-view.js";
import { DATA_TIME, type Inputs } from "../../workspace/inputs.js";
import { asSeenByAgent, inWorkspace } from "../../workspace/snapshot/areas.js";
import type { Contents } from "../../workspace/snapshot/contents.js";
import type { Disk } from "../../workspace/snapshot/disk.js";
import {
  apply,
  asLeaf,
  type Change,
  dated,
  EMPTY,
  entryAt,
  isStampOnly,
  type Snapshot,
} from "../../workspace/snapshot/snapshot.js";
import type { Workspace } from "../../workspace/workspace.js";
import type { RunEvents } from "../journal.js";
import { describeCommand } from "./outcome.js";

export interface WorkingParts {
  disk: Disk;
  cache: LocalCache;
  inputs: Inputs;
  view: InputView;
  /** The files before the first step, and a way to lay them down anew where they are out of date or damaged. */
  start(): Snapshot;
  renewStart(need: { isDamaged?: boolean; withIgnored: boolean }): Promise<boolean>;
  workspace: Pick<Workspace, "runRig">;
  /** Under `--workspace repo`: the ignored files that agents have added to git. */
  forcedIn?(agentRoot: string): Promise<string[]>;
  isFromThisRun(result: Result): boolean;
  signal: AbortSignal;
  events: { emit: Emit } & Pick<RunEvents, "warnOnce">;
  /** Set for an iteration of a parallel loop: the execution's own disk, whose HOME it shares. */
  main?: Disk;
}

/** Keeps a disk in step with a cursor: it lays down what steps left, and takes in what a step writes. */
export class WorkingFiles {
  /** How many steps the disk holds. Absent where that is not known. */
  private laid?: number;
  private owesReplay = false;
  private isRenewed = false;
  /** The items that the disk lacks because the next codon may not see them. */
  private hidden: Change[] = [];

  /** Only a codon that runs needs the checkout's ignored files. Where one is sure to, they are copied from the start. */
  constructor(
    private readonly parts: WorkingParts,
    private withIgnored = true,
  ) {}

  get contents(): Contents {
    return this.parts.cache.contents;
  }

  /** Leaves in place the inputs that a codon's rig or agent may see. */
  showTo(reader: Reader, { codon, loop }: Place): void {
    this.parts.view.showTo(codon, reader, loop?.item);
  }

  showAll(): void {
    this.parts.view.showAll();
  }

  /** Those of these paths that the running codon's `reads` hides from it. */
  hiddenAmong(paths: string[]): string[] {
    const items = paths.filter((path) => this.hidden.some(([item]) => item === inWorkspace(path)));
    return [...this.parts.view.hiddenAmong(paths), ...items];
  }

  /** The files that patterns would select if they were not hidden so. */
  hiddenBy(patterns: string[]): string[] {
    const all = [...Object.keys(this.parts.inputs.hashes), ...this.hidden.map(([item]) => asSeenByAgent(item))];
    return this.hiddenAmong(all.filter(compilePatterns([patterns]).matches));
  }

  /** What was written since the disk was last read or laid. `listed` is what the branch knows so far. */
  async capture(by: Writes["by"], listed: Snapshot): Promise<Writes | undefined> {
    const { disk, main, cache, events, view } = this.parts;
    const forced = await this.parts.forcedIn?.(disk.options.areas.workspace ?? "");
    // An iteration's files must outlast its directory, so they are all copied. Its `.git` is not merged.
    const own = await view.withDirs(() => disk.capture({ copiesAllIn: main ? ["workspace"] : [], forced }));
    const home = (await main?.capture({ areas: ["home"] }))?.changes ?? [];
    const merged = own.changes.filter(([path]) => !(main && path.startsWith("workspace/.git/")));
    const changes = [...sparing(this.hidden, main ? merged.map(outdatingBuilds) : merged), ...home];
    if (own.isOverLimit)
      events.warnOnce(
        "a step wrote more than 1 GiB, so some of its files are not copied; if they change, earlier rigs or codons run again",
        "left-out",
      );
    if (changes.length === 0 && by !== "rig") return undefined;
    const onDisk = withHomeOf((main ?? disk).snapshot, disk.snapshot);
    return cache.remember(listingOf(changes, by, { listed, onDisk }), changes);
  }

  /**
   * Makes the disk hold what these steps left, and then the `unfinished` one. Rigs that ran on another machine are
   * replayed only where a codon runs `next`, since only that needs their files. Says whether any rig came out different.
   */
  restore(steps: readonly CodonResult[], unfinished: CodonResult | undefined, next?: Place): Promise<boolean> {
    return this.parts.view.withDirs(() => this.lay(steps, unfinished, next));
  }

  private async lay(
    steps: readonly CodonResult[],
    unfinished: CodonResult | undefined,
    next?: Place,
  ): Promise<boolean> {
    const { disk, cache, start, isFromThisRun, signal } = this.parts;
    const all = unfinished ? [...steps, unfinished] : steps;
    if (next && !this.withIgnored) [this.withIgnored, this.isRenewed, this.owesReplay] = [true, false, true];
    if (next && this.owesReplay) this.forget();
    if (this.laid === undefined || all.slice(this.laid).some(({ result }) => !isFromThisRun(result)))
      await this.survey(all);

    let wanted = this.laid === undefined ? start() : apply(disk.snapshot, this.hidden);
    let differs = false;
    // What a rig in a parallel loop first saw: the files from before the loop, and those of its own iteration.
    let [loopStart, seen] = [wanted, wanted];
    for (const step of all.slice(this.laid)) {
      const { within, loop, bodyIndex } = step.place;
      if (!within?.ci.parallel || (loop?.iteration === 0 && bodyIndex === 0)) loopStart = wanted;
      if (!within?.ci.parallel || bodyIndex === 0) seen = loopStart;
      const rig = step.result.writes.find(({ by, id }) => by === "rig" && !cache.holds(id));
      if (rig && step.place.codon.ci.replayRig !== false) {
        if (next) differs = !(await this.replay(step.place, rig, withHomeOf(wanted, seen))) || differs;
        else this.owesReplay = true;
        if (signal.aborted && next) {
          this.forget();
          return false;
        }
      }
      if (within?.ci.parallel && next) seen = applyStep(seen, step, cache.changesOf);
      wanted = applyStep(wanted, step, cache.changesOf);
    }
    this.hidden = next && this.parts.main ? itemsIn(wanted, next) : [];
    await disk.lay(without(wanted, this.hidden));
    this.laid = steps.length;
    return differs;
  }

  /** Undoes what has been written since `unfinished` was captured. */
  async rewind(steps: readonly CodonResult[], unfinished: CodonResult): Promise<void> {
    const { disk, main, view } = this.parts;
    if (main) await view.withDirs(() => disk.compare(disk.snapshot));
    this.forget();
    await this.restore(steps, unfinished, unfinished.place);
  }

  /** The next `restore` starts from the beginning. */
  forget(): void {
    this.laid = undefined;
    this.owesReplay = false;
  }

  /** Finds out what is at hand of steps that this run did not see happen. */
  private async survey(steps: readonly CodonResult[]): Promise<void> {
    const { disk, cache, start, renewStart, main } = this.parts;
    await cache.lookUp(steps);
    if (main) return;
    const isNewCopy = !this.isRenewed && (await renewStart({ withIgnored: this.withIgnored }));
    this.isRenewed = true;
    // The disk has just read that copy, which may have many thousands of files.
    if (isNewCopy && steps.length === 0) return;
    const damaged = cache.damagedAmong(start(), steps, disk);
    if (damaged) {
      for (const { id } of damaged) cache.forget(id);
      await renewStart({ isDamaged: true, withIgnored: this.withIgnored });
      this.forget();
    }
    if (this.laid === undefined) await disk.compare(cache.snapshotAfter(start(), steps));
  }

  /** Runs a rig again for the files that no checkpoint has. Says whether it made all of those as they were. */
  private async replay(place: Place, rig: Writes, seen: Snapshot): Promise<boolean> {
    const { disk, cache, workspace, events, signal } = this.parts;
    events.emit("info", { message: `replaying the rig of ${place.id}` });
    await disk.lay(without(seen, itemsIn(seen, place)));
    this.showTo("rig", place);
    // The codon has finished, and its rig's events would tell the views that it had started again.
    const failure = await workspace.runRig(place, { emit: () => undefined, signal });
    if (signal.aborted) return true;
    if (failure) {
      throw new UserError(
        `replaying the rig of "${place.id}" failed: ${describeCommand(failure)}`,
        'mend the cause and run again, give that codon "replayRig": false in the sidecar, or use --start-new',
      );
    }
    const { changes } = await disk.capture({ copiesAllIn: place.within?.ci.parallel ? ["workspace"] : [] });
    // Later steps saw only the files that it made the first time. Of caches, the new ones serve as well.
    const first = new Set(rig.changes.map(([path]) => path));
    const made = listingOf(changes, "rig", { listed: seen, onDisk: disk.snapshot }).changes;
    const extra = new Set(made.flatMap(([path, entry]) => (first.has(path) || entry?.ignored ? [] : path)));
    cache.write(rig.id, [...changes.filter(([path]) => !extra.has(path)), ...rig.changes.filter(cache.canLay)]);
    return rig.changes.every(cache.canLay);
  }
}

function itemsIn(snapshot: Snapshot, place: Place): Change[] {
  return hiddenItems(place).flatMap((item): Change[] => {
    const file = asLeaf(entryAt(snapshot, inWorkspace(item)));
    return file ? [[inWorkspace(item), file]] : [];
  });
}

/** A directory that looked empty stays, since it holds items. A write in an item's place would destroy it unseen. */
function sparing(items: Change[], changes: Change[]): Change[] {
  const paths = new Set(items.map(([path]) => path));
  const dirs = parentsOf([...paths]);
  const [clash] =
    changes.find(([path, entry]) => entry && (paths.has(path) || (dirs.has(path) && asLeaf(entry)))) ?? [];
  if (clash)
    throw new UserError(
      `an iteration wrote ${asSeenByAgent(clash)}, in the place of another iteration's item`,
      'write somewhere else, or name the items in its "reads"',
    );
  return changes.filter(([path, entry]) => entry || !dirs.has(path));
}

function without(snapshot: Snapshot, files: Change[]): Snapshot {
  return apply(
    snapshot,
    files.map(([path]) => [path, null]),
  );
}

function withHomeOf(other: Snapshot, snapshot: Snapshot): Snapshot {
  return { ...snapshot, entries: new Map([...snapshot.entries, ["home", other.entries.get("home") ?? EMPTY]]) };
}

/** What one iteration has built lacks the others' edits, so after the loop it must not pass for up to date. */
function outdatingBuilds(change: Change): Change {
  const [, entry] = change;
  return asLeaf(entry)?.ignored && !isStampOnly(entry) ? dated(change, DATA_TIME * 1000) : change;
}
