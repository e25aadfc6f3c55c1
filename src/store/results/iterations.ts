/** A parallel loop is several lines of steps from one snapshot. They are committed in order, like any others. */
import { UserError } from "../../base/user-error.js";
import type { Loop } from "../../hank/hank.js";
import type { Spend } from "../../hank/plan/budgets.js";
import type { CodonRecord } from "../../hank/plan/codon-record.js";
import { limitOf } from "../../hank/plan/place.js";
import { asSeenByAgent } from "../../workspace/snapshot/areas.js";
import { asLeaf, diff, entryAt, versionOf } from "../../workspace/snapshot/snapshot.js";
import { type CodonResult, type Cursor, wallTimeOf } from "./cursor.js";
import { applyStep } from "./result.js";

const MAX_ITERATIONS = 10_000;

/** Why a loop cannot begin, if it has too many iterations. */
export function refusalOf(loop: Loop, items: string[] | undefined): UserError | undefined {
  const count = items?.length ?? limitOf(loop);
  if (count > limitOf(loop)) {
    return new UserError(
      `"${loop.ci.each}" matches ${count} files, but the loop "${loop.id}" allows only ${limitOf(loop)} iterations`,
      "raise the loop's limit, or make fewer and larger items",
    );
  }
  if (!loop.ci.parallel || count <= MAX_ITERATIONS) return undefined;
  return new UserError(
    `"${loop.id}" has ${count} iterations, and a parallel loop can have ${MAX_ITERATIONS}`,
    "split it",
  );
}

export const isFinished = (iteration: Cursor): boolean => iteration.place === undefined;

/** As in a loop that runs in sequence, a budget that cuts one codon short ends the loop. */
export const brokeBudget = ({ steps }: Cursor): boolean => steps.some(({ record }) => record.endsIteration);

export const metUntil = ({ steps }: Cursor): boolean => steps.at(-1)?.result.until?.held === true;

/** The iterations up to the first after which `until` held. A later one may have run, but is no part of the loop. */
export function upToUntil(iterations: Cursor[]): Cursor[] {
  return iterations.slice(0, iterations.findIndex(metUntil) + 1 || undefined);
}

export function spendOf(iterations: Cursor[]): Spend & { costUsd: number } {
  const steps = iterations.flatMap(({ steps }) => steps);
  return { costUsd: steps.reduce((sum, { record }) => sum + (record.costUsd ?? 0), 0), durationMs: wallTimeOf(steps) };
}

export interface Merge {
  /** The steps of the finished iterations, up to the first gap. */
  steps: CodonResult[];
  /** They are all that the loop will have. */
  isWhole: boolean;
  warnings: string[];
  conflict?: UserError;
}

export function merge(start: Cursor, all: Cursor[]): Merge {
  const iterations = upToUntil(all);
  const gap = iterations.findIndex((iteration) => !isFinished(iteration));
  const finished = gap < 0 ? iterations : iterations.slice(0, gap);
  const isSpent =
    finished.some(brokeBudget) || (!!start.place && start.budgets.exhaustsLoop(start.place, spendOf(all)));
  const isCutShort = gap < 0 ? finished.some(brokeBudget) : gap > 0 && isSpent;
  const otherwise = isCutShort ? "budget_exceeded" : gap < 0 ? "iteration_limit" : undefined;
  const endsLoop: CodonRecord["endsLoop"] = finished.some(metUntil) ? "until" : otherwise;
  const steps = finished
    .flatMap(({ steps }) => steps)
    .map(({ place, result }, index, all) => ({
      place,
      result,
      endsLoop: index === all.length - 1 ? endsLoop : undefined,
    }));
  return { steps, isWhole: endsLoop !== undefined, ...overlapsOf(start, finished) };
}

/** Each iteration changed a file as it was when the loop began, so of two changes to one file only the later is kept. */
function overlapsOf(start: Cursor, iterations: Cursor[]): Pick<Merge, "warnings" | "conflict"> {
  const writers = new Map<string, { index: number; version: string }>();
  const warnings = new Map<string, string>();
  for (const [index, { steps }] of iterations.entries()) {
    const unedited = steps.map((step) => ({ ...step, result: { ...step.result, edits: [] } }));
    const left = unedited.reduce((snapshot, step) => applyStep(snapshot, step), start.snapshot);
    const archives = steps.flatMap(({ delivery }) => delivery.archives.map(({ folder }) => `rigArchive/${folder}/`));
    for (const [path, entry] of diff(start.snapshot, left)) {
      const [old, version, earlier] = [entryAt(start.snapshot, path), versionOf(entry), writers.get(path)];
      // An iteration removed the directory as it saw it, without what earlier ones put there.
      const inside =
        !entry &&
        old?.kind === "directory" &&
        [...writers].find(([one, { version }]) => version && one.startsWith(`${path}/`));
      if (inside) {
        const message = `iteration ${index} of "${start.place?.within?.id}" removed ${asSeenByAgent(path)}/, where iteration ${inside[1].index} wrote ${asSeenByAgent(inside[0])}`;
        return {
          warnings: [],
          conflict: new UserError(message, 'leave the directory, or take "parallel" off the loop'),
        };
      }
      // Outputs and archives are named when they are committed. What git ignores is a cache or a build product.
      if (version === versionOf(old) || entry?.ignored || ["output/", ...archives].some((dir) => path.startsWith(dir)))
        continue;
      writers.set(path, { index, version });
      if (!earlier) continue;
      const who = `iterations ${earlier.index} and ${index} of "${start.place?.within?.id}"`;
      const remedy =
        'give each iteration its own file, list the file in archiveOnSuccess, or take "parallel" off the loop';
      if (earlier.version !== version)
        return { warnings: [], conflict: new UserError(`${who} changed ${asSeenByAgent(path)} differently`, remedy) };
      if (asLeaf(old) && entry && !warnings.has(path))
        warnings.set(
          path,
          `${who} made the same change to ${asSeenByAgent(path)}, which holds it only once; ${remedy}`,
        );
    }
  }
  return { warnings: [...warnings.values()] };
}
