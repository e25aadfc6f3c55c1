import { z } from "zod";
import { commitId, count, dollars } from "../../base/shapes.js";

/** The most jobs that one matrix can have on GitHub. */
export const MAX_SHARDS = 256;

/** A hash for each part of a key (`prompt`, `model`...), so that a mismatch can say what changed. */
export const keyParts = z.record(z.string(), z.string());

export const spend = z.object({ costUsd: dollars.nullable(), durationMs: count });

/** A codon's checklist, as it was when the codon started, and how far it has got. */
export const taskProgress = z.object({
  list: z.array(
    z.object({
      id: z.string(),
      title: z.string(),
      text: z.string(),
      dependsOn: z.array(z.string()),
      optional: z.literal(true).optional(),
      /** It comes from a person, and has no box in the file. */
      isFeedback: z.boolean().optional(),
    }),
  ),
  done: z.array(z.string()),
  /** `compactions` counts the times that the task has filled the window. */
  current: z.object({ id: z.string(), attempt: count, compactions: count.optional() }).optional(),
});

/** The text that a writer took up, and the commit that the run started from. */
const keptIssue = z.object({ number: count, title: z.string(), body: z.string(), commit: commitId });

/** `state.json`. Its size does not grow with the run: what each codon did is in its commit's trailers. */
export const executionState = z.object({
  version: z.literal([1, 2, 3]),
  slug: z.string(),
  rehearsal: z.boolean(),

  // What follows lasts for the execution's life: a rollback or restart keeps it.
  /** `order` decides a race for the branch: the higher one wins. */
  run: z.object({ number: count, order: z.tuple([count, count]) }),
  totalCostUsd: dollars,
  /** The id of the last comment whose command was handled. */
  lastCommand: count.optional(),
  /** The same for each pull request that the run opened, by its number. */
  lastCommandOn: z.record(z.string(), count).optional(),
  issue: keptIssue.optional(),
  /** What a pull request's threads do not record of its findings. The Action gives it its shape. */
  review: z.unknown().optional(),

  // What follows belongs to the live line, and goes back with it.
  status: z.enum(["running", "completed", "failed", "paused", "cancelled"]),
  /** The runtime id of the codon that the execution is at, and how often it was tried. */
  node: z.string().optional(),
  attempts: count,
  phase: z.string().optional(),
  pause: z
    .object({
      reason: z.enum(["cost", "time", "approval", "question", "matrix", "until"]),
      codonId: z.string().optional(),
      checkpoint: commitId.optional(),
      /** What an approval would add to `approvals`. */
      approval: z.string().optional(),
      /** At a ceiling: the answered calls of the work that it cut off. The next run must get further. */
      calls: count.optional(),
    })
    .optional(),
  /** Codon ids, and tasks as `<codon id>/<task id>`. */
  skips: z.array(z.string()),
  answers: z.array(z.object({ codonId: z.string(), question: z.string(), answer: z.string() })),
  /** Oldest first. */
  feedback: z.array(z.object({ codonId: z.string(), text: z.string() })).optional(),
  /** The codon that feedback on a finished run goes to, by its id as written. */
  reviser: z.string().optional(),
  /** For each approval, a hash of the step's key and files. */
  approvals: z.array(z.string()).default([]),
  /** What `node` has used so far, and its tasks. */
  spent: spend.optional(),
  tasks: taskProgress.optional(),
  /** A parallel loop that was split over several machines and is not merged yet: what the split spent, and each shard's iterations. */
  matrix: z
    .object({ loopId: z.string(), spentUsd: dollars, shards: z.array(z.array(count)).max(MAX_SHARDS) })
    .optional(),
  /** The distinct `checkpointedFiles` lists so far, and the files that are saved whatever those say. */
  patterns: z.array(z.array(z.string())),
  always: z.array(z.string()),
  /** What the codon that this commit completes said last. Its `codon.completed` event comes a commit later. */
  finalMessage: z.string().optional(),
  /** The parts of each codon's key that the hank alone decides, by its id as written. */
  fingerprints: z.record(z.string(), keyParts),
  /** A hash of the inputs. Every rig on the live line has been run on these, or shown to write the same on them. */
  inputs: z.string().optional(),
  dataCommit: commitId.optional(),
  /** For a hank from another repository. */
  hankCommit: commitId.optional(),
});

export type ExecutionState = z.infer<typeof executionState>;
export type KeyParts = z.infer<typeof keyParts>;
export type TaskProgress = z.infer<typeof taskProgress>;
export type KeptIssue = z.infer<typeof keptIssue>;
