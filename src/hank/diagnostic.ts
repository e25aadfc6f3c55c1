import type { RuleId } from "./rules/table.js";
import type { Range, Spot } from "./source.js";

export type Severity = "error" | "warning";

/** What a rule yields. */
export interface Finding {
  rule: RuleId;
  at: Spot;
  message: string;
  hint: string;
  /** The other place involved. */
  related?: { at: Spot; message: string };
}

export interface Location extends Range {
  /** Relative to the working directory, with forward slashes. */
  file: string;
}

export interface Diagnostic extends Location {
  rule: RuleId;
  severity: Severity;
  message: string;
  hint: string;
  /** A JSON pointer into `file`. Empty for the whole file, and in a file that is not JSON. */
  pointer: string;
  related?: Location & { message: string };
  /** The range's first line, cut short when it is long, in three parts. */
  excerpt: { before: string; marked: string; after: string };
}

export interface Counts {
  codons: number;
  prompts: number;
  systemPrompts: number;
  rigs: number;
  checkpoints: number;
}

/** Files that one codon leaves and a later one names. */
export interface FileFlow {
  from: string;
  to: string;
  paths: string[];
}

/** What happens under Hankweave in place of what an option asks for. No `steps` means the whole hank. */
export interface Difference {
  option: string;
  steps: string[];
  effect: string;
}

export interface HankResult {
  file: string;
  valid: boolean;
  counts: Counts;
  diagnostics: Diagnostic[];
  handoffs: FileFlow[];
  hankweave: Difference[];
}
