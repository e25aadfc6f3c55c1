import { existsSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { EXECUTIONS_DIR_NAME } from "../../base/files/repository.js";
import { createSecrets, type Secrets } from "../../base/gate/secrets.js";
import type { Host } from "../../base/host.js";
import { type Layout, layoutAt } from "../../base/layout.js";
import { UsageError, UserError } from "../../base/user-error.js";
import type { ExecutionOptions } from "../../run/execution.js";
import { openCheckpoints } from "../../store/checkpoint/open.js";
import type { Store } from "../../store/checkpoint/store.js";
import type { Parsed } from "./arguments.js";
import { printLines } from "./print.js";
import { REMOTE_OPTIONS, remoteOf } from "./remote.js";

export const TARGET_OPTIONS = {
  execution: { type: "string", short: "e" },
  ...REMOTE_OPTIONS,
  help: { type: "boolean", short: "h" },
} as const;

export type TargetFlags = Parsed<typeof TARGET_OPTIONS>["values"];

/** With several executions here, a command that only looks takes the latest. One that changes something never guesses. */
export async function withTarget<T>(
  flags: TargetFlags,
  host: Host,
  intent: "look" | "change",
  use: (target: ExecutionOptions & { isTemporary: boolean }) => Promise<T>,
): Promise<T> {
  const remote = remoteOf(flags);
  const isTemporary = remote !== undefined && flags.execution === undefined;
  const dir = isTemporary ? mkdtempSync(join(tmpdir(), "hank-remote-")) : localDir(flags, host, intent);
  try {
    return await use({ host, dir, remote, secrets: createSecrets(), isTemporary });
  } finally {
    if (isTemporary) rmSync(dir, { recursive: true, force: true });
  }
}

export interface OpenTarget {
  /** Its branch or its directory, for a message. */
  name: string;
  store: Store;
  layout: Layout;
  secrets: Secrets;
  isTemporary: boolean;
}

/** For the commands that only look. They take no lock, so they work while a run goes on. */
export function withStore<T>(flags: TargetFlags, host: Host, use: (target: OpenTarget) => Promise<T>): Promise<T> {
  return withTarget(flags, host, "look", async (target) => {
    const layout = layoutAt(target.dir);
    const name = flags.branch ?? flags.execution ?? (relative(host.cwd, target.dir) || ".");
    const { store, close } = await openCheckpoints({ ...target, layout, readOnly: true });
    try {
      if (store.line.length === 0)
        throw new UserError(`${name} has no checkpoints`, "check the name, or run the hank first");
      return await use({ ...target, name, store, layout });
    } finally {
      await close();
    }
  });
}

export const isExecution = (dir: string): boolean => existsSync(layoutAt(dir).gitDir);

function localDir({ execution, remote }: TargetFlags, { cwd, stderr }: Host, intent: "look" | "change"): string {
  if (execution !== undefined) {
    if (remote || isExecution(resolve(cwd, execution))) return resolve(cwd, execution);
    throw new UsageError(`${execution} is not an execution directory`, `name one in ${EXECUTIONS_DIR_NAME}/`);
  }
  if (isExecution(cwd)) return cwd;
  const home = join(cwd, EXECUTIONS_DIR_NAME);
  const lastUsed = (dir: string): number =>
    statSync(layoutAt(dir).journalFile, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const found = (existsSync(home) ? readdirSync(home) : []).map((name) => join(home, name)).filter(isExecution);
  const [latest, ...others] = found.sort((a, b) => lastUsed(b) - lastUsed(a)).map((dir) => relative(cwd, dir));
  if (!latest)
    throw new UsageError(`there is no execution in ${home}`, "give --execution DIR, or --remote and --branch");
  if (others.length > 0 && intent === "change") {
    throw new UsageError(
      "there are several executions here",
      `give --execution one of ${[latest, ...others].join(", ")}`,
    );
  }
  if (others.length > 0) printLines(stderr, `Showing ${latest}, the latest of ${found.length} executions here.\n`);
  return resolve(cwd, latest);
}
