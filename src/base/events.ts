/**
 * Everything that happens in an execution. Events that Hankweave has keep its names and fields, because sentinels and
 * users' scripts read them. Every `codonId` is a runtime id, such as `edit#0`. A cost of `null` is unknown.
 *
 * A shape is both an event's type and the way to read it back. Events can come from a branch that anyone with push
 * access wrote, so a field that is odd gets a neutral value, and an event that cannot say what it is about is ignored.
 */
import { z } from "zod";
import { count } from "./shapes.js";

const maybe = <T extends z.ZodType>(shape: T): z.ZodCatch<z.ZodOptional<T>> => shape.optional().catch(undefined);
const listOf = <T extends z.ZodType>(shape: T): z.ZodType<z.output<T>[]> =>
  z
    .array(maybe(shape))
    .catch([])
    .transform((items) => items.filter((item) => item !== undefined));

const id = z.string().min(1).max(1000);
const text = z.string().catch("");
const note = maybe(z.string());
const texts = listOf(z.string());
const flag = z.boolean().catch(false);
const mark = maybe(z.boolean());
const amount = z.number().nonnegative().max(Number.MAX_SAFE_INTEGER);
const measure = amount.catch(0);
const tally = count.catch(0);
const cost = amount.nullable().catch(null);
const sha = z.string().regex(/^[0-9a-f]{4,64}$/);

const outlineCodon = z.object({
  type: z.literal("codon"),
  id,
  name: text,
  model: text,
  continues: flag,
  phase: note,
  /** The sidecar's `handoff`, `findings` and `unreviewed` files. */
  handoff: note,
  findings: note,
  unreviewed: note,
  posts: maybe(z.object({ file: z.string(), labels: maybe(texts), issues: maybe(count) })),
  /** The paths that its prompt and rig name. */
  mentions: maybe(texts),
});
const outlineLoop = z.object({
  type: z.literal("loop"),
  id,
  name: text,
  /** Absent where the number of iterations is not known in advance. */
  iterations: maybe(count),
  parallel: flag,
  until: note,
  codons: listOf(outlineCodon),
});

/** For a hank from another repository. */
const hankOrigin = z.object({ repository: text, ref: text, commit: sha, path: text });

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

/** `item` is the iteration's file, under the sidecar's `each`. */
const loopContext = z.object({ loopId: id, iteration: count, item: note });
/** A file in the codon's `checkpointedFiles` that it created or changed. `blob` is git's id for the content. */
const handoff = z.object({ path: z.string().min(1), blob: text });
const tokens = z.object({
  inputTokens: tally,
  outputTokens: tally,
  cacheCreationTokens: tally,
  cacheReadTokens: tally,
});

const failure = z.object({
  type: z.enum(["timeout", "rate-limit", "api-error", "sentinel-load-failure", "unknown"]).catch("unknown"),
  retriable: flag,
  message: z.string(),
  remedy: note,
  retryAfterMs: maybe(amount),
  /** A rejected key or spent credit. No later codon could work, so `onFailure: ignore` does not apply. */
  fatal: mark,
  /** The conversation itself was the cause: it was too long, or the model declined it. */
  byConversation: mark,
  /** Its rig failed, or its `if` gave no answer, so no agent started. */
  bySetup: mark,
});

/** A duration is in seconds. */
const budgetBreach = z.object({
  currency: z.enum(["cost", "duration", "outputTokens", "contextTokens"]),
  limit: amount,
  used: amount,
});

const promptMetadata = z.object({ name: note, description: note, version: note, author: note, tags: maybe(texts) });

const fileNode = z.object({
  name: text,
  path: text,
  isDirectory: flag,
  get children(): z.ZodArray<typeof fileNode> {
    return z.array(fileNode);
  },
});

/** Why a codon completed without its agent: its `if` is `false`, or is a command that said no. */
export const noAgent = z.enum(["script", "declined"]);
/** What a loop's `until` answered after this codon. Where it did not hold, `said` is how it ended and what it printed. */
export const untilAnswer = z.object({ held: z.boolean(), said: z.string().optional() });

