import { digest, slowDigest } from "../../base/digest.js";
import { compilePatterns } from "../../base/files/patterns.js";
import { QUESTION_FILE } from "../../base/layout.js";
import type { Codon, Hank, Loop } from "../../hank/hank.js";
import { Budgets } from "../../hank/plan/budgets.js";
import type { CodonRecord } from "../../hank/plan/codon-record.js";
import { loopEnding } from "../../hank/plan/loop-ending.js";
import { closesIteration, continues, type Place, placeAfter, placeAt, withItems } from "../../hank/plan/place.js";
import { limitOn } from "../../workspace/input-view.js";
import type { Inputs } from "../../workspace/inputs.js";
import { asSeenByAgent, inWorkspace } from "../../workspace/snapshot/areas.js";
import { apply, type Change, entryAt, type Snapshot, versionOf } from "../../workspace/snapshot/snapshot.js";
import type { Coverage } from "../checkpoint/publisher.js";
import type { KeyParts } from "../checkpoint/state.js";
import { archivingAfter, namedFilesOf, nameOutputs, planArchives } from "./delivery.js";
import { type EmptyLoop, emptyLoop, filesMatching, inTrial } from "./items.js";
import { type Definitions, hashParts, isFanOut } from "./key.js";
import { applyStep, type Delivery, identityOf, type Result, type StoredStep } from "./result.js";

/** What stays the same for all of a run. */
export interface RunFacts {
  hank: Hank;
  rehearsal: boolean;
  overwriteOutput: boolean;
  /** The globs of `--items`. */
  trial?: string[];
  /** Where the data is, as a person in the checkout would write it. */
  dataPath?: string;
  inputs: Inputs;
  definitions: Definitions;
  /** The snapshot before the first step: empty, or the repository's files. */
  start: Snapshot;
  digestOf(snapshot: Snapshot): string;
  redact(text: string): string;
}

/** A result, done or not, and the place that it takes in this run. */
export interface CodonResult extends StoredStep {
  place: Place;
  /** In a parallel loop, which iteration is the last is known only when they have all stopped. */
  endsLoop?: CodonRecord["endsLoop"];
}

/** One that is done, with all that follows from its place. */
export interface FinishedCodon extends CodonResult {
  record: CodonRecord;
  delivery: Omit<Delivery, "archives"> & { archives: ReturnType<typeof planArchives> };
}

export type Key = Pick<Result, "step" | "key" | "parts">;

/** How far a run has got: the steps behind it, the snapshot that they leave, and the codon that comes next. */
export class Cursor {
  steps: FinishedCodon[] = [];
  snapshot: Snapshot;
  /** Absent once the hank, or an iteration on its own, is done. */
  place: Place | undefined;
  /** The files of the `each` loop under way, as they were when it began. */
  items: string[] | undefined;
  /** The same, with those that a trial leaves out. */
  private matched: string[] | undefined;
  /** The `each` loops that had no item. */
  passedOver: EmptyLoop[] = [];
  coverage: Coverage = { patterns: [], always: [QUESTION_FILE] };
  budgets: Budgets;
  /** Set for one iteration of a parallel loop: where the loop began. */
  loopStart: Cursor | undefined;
  /** Stands for the files that were written but not listed, whose content is not known. */
  private unlisted = "";

  constructor(readonly facts: RunFacts) {
    this.snapshot = facts.start;
    this.budgets = new Budgets(facts.hank);
    this.moveTo(placeAt(facts.hank, 0));
  }

  fork(): Cursor {
    const own = { steps: [...this.steps], budgets: this.budgets.fork() };
    return Object.assign(Object.create(Cursor.prototype), this, own);
  }

  /** The cursor at a later step of the hank, as if those between wrote nothing. */
  jumpTo(stepIndex: number): Cursor {
    const cursor = this.fork();
    cursor.moveTo(placeAt(this.facts.hank, stepIndex));
    return cursor;
  }

  /** The cursor after its first `count` steps. */
  after(count: number): Cursor {
    const cursor = this.loopStart?.iteration(this.steps[0]?.place.loop?.iteration ?? 0) ?? new Cursor(this.facts);
    for (const step of this.steps.slice(0, count)) cursor.advance(step);
    return cursor;
  }

  /** One iteration of the parallel loop that begins here. It has only its own steps behind it. */
  iteration(index: number): Cursor {
    const place = placeAt(this.facts.hank, this.place?.stepIndex ?? 0, index);
    const own = { steps: [], loopStart: this, place: place && withItems(place, this.items, this.matched) };
    return Object.assign(Object.create(Cursor.prototype), this, own);
  }

  get previous(): FinishedCodon | undefined {
    return this.steps.at(-1) ?? this.loopStart?.previous;
  }

  /** The version of an input or a file, by its path in a snapshot. */
  versionAt(path: string): string {
    const { hashes, repository } = this.facts.inputs;
    const own = asSeenByAgent(path);
    return Object.hasOwn(hashes, own) && !repository.has(own)
      ? (hashes[own] ?? "")
      : versionOf(entryAt(this.snapshot, path));
  }

  keyOf(place: Place): Key {
    const { definitions, redact } = this.facts;
    const { id, codon, loop, within } = place;
    const item = loop?.item;
    const itemName = item === undefined || redact(item) === item ? item : slowDigest(item);
    const parts: KeyParts = {
      ...definitions.codons[codon.id],
      ...hashParts({
        item: item === undefined ? undefined : [itemName, this.versionAt(inWorkspace(item))],
        iteration: isFanOut(within) && definitions.usesIteration ? loop?.iteration : undefined,
        inputs: definitions.inputsOf(codon),
        files: [this.digestSeenAt(place), this.unlisted],
        // A codon that writes nothing still passes on what it learned.
        conversation: continues(place) && this.previous ? identityOf(this.previous.result) : undefined,
      }),
    };
    const step = digest(isFanOut(within) ? [codon.id, itemName] : id);
    return { step, key: digest([step, parts]), parts };
  }

