import { createHash } from "node:crypto";

/** A short hash of a JSON value, whatever the order of its keys. */
export function digest(value: unknown): string {
  const sorted = (_: string, item: unknown): unknown =>
    item !== null && typeof item === "object" && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item;
  return createHash("sha256").update(JSON.stringify(value, sorted)).digest("hex").slice(0, 16);
}
