/**
 * Tells apart the uses of one hank. The first keeps the hank's slug, since required checks name it, and a rival gets a
 * suffix. Each is remembered, so that it has the same name on every pull request, whichever job starts first.
 */
import { z } from "zod";
import { digest } from "../../base/digest.js";

export const hankUse = z.object({
  /** A hash of the workflow, the job and the matrix leg, and of the task where that tells two uses apart. */
  id: z.string(),
  /** Runs of different scopes share no branch, comment or pull request. */
  scope: z.enum(["pr", "issue", "ref"]),
  /** Its name, or `command` for any that carries one. */
  event: z.string(),
  workflow: z.string(),
  job: z.string(),
  /** Whether that job could be seen in the workflow's file. One in a reusable workflow cannot. */
  isListed: z.boolean(),
  /** A hash of the instructions, and of the parameters that do not have their defaults. Empty without any. */
  task: z.string(),
  /** The last workflow run that gave a task. */
  run: z.number(),
  role: z.enum(["split", "follower"]).optional(),
  /** Empty for the use that has the slug itself. */
  suffix: z.string().regex(/^[a-z0-9-]*$/),
});

export type HankUse = z.infer<typeof hankUse>;
export type Newcomer = Omit<HankUse, "suffix">;

export interface Surroundings {
  /** Whether its workflow or its job has been renamed or removed. */
  isGone(use: HankUse): boolean;
  /** The slug has work for another task, from before uses were remembered. */
  isSlugTaken?: boolean;
}

/** Each of these asks for a task of its own. An issue does so only of a hank that does not run on it. */
const DISPATCHES = ["workflow_dispatch", "repository_dispatch", "issues"];
/** A dispatch's suffix can be worked out again, so old ones are forgotten. */
const DISPATCHES_KEPT = 100;
/** Each costs a fetch for a step that none of them has. */
const BRANCH_USES_TRIED = 3;
const LONGEST_JOB_NAME = 20;

export const isDispatch = ({ event, scope }: Newcomer): boolean => scope === "ref" && DISPATCHES.includes(event);
export const isCommand = ({ event }: Newcomer): boolean => event === "command";

export const twinOf = (use: Newcomer): Newcomer => ({ ...use, id: digest([use.id, use.task]) });

/** It ends in a hash, as a slug does, which is how a clean-up knows its branches. */
export function suffixFor({ id, job }: Newcomer): string {
  const words =
    job
      .toLowerCase()
      .slice(0, LONGEST_JOB_NAME)
      .match(/[a-z0-9]+/g) ?? [];
  return [...words, id.slice(0, 8)].join("-");
}

/** The uses whose runs a pull request can draw on: those on branches, with its own task and job first. */
export function suffixesOnBranches(all: HankUse[], { id, task }: Newcomer): string[] {
  const likeness = (other: HankUse): number => 2 * Number(other.task === task) + Number(other.id === id);
  const ranked = all.filter(({ scope }) => scope === "ref").sort((a, b) => likeness(b) - likeness(a));
  return [...new Set(ranked.map(({ suffix }) => suffix))].slice(0, BRANCH_USES_TRIED);
}

/** Returns the suffix, and the list as it should be from now on. */
export function assignSuffix(
  all: HankUse[],
  newcomer: Newcomer,
  surroundings: Surroundings,
): { suffix: string; uses: HankUse[] } {
  const known = all.filter(({ scope }) => scope === newcomer.scope);
  if (newcomer.role === "follower") {
    const splits = known.filter(({ role, workflow }) => role === "split" && workflow === newcomer.workflow);
    const live = splits.filter((use) => !surroundings.isGone(use));
    return { suffix: (live.find(({ task }) => task === newcomer.task) ?? live[0])?.suffix ?? "", uses: all };
  }

  const use = isTwin(known, newcomer) ? twinOf(newcomer) : newcomer;
  const before = known.find(({ id, event }) => id === use.id && event === use.event);
  const suffix = chooseSuffix(known, use, before, surroundings);
  const uses =
    before?.suffix === suffix
      ? all.map((other) => (other === before ? { ...use, suffix } : other))
      : [...all.filter((other) => other !== before), { ...use, suffix }];
  const forgotten = uses.filter((other) => isDispatch(other) && other.suffix).slice(0, -DISPATCHES_KEPT);
  return { suffix, uses: uses.filter((other) => !forgotten.includes(other)) };
}

/** Other instructions in a later run are an edit. In the same run they are another step, or another call of a workflow. */
function isTwin(known: HankUse[], use: Newcomer): boolean {
  if (isDispatch(use) || known.some((other) => !isDispatch(other) && other.id === twinOf(use).id)) return true;
  return known.some(({ id, run, task }) => id === use.id && run === use.run && task !== use.task);
}

function chooseSuffix(
  known: HankUse[],
  use: Newcomer,
  before: HankUse | undefined,
  { isGone, isSlugTaken }: Surroundings,
): string {
  const ofTheJob = known.find((other) => other.id === use.id && !isCommand(other));
  if (ofTheJob && isCommand(use)) return ofTheJob.suffix;

  function isRival(other: HankUse): boolean {
    if (other.id === use.id) return false;
    // A renamed job takes its name along. On a branch, another task must not inherit an open pull request.
    if (isGone(other) && (use.scope !== "ref" || other.task === use.task)) return false;
    return other.event === use.event || (other.task !== use.task && !isCommand(other) && !isCommand(use));
  }

  function isFree(suffix: string): boolean {
    const holders = known.filter((other) => other.suffix === suffix);
    if (holders.length === 0) return suffix !== "" || !isSlugTaken;
    // Where a schedule shares its name with a dispatch of the same task, the name stays with the schedule.
    const standing = holders.filter((other) => !isDispatch(other));
    const ranked = standing.length > 0 ? standing : holders;
    return !(before && ranked.includes(before) ? ranked.slice(0, ranked.indexOf(before)) : ranked).some(isRival);
  }

  const ofTheTask = known.filter(({ task }) => task === use.task).map(({ suffix }) => suffix);
  const others = isCommand(use) ? [...ofTheTask, ""] : ["", ...ofTheTask];
  return [before?.suffix ?? [], ofTheJob?.suffix ?? [], others].flat().find(isFree) ?? suffixFor(use);
}