  /** What the branch says of a finished codon here. */
  recordOf({ place, result, endsLoop }: CodonResult): CodonRecord {
    const { hank, rehearsal } = this.facts;
    if (!result.record) throw new Error(`"${place.id}" has not finished`);
    const ending = place.within?.ci.parallel
      ? { endsLoop, endsIteration: result.reached === "budget" || undefined }
      : {
          endsLoop: loopEnding(place, result.record, {
            ...this,
            reached: result.reached,
            until: result.until,
            rehearsal,
          }),
        };
    const record = { ...result.record, item: place.loop?.item, ...ending };
    const hasOutputs = result.outputs === undefined || result.outputs.length > 0;
    const hasChecks = result.writes.some(({ by }) => by === "check");
    const isDelivered = !hasOutputs && !hasChecks && archivingAfter(hank, place, record).length === 0;
    return { ...record, undelivered: isDelivered ? undefined : true };
  }

  stepOf(step: CodonResult): FinishedCodon {
    const { hank, overwriteOutput } = this.facts;
    const { place, result } = step;
    const record = this.recordOf(step);
    const written = apply(
      this.snapshot,
      result.writes.flatMap(({ changes }) => changes),
    );
    const outputs = nameOutputs(written, result.outputs ?? [], overwriteOutput);
    const archives = planArchives(written, archivingAfter(hank, place, record), hank);
    return { place, result, endsLoop: step.endsLoop, record, delivery: { outputs, archives } };
  }

  advance(step: FinishedCodon): void {
    const { place, record } = step;
    this.steps.push(step);
    this.snapshot = applyStep(this.snapshot, step);
    const [writes, edits] = [step.result.writes, step.result.edits].map((all) =>
      all.filter(({ unlisted }) => unlisted.length > 0),
    );
    const marks = [...(writes?.length ? [identityOf(step.result)] : []), ...(edits ?? []).map(({ id }) => id)];
    if (marks.length > 0) this.unlisted = digest([this.unlisted, marks]);
    this.coverage = covering(this.coverage, place.codon);
    if (!this.loopStart) {
      const isParallel = place.within?.ci.parallel;
      const inLoop = isParallel && record.endsLoop ? this.steps.filter((one) => one.place.within === place.within) : [];
      this.budgets.charge(place, {
        costUsd: record.costUsd,
        durationMs: isParallel ? wallTimeOf(inLoop) : record.durationMs,
      });
    }
    if (this.loopStart && closesIteration(place, record)) this.place = undefined;
    else this.moveTo(placeAfter(this.facts.hank, place, record), place.within);
  }

  private moveTo(place: Place | undefined, from?: Loop): void {
    const { within, stepIndex = 0 } = place ?? {};
    if (within !== from || !within) {
      this.matched = within?.ci.each === undefined ? undefined : filesMatching(within.ci.each, this);
      this.items = this.matched && inTrial(this.matched, this.facts.trial);
    }
    this.place = place && withItems(place, this.items, this.matched);
    if (!within || this.items?.length !== 0) return;
    this.passedOver = [...this.passedOver, emptyLoop(within, this)];
    this.moveTo(placeAt(this.facts.hank, stepIndex + 1));
  }

  /** The iterations of a loop start from one snapshot, so the hash of it without their items is worked out once. */
  private digestSeenAt(place: Place): string {
    const { digestOf } = this.facts;
    if (!hidesItems(place)) return digestOf(this.snapshot);
    const known = withoutItems.get(this.snapshot) ?? new Map<string, string>();
    const view = JSON.stringify([place.codon.id, limitOn(place.codon)]);
    const removals = (): Change[] => itemsNotRead(place).map((item) => [inWorkspace(item), null]);
    const seen = known.get(view) ?? digestOf(apply(this.snapshot, removals()));
    withoutItems.set(this.snapshot, known.set(view, seen));
    return seen;
  }
}

const withoutItems = new WeakMap<Snapshot, Map<string, string>>();

const hidesItems = ({ within, codon }: Place): boolean => isFanOut(within) && limitOn(codon) !== undefined;

function itemsNotRead({ codon, matched = [] }: Place): string[] {
  const { matches } = compilePatterns([limitOn(codon) ?? []]);
  return matched.filter((item) => !matches(item));
}

/** The files of the workspace that a codon does not see: under `reads`, the other items of its parallel loop. */
export function hiddenItems(place: Place): string[] {
  return hidesItems(place) ? itemsNotRead(place).filter((item) => item !== place.loop?.item) : [];
}

/** Checkpoints hold what this or any earlier codon asks for. */
export function covering({ patterns, always }: Coverage, codon: Codon): Coverage {
  const own = codon.checkpointedFiles;
  const isKnown = own.length === 0 || patterns.some((list) => list.join("\0") === own.join("\0"));
  return {
    patterns: isKnown ? patterns : [...patterns, own],
    always: [...new Set([...always, ...namedFilesOf(codon)])],
  };
}

/** How long at least one of these steps was running. */
export function wallTimeOf(steps: readonly CodonResult[]): number {
  const spans = steps.map(({ result }) => {
    const end = Date.parse(result.finishedAt ?? "") || 0;
    return { start: end - (result.record?.durationMs ?? 0), end };
  });
  let [total, reached] = [0, Number.NEGATIVE_INFINITY];
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    total += Math.max(0, end - Math.max(start, reached));
    reached = Math.max(reached, end);
  }
  return total;
}
