import type { CodonRecord } from "../checkpoint/state.js";
import type { Hank } from "../hank/hank.js";
import { Budgets } from "./budgets.js";
import { closesIteration, continues, type Place, placeAfter, placeAt } from "./plan.js";

/** How far the live line has got. A resume rebuilds it by advancing over the records of the finished codons. */
export class Cursor {
  /** The codon to run next. Absent once the hank is done. */
  place: Place | undefined;
  previous?: { place: Place; record: CodonRecord };
  /** The earlier codons of the iteration under way. */
  iteration: CodonRecord[] = [];
  finishedCodons = 0;
  finishedChains = 0;

  readonly budgets: Budgets;

  constructor(private readonly hank: Hank) {
    this.budgets = new Budgets(hank);
    this.place = placeAt(hank, 0);
  }

  advance(place: Place, record: CodonRecord): void {
    this.budgets.charge(place, { costUsd: record.costUsd, durationMs: record.lane?.clockMs ?? record.durationMs });
    this.previous = { place, record };
    this.iteration = !place.loop || closesIteration(place, record) ? [] : [...this.iteration, record];
    this.place = placeAfter(this.hank, place, record);
    // Merging a parallel loop's iterations is no new work.
    if (record.lane) return;
    this.finishedCodons++;
    if (!this.place || !continues(this.place)) this.finishedChains++;
  }

  /** Passes over an `each` loop that has no items. */
  passOver({ stepIndex }: Place): void {
    this.place = placeAt(this.hank, stepIndex + 1);
  }
}