const ofCodon = z.object({ codonId: id });
const ofSentinel = ofCodon.extend({ sentinelId: text });
const ofWork = ofCodon.extend({
  cost,
  duration: measure,
  finalMessage: note,
  checkpoint: maybe(sha),
  handoffs: listOf(handoff),
  noAgent: maybe(noAgent),
  until: maybe(untilAnswer),
});

/** These go on the checkpoint branch, and every view of a run is built from them. */
export const LASTING_EVENTS = {
  "run.started": z.object({
    /** Counts the runs of this execution from 1. */
    run: count.catch(1),
    hank: z
      .object({ name: text, file: text, description: note, origin: maybe(hankOrigin) })
      .catch({ name: "", file: "" }),
    rehearsal: flag,
    /** Every answer comes from a record. Such a run is a rehearsal too. */
    replay: mark,
    isolation: z.enum(["bubblewrap", "none"]).catch("none"),
    /** The commit that the data comes from. */
    commit: maybe(sha),
    /** The parameters, each with its value in this run. */
    params: maybe(listOf(z.object({ name: id, value: text, isDefault: flag }))),
    /** The globs of `--items`. */
    trial: maybe(texts),
    outline: listOf(z.union([outlineCodon, outlineLoop])),
    /** Codons that earlier runs finished and this one keeps, in order. The journal has their events. */
    reused: listOf(id),
    /** Why the first codon that an earlier run finished runs again. */
    redo: maybe(z.object({ codonId: id, reason: text })),
    /** It is the join of a matrix. */
    joins: mark,
  }),
  "run.ended": runEnd.and(z.object({ costUsd: cost, totalCostUsd: measure, durationMs: measure })),
  /** How an eval scored a run. No field has a neutral value, since a damaged score must not count as a pass. */
  "sample.scored": z.object({
    /** A hash of the hank and the case. */
    key: id,
    run: count,
    /** Where that run ended. */
    checkpoint: sha,
    /** Why it failed. Empty for a pass. */
    reasons: z.array(z.string()),
    findings: z.object({ expected: count, reported: count, matched: count, falseAlarms: count }).optional(),
    costUsd: amount.nullable(),
    durationMs: amount,
    isolation: z.enum(["bubblewrap", "none"]),
  }),
  /** Between runs: a person approved, answered, skipped, rolled back or restarted. `kept` are the codons still finished. */
  "run.steered": z.object({ action: text, by: note, detail: note, kept: listOf(id) }),
  "phase.changed": z.object({ phase: z.string() }),

  /** A codon's life begins here, before its rig. */
  "codon.preparing": ofCodon.extend({ codonName: text, model: text, loop: maybe(loopContext) }),
  "rig.setup.completed": ofCodon.extend({
    rigType: z.enum(["command", "commands"]),
    commandCount: tally,
    durationMs: measure,
    createdCheckpoint: flag,
  }),
  "rig.setup.failed": ofCodon.extend({
    failureType: z.enum(["command_failed", "timeout", "other"]),
    exitCode: maybe(z.int()),
    commandIndex: maybe(count),
    ignored: flag,
  }),
  /** The files that come in the agent's first message, or in that of its next task. */
  "codon.attached": ofCodon.extend({ paths: texts }),
  "codon.started": ofCodon.extend({
    codonName: text,
    codonDescription: note,
    sessionId: text,
    previousSessionId: note,
    startTime: text,
    promptMetadata: maybe(promptMetadata),
  }),
  /** One model call. */
  "token.usage": ofCodon.extend({
    ...tokens.shape,
    /** What was paid, so 0 for a replayed call. */
    totalCost: cost,
    /** The answer came from the record. `savedUsd` is what it cost when it was recorded. */
    replayed: maybe(z.object({ savedUsd: cost })),
    /** On an attempt's first paid call, why the step's record had no answer: a phrase to follow "from call 4, ". */
    paidBecause: note,
    /** The price list lacks the model, so `totalCost` rests on a cautious price. */
    estimated: mark,
    modelId: note,
    /** How full the window was, cached input included. */
    contextTokens: maybe(amount),
    contextWindow: maybe(count.min(1)),
  }),
  "codon.extended": ofCodon.extend({
    codonName: text,
    extensionNumber: tally,
    exhaustWithPrompt: text,
    cumulativeTokens: maybe(tokens),
    cumulativeCost: cost,
  }),
  "codon.retrying": ofCodon.extend({ attempt: tally, delayMs: measure, failureReason: maybe(failure) }),
  /** Sent for failures too. `cost` covers every attempt, and leaves out sentinels. */
  "codon.completed": ofWork.extend({
    success: flag,
    status: z.enum(["completed", "truncated", "failed", "cancelled", "skipped", "pending"]),
    exitStatus: maybe(z.object({ type: z.enum(["success", "error", "killed"]), code: maybe(z.int()), signal: note })),
    failureReason: maybe(failure),
    failureIgnored: mark,
    budgetExceeded: maybe(budgetBreach),
    /** The fullest that the context window got, from 0 to 1. */
    peakContextShare: maybe(amount),
  }),
  /** A codon that an earlier run finished and that is not among `run.started`'s, possibly under another iteration's id. */
  "codon.reused": ofWork.extend({
    codonName: text,
    model: text,
    previousCodonId: id,
    /** The run that did the work, and whose run that was, if another execution's. */
    run: maybe(count),
    source: maybe(text),
    finishedAt: text,
    loop: maybe(loopContext),
    status: z.enum(["completed", "truncated", "failed", "skipped"]),
  }),
  /** What the branch gets in place of many `codon.reused`, for codons that the last run had too, under the id `was`. */
  "codons.reused": z.object({ codons: listOf(z.object({ id, was: maybe(id) })) }),
  /** Only in journals before version 3. A codon that was reused, or ran in a parallel loop, was added to the live line with this commit. */
  "codon.merged": ofCodon.extend({ checkpoint: sha, handoffs: listOf(handoff).optional() }),
  /** The run has gone back to before this codon. */
  "codon.undone": ofCodon,
  "task.started": ofCodon.extend({ taskId: id, title: text, attempt: count.catch(1), total: tally }),
  "task.ended": ofCodon.extend({ taskId: id, title: text, status: z.enum(["done", "skipped", "failed"]) }),
  /** Follows the checkpoint that it names, always. */
  "context.reset": ofCodon.extend({
    kind: z.enum(["compact", "clear"]),
    boundary: z.enum(["task", "phase", "window"]),
    checkpoint: text,
    tokensBefore: maybe(amount),
    tokensAfter: maybe(amount),
  }),
  "checkpoint.created": z.object({ codonId: maybe(id), kind: text, sha }),
  "outputs.copied": ofCodon.extend({ paths: texts }),
  /** For a loop's own archive, `codonId` is the loop's id. Paths are relative to `agentRoot`. */
  "archive.completed": ofCodon.extend({ archivedPaths: texts }),
  /** Only journals of version 1 have it. */
  "archive.partial": ofCodon.extend({
    archivedPaths: texts,
    failedPaths: listOf(z.object({ path: z.string(), error: text })),
  }),
  "loop.iteration.completed": z.object({
    loopId: id,
    iteration: count,
    durationMs: measure,
    costUsd: cost,
    tokensUsed: tally,
    isFinal: flag,
    terminationReason: note,
  }),

  "sentinel.loaded": ofSentinel.extend({
    model: text,
    triggerType: text,
    executionStrategy: text,
    conversational: flag,
    source: z.enum(["file", "inline"]),
    sourcePath: note,
  }),
  "sentinel.triggered": ofSentinel.extend({
    triggerNumber: tally,
    strategy: text,
    eventCount: tally,
    queueSize: tally,
  }),
  "sentinel.output": ofSentinel.extend({
    triggerNumber: tally,
    outputType: z.enum(["text", "structured"]).catch("text"),
    content: z.unknown(),
    cost,
    tokens: maybe(z.object({ input: tally, output: tally })),
    eventCount: tally,
  }),
  "sentinel.error": ofSentinel.extend({
    errorType: text,
    message: text,
    retriable: flag,
    consecutiveFailureCount: tally,
  }),
  "sentinel.unloaded": ofSentinel.extend({
    reason: text,
    errorType: note,
    finalCost: cost,
    llmCallCount: tally,
    /** Those of its calls that the record answered. */
    replayed: maybe(z.object({ calls: count, savedUsd: cost })),
  }),

  /** With severity `warning`, advice for a person that does not stop the run. */
  error: z.object({
    message: z.string(),
    fatal: flag,
    severity: z.enum(["fatal", "warning"]).catch("warning"),
    codon: maybe(id),
    code: maybe(
      z.enum([
        "empty-archive",
        "empty-pattern",
        "left-out",
        "withheld",
        "push",
        "isolation",
        "network",
        "handoff",
        "input",
      ]),
    ),
  }),
};

