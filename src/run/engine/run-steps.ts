import type { RunEnd } from "../../base/events.js";
import { QUESTION_FILE } from "../../base/layout.js";
import { pauseAt } from "../../hank/plan/until.js";
import { refuseMistakes } from "../../store/results/items.js";
import { refusalOf } from "../../store/results/iterations.js";
import { hasWork, type Plan, type Planner, stepsOf } from "../../store/results/plan.js";
import type { Announcer } from "./announce.js";
import type { Stop } from "./ceilings.js";
import { runCodon } from "./codon.js";
import type { Engine } from "./engine.js";
import { FINISHING_KIND, type Recorder } from "./recorder.js";

/** What the loop needs besides the engine. */
export interface Course {
  planner: Planner;
  announcer: Announcer;
  /** Is called before any codon runs. */
  prepareWorkspace(): Promise<void>;
  /** Is called whenever the disk has been brought up to date. */
  afterRestore(): void;
  /** Runs the iterations that a plan lacks, or says how the run ends there. */
  runParallel(plan: Plan): Promise<RunEnd | Stop | undefined>;
}

/**
 * Takes each step's result where there is one, and runs the step where there is none. A first run, a resume and a
 * rerun are all this loop, and so is one iteration of a parallel loop.
 */
export async function runSteps(engine: Engine, course: Course): Promise<RunEnd | Stop> {
  const { recorder, files, ceilings } = engine;
  for (;;) {
    const plan = await course.planner.plan(recorder.cursor);
    await takeOver(plan, engine, course.announcer);

    const { place, items } = plan.cursor;
    // A codon that has only its outputs left calls no model.
    const stop = hasWork(plan) && !plan.unfinished?.record ? ceilings.reached() : ceilings.stop;
    const unfinished = ceilings.stop ? undefined : stepsOf(plan)[plan.cursor.steps.length];
    const differs = await files.restore(recorder.cursor.steps, unfinished, hasWork(plan) && !stop ? place : undefined);
    if (differs && (await goBackForRigs(plan, engine, course.planner))) continue;
    if (!ceilings.stop) course.afterRestore();
    if (stop || ceilings.stop) return ceilings.stop ?? stop ?? { reason: "cancelled" };
    if (plan.waiting) return waitFor(plan.waiting, plan, recorder);
    if (plan.paused) return pauseAt(plan.paused, !place);
    refuseMistakes(plan.cursor.passedOver);
    if (!place) return { status: "completed" };

    const refusal = place.within && refusalOf(place.within, items);
    if (refusal) throw refusal;
    await course.prepareWorkspace();
    const end = await (plan.iterations ? course.runParallel(plan) : runCodon(engine, place, plan.unfinished));
    if (end) return end;
  }
}

async function takeOver(plan: Plan, { recorder, ceilings, events }: Engine, announcer: Announcer): Promise<void> {
  const { unfinished, cursor } = plan;
  const found = [plan, ...(plan.iterations ?? [])].flatMap(({ reused }) => reused);
  if (!ceilings.stop) await recorder.keepBorrowed(found.map(({ result }) => result));
  announcer.reuse(found);
  if (!cursor.loopStart) announcer.flush();
  for (const message of plan.warnings) events.warnOnce(message);
  if (ceilings.stop) return;
  await recorder.list(plan.reused);
  for (const empty of cursor.passedOver) announcer.noItems(empty);

  // An unfinished result from off the live line must be on it before anything builds on it.
  if (!unfinished || !cursor.place || recorder.lastCommitOf(cursor.place)) return;
  await recorder.save(
    unfinished.record ? FINISHING_KIND[unfinished.record.status] : "interim",
    cursor.place,
    unfinished,
  );
}

/** A rig that was replayed here has made another file than the one that its step had. That step must run again. */
async function goBackForRigs(plan: Plan, { recorder, files }: Engine, planner: Planner): Promise<boolean> {
  const steps = stepsOf(plan);
  const rejected = await planner.rejectUnusable(
    plan,
    steps.map(({ result }) => result),
  );
  const first = steps.find(({ result }) => rejected.includes(result));
  if (!first) return false;
  await recorder.goBack(first.place, "going back to a rig that came out different");
  files.forget();
  return true;
}

function waitFor(
  { place, reason, approval }: NonNullable<Plan["waiting"]>,
  { cursor }: Plan,
  recorder: Recorder,
): RunEnd {
  const checkpoint = (approval ? cursor.previous?.result.checkpoint : recorder.lastCommitOf(place)?.sha) ?? "";
  recorder.update({ pause: { reason, codonId: place.id, checkpoint, approval } });
  const file = reason === "question" ? QUESTION_FILE : place.codon.ci.handoff;
  return { status: "paused", reason, codonId: place.id, checkpoint, file };
}
