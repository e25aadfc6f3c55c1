import * as fs from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Secrets } from "../gate/secrets.js";
import { objectId, writeObject } from "../git/objects.js";
import type { File } from "../git/tree.js";
import { MAX_FILE_BYTES } from "./format.js";
import type { Repository } from "./repository.js";
import { hasStamp, type Stamp, stampOf, unlessUnreadable } from "./stamp.js";
import type { Withheld } from "./store.js";

/** A stored file, or why it stays off the branch. */
export type Verdict = (File | Pick<Withheld, "reason">) & { stamp?: Stamp };

const MAX_BUSY_MS = 50;

/** Takes files into the repository. Its calls are synchronous, which is many times faster for small files. */
export class FileReader {
  private readonly withheld = new Map<string, Verdict>();
  private lastTurn = 0;

  constructor(
    private readonly repository: Repository,
    private readonly secrets: Secrets,
  ) {}

  /** The last verdict on a file, if it has not changed since. */
  recall(file: string, saved: Verdict | undefined): Verdict | undefined {
    const known = saved ?? this.withheld.get(file);
    return known?.stamp && hasStamp(file, known.stamp) ? known : undefined;
  }

  /** `root` has no link in it. The bytes that are checked for secrets are the bytes that are stored. */
  async read(root: string, path: string, saved: File | undefined): Promise<Verdict | undefined> {
    if (Date.now() - this.lastTurn > MAX_BUSY_MS) this.lastTurn = await nextTurn(Date.now());
    const [file, readAt] = [`${root}/${path}`, Date.now()];
    const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
    const fd = unlessUnreadable(() => fs.openSync(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
    if (fd === undefined) return undefined;
    try {
      const stats = fs.fstatSync(fd);
      // An agent that is still at work could have swapped a parent for a link since it was listed.
      const place = unlessUnreadable(() => fs.readlinkSync(`/proc/self/fd/${fd}`)) ?? file;
      if (!stats.isFile() || !place.startsWith(`${root}/`)) return undefined;

      const verdict = await this.judge(path, fd, stats.size, saved);
      const stamp = stampOf(stats, readAt);
      if ("id" in verdict) return { mode: stats.mode & 0o100 ? "100755" : "100644", id: verdict.id, stamp };
      this.withheld.set(file, { ...verdict, stamp });
      return verdict;
    } finally {
      fs.closeSync(fd);
    }
  }

  /** Stores content, unless it must stay off the branch. */
  async admit(content: Buffer, saved?: File): Promise<Verdict> {
    if (await this.secrets.foundIn([content])) return { reason: "secret" };
    if (content.length > MAX_FILE_BYTES) return { reason: "size" };
    const id = objectId("blob", content);
    if (id !== saved?.id) await writeObject(this.repository.dir, "blob", content, id);
    return { mode: "100644", id };
  }

  private async judge(path: string, fd: number, size: number, saved: File | undefined): Promise<Verdict> {
    if (this.secrets.redact(path) !== path) return { reason: "secret" };
    if (size <= MAX_FILE_BYTES) return this.admit(fs.readFileSync(fd), saved);
    // A large file goes in the artifact instead, so it matters which of the two reasons applies.
    return { reason: (await this.secrets.foundIn(chunksOf(fd))) ? "secret" : "size" };
  }
}

/** A stream would close the descriptor when its reader stops early. */
async function* chunksOf(fd: number): AsyncGenerator<Uint8Array> {
  const chunk = Buffer.allocUnsafe(1 << 20);
  for (let size = fs.readSync(fd, chunk); size > 0; size = fs.readSync(fd, chunk)) {
    yield await nextTurn(chunk.subarray(0, size));
  }
}
