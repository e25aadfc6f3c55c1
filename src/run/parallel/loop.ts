import type { RunEnd } from "../../base/events.js";
import { UserError } from "../../base/user-error.js";
import { pauseAt, type Until } from "../../hank/plan/until.js";
import { isFinished, merge, upToUntil } from "../../store/results/iterations.js";
import { describeMissing, remedyFor } from "../../store/results/missing.js";
import { hasWork, type Plan, type Planner } from "../../store/results/plan.js";
import type { Stop } from "../engine/ceilings.js";
import { type LaneParts, Lanes } from "./lanes.js";
import { type MatrixRole, shardDone, split, unfinishedShards } from "./matrix.js";

/** Runs the iterations that have no result yet. Once they all have one, the run's loop finds and commits them. */
export async function runParallelLoop(
  parts: LaneParts,
  plan: Plan,
  { matrix: role, until }: { matrix?: MatrixRole; until?: Until },
): Promise<RunEnd | Stop | undefined> {
  const { engine, course, ceilings } = parts;
  const { recorder, files } = engine;
  const { place } = recorder.cursor;
  if (!place?.within) throw new Error("the run is not at a loop");
  const iterations = (plan.iterations ?? []).map(({ cursor }) => cursor);
  const wanted = role?.kind === "shard" ? (recorder.matrix?.shards[role.shard - 1] ?? []) : [...iterations.keys()];
  const plans = plan.iterations?.slice(0, upToUntil(iterations).length) ?? [];
  const pending = wanted.filter((index) => plans[index] && hasWork(plans[index]));
  recorder.enter({ ...place, id: place.within.id });

  if (role?.kind === "split" && pending.length > 0) {
    const { matrix, end } = split(place.within, pending, role.shards, ceilings.costUsd ?? 0);
    recorder.update({ matrix });
    return end;
  }
  const followsSplit = role !== undefined && recorder.matrix?.loopId === place.within.id;
  if (followsSplit) checkSameStart(plan, course.planner);
  // A join runs an iteration only for a file that its shard did not save.
  const isRedone = (index: number): boolean =>
    course.planner.missing.some(
      ({ writer }) => writer.place.within === place.within && writer.place.loop?.iteration === index,
    );
  const late = followsSplit && role.kind === "join" ? pending.filter((index) => !isRedone(index)) : [];
  const end = unfinishedShards(recorder.matrix, late) ?? (await new Lanes(parts, iterations).runAll(pending));
  course.announcer.flush();
  if (role?.kind === "shard") {
    const finished = iterations.filter((iteration, index) => wanted.includes(index) && isFinished(iteration));
    return end ?? shardDone(place.within, role.shard, finished.length);
  }

  const { steps, conflict, isWhole } = merge(recorder.cursor, iterations);
  if (conflict) throw conflict;
  // What became of an iteration after that one does not matter.
  if (steps.at(-1)?.endsLoop === "until") return undefined;
  const ending = end ?? (until?.place.within === place.within && !isWhole ? pauseAt(until) : undefined);
  if (!ending || ceilings.stop) return ending;
  // The run ends here, so this is what the artifact has of the loop.
  await recorder.list(steps.map((step) => ({ ...step, endsLoop: undefined })));
  await files.restore(recorder.cursor.steps, undefined);
  course.afterRestore();
  return ending;
}

/** The parts of a matrix find each other's iterations only if they all start the loop from the same files. */
function checkSameStart({ cursor }: Plan, { missing, undone }: Planner): void {
  const { place } = cursor;
  const file = missing.find(({ writer }) => writer.place.within !== place?.within);
  if (!file || !place || !undone || undone.cursor.place?.id !== place.id) return;
  if (undone.cursor.keyOf(place).key === cursor.keyOf(place).key) return;
  const message = `"${file.writer.place.id}" came out different on this machine, where it ran again because ${describeMissing(file)}`;
  throw new UserError(message, remedyFor(file));
}
