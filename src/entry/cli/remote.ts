import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { EXECUTIONS_DIR_NAME } from "../../base/files/repository.js";
import { gitText, ifGitFails } from "../../base/git/git.js";
import type { Host } from "../../base/host.js";
import { layoutAt } from "../../base/layout.js";
import { UsageError, UserError } from "../../base/user-error.js";
import { fullRef } from "../../store/checkpoint/branches.js";
import type { CheckpointRemote } from "../../store/checkpoint/open.js";
import type { ReuseSource } from "../../store/checkpoint/source.js";

export const REMOTE_OPTIONS = { remote: { type: "string" }, branch: { type: "string" } } as const;

export function remoteOf({ remote, branch }: { remote?: string; branch?: string }): CheckpointRemote | undefined {
  if (remote === undefined && branch === undefined) return undefined;
  if (!remote || !branch) throw new UsageError("--remote and --branch go together", "give both, or neither");
  return { url: remote, ref: refOf(branch) };
}

/** For `--reuse-from`. A branch is looked for where `--remote` points, or else on the checkout's `origin`. */
export async function sourcesOf(
  names: string[],
  { remote, startNew }: { remote?: CheckpointRemote; startNew: boolean },
  { cwd, env }: Host,
): Promise<ReuseSource[]> {
  if (names.length > 0 && startNew)
    throw new UsageError("--start-new reuses nothing, so it does not go with --reuse-from", "use one of them");
  const sourceOf = async (name: string): Promise<ReuseSource> => {
    const dir = resolve(cwd, name);
    if (existsSync(layoutAt(dir).gitDir)) return { name: basename(dir), at: { dir } };
    if (/^\.|^\//.test(name))
      throw new UsageError(`${name} is not an execution directory`, `name one in ${EXECUTIONS_DIR_NAME}/, or a branch`);
    const ref = refOf(name);
    const url = remote?.url ?? (await gitText(["remote", "get-url", "origin"], { cwd, env }).catch(ifGitFails("")));
    if (url) return { name, at: { url, ref } };
    throw new UsageError(
      `${name} is not an execution directory, and there is no remote to look for such a branch on`,
      "run it in a clone with an origin, or give --remote and --branch",
    );
  };
  return Promise.all(names.map(sourceOf));
}

function refOf(branch: string): string {
  try {
    return fullRef(branch);
  } catch (error) {
    throw error instanceof UserError ? new UsageError(error.message, error.remedy) : error;
  }
}
