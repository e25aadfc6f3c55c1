import { posix } from "node:path";
import { compilePatterns, isProtected } from "../../base/files/patterns.js";
import { isPrevious, PREVIOUS_DIR } from "../../base/layout.js";
import type { Finding } from "../diagnostic.js";
import type { Draft, DraftCodon } from "../draft.js";
import type { Flow } from "../flow/flow.js";
import { isGlob } from "../flow/pattern-index.js";
import { mentionsOf } from "../flow/usage.js";
import { quote } from "../wording.js";

export function* checkCarry({ sidecar }: Draft, { usages }: Flow): Generator<Finding> {
  const patterns = sidecar?.get("carry").strings() ?? [];
  if (patterns.length === 0) return;
  for (const at of patterns) {
    const path = posix.normalize(at.value);
    if (!isPrevious(path) && !isProtected(path)) continue;
    const hint = `name a file that a codon writes; the next run finds "known.json" as "${PREVIOUS_DIR}/known.json"`;
    yield {
      rule: "carry-invalid",
      at,
      message: `${quote(at.value)} cannot be carried, since no codon writes it`,
      hint,
    };
  }

  // The first run has no such file either, so a mistake here would never show.
  const carried = compilePatterns([patterns.map(({ value }) => value)]);
  for (const usage of usages) {
    const { codon, prompt } = usage;
    const judged = new Set<string>();
    for (const mention of mentionsOf(usage)) {
      const { path, at } = mention;
      const name = path.slice(PREVIOUS_DIR.length + 1);
      if (!isPrevious(path) || !/\.\w+$/.test(name) || isGlob(name) || judged.has(path)) continue;
      const isHidden = prompt.includes(mention) && hides(codon, path);
      if (carried.matches(name) && !isHidden) continue;
      judged.add(path);
      const [cause, hint] = carried.matches(name)
        ? ['its "reads" hides that', `add ${quote(path)} to "reads"`]
        : [`${quote(name)} is not carried`, `add ${quote(name)} to "carry"`];
      yield { rule: "previous-unavailable", at, message: `${codon.label} names ${quote(path)}, but ${cause}`, hint };
    }
  }
}

function hides({ ci, loop }: DraftCodon, path: string): boolean {
  const reads = [ci, loop?.ci].map((options) => options?.get("reads")).find((field) => field && !field.isAbsent);
  if (!reads || ci?.value?.trackReads) return false;
  return !compilePatterns([reads.strings().map(({ value }) => value)]).matches(path);
}
