import type { ExecutionState } from "../checkpoint/state.js";
import type { Codon } from "../hank/hank.js";
import { QUESTION_FILE } from "./question.js";

/** The files that checkpoints hold. It only grows along a line. */
export type Coverage = Pick<ExecutionState, "patterns" | "always">;

export function cover({ patterns, always }: Coverage, { checkpointedFiles: own, ci }: Codon): void {
  if (own.length > 0 && !patterns.some((list) => list.join("\0") === own.join("\0"))) patterns.push(own);
  for (const path of [QUESTION_FILE, ci.tasks?.file, ci.handoff, ci.findings]) {
    if (path !== undefined && !always.includes(path)) always.push(path);
  }
}

export function coverageOf(codons: Codon[]): Coverage {
  const coverage: Coverage = { patterns: [], always: [] };
  for (const codon of new Set(codons)) cover(coverage, codon);
  return coverage;
}

export function coveredPatterns({ patterns, always }: Coverage): string[][] {
  return [...patterns, always];
}
