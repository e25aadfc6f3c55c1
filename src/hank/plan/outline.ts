import type { OutlineCodon, OutlineStep } from "../../base/events.js";
import type { Codon, Hank } from "../hank.js";
import { fillParams } from "../placeholders.js";
import { pathsNamedIn } from "./mentions.js";
import { modelShown, rigCommandsOf } from "./place.js";

/** As much of the hank as the views need, so that they can render from the events alone. */
export function outlineOf(hank: Hank): OutlineStep[] {
  return hank.steps.map((step) => {
    if (step.type === "codon") return outlineCodon(step);
    const { id, name, terminateOn, ci, codons } = step;
    const iterations = terminateOn.type === "iterationLimit" && ci.each === undefined ? terminateOn.limit : undefined;
    return {
      type: "loop",
      id,
      name,
      iterations,
      parallel: ci.parallel === true,
      until: ci.until,
      codons: codons.map(outlineCodon),
    };
  });
}

function outlineCodon(codon: Codon): OutlineCodon {
  const { id, name, continuationMode, ci } = codon;
  const mentions = pathsNamedIn(
    [fillParams(codon.prompt, codon.params?.agent), ...rigCommandsOf(codon), ...(ci.attach ?? [])].join("\n"),
  );
  const continues = continuationMode === "continue-previous";
  const { phase, handoff, findings, unreviewed, posts } = ci;
  return {
    type: "codon",
    id,
    name,
    model: modelShown(codon),
    continues,
    phase,
    handoff,
    findings,
    unreviewed,
    posts,
    mentions,
  };
}
