import { createHash, scryptSync } from "node:crypto";
import { memoized } from "./memoized.js";

/** A short hash of a JSON value, whatever the order of its keys. */
export function digest(value: unknown): string {
  const sorted = (_: string, item: unknown): unknown =>
    item !== null && typeof item === "object" && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item;
  return createHash("sha256").update(JSON.stringify(value, sorted)).digest("hex").slice(0, 16);
}

/** It takes about 50 ms, and a run asks for the same one each time that it works out a key. */
const stretched = memoized(([hash, bytes]: [string, number]) => scryptSync(hash, "hank-action", bytes).toString("hex"));

/** For a value that may hold a password. The branch may be public, so guessing at it must be costly. */
export function slowDigest(value: unknown, bytes = 16): string {
  return stretched([digest(value), bytes]);
}
