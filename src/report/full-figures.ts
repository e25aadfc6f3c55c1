import { sumCosts } from "../base/costs.js";
import type { Checkpoint } from "../store/checkpoint/checkpoint.js";
import { withListed } from "../store/checkpoint/codon-commits.js";
import { asReused, type CodonState, fullCost } from "./codon-state.js";

export interface FullFigures {
  costUsd: number | null;
  durationMs: number;
}

/**
 * What some codons of a line cost and took when they were done: reuse and replay must not make one side of a comparison
 * look cheaper or quicker. Only a codon's record has the time of its replayed calls.
 */
export function fullFiguresOn(line: readonly Checkpoint[]): (codons: Iterable<CodonState>) => FullFigures {
  const records = new Map(withListed(line).flatMap(({ codonId, record }) => (record ? [[codonId, record]] : [])));
  return (codons) => {
    const whole = [...codons].map(asReused);
    return {
      costUsd: sumCosts(whole.map(fullCost)),
      durationMs: whole.reduce((sum, codon) => sum + (records.get(codon.id) ?? codon).durationMs, 0),
    };
  };
}
