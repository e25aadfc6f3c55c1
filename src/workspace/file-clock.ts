import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Layout } from "../layout.js";

/** Enough for a kernel's tick. On a file system that counts whole seconds, the last second's changes count as new. */
const MAX_WAIT_MS = 20;

/**
 * A time that parts the changes to files so far from those to come. File times move in steps and lag the real clock,
 * so it is read from a file, once the step under way is over.
 */
export async function fileClock({ draftsDir }: Layout): Promise<number> {
  const probe = join(draftsDir, "clock");
  const read = (): number => {
    writeFileSync(probe, "");
    return statSync(probe).ctimeMs;
  };
  const before = read();
  let now = read();
  for (let waited = 0; now === before && waited < MAX_WAIT_MS; waited++) {
    await sleep(1);
    now = read();
  }
  return now;
}
