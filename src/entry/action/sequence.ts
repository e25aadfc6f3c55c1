/** How a run that is for no pull request or issue stands to the last one on its branch. */

import { gitText, remoteGitEnv } from "../../base/git/git.js";
import { isNewer } from "../../github/event.js";
import type { Hank } from "../../hank/hank.js";
import type { ExecutionState } from "../../store/checkpoint/state.js";
import { originOf } from "./origin.js";
import { hasPosts } from "./posts.js";
import type { ActionStep, Skip } from "./step.js";

const PERIODIC = ["schedule", "workflow_dispatch"];

export function isRerun({ event }: ActionStep, last: ExecutionState | undefined): boolean {
  return event.order[1] > 1 && event.order[0] === last?.run.order[0];
}

/** Such a run may fetch what has changed since the last, so it is no resume of one that failed. */
export function isNewWork(step: ActionStep, hank: Hank, last: ExecutionState | undefined): boolean {
  const { event, inputs } = step;
  if (!last || !PERIODIC.includes(event.name) || last.status === "paused") return false;
  // A job whose delivery failed has completed checkpoints, and is re-run for the delivery's sake.
  return !isRerun(step, last) || (last.status === "completed" && inputs.workspace !== "repo" && !hasPosts(hank));
}

/** Someone may re-run an older job for the commit that the branch is still at. Any other older run would take work back. */
export async function overtaken(step: ActionStep, last: ExecutionState | undefined): Promise<Skip | undefined> {
  const { name, order } = step.event;
  if (!last || !isNewer(last.run.order, order)) return undefined;
  const isLate = PERIODIC.includes(name) && order[1] === 1;
  if (!isLate && (await isForTheTip(step))) return undefined;
  const message = `a newer run, ${last.run.order[0]}, has taken this one's place`;
  return { reason: "superseded", message, remedy: "see that run for the result" };
}

async function isForTheTip(step: ActionStep): Promise<boolean> {
  const { event, host, scratchDir } = step;
  const remote = await originOf(step);
  // The second name gives the commit of an annotated tag.
  const args = ["ls-remote", "--", remote.url, event.ref, `${event.ref}^{}`];
  return (await gitText(args, { cwd: scratchDir, env: remoteGitEnv(host.env, remote) })).includes(event.sha);
}
