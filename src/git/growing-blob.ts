import { existsSync } from "node:fs";
import { headerOf, looseFile, objectId, writeLoose } from "./objects.js";
import { type Block, compressedBlock, storedBlock, streamOf } from "./zlib-stream.js";

const BLOCK_BYTES = 16 * 1024;

/** Writes one version after another of a file that changes mostly at its end, and compresses only what is new. */
export class GrowingBlob {
  /** `known` are the whole blocks of the last version. */
  constructor(
    private readonly gitDir: string,
    private known: { bytes: Uint8Array; block: Block }[] = [],
  ) {}

  /** One that goes on from the same version. */
  fork(): GrowingBlob {
    return new GrowingBlob(this.gitDir, this.known);
  }

  /** How many bytes at the start of `content` are known to be those of the last version. */
  sharedBytes(content: Buffer): number {
    const changed = this.known.findIndex(({ bytes }, index) => !blockAt(content, index).equals(bytes));
    return (changed < 0 ? this.known.length : changed) * BLOCK_BYTES;
  }

  write(content: Buffer): string {
    const known = this.known.slice(0, this.sharedBytes(content) / BLOCK_BYTES);
    while ((known.length + 1) * BLOCK_BYTES <= content.length) {
      // A copy, which does not keep all of `content` alive.
      const bytes = new Uint8Array(blockAt(content, known.length));
      known.push({ bytes, block: compressedBlock(bytes) });
    }
    this.known = known;

    const id = objectId("blob", content);
    if (existsSync(looseFile(this.gitDir, id))) return id;
    const [header, rest] = [headerOf("blob", content), blockAt(content, known.length)];
    writeLoose(this.gitDir, id, streamOf([storedBlock(header), ...known.map(({ block }) => block), storedBlock(rest)]));
    return id;
  }
}

function blockAt(content: Buffer, index: number): Buffer {
  return content.subarray(index * BLOCK_BYTES, (index + 1) * BLOCK_BYTES);
}
