/** A run's part in keeping the record of answers. */

import { AnswerRecord, type RecordParts } from "../store/answers/record.js";
import { Catalogue } from "../store/results/catalogue.js";
import type { Cursor } from "../store/results/cursor.js";
import type { Results } from "../store/results/results.js";
import type { Engine } from "./engine/engine.js";

/** With the push after it, this puts an answer on the branch within 30 seconds. */
const SAVE_EVERY_MS = 20_000;

/** A run that starts new has read no results, but must still learn what a killed run had spent. */
export async function openRecord(
  parts: Omit<RecordParts, "sources">,
  results: Results,
  startNew: boolean,
): Promise<AnswerRecord> {
  const catalogue = startNew ? await Catalogue.of(parts.store) : results.catalogue;
  return new AnswerRecord({ ...parts, sources: results.otherExecutions }, catalogue, startNew);
}

/** Does `work`, and meanwhile commits and pushes the answers that no checkpoint has taken along. */
export async function whileSaving<T>(
  record: AnswerRecord | undefined,
  { recorder, clock }: Pick<Engine, "recorder" | "clock">,
  work: () => Promise<T>,
): Promise<T> {
  if (!record) return work();
  const save = (): void => {
    cancel = clock.after(SAVE_EVERY_MS, save);
    if (!record.hasUnsaved) return;
    // Whatever keeps this from being committed will fail the step's own checkpoint too.
    recorder
      .note({ kind: "answers", title: "the answers so far" })
      .then(() => recorder.push())
      .catch(() => undefined);
  };
  let cancel = clock.after(SAVE_EVERY_MS, save);
  try {
    return await work();
  } finally {
    cancel();
  }
}

export function recordingsBehind({ steps }: Pick<Cursor, "steps">): string[] {
  return steps.flatMap(({ result }) => result.recordings ?? []);
}
