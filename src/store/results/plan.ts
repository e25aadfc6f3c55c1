/** The run's loop without running anything: how far a cursor gets on the results that there are. It changes no file. */

import { digest } from "../../base/digest.js";
import { shellWord } from "../../base/format.js";
import { DATA_DIR_NAME } from "../../base/layout.js";
import { UserError } from "../../base/user-error.js";
import { continues, limitOf, type Place } from "../../hank/plan/place.js";
import { isNamed, isOutOfReach, iterationOf, type Until } from "../../hank/plan/until.js";
import type { Disk } from "../../workspace/snapshot/disk.js";
import type { CodonResult, Cursor } from "./cursor.js";
import { answersTo, approvalDue, type Decisions } from "./decisions.js";
import { archivingAfter } from "./delivery.js";
import type { FirstSnapshot } from "./first-snapshot.js";
import { merge, refusalOf } from "./iterations.js";
import type { LocalCache } from "./local-cache.js";
import { claim, describeMissing, type MissingFile, missingFiles, remedyFor } from "./missing.js";
import { deliveryNeedsOf, needsFrom, selects } from "./needs.js";
import { isDone, type Result } from "./result.js";
import type { Results } from "./results.js";

export interface Plan {
  /** The steps that need not run, and the cursor after them. */
  reused: CodonResult[];
  cursor: Cursor;
  /** The next codon's result so far: its rig, some of its tasks, or all but its outputs. */
  unfinished?: Result;
  /** Where a parallel loop comes next, the plan of each iteration. */
  iterations?: Plan[];
  /** Nothing can run until a person acts. */
  waiting?: { place: Place; reason: "approval" | "question"; approval?: string };
  /** The run is to go no further than it has got. */
  paused?: Until;
  warnings: string[];
}

interface PlannerParts {
  results: Results;
  decisions: Decisions;
  cache: LocalCache;
  disk: Disk;
  first: Pick<FirstSnapshot, "snapshot">;
  hasConversation(name: string): boolean;
  /** In a matrix: the loop that a shard must not go past. */
  holdsAt?: string;
  until?: Until;
  /** Every file is needed, though no later step may name it. */
  needsAllFiles?: boolean;
}

/** Whether a codon is going to run. */
export const hasWork = ({ cursor, waiting, paused }: Plan): boolean =>
  cursor.place !== undefined && !waiting && !paused;

export function stepsOf({ cursor: { steps, place }, unfinished }: Pick<Plan, "cursor" | "unfinished">): CodonResult[] {
  return unfinished && place ? [...steps, { place, result: unfinished }] : steps;
}

export class Planner {
  /** The files whose writers have had to run again, and the plan that those first took back. */
  readonly missing: MissingFile[] = [];
  undone?: Plan;

  constructor(private readonly parts: PlannerParts) {}

  /** A result is of no use where a later step must run and would lack its files or its conversation. Then it runs again. */
  async plan(from: Cursor): Promise<Plan> {
    const { results, until } = this.parts;
    for (;;) {
      const plan = await this.follow(from.fork());
      const found = [plan, ...(plan.iterations ?? [])].flatMap(({ reused, unfinished }) => [
        ...reused.map(({ result }) => result),
        ...(unfinished ? [unfinished] : []),
      ]);
      const rejected = await this.rejectUnusable(
        plan,
        found.filter((result) => !results.isFromThisRun(result)),
      );
      if (rejected.length === 0) return until?.isOnly ? this.withNoOtherWork(plan, until) : plan;
    }
  }

  /** Returns those of `suspects` that it has rejected. */
  async rejectUnusable(plan: Plan, suspects: Result[]): Promise<Result[]> {
    const { results, cache, disk, first, needsAllFiles } = this.parts;
    if (suspects.length === 0) return [];
    const plans = [plan, ...(plan.iterations ?? [])];
    await cache.lookUp(plans.flatMap(stepsOf));
    if (plan.waiting || plan.paused) return [];

    const damaged = new Set(plan.cursor.loopStart ? [] : cache.damagedAmong(first.snapshot(), stepsOf(plan), disk));
    const missing = plans.flatMap((one) =>
      missingFiles(stepsOf(one), {
        isHere: (writes) => !damaged.has(writes) && cache.holds(writes.id),
        has: (leaf) => cache.contents.has(leaf),
        willReplay: hasWork(plan),
      }),
    );
    const open = new Set(suspects);
    const needed = (needsAllFiles ? missing : neededAmong(missing, plan)).filter(({ writer }) =>
      open.has(writer.result),
    );
    for (const file of needed.toReversed())
      results.reject(file.writer.result, `${describeMissing(file)}; ${remedyFor(file)}`, { isRedone: true });
    this.missing.push(...needed);
    if (needed.length > 0) this.undone ??= plan;

    const chains = plans.flatMap((one) => this.brokenChain(one)).filter(([result]) => open.has(result));
    for (const [result, reason] of chains) results.reject(result, reason, { isRedone: true });
    return [...needed.map(({ writer }) => writer.result), ...chains.map(([result]) => result)];
  }

