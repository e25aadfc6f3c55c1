import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../base/files/atomic.js";
import { readEntries, unlessUnreadable } from "../../base/files/select.js";
import type { Secrets } from "../../base/gate/secrets.js";
import { parseObject } from "../../base/json.js";
import type { Layout } from "../../base/layout.js";
import { isCache } from "../../workspace/snapshot/areas.js";
import { Contents, type SavedFiles } from "../../workspace/snapshot/contents.js";
import type { Disk } from "../../workspace/snapshot/disk.js";
import {
  asLeaf,
  type Change,
  dated,
  type Entry,
  entriesIn,
  isStampOnly,
  type Leaf,
  type Snapshot,
} from "../../workspace/snapshot/snapshot.js";
import { MAX_FILE_BYTES } from "../checkpoint/format.js";
import type { Store } from "../checkpoint/store.js";
import { allWrites, applyStep, type StoredStep, type Writes } from "./result.js";

/** The copies that only abandoned steps need are removed once they take this much. */
const MAX_SPARE_BYTES = 2 ** 30;
const ENTRIES_A_WRITE = 256;
/** Node sets a file's time to about a microsecond. */
const TIME_STEP_MS = 0.005;

/** What only this machine knows of the results: the files that no checkpoint holds. It is `.hankweave/snapshots/`. */
export class LocalCache {
  readonly contents: Contents;
  private readonly dir: string;
  /** Stands in for the directory where nothing may be written. */
  private readonly unwritten?: Map<string, string>;

  constructor(
    layout: Layout,
    { repository, history }: Store,
    secrets: Secrets,
    readonly readOnly = false,
  ) {
    this.dir = join(layout.stateDir, "snapshots");
    const saved: SavedFiles = {
      holding: async (ids) =>
        [...(await repository.sizesOf(ids))].flatMap(([id, size]) => (size > MAX_FILE_BYTES ? [] : id)),
      read: (id) => history.content({ id, mode: "100644" }, id),
    };
    this.contents = new Contents({ dir: join(this.dir, "files"), secrets, saved, readOnly });
    if (readOnly) this.unwritten = new Map();
    else mkdirSync(join(this.dir, "records"), { recursive: true });
  }

  /** Records are this machine's own JSON files. A `Writes` has one under its id, with all of its changes. */
  read<T>(name: string): T | undefined {
    const text = this.unwritten?.get(name) ?? unlessUnreadable(() => readFileSync(this.fileOf(name), "utf8"));
    // A power cut can leave a record empty, or cut short.
    return text === undefined ? undefined : (parseObject(text) as T | undefined);
  }

  write(name: string, value: object): void {
    if (this.unwritten) this.unwritten.set(name, JSON.stringify(value));
    else replaceFile(this.fileOf(name), this.dir, (draft) => appendJson(draft, value));
  }

  holds(name: string): boolean {
    return this.read(name) !== undefined;
  }

  forget(name: string): void {
    rmSync(this.fileOf(name), { force: true });
  }

  /** Takes paths out of the record of every `Writes`. */
  dropChanges(isDropped: (path: string) => boolean): void {
    for (const id of this.writesIds())
      this.write(id, this.read<Change[]>(id)?.filter(([path]) => !isDropped(path)) ?? []);
  }

  /**
   * Dates the sources that steps wrote just before now, in their order. A new copy of the repository may hold a build of the
   * untouched code, and beside an older edit that would pass for up to date.
   */
  renewTimes(): void {
    const timeOf = ([path, entry]: Change): number | undefined =>
      path.startsWith("workspace/") && !entry?.ignored && !isStampOnly(entry)
        ? asLeaf(entry)?.stamp?.mtimeMs
        : undefined;
    const changesIn = (id: string): Change[] => this.read<Change[]>(id) ?? [];
    const times = new Set(this.writesIds().flatMap((id) => changesIn(id).flatMap((change) => timeOf(change) ?? [])));
    const now = Date.now();
    const renewed = new Map([...times].sort((a, b) => b - a).map((time, age) => [time, now - age * TIME_STEP_MS]));
    const renew = (change: Change): Change => {
      const time = renewed.get(timeOf(change) ?? Number.NaN);
      return time === undefined ? change : dated(change, time);
    };
    for (const id of this.writesIds()) this.write(id, changesIn(id).map(renew));
  }

