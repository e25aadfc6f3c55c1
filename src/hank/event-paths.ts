const SENTINEL = "sentinelId codonId";

/**
 * The event types that a trigger may name, and the paths in their data that a condition may test. With no paths, the
 * payload is not fixed and any path passes.
 */
export const EVENT_PATHS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    "assistant.action": "codonId action content toolName toolInput toolUseId",
    "tool.result": "codonId toolUseId toolName result truncated originalLength executionTimeMs isError",
    "file.updated": "path filename action content sha256 bytes source source.kind source.toolUseId",
    "filetree.updated": "tree",
    "codon.started": `codonId codonName codonDescription sessionId previousSessionId startTime promptMetadata
      promptMetadata.name promptMetadata.description promptMetadata.tags promptMetadata.version promptMetadata.author`,
    "codon.completed": `codonId success cost duration exitStatus exitStatus.type exitStatus.code exitStatus.signal
      failureReason failureReason.type failureReason.retriable failureReason.message failureReason.sentinelRefs
      failureReason.retryAfterMs failureIgnored budgetExceeded budgetExceeded.currency budgetExceeded.limit
      budgetExceeded.used`,
    "codon.extended": `codonId codonName extensionNumber exhaustWithPrompt cumulativeCost cumulativeTokens
      cumulativeTokens.inputTokens cumulativeTokens.outputTokens cumulativeTokens.cacheCreationTokens
      cumulativeTokens.cacheReadTokens`,
    "token.usage": "codonId inputTokens outputTokens cacheCreationTokens cacheReadTokens totalCost modelId modelUsage",
    "rig.setup.completed": "codonId rigType commandCount durationMs createdCheckpoint",
    "rig.setup.failed": "codonId failureType exitCode commandIndex ignored",
    "rig.output": "codonId stream line commandIndex",
    "loop.iteration.completed": "loopId iteration durationMs costUsd tokensUsed isFinal terminationReason",
    error: "message codon fatal severity context code",
    info: "message",
    "server.idle": "reason message",
    "incomplete.codon": "codonId codonName message",
    "archive.completed": "codonId archivedPaths",
    "archive.partial": "codonId archivedPaths failedPaths",
    "sentinel.loaded": `${SENTINEL} model triggerType executionStrategy conversational source sourcePath`,
    "sentinel.unloaded": `${SENTINEL} reason errorType finalCost llmCallCount`,
    "sentinel.error": `${SENTINEL} errorType message retriable consecutiveFailureCount`,
    "sentinel.output": `${SENTINEL} triggerNumber outputType content cost tokens tokens.input tokens.output eventCount`,
    "sentinel.triggered": `${SENTINEL} triggerNumber strategy eventCount queueSize`,
    "server.ready": "",
    "state.snapshot": "",
    "state.transition": "",
    "checkpoint.list": "",
    "budget.summary": "",
    pong: "",
    "history.batch": "",
    "rollback.started": "",
    "rollback.progress": "",
    "rollback.codonCheckpoint": "",
    "rollback.rigCleanup": "",
    "rollback.archiveRestore": "",
    "rollback.completed": "",
    "*": "",
  }),
);
