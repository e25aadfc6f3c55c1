import type { Harness } from "./harness.js";

/**
 * A provider that answers no call is out of reach or out of money, whatever words it uses. After an earlier codon, the
 * next one shows whether that lasts. After the last there is none, so `onFailure: ignore` must not end the run green.
 */
export function requiringAnAnswer(lastCodonId: string | undefined): (harness: Harness) => Harness {
  const answered = new Set<string>();
  return (harness) => ({
    ...harness,
    async run(turn) {
      const { id, codon } = turn.run;
      const result = await harness.run({
        ...turn,
        onEvent(event) {
          if (event.type === "usage" && event.outputTokens > 0) answered.add(id);
          turn.onEvent(event);
        },
      });
      if (result.ending !== "failed" || codon.id !== lastCodonId || answered.has(id)) return result;
      return codon.onFailure === "ignore" ? { ...result, failure: { ...result.failure, fatal: true } } : result;
    },
  });
}
