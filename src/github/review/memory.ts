/** What the checkpoints keep of a pull request's review, because its threads do not show it. */
import { z } from "zod";
import { UserError } from "../../base/user-error.js";
import type { KnownFinding } from "./known.js";
import { question } from "./questions.js";
import { type FindingRecord, findingRecord } from "./record.js";

const reviewMemory = z.object({
  /** The findings that have no thread, or whose thread could not be updated. */
  findings: z.array(findingRecord),
  /** The last commit whose completed review was taken in. */
  commit: z.string().optional(),
  /** From `/hank restart` until a review is completed. */
  isRestarted: z.boolean().optional(),
  /** What the split of a matrix was asked. Its other parts must see the same. */
  questions: z.array(question).optional(),
});

export type ReviewMemory = z.infer<typeof reviewMemory>;

export function readMemory(stored: unknown): ReviewMemory {
  const { data, error } = reviewMemory.safeParse(stored ?? { findings: [] });
  if (data) return data;
  throw new UserError(
    `the findings that the checkpoints keep cannot be read: ${z.prettifyError(error)}`,
    "delete the pull request's checkpoints, and the next run reviews it afresh",
  );
}

export function recordOf(finding: KnownFinding): FindingRecord {
  return findingRecord.parse(finding);
}

/** One that is settled matters only while it could cover another, or is news. */
export function stillMatters({ state, until, isChanged }: KnownFinding, commit: string): boolean {
  return state === "open" || until === commit || (!isChanged && (state === "dismissed" || state === "withdrawn"));
}
