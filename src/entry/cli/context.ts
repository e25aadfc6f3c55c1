import { findRepository, realPathOf } from "../../base/files/locations.js";
import { repositoryGit } from "../../base/files/repository.js";
import { dirUntilExit } from "../../base/files/temporary.js";
import type { Secrets } from "../../base/gate/secrets.js";
import { gitText, ifGitFails } from "../../base/git/git.js";
import type { Host } from "../../base/host.js";
import { HISTORY_FILE } from "../../base/layout.js";
import { UsageError, UserError } from "../../base/user-error.js";
import type { RunOptions } from "../../run/execution.js";
import { changedPaths } from "../../workspace/changed-files.js";
import { BASE_REF } from "../../workspace/pull-request.js";
import { headGit } from "../../workspace/source-tree.js";
import { readWorkTree } from "../../workspace/work-tree.js";

type Local = Pick<RunOptions, "hank" | "context" | "history" | "pullRequest">;

interface LocalRun extends Pick<RunOptions, "hank" | "data" | "workspace"> {
  /** `--base`. */
  base?: string;
  /** The execution. */
  dir: string;
}

/** What needs no GitHub of a hank's `context` and of a pull request, from the repository that the run is on. */
export async function localContext(run: LocalRun, host: Host, secrets: Secrets): Promise<Local> {
  const { hank, data, workspace, base } = run;
  const { cwd, env } = host;
  const local: Local = { hank };
  const [wantsGuides, wantsHistory] = [hank.context.includes("guides"), hank.context.includes("history")];
  if (!wantsGuides && !wantsHistory && !base) return local;
  const place = workspace === "repo" || typeof data !== "string" ? cwd : data;
  const root = findRepository(realPathOf(place));
  if (base) {
    if (!root) throw new UsageError(`--base needs a git repository, and ${place} is not in one`, "run it in a clone");
    local.pullRequest = await readWorkTree({ host, checkout: root, base, dir: dirUntilExit(), excluded: [run.dir] });
  }
  const head = ["rev-parse", "--verify", "HEAD"];
  const commit = root && (await gitText(head, repositoryGit(root, root, env)).catch(ifGitFails(undefined)));
  if (!root || !commit) {
    if (!wantsHistory) return local;
    throw new UserError("the hank asks for history, and the data is in no commit of a repository", "run it in a clone");
  }
  return contextFrom({ hank, root, commit, pullRequest: local.pullRequest, temporary: dirUntilExit }, host, secrets);
}

interface ContextSource extends Pick<RunOptions, "hank" | "pullRequest"> {
  root: string;
  commit: string;
  /** Gives a directory that lasts as long as the run. */
  temporary(): string;
}

export async function contextFrom(source: ContextSource, { env }: Host, secrets: Secrets): Promise<Local> {
  const { hank, root, commit, pullRequest, temporary } = source;
  const local: Local = { hank, pullRequest };
  if (hank.context.includes("guides")) {
    const { withGuides } = await import("../../github/context/guides.js");
    const source = pullRequest
      ? { repository: headGit(pullRequest, env), commit: BASE_REF, changed: await changedPaths(pullRequest, env) }
      : { repository: repositoryGit(root, root, env), commit };
    local.hank = await withGuides(hank, source, secrets);
  }
  if (hank.context.includes("history")) {
    const { fetchHistory } = await import("../../github/context/history.js");
    const { gitDir, summary } = await fetchHistory({ env, remote: { url: root }, commit, dir: temporary(), secrets });
    Object.assign(local, { history: gitDir, context: { [HISTORY_FILE]: summary } });
  }
  return local;
}