  /** The finished iterations of the parallel loops that are yet to run, by loop id. Beyond the next step, only items in the data are known. */
  async forecast({ cursor, iterations }: Plan): Promise<Map<string, CodonResult[][]>> {
    const { place, facts } = cursor;
    const found = new Map<string, CodonResult[][]>();
    for (const [index, step] of facts.hank.steps.entries()) {
      if (!place || index < place.stepIndex || step.type !== "loop" || !step.ci.parallel) continue;
      const start = cursor.jumpTo(index);
      const inData = start.place?.within === step ? (start.items ?? []) : [];
      const known = inData.flatMap((item, at) => (item.startsWith(`${DATA_DIR_NAME}/`) ? start.iteration(at) : []));
      const plans =
        (index === place.stepIndex && iterations) || (await Promise.all(known.map((one) => this.follow(one))));
      found.set(
        step.id,
        plans.flatMap((plan) => (plan.cursor.place ? [] : [plan.reused])),
      );
    }
    return found;
  }

  /** Moves the cursor on over every result that is found, whether or not this machine has its files. */
  async follow(cursor: Cursor): Promise<Plan> {
    const { results, decisions, until, holdsAt } = this.parts;
    const plan: Plan = { reused: [], cursor, warnings: [] };
    const take = (step: CodonResult): void => {
      plan.reused.push(step);
      cursor.advance(cursor.stepOf(step));
    };

    for (let { place } = cursor; ; { place } = cursor) {
      const last = cursor.steps.at(-1);
      const approval = last && approvalDue(decisions, last.place, last.result);
      if (approval) return { ...plan, waiting: { place: last.place, reason: "approval", approval } };
      const isIteration = cursor.loopStart !== undefined;
      // Each of these refuses a name that the loop turns out not to have.
      if (until && place?.within === until.place.within) iterationOf(until, cursor.items);
      if (until && cursor.passedOver.some(({ loop, remedy }) => !remedy && loop === until.place.within))
        iterationOf(until, []);
      if (until && (place ? isOutOfReach(place, until, isIteration) : !isIteration)) return { ...plan, paused: until };
      if (!place || (place.within && refusalOf(place.within, cursor.items))) return plan;

      if (place.within?.ci.parallel && !isIteration) {
        // Side by side, so that one fetch serves them all.
        const length = cursor.items?.length ?? limitOf(place.within);
        const iterations = await Promise.all(
          Array.from({ length }, (_, index) => this.follow(cursor.iteration(index))),
        );
        const merged = merge(
          cursor,
          iterations.map((one) => one.cursor),
        );
        if (!merged.isWhole || merged.conflict || place.within.id === holdsAt) return { ...plan, iterations };
        plan.warnings.push(...merged.warnings);
        merged.steps.forEach(take);
        continue;
      }

      const result = await results.find(cursor, place);
      if (result && until?.isOnly && isNamed(place, until) && !results.isFromThisRun(result))
        results.reject(result, "--only asks for that");
      else if (result && isDone(result)) take({ place, result });
      else if (result?.hasAsked && result.answers === digest(answersTo(decisions, place)) && !isIteration)
        return { ...plan, unfinished: result, waiting: { place, reason: "question" } };
      else return { ...plan, unfinished: result?.hasAsked && isIteration ? undefined : result };
    }
  }

  private withNoOtherWork(plan: Plan, only: Until): Plan {
    const { cursor } = (plan.iterations ?? [plan]).find(hasWork) ?? {};
    if (!cursor?.place || isNamed(cursor.place, only)) return plan;
    const reason = this.parts.results.refusals.get(cursor.keyOf(cursor.place).key);
    const message = `"${cursor.place.id}" would have to run before "${only.name}"${reason ? `: ${reason}` : ""}`;
    throw new UserError(message, `use --until ${shellWord(only.name)}, which runs what is needed`);
  }

  /** Conversations are not pushed, so a chain starts over unless this machine has it. Ticked tasks never do. */
  private brokenChain({ cursor: { place, previous }, unfinished, waiting, paused }: Plan): [Result, reason: string][] {
    const conversation = previous?.record.conversation;
    if (!place || waiting || paused || !previous || !conversation || !continues(place)) return [];
    if (unfinished?.tasks || unfinished?.record || previous.place.codon.ci.tasks) return [];
    if (this.parts.hasConversation(conversation)) return [];
    return [[previous.result, `"${place.id}" continues its conversation, which is not on this machine`]];
  }
}

/** A step that runs could open any file, but a cache only if it names one. With no step left, only the run's products matter. */
function neededAmong(missing: MissingFile[], { cursor, unfinished }: Plan): MissingFile[] {
  const { place, facts } = cursor;
  const isProduct = ({ path }: MissingFile): boolean => path.startsWith("../") || facts.inputs.repository.size > 0;
  if (!place) return missing.filter((file) => !file.isCache && isProduct(file));
  if (missing.length === 0) return [];

  const record = unfinished?.record && cursor.recordOf({ place, result: unfinished });
  if (record) {
    claim(missing, place.id, deliveryNeedsOf(place.codon));
    claim(missing, place.id, selects(archivingAfter(facts.hank, place, record).map(({ patterns }) => patterns)));
  }
  // From inside a loop, the whole body may run again.
  for (const [id, needs] of needsFrom(facts.hank, place.stepIndex + (record && !place.loop ? 1 : 0)))
    claim(missing, id, needs);
  return missing.filter(({ isCache, neededBy }) => !isCache || neededBy);
}
