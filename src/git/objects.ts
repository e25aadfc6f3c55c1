import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { constants, deflate, deflateSync } from "node:zlib";
import { storedBlock, streamOf } from "./zlib-stream.js";

export type ObjectType = "blob" | "tree" | "commit";

/** Above this, compression moves off the main thread, so that signals and timers are still heard. */
const SYNC_LIMIT = 1 << 20;
/** A file takes a block of the disk however small it is, so below this there is nothing to gain by compressing. */
const SMALL_OBJECT = 4000;

export const headerOf = (type: ObjectType, body: Uint8Array): Buffer => Buffer.from(`${type} ${body.length}\0`);

export function objectId(type: ObjectType, body: Uint8Array): string {
  return createHash("sha1").update(headerOf(type, body)).update(body).digest("hex");
}

/** Where files are written before they are renamed into place. A kill leaves its debris here and nowhere else. */
export const stagingDir = (gitDir: string): string => join(gitDir, "staging");

export function writeAtomically(gitDir: string, file: string, content: string | Uint8Array, mode = 0o666): void {
  const staged = join(stagingDir(gitDir), randomUUID());
  try {
    writeFileSync(staged, content, { mode, flag: "wx" });
    renameSync(staged, file);
  } catch (error) {
    rmSync(staged, { force: true });
    throw error;
  }
}

/**
 * Writes a loose object. Git's own commands would cost a process each, take locks that a kill leaves behind, and read
 * the file again after we checked it for secrets.
 */
export async function writeObject(
  gitDir: string,
  type: ObjectType,
  body: Uint8Array,
  id = objectId(type, body),
): Promise<string> {
  if (existsSync(looseFile(gitDir, id))) return id;
  const raw = Buffer.concat([headerOf(type, body), body]);
  // A tree is mostly hashes, which do not compress.
  const options = { level: type === "tree" ? constants.Z_NO_COMPRESSION : constants.Z_BEST_SPEED };
  if (raw.length <= SMALL_OBJECT) writeLoose(gitDir, id, streamOf([storedBlock(raw)]));
  else if (raw.length <= SYNC_LIMIT) writeLoose(gitDir, id, deflateSync(raw, options));
  else writeLoose(gitDir, id, await promisify(deflate)(raw, options));
  return id;
}

export function writeLoose(gitDir: string, id: string, stream: Uint8Array): void {
  const file = looseFile(gitDir, id);
  mkdirSync(dirname(file), { recursive: true });
  writeAtomically(gitDir, file, stream, 0o444);
}

export const looseFile = (gitDir: string, id: string): string => `${gitDir}/objects/${id.slice(0, 2)}/${id.slice(2)}`;
