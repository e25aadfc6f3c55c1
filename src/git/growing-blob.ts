import { existsSync } from "node:fs";
import { headerOf, looseFile, objectId, writeLoose } from "./objects.js";
import { type Block, compressedBlock, storedBlock, streamOf } from "./zlib-stream.js";

const BLOCK_BYTES = 4096;

/** Writes one version after another of a file that changes mostly at its end, and compresses only what is new. */
export class GrowingBlob {
  private content: Buffer = Buffer.alloc(0);
  private blocks: Block[] = [];

  constructor(private readonly gitDir: string) {}

  /** One that goes on from the same version. */
  fork(): GrowingBlob {
    return Object.assign(new GrowingBlob(this.gitDir), { content: this.content, blocks: this.blocks });
  }

  /** How many bytes at the start of `content` are known to be those of the last version. */
  sharedBytes(content: Buffer): number {
    let end = Math.min(this.blocks.length, Math.floor(content.length / BLOCK_BYTES)) * BLOCK_BYTES;
    // The old end may have changed too. A change further up is rare, and starts all over.
    if (end > 0 && content.compare(this.content, end - BLOCK_BYTES, end, end - BLOCK_BYTES, end)) end -= BLOCK_BYTES;
    return content.compare(this.content, 0, end, 0, end) ? 0 : end;
  }

  write(content: Buffer): string {
    let at = this.sharedBytes(content);
    const blocks = this.blocks.slice(0, at / BLOCK_BYTES);
    for (; at + BLOCK_BYTES <= content.length; at += BLOCK_BYTES) {
      blocks.push(compressedBlock(content.subarray(at, at + BLOCK_BYTES)));
    }
    [this.content, this.blocks] = [content, blocks];

    const id = objectId("blob", content);
    if (existsSync(looseFile(this.gitDir, id))) return id;
    const stream = streamOf([storedBlock(headerOf("blob", content)), ...blocks, storedBlock(content.subarray(at))]);
    writeLoose(this.gitDir, id, stream);
    return id;
  }
}
