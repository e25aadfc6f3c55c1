import { z } from "zod";
import { noAgent } from "../../base/events.js";
import { count, dollars } from "../../base/shapes.js";

/** How a codon ended, when the run may go on after it. */
export const codonRecord = z.object({
  status: z.enum(["completed", "truncated", "failed", "skipped"]),
  noAgent: noAgent.optional(),
  costUsd: dollars.nullable(),
  durationMs: count,
  /** Input and output, over all calls. */
  tokens: count.optional(),
  /** The size of its conversation at the end, and the fullest that the window got. */
  contextTokens: count.optional(),
  peakContextShare: z.number().nonnegative().optional(),
  /** Its iteration's file, in an `each` loop. */
  item: z.string().optional(),
  /** Set on the last codon that a loop runs. */
  endsLoop: z.enum(["iteration_limit", "context_exceeded", "budget_exceeded", "codon_failed", "until"]).optional(),
  /** A budget cut its iteration short, while later ones had already run. */
  endsIteration: z.boolean().optional(),
  /** A file name in the execution's conversations directory, which is never pushed. */
  conversation: z
    .string()
    .regex(/^\w[\w.-]*$/)
    .optional(),
  /** Its outputs and archive are still to come, in an `archive` commit. */
  undelivered: z.boolean().optional(),
});

export type CodonRecord = z.infer<typeof codonRecord>;
