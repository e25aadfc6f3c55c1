import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { once } from "../memoized.js";

const parent = once((): string => {
  const dir = mkdtempSync(join(tmpdir(), "hank-"));
  process.once("exit", () => rmSync(dir, { recursive: true, force: true }));
  return dir;
});

/** A new directory that lasts as long as this process. */
export const dirUntilExit = (): string => mkdtempSync(join(parent(), "dir-"));
