import { join, resolve } from "node:path";
import { portablePath } from "../../base/files/repository.js";
import type { Problem } from "../../base/user-error.js";
import { UserError } from "../../base/user-error.js";
import type { ContextFiles } from "../../github/context/excerpt.js";
import type { PullRequest } from "../../github/event.js";
import type { Trust } from "../../github/trust.js";
import { isBuiltin } from "../../hank/builtin.js";
import { hankFileAt } from "../../hank/find.js";
import type { Hank } from "../../hank/hank.js";
import { locateHank } from "../../hank/locate.js";
import type { KeptIssue } from "../../store/checkpoint/state.js";
import { exportHank, fetchPullRequest } from "../../workspace/pull-request.js";
import type { PullRequestSource } from "../../workspace/pull-request-source.js";
import { hankPathOf, slugOf } from "../../workspace/slug.js";
import { originOf } from "./origin.js";
import type { ActionStep } from "./step.js";
import { fetchOptions, validateForRun } from "./validation.js";

/** A valid hank, and the files that it runs on. */
export interface Subject {
  hank: Hank;
  hankPath: string;
  slug: string;
  /** Which use of the hank this is, where only its comment can record that. */
  use?: string;
  /** The slugs under which the same hank runs on branches, the likeliest first. Absent where that is not known. */
  branchSlugs?: string[];
  data: string;
  source?: PullRequestSource;
  issue?: KeptIssue;
  context?: ContextFiles;
  /** Why some of the context is not there. */
  unreadInputs?: string[];
  /** A git directory with the history of the commit. */
  history?: string;
}

/** No commit is fetched for a run that was refused, and an outsider's commit never supplies the hank. */
export async function loadSubject(
  step: ActionStep,
  pullRequest: PullRequest | undefined,
  trust: Trust,
): Promise<Subject | { problem: Problem }> {
  const { host, inputs } = step;
  const [named = ".", ...others] = inputs.hank;
  if (others.length > 0) {
    throw new UserError(`input "hank" names several paths, but mode ${inputs.mode} takes one`, "use a step for each");
  }
  const willRun = trust.level !== "refused";
  const { rehearse } = inputs;

  const { origin, ...located } = await locateHank(named, fetchOptions(step));
  const fetched = pullRequest && willRun ? await fetchHead(step, pullRequest) : undefined;
  const { path, source } =
    fetched && trust.level === "own" && !isBuiltin(named) && !origin
      ? await exportHeadHank(fetched, named, step)
      : { path: located.path, source: fetched };
  const root = source?.exportRoot ?? host.cwd;
  const { hank, result } = validateForRun(step, path, {
    cwd: root,
    exportRoot: located.exportRoot ?? source?.exportRoot,
    origin,
    settingsDir: host.cwd,
    checkEnv: willRun && !rehearse,
  });
  if (!hank) {
    const lines = result.diagnostics.slice(0, 10).map(({ file, line, message }) => `${file}:${line}: ${message}`);
    return { problem: { message: ["the hank cannot run:", ...lines].join("\n") } };
  }

  const hankPath = hankPathOf(result.file, origin, host.cwd);
  const data = resolve(host.cwd, inputs.data);
  const slug = slugOf({ name: hank.name, hankPath, dataPath: portablePath(host.cwd, data), key: inputs.key, rehearse });
  return { hank, hankPath, slug, data, source };
}

/** A directory may hold its hank under a name other than `hank.json`. The checkout then says which. */
async function exportHeadHank(
  source: PullRequestSource,
  named: string,
  { host, inputs }: ActionStep,
): ReturnType<typeof exportHank> {
  const exported = await exportHank(source, named, host, inputs.compat);
  return exported.source.exportRoot ? exported : exportHank(source, hankFileAt(named, host.cwd), host, inputs.compat);
}

export async function fetchHead(step: ActionStep, pullRequest: PullRequest): Promise<PullRequestSource> {
  const { host, scratchDir } = step;
  const { headSha, baseSha, number, title, body, author, baseRef, headRef } = pullRequest;
  const meta = { number, title, body, author, baseRef, headRef };
  const dir = join(scratchDir, "pull-request");
  return fetchPullRequest({ host, checkout: host.cwd, remote: await originOf(step), headSha, baseSha, meta, dir });
}
