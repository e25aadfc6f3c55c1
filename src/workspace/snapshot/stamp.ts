import { lstatSync, type Stats } from "node:fs";
import { unlessUnreadable } from "../../base/files/select.js";

/** While a file's stamp stays the same, so does its content. No program can set `ctime` back. */
export interface Stamp extends Pick<Stats, "ino" | "size" | "mtimeMs" | "ctimeMs"> {
  /** File times move in ticks. A file that was looked at within the tick of its last change can change unnoticed. */
  isRecent?: true;
}

const TICK_MS = 20;

export function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): Stamp {
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : TICK_MS;
  return { ino, size, mtimeMs, ctimeMs, ...(ctimeMs + tickMs >= Date.now() && { isRecent: true }) };
}

export function isSameStamp(a: Stamp | undefined, b: Stamp | undefined): boolean {
  return !!a && a.ctimeMs === b?.ctimeMs && a.mtimeMs === b.mtimeMs && a.size === b.size && a.ino === b.ino;
}

export function statOf(path: string): Stats | undefined {
  return unlessUnreadable(() => lstatSync(path, { throwIfNoEntry: false }));
}
