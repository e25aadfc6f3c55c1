/** The events that tell of a step which is being committed. */

import { sumCosts } from "../../base/costs.js";
import { type Emit, type EventData, warning } from "../../base/events.js";
import { closesIteration, modelShown } from "../../hank/plan/place.js";
import { isDone } from "../../store/checkpoint/codon-commits.js";
import type { CodonResult, Cursor, FinishedCodon } from "../../store/results/cursor.js";
import { handoffsOf } from "../../store/results/delivery.js";
import { lackedHandoff } from "../../store/results/handoff.js";
import type { EmptyLoop } from "../../store/results/items.js";
import type { LineCodon } from "../../store/results/live-line.js";
import type { Result, StoredStep } from "../../store/results/result.js";
import type { RunEvents } from "../journal.js";

/** Tells of the steps that a run takes over. For those that the last run had too, the branch gets only their ids. */
export class Announcer {
  /** What the views know of already: results, by their ids or checkpoints, and loops with no item. */
  readonly told = new Set<string>();
  private readonly before: Map<string, LineCodon>;
  private readonly known: EventData["codons.reused"]["codons"] = [];

  constructor(
    private readonly events: RunEvents,
    line: LineCodon[],
    private readonly isFromThisRun: (result: Result) => boolean,
  ) {
    this.before = new Map(line.flatMap((stored) => (isDone(stored.codon) ? [[stored.result.id, stored]] : [])));
  }

  reuse(steps: CodonResult[]): void {
    for (const { place, result } of steps) {
      const { record, finishedAt = "", checkpoint, finalMessage, run } = result;
      const isNews = !this.told.has(result.id) && !this.told.has(checkpoint ?? "") && !this.isFromThisRun(result);
      this.told.add(result.id);
      if (!record || !isNews) continue;
      const was = this.before.get(result.id)?.codon.id;
      if (was) this.known.push({ id: place.id, was: was === place.id ? undefined : was });
      this.events[was ? "show" : "emit"]("codon.reused", {
        ...{ codonId: place.id, codonName: place.codon.name, model: modelShown(place.codon), loop: place.loop },
        ...{ previousCodonId: was ?? result.codonId, run, finishedAt, checkpoint, finalMessage },
        ...{ status: record.status, cost: record.costUsd, duration: record.durationMs },
        ...{ noAgent: record.noAgent, until: result.until, source: result.source },
        handoffs: handoffsOf(place.codon, result),
      });
    }
  }

  /** Gives the branch those ids. The iterations of a parallel loop share one event. */
  flush(): void {
    if (this.known.length > 0) this.events.keep("codons.reused", { codons: this.known.splice(0) });
  }

  delivery(step: FinishedCodon, before: Cursor): void {
    const namesIn = ({ delivery }: StoredStep): string => JSON.stringify(delivery?.outputs.map(([path]) => path) ?? []);
    const [stored, ranNow] = [this.before.get(step.result.id), this.isFromThisRun(step.result)];
    const isKnown = stored && !ranNow && namesIn(stored) === namesIn(step) && !step.record.endsLoop;
    announceDelivery(step, before, this.events[isKnown ? "show" : "emit"], ranNow);
  }

  noItems({ loop, message, remedy }: EmptyLoop): void {
    if (remedy || this.told.has(loop.id)) return;
    this.told.add(loop.id);
    this.events.emit("info", { message });
  }
}

/** An iteration of a parallel loop tells of its archives itself. Its outputs and its number are known only at the merge. */
export function announceDelivery(step: FinishedCodon, before: Cursor, emit: Emit, ranNow: boolean): void {
  const { place, record, delivery } = step;
  const isMerge = place.within?.ci.parallel && !before.loopStart;
  const lacked = !(isMerge && ranNow) && lackedHandoff(place, before, step.result);
  if (lacked) {
    const message = `its handoff, "${lacked}", is missing or empty; to insist on it, use "expects"`;
    emit("error", warning(message, place.id, "handoff"));
  }
  if (!before.loopStart && delivery.outputs.length > 0)
    emit("outputs.copied", {
      codonId: place.id,
      paths: delivery.outputs.map(([path]) => path.slice("output/".length)),
    });

  for (const { codonId, paths, unmatched } of delivery.archives) {
    const isLoops = codonId !== place.id;
    if (isMerge && ranNow && !(isLoops && record.endsLoop)) continue;
    emit("archive.completed", { codonId, archivedPaths: paths });
    // A loop's archive can fire in the middle of an iteration, before its files exist. An agent that did not start wrote none.
    for (const pattern of (isLoops && !record.endsLoop) || record.noAgent === "declined" ? [] : unmatched) {
      const message = `archiveOnSuccess of "${codonId}": "${pattern}" matched no file`;
      emit("error", warning(message, place.id, "empty-archive"));
    }
  }

  if (before.loopStart || !place.loop || !closesIteration(place, record)) return;
  const records = [...before.steps.slice(before.steps.length - place.bodyIndex), step].map(({ record }) => record);
  emit("loop.iteration.completed", {
    loopId: place.loop.loopId,
    iteration: place.loop.iteration,
    durationMs: records.reduce((sum, { durationMs }) => sum + durationMs, 0),
    costUsd: sumCosts(records.map(({ costUsd }) => costUsd)),
    tokensUsed: records.reduce((sum, { tokens = 0 }) => sum + tokens, 0),
    isFinal: record.endsLoop !== undefined,
    terminationReason: record.endsLoop,
  });
}
