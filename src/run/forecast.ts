/** The iterations of parallel loops that a run would reuse, as far as that can be told before it starts. */
import { BRANCH } from "../checkpoint/format.js";
import { limitOf } from "../engine/plan.js";
import { compilePatterns } from "../files/patterns.js";
import type { Loop } from "../hank/hank.js";
import { MAX_ITERATIONS } from "../parallel/loop.js";
import type { Iteration } from "../parallel/parallel.js";
import { gapIn, keysOf, reusableIterations, type Site } from "../parallel/reuse.js";
import type { RunPlan } from "./plan-run.js";

/** By loop id. */
export type Forecast = Map<string, Iteration[]>;

export async function forecastIterations(site: Site, plan: RunPlan): Promise<Forecast> {
  const { hank, store } = site;
  const forecast: Forecast = new Map();
  const finished = await reusableIterations(store);
  const first = plan.reuse.next?.stepIndex ?? hank.steps.length;
  for (const [stepIndex, step] of hank.steps.entries()) {
    if (stepIndex < first || step.type !== "loop" || !step.ci.parallel) continue;
    const reused: Iteration[] = [];
    for (const key of await foreseenKeys(site, plan, step, stepIndex === first)) {
      const lane = finished[key];
      const iteration = lane && { lane, line: await store.readLane(lane), isReused: true };
      if (iteration && !(await gapIn(site, stepIndex, iteration))) reused.push(iteration);
    }
    forecast.set(step.id, reused);
  }
  return forecast;
}

/** Where a codon runs before the loop, only the items among the inputs are known. */
async function foreseenKeys(
  { store }: Site,
  { fingerprints, reuse }: RunPlan,
  loop: Loop,
  isNext: boolean,
): Promise<string[]> {
  const line = store.line.slice(0, store.line.findIndex(({ sha }) => sha === reuse.target?.sha) + 1);
  if (loop.ci.each === undefined)
    return isNext && limitOf(loop) <= MAX_ITERATIONS ? keysOf(loop, fingerprints.codons, line) : [];

  const saved = isNext && reuse.target ? await store.listFiles(reuse.target.sha, BRANCH.workspace) : [];
  const files = new Map(Object.entries(fingerprints.files));
  for (const { path, blob } of saved) files.set(path, blob);
  const { matches } = compilePatterns([[loop.ci.each]]);
  return keysOf(
    loop,
    fingerprints.codons,
    line,
    [...files].filter(([path]) => matches(path)),
  );
}
