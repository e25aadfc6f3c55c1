/** What is stored of a finding: in its thread's first comment, or else with the checkpoints. */
import { z } from "zod";
import { digest } from "../../base/digest.js";
import { count } from "../../base/shapes.js";
import { SEVERITIES, STATUSES } from "./finding.js";

export const FINDING_ID = /\bf[0-9a-f]{5}\b/gi;

export const findingRecord = z.object({
  id: z.string(),
  path: z.string(),
  /** Where its lines were last seen. */
  line: count,
  /** How many it was raised on. An anchor may have only the first. */
  span: count.optional(),
  /** Absent where the file has no such line. */
  anchor: z
    .object({ count, content: z.string(), around: z.array(z.string()), need: count, copies: count.optional() })
    .optional(),
  /** Its lines are those of a file that the pull request deletes. */
  isDeleted: z.boolean().optional(),
  severity: z.enum(SEVERITIES),
  message: z.string(),
  suggestion: z.string().optional(),
  isThreadless: z.boolean().optional(),
  /** It is `gone` if it was not raised again, and that was enough. */
  state: z.enum(["open", "dismissed", "gone", ...STATUSES]),
  /** A person has reopened its thread, so only a person resolves it. */
  isReopened: z.boolean().optional(),
  /** The short ids of the commits at which it was raised, and at which the hank settled it. */
  since: z.string().optional(),
  until: z.string().optional(),
  reason: z.string().optional(),
});

export type FindingRecord = z.infer<typeof findingRecord>;

/** Short enough to type. The same seed gives the same id, so a result that is reused keeps its ids. */
export function idFrom(seed: unknown, taken: ReadonlySet<string> = new Set()): string {
  const id = `f${digest(seed).slice(0, 5)}`;
  return taken.has(id) ? idFrom([seed], taken) : id;
}
