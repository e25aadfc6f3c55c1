import { z } from "zod";

// Events can come from a branch that anyone with push access wrote. These shapes hold just what the views read: a
// field that is odd gets a neutral value, and an event that cannot say what it is about is ignored.

const maybe = <T extends z.ZodType>(shape: T): z.ZodCatch<z.ZodOptional<T>> => shape.optional().catch(undefined);
const listOf = <T extends z.ZodType>(shape: T): z.ZodType<z.output<T>[]> =>
  z
    .array(maybe(shape))
    .catch([])
    .transform((items) => items.filter((item) => item !== undefined));

const id = z.string().min(1).max(1000);
const text = z.string().catch("");
const note = maybe(z.string());
const flag = z.boolean().catch(false);
const amount = z.number().nonnegative().max(Number.MAX_SAFE_INTEGER);
const count = z.int().nonnegative();
const cost = amount.nullable().catch(null);
const sha = z.string().regex(/^[0-9a-f]{4,64}$/);
const loop = z.object({ loopId: id, iteration: count, item: note });
const failure = z.object({ message: z.string(), remedy: note });
const archive = z.object({ codonId: id, archivedPaths: listOf(z.string()) });

const outlineCodon = z.object({
  type: z.literal("codon"),
  id,
  name: text,
  model: text,
  continues: flag,
  phase: note,
  handoff: note,
  findings: note,
  unreviewed: note,
  mentions: maybe(listOf(z.string())),
});
const outlineLoop = z.object({
  type: z.literal("loop"),
  id,
  name: text,
  iterations: maybe(count),
  parallel: flag,
  codons: listOf(outlineCodon),
});

const handoffs = listOf(z.object({ path: z.string().min(1), blob: text }));

const runEnd = z.union([
  z.object({ status: z.enum(["completed", "cancelled"]) }),
  z.object({ status: z.literal("failed"), codonId: maybe(id), message: text, remedy: note }),
  z.object({ status: z.literal("paused"), reason: z.enum(["cost", "time", "matrix", "until"]), message: text }),
  z.object({
    status: z.literal("paused"),
    reason: z.enum(["approval", "question"]),
    codonId: id,
    checkpoint: sha.catch(""),
    file: note,
  }),
]);

export const SHAPES = {
  "run.started": z.object({
    run: count.catch(1),
    hank: z.object({ name: text, file: text, description: note }).catch({ name: "", file: "" }),
    rehearsal: flag,
    replay: flag,
    isolation: z.enum(["bubblewrap", "none"]).catch("none"),
    commit: maybe(sha),
    outline: listOf(z.union([outlineCodon, outlineLoop])),
    reused: listOf(id),
    redo: maybe(z.object({ codonId: id, reason: text })),
    joins: flag,
  }),
  "run.ended": z.intersection(
    runEnd,
    z.object({ costUsd: cost, totalCostUsd: amount.catch(0), durationMs: amount.catch(0) }),
  ),
  "run.steered": z.object({ action: text, by: note, detail: note, kept: listOf(id) }),
  "phase.changed": z.object({ phase: z.string() }),
  "codon.preparing": z.object({ codonId: id, codonName: text, model: text, loop: maybe(loop) }),
  "codon.started": z.object({ codonId: id, codonDescription: note }),
  "token.usage": z.object({
    codonId: id,
    totalCost: cost,
    replayed: maybe(z.object({ savedUsd: cost })),
    paidBecause: note,
    estimated: flag,
    contextTokens: maybe(amount),
    contextWindow: maybe(count.min(1)),
  }),
  "codon.extended": z.object({ codonId: id }),
  "codon.retrying": z.object({ codonId: id }),
  "codon.completed": z.object({
    codonId: id,
    status: z.enum(["completed", "truncated", "failed", "cancelled", "skipped", "pending"]),
    cost,
    duration: amount.catch(0),
    failureReason: maybe(failure),
    failureIgnored: flag,
    budgetExceeded: maybe(
      z.object({
        currency: z.enum(["cost", "duration", "outputTokens", "contextTokens"]),
        limit: amount,
        used: amount,
      }),
    ),
    finalMessage: note,
    checkpoint: maybe(sha),
    handoffs,
    peakContextShare: maybe(amount),
  }),
  "codon.reused": z.object({
    codonId: id,
    codonName: text,
    model: text,
    previousCodonId: id,
    run: maybe(count),
    loop: maybe(loop),
    status: z.enum(["completed", "truncated", "failed", "skipped"]),
    cost,
    duration: amount.catch(0),
    finishedAt: text,
    finalMessage: note,
    checkpoint: maybe(sha),
    handoffs,
  }),
  "codon.merged": z.object({ codonId: id, checkpoint: sha, rigCheckpoint: maybe(sha), handoffs: handoffs.optional() }),
  "codon.undone": z.object({ codonId: id }),
  "task.started": z.object({ codonId: id, taskId: id, title: text, attempt: count.catch(1), total: count.catch(0) }),
  "task.ended": z.object({ codonId: id, taskId: id, title: text, status: z.enum(["done", "skipped", "failed"]) }),
  "context.reset": z.object({
    codonId: id,
    kind: z.enum(["compact", "clear"]),
    boundary: z.enum(["task", "phase", "window"]),
    tokensBefore: maybe(amount),
    tokensAfter: maybe(amount),
  }),
  "checkpoint.created": z.object({ codonId: maybe(id), kind: text, sha }),
  "outputs.copied": z.object({ codonId: id, paths: listOf(z.string()) }),
  "archive.completed": archive,
  "archive.partial": archive.extend({ failedPaths: listOf(z.object({ path: z.string(), error: text })) }),
  "loop.iteration.completed": z.object({ loopId: id, iteration: count, isFinal: flag, terminationReason: note }),
  "sentinel.output": z.object({ codonId: id, sentinelId: text, content: z.unknown(), cost }),
  "sentinel.unloaded": z.object({
    codonId: id,
    sentinelId: text,
    finalCost: cost,
    llmCallCount: count.catch(0),
    replayed: z.object({ calls: count, savedUsd: cost }).catch({ calls: 0, savedUsd: 0 }),
  }),
  "sentinel.error": z.object({ codonId: id, sentinelId: text, message: text }),
  error: z.object({ message: z.string(), fatal: flag, codon: maybe(id), code: note }),
};

export type Shaped = { [T in keyof typeof SHAPES]: z.output<(typeof SHAPES)[T]> };
