import { counted, someOf } from "../../base/format.js";
import type { Counts, Diagnostic, Difference } from "../../hank/diagnostic.js";

/** Always plural, as Hankweave prints it and as scripts match it. */
export function countsLine({ codons, prompts, systemPrompts, rigs, checkpoints }: Counts): string {
  return `${codons} codons • ${prompts} prompts • ${systemPrompts} system prompts • ${rigs} rigs • ${checkpoints} checkpoints`;
}

/** `2 errors, 1 warning`, or nothing when there are none. */
export function tally(diagnostics: readonly Diagnostic[]): string {
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  return [errors && counted(errors, "error"), warnings && counted(warnings, "warning")].filter(Boolean).join(", ");
}

export function errorsFirst(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics.toSorted((a, b) => Number(b.severity === "error") - Number(a.severity === "error"));
}

export const UNDER_HANKWEAVE = "Under Hankweave, which reads no sidecar:";

export function describeDifference({ option, steps, effect }: Difference): string {
  return `${option}${steps.length > 0 ? ` (${someOf(steps, 3)})` : ""}: ${effect}`;
}
