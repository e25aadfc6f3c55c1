import * as fs from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import { slowDigest } from "../../base/digest.js";
import { writeAtomically } from "../../base/files/atomic.js";
import { hashContent, hashFile } from "../../base/files/hash.js";
import { readEntries, unlessUnreadable } from "../../base/files/select.js";
import type { Secrets } from "../../base/gate/secrets.js";
import { isStampOnly, type Leaf } from "./snapshot.js";

/** The files that checkpoints hold, by id. */
export interface SavedFiles {
  holding(ids: string[]): Promise<string[]>;
  read(id: string): Promise<Buffer>;
}

interface ContentsOptions {
  dir: string;
  secrets: Secrets;
  saved: SavedFiles;
  /** Files are hashed, and then count as kept, but nothing is written. */
  readOnly?: boolean;
}

/** Up to this size a file is read in one synchronous call, which is many times faster than a stream. */
const SMALL_FILE = 1 << 18;
const MAX_BUSY_MS = 50;

/** The content of the files in snapshots: this machine's copies by id, and behind them the checkpoints'. */
export class Contents {
  private readonly saved = new Set<string>();
  /** The ids of what this process has searched for secrets. */
  private readonly hasSecret = new Map<string, boolean>();
  private readonly sound = new Set<string>();
  private lastTurn = 0;

  constructor(private readonly options: ContentsOptions) {
    if (!options.readOnly) fs.mkdirSync(options.dir, { recursive: true });
  }

  /** Keeps a copy of a regular file below `root`, which has no link in it. Absent if the file cannot be read. */
  async add(root: string, file: string): Promise<Pick<Leaf, "id" | "size" | "secret"> | undefined> {
    if (Date.now() - this.lastTurn > MAX_BUSY_MS) this.lastTurn = await nextTurn(Date.now());
    const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
    const fd = unlessUnreadable(() => fs.openSync(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
    if (fd === undefined) return undefined;
    try {
      const stats = fs.fstatSync(fd);
      // A process that is still at work could have swapped a parent for a link since the file was listed.
      const opened = unlessUnreadable(() => fs.readlinkSync(`/proc/self/fd/${fd}`)) ?? file;
      if (!stats.isFile() || !opened.startsWith(`${root}/`)) return undefined;
      const id = await (stats.size > SMALL_FILE ? this.addLarge(fd, file) : this.addSmall(fs.readFileSync(fd)));
      return { id, size: stats.size, ...(this.hasSecret.get(id) && { secret: true }) };
    } finally {
      fs.closeSync(fd);
    }
  }

  /** Asks the checkpoints, in one go, for those of these files that this machine has no copy of. */
  async lookUp(leaves: Iterable<Leaf>): Promise<void> {
    const unknown = [...leaves].filter((leaf) => leaf.kind === "file" && !this.has(leaf));
    const ids = unknown.flatMap((leaf) => (isStampOnly(leaf) ? [] : leaf.id));
    if (ids.length > 0) for (const id of await this.options.saved.holding(ids)) this.saved.add(id);
  }

  /** For a file that has just been added to the checkpoints' repository, or that a run would add. */
  countAsSaved(id: string): void {
    this.saved.add(id);
  }

  /** Whether the file can be laid down. For one that only a checkpoint holds, `lookUp` must come first. */
  has(leaf: Leaf): boolean {
    if (leaf.kind === "link") return leaf.target !== undefined;
    return this.hasSecret.has(leaf.id) || this.saved.has(leaf.id) || this.copyOf(leaf.id) !== undefined;
  }

  /** Nothing is synced to disk, so a copy that an earlier run made is checked before its first use. */
  copyOf(id: string): string | undefined {
    const file = this.fileOf(id);
    if (!fs.existsSync(file)) return undefined;
    const hash = this.sound.has(id) ? id : hashFile(file);
    if (hash !== id && slowDigest(hash, 20) !== id) return undefined;
    this.sound.add(id);
    return file;
  }

  /** An earlier run made the copy without knowing this run's secrets, so it is searched again. */
  async holdsSecret(id: string): Promise<boolean> {
    const { secrets } = this.options;
    if (!this.hasSecret.has(id))
      this.hasSecret.set(id, !secrets.isEmpty && (await secrets.foundIn(fs.createReadStream(this.fileOf(id)))));
    return this.hasSecret.get(id) === true;
  }

  /** Nothing may be at `target`. */
  async copyTo(id: string, target: string): Promise<void> {
    const copy = this.copyOf(id);
    if (copy) fs.copyFileSync(copy, target, fs.constants.COPYFILE_EXCL | fs.constants.COPYFILE_FICLONE);
    else fs.writeFileSync(target, await this.options.saved.read(id), { flag: "wx" });
  }

  /** The room that all other copies take, and a way to free it. */
  allBut(ids: Set<string>): { bytes: number; remove(): void } {
    const others = readEntries(this.options.dir).flatMap(({ name }) => (ids.has(name) ? [] : this.fileOf(name)));
    return {
      bytes: others.reduce((sum, file) => sum + fs.statSync(file).size, 0),
      remove() {
        for (const file of others) fs.rmSync(file);
      },
    };
  }

  private async addSmall(content: Buffer): Promise<string> {
    const id = this.idOf(hashContent(content), await this.options.secrets.foundIn([content]));
    if (this.options.readOnly || this.copyOf(id)) return id;
    writeAtomically(this.fileOf(id), this.options.dir, content, 0o600);
    this.sound.add(id);
    return id;
  }

  /** The copy is what is hashed and searched, since nothing else can change it. */
  private async addLarge(fd: number, file: string): Promise<string> {
    const { secrets, readOnly } = this.options;
    const copy = readOnly ? file : this.fileOf(`draft-${fd}`);
    const source = (): fs.ReadStream => fs.createReadStream("", { fd, autoClose: false, highWaterMark: SMALL_FILE });
    if (!readOnly) await pipeline(source(), fs.createWriteStream(copy, { mode: 0o600 }));
    const id = this.idOf(hashFile(copy), !secrets.isEmpty && (await secrets.foundIn(fs.createReadStream(copy))));
    if (!readOnly) fs.renameSync(copy, this.fileOf(id));
    return id;
  }

  /** Ids go on the branch, where a fast hash would confirm a guess at a secret. */
  private idOf(hash: string, hasSecret: boolean): string {
    const id = hasSecret ? slowDigest(hash, 20) : hash;
    this.hasSecret.set(id, hasSecret);
    return id;
  }

  private fileOf(id: string): string {
    return join(this.options.dir, id);
  }
}
