/** The zlib streams of loose objects (RFC 1950), for the two cases in which compressing all of the input is a waste. */
import { constants, deflateRawSync } from "node:zlib";

/** A stretch of a stream that depends on no other. Its Adler-32 sums start from zero, so it fits in at any place. */
export interface Block {
  deflated: Uint8Array[];
  size: number;
  a: number;
  b: number;
}

const MODULUS = 65521;
const START = Buffer.from([0x78, 0x01]);
const EMPTY_LAST_BLOCK = Buffer.from([0x03, 0x00]);

/** Holds fewer than 64 KiB, as they are. */
export function storedBlock(bytes: Uint8Array): Block {
  const head = Buffer.alloc(5);
  head.writeUInt16LE(bytes.length, 1);
  head.writeUInt16LE(0xffff - bytes.length, 3);
  return { deflated: [head, bytes], ...sumsOf(bytes) };
}

export function compressedBlock(bytes: Uint8Array): Block {
  const deflated = deflateRawSync(bytes, { level: constants.Z_BEST_SPEED, finishFlush: constants.Z_SYNC_FLUSH });
  // A copy, since zlib's answer is a view of a much larger buffer.
  return { deflated: [new Uint8Array(deflated)], ...sumsOf(bytes) };
}

export function streamOf(blocks: Block[]): Buffer {
  let [a, b] = [1, 0];
  for (const block of blocks) [a, b] = [(a + block.a) % MODULUS, (b + a * block.size + block.b) % MODULUS];
  const checksum = Buffer.from([b >> 8, b & 0xff, a >> 8, a & 0xff]);
  return Buffer.concat([START, ...blocks.flatMap(({ deflated }) => deflated), EMPTY_LAST_BLOCK, checksum]);
}

function sumsOf(bytes: Uint8Array): Omit<Block, "deflated"> {
  let a = 0;
  let b = 0;
  for (let at = 0; at < bytes.length; at++) {
    a += bytes[at] ?? 0;
    b += a;
  }
  return { size: bytes.length, a: a % MODULUS, b: b % MODULUS };
}
