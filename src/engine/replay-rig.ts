import { UserError } from "../user-error.js";
import type { Context } from "./context.js";
import { describeCommand } from "./outcome.js";
import type { Place } from "./plan.js";

/** Makes again the files that a finished codon's rig made and no checkpoint holds. */
export async function replayRig({ workspace, ceilings, emit }: Context, place: Place): Promise<void> {
  if (place.codon.ci.replayRig === false) return;
  emit("info", { message: `replaying the rig of ${place.id}` });
  // Its events would read as if the finished codon had started again.
  const failure = await workspace.runRig(place, { emit: () => undefined, signal: ceilings.signal });
  if (!failure || ceilings.signal.aborted) return;
  throw new UserError(
    `replaying the rig of "${place.id}" failed: ${describeCommand(failure)}`,
    'mend the cause and run again, give that codon "replayRig": false in the sidecar, or use --start-new',
  );
}
