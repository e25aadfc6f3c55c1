/** A hank from another repository may be at another commit in each job of one run. */
import { shortSha } from "../base/format.js";
import { UserError } from "../base/user-error.js";
import type { ExecutionState } from "../store/checkpoint/state.js";
import type { RunOptions } from "./execution.js";

/**
 * A resume takes the new commit, which may hold the mend for its failure. Results are found by content, so none that the
 * move changed is kept. Returns what to tell people of that. The parts of a matrix cannot redo each other's work.
 */
export function checkHankCommit(
  { hank, matrix, startNew }: Pick<RunOptions, "hank" | "matrix" | "startNew">,
  last: ExecutionState | undefined,
): string | undefined {
  const [before, now] = [last?.hankCommit, hank.origin?.commit];
  if (!before || !now || before === now || startNew) return undefined;
  const moved = `the hank has moved from ${shortSha(before)} to ${shortSha(now)}`;
  const pin = `name the commit ${before} in its address`;
  if (matrix && matrix.kind !== "split")
    throw new UserError(`${moved} since the split`, `run the whole matrix again, or ${pin}`);
  if (last?.status === "completed") return undefined;
  return `${moved} since the unfinished run, so whatever that changed runs again; to stay where it was, ${pin}`;
}