  /** Names what was written here, and keeps the whole of it. */
  remember(listing: Omit<Writes, "id">, changes: Change[]): Writes {
    const id = randomUUID();
    this.write(id, changes);
    return { id, ...listing };
  }

  /** Where a file is not at hand, its earlier version stays. */
  readonly changesOf = (writes: Writes): readonly Change[] =>
    this.read<Change[]>(writes.id) ?? writes.changes.filter(this.canLay);

  readonly canLay = ([, entry]: Change): boolean => {
    const leaf = asLeaf(entry);
    return !leaf || this.contents.has(leaf);
  };

  /** The files that this machine can make of some steps. `lookUp` comes first. */
  snapshotAfter(start: Snapshot, steps: readonly StoredStep[]): Snapshot {
    return steps.reduce((snapshot, step) => applyStep(snapshot, step, this.changesOf), start);
  }

  lookUp(steps: readonly StoredStep[]): Promise<void> {
    return this.contents.lookUp(leavesOf(steps));
  }

  /**
   * The writes that can no longer be vouched for, because a file of theirs has changed or gone and there is no copy of
   * it. If that is so of one such file, it is all of them: an install cannot be mended file by file.
   */
  damagedAmong(start: Snapshot, steps: readonly StoredStep[], disk: Disk): Writes[] | undefined {
    const hasNoCopy = ([path, entry]: Change): boolean =>
      !isCache(path) && (isStampOnly(entry) || !this.canLay([path, entry]));
    const isDamaged = ([path, entry]: [string, Entry]): boolean =>
      entry.kind === "file" && !disk.holds(path, entry) && hasNoCopy([path, entry]);
    if (![...entriesIn(this.snapshotAfter(start, steps))].some(isDamaged)) return undefined;
    return steps.flatMap(allWrites).filter(({ id }) => this.read<Change[]>(id)?.some(hasNoCopy));
  }

  /** Frees the room that abandoned steps take, where it is much. Their results are then as another machine's. */
  prune(start: Snapshot, steps: readonly StoredStep[]): void {
    const live = steps.flatMap(allWrites);
    const changes = [...entriesIn(start), ...live.flatMap(this.changesOf)];
    const needed = [...changes.flatMap(([, entry]) => asLeaf(entry) ?? []), ...leavesOf(steps)];
    const spare = this.contents.allBut(new Set(needed.map(({ id }) => id)));
    if (spare.bytes <= MAX_SPARE_BYTES) return;
    const ids = new Set(live.map(({ id }) => id));
    for (const id of this.writesIds()) if (!ids.has(id)) this.forget(id);
    spare.remove();
  }

  private writesIds(): string[] {
    return readEntries(join(this.dir, "records")).flatMap(({ name }) => (/^[0-9a-f-]{36,40}$/.test(name) ? name : []));
  }

  private fileOf(name: string): string {
    return join(this.dir, "records", name);
  }
}

/** A record can list each file of `node_modules`, and as one text it would be in memory three times over. */
function appendJson(file: string, value: unknown): void {
  const append = (text: string): void => appendFileSync(file, text);
  if (isLong(value)) {
    for (let at = 0; at < value.length; at += ENTRIES_A_WRITE)
      append((at === 0 ? "[" : ",") + JSON.stringify(value.slice(at, at + ENTRIES_A_WRITE)).slice(1, -1));
    append("]");
  } else if (value instanceof Object && !Array.isArray(value) && Object.values(value).some(isLong)) {
    const fields = Object.entries(value).filter(([, field]) => field !== undefined);
    for (const [at, [name, field]] of fields.entries()) {
      append(`${at === 0 ? "{" : ","}${JSON.stringify(name)}:`);
      appendJson(file, field);
    }
    append("}");
  } else append(JSON.stringify(value));
}

const isLong = (value: unknown): value is unknown[] => Array.isArray(value) && value.length > ENTRIES_A_WRITE;

function leavesOf(steps: readonly StoredStep[]): Leaf[] {
  const changes = steps.flatMap((step) => [
    ...allWrites(step).flatMap(({ changes }) => changes),
    ...(step.result.outputs ?? []),
  ]);
  return changes.flatMap(([, entry]) => asLeaf(entry) ?? []);
}
