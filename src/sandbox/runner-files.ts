import { join } from "node:path";
import { readEntries } from "../base/files/select.js";
import type { Environment } from "../base/host.js";

/** A runner's registration, its keys, and its logs. */
const PRIVATE = /^(\.credential.*|\.runner(_migrated)?|\.proxycredentials|_diag)$/;
/** Large, and never the place of a registration. */
const NOT_SEARCHED = /^(_.*|bin(\..*)?|externals(\..*)?)$/;

/**
 * A self-hosted runner is installed two levels above `RUNNER_TEMP`, and a hosted one in `~/actions-runner/cached/` or a
 * version's directory below that. The job's own files may lie there too, so the directory cannot be hidden whole.
 */
export function runnerFiles({ RUNNER_TEMP, HOME }: Environment): string[] {
  return [
    ...(RUNNER_TEMP ? privateIn(join(RUNNER_TEMP, "../.."), 0) : []),
    ...(HOME ? privateIn(join(HOME, "actions-runner"), 2) : []),
  ];
}

function privateIn(dir: string, depth: number): string[] {
  // What we cannot list is no directory, or is closed to the sandbox too.
  return readEntries(dir).flatMap(({ name }) => {
    if (PRIVATE.test(name)) return [join(dir, name)];
    return depth > 0 && !NOT_SEARCHED.test(name) ? privateIn(join(dir, name), depth - 1) : [];
  });
}
