import { lstatSync, type Stats } from "node:fs";
import { codeOf } from "../user-error.js";

/** While a file's stamp stays the same, so does its content. No program can set `ctime` back. */
export type Stamp = Pick<Stats, "ino" | "size" | "mtimeMs" | "ctimeMs">;

/** File times come from a clock that moves in steps, and is behind the real one by up to this much. */
const CLOCK_TICK_MS = 20;
const UNREADABLE = ["ENOENT", "ELOOP", "EACCES", "EPERM", "ENOTDIR", "ENAMETOOLONG"];

/** A file that is read within the tick of its last change could change again unnoticed, so it gets no stamp yet. */
export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats, readAt: number): Stamp | undefined {
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : CLOCK_TICK_MS;
  return ctimeMs + tickMs < readAt ? { ino, size, mtimeMs, ctimeMs } : undefined;
}

export function hasStamp(file: string, { ino, size, mtimeMs, ctimeMs }: Stamp): boolean {
  const now = statOf(file);
  return now?.ctimeMs === ctimeMs && now.mtimeMs === mtimeMs && now.size === size && now.ino === ino;
}

export function statOf(path: string): Stats | undefined {
  return unlessUnreadable(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** An agent may remove, lock or replace a file at any moment. */
export function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!UNREADABLE.includes(codeOf(error) ?? "")) throw error;
    return undefined;
  }
}
