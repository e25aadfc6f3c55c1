import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { replaceFile } from "../../base/files/atomic.js";
import { realPathOf } from "../../base/files/locations.js";
import { layoutAt } from "../../base/layout.js";
import { UserError } from "../../base/user-error.js";

/** How the CLI last ran an execution. It names this machine's paths, so it stays off the branch. */
const invocation = z.object({
  cwd: z.string(),
  args: z.array(z.string()),
  data: z.string().optional(),
  /** Where the execution was. */
  dir: z.string().optional(),
});

export type Invocation = z.infer<typeof invocation>;

const fileIn = (dir: string): string => join(layoutAt(dir).stateDir, "invocation.json");

export function recordInvocation(dir: string, value: Invocation): void {
  const text = JSON.stringify({ ...value, dir: realPathOf(dir) }, null, 2);
  replaceFile(fileIn(dir), layoutAt(dir).stateDir, (draft) => writeFileSync(draft, text));
}

export function readInvocation(dir: string): Invocation | undefined {
  const file = fileIn(dir);
  if (!existsSync(file)) return undefined;
  try {
    return invocation.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch (cause) {
    throw new UserError(`${file} is damaged`, 'delete it, and use "hank run" with --data', { cause });
  }
}

/** A resume that names its execution need not name its data again. */
export function recordedData(dir: string): string | undefined {
  const last = readInvocation(dir);
  if (!last?.data || !existsSync(last.data)) return undefined;
  refuseIfMoved(dir, last);
  return last.data;
}

/** The recorded paths lead to the checkout that it came from, which a run would then read and change. */
export function refuseIfMoved(dir: string, { dir: before }: Invocation): void {
  if (before === undefined || before === realPathOf(dir)) return;
  throw new UserError(`this execution was moved or copied from ${before}`, 'use "hank run" with --data');
}