/** These are like a transcript, so they stay on the machine. */
export const PASSING_EVENTS = {
  "rig.output": ofCodon.extend({ stream: z.enum(["stdout", "stderr"]), line: text, commandIndex: tally }),
  /** What the agent is told, with variables filled in: its system prompt once an attempt, and each turn's prompt. */
  "codon.prompted": ofCodon.extend({ role: z.enum(["system", "user"]), text }),
  "assistant.action": ofCodon.extend({
    action: z.enum(["thinking", "message", "tool_use"]),
    content: text,
    toolName: note,
    toolInput: maybe(z.record(z.string(), z.unknown())),
    toolUseId: note,
  }),
  "tool.result": ofCodon.extend({
    toolUseId: text,
    toolName: text,
    result: text,
    truncated: flag,
    originalLength: tally,
    executionTimeMs: measure,
    isError: flag,
  }),
  /** Only sentinels see `content`. */
  "file.updated": z.object({
    path: text,
    filename: text,
    action: z.enum(["created", "modified"]),
    content: note,
    sha256: text,
    bytes: tally,
    source: z.object({ kind: z.enum(["tool_use", "codon-start"]), toolUseId: note }),
  }),
  "filetree.updated": z.object({ tree: z.array(fileNode) }),
  info: z.object({ message: text }),
};

