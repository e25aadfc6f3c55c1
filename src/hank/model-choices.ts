/** `--model` and the input `model`: a bare model is for every codon, and `ID=MODEL` for one codon or one loop. */
import { someOf } from "../base/format.js";
import { UsageError } from "../base/user-error.js";
import type { Draft, LoadOptions } from "./draft.js";
import { didYouMean, quote } from "./wording.js";

/** Of two choices for the same codons, the later holds. `ID=` leaves the codon its model. */
export function modelChoices(written: string[] = []): Pick<LoadOptions, "model" | "stepModels"> {
  const pairs = written.map((choice) => /^(?:(.*)=)?(.*)$/s.exec(choice)?.map((part) => part?.trim()) ?? []);
  return {
    model: pairs.findLast(([, id]) => id === undefined)?.[2],
    stepModels: new Map(pairs.flatMap(([, id, model = ""]) => (id === undefined ? [] : [[id, model]]))),
  };
}

export function checkModelChoices({ options, loops, codons }: Draft): void {
  const ids = [...codons, ...loops].flatMap(({ id }) => id ?? []);
  for (const [id, model] of options.stepModels ?? []) {
    if (ids.includes(id) || options.isBaseline) continue;
    const remedy = didYouMean(id, ids) ?? `write ID=MODEL, each on its own, with one of ${someOf(ids, 20)}`;
    throw new UsageError(
      `the model ${quote(model)} is for ${quote(id)}, but the hank has no such codon or loop`,
      remedy,
    );
  }
}