export const EVENTS = { ...LASTING_EVENTS, ...PASSING_EVENTS };

export type EventType = keyof typeof EVENTS;
export type EventData = { [T in EventType]: z.output<(typeof EVENTS)[T]> };
export type HankEvent = { [T in EventType]: { id: string; timestamp: string; type: T; data: EventData[T] } }[EventType];
export type Emit = <T extends EventType>(type: T, data: EventData[T]) => void;

export type NoticeCode = NonNullable<EventData["error"]["code"]>;
export type RunEnd = z.output<typeof runEnd>;
export type OutlineCodon = z.output<typeof outlineCodon>;
export type OutlineLoop = z.output<typeof outlineLoop>;
export type OutlineStep = OutlineCodon | OutlineLoop;
export type LoopContext = z.output<typeof loopContext>;
export type NoAgent = z.output<typeof noAgent>;
export type Handoff = z.output<typeof handoff>;
export type Tokens = z.output<typeof tokens>;
export type Failure = z.output<typeof failure>;
export type BudgetBreach = z.output<typeof budgetBreach>;
export type FileNode = z.output<typeof fileNode>;
export type PromptMetadata = z.output<typeof promptMetadata>;

/** The data of an `error` event that is only advice. */
export function warning(message: string, codon?: string, code?: NoticeCode): EventData["error"] {
  return { message, fatal: false, severity: "warning", codon, code };
}
