import type { Finding } from "../diagnostic.js";
import { continues, type Draft, type DraftCodon, lastCodonOf } from "../draft.js";

const makeFresh = ({ label }: DraftCodon): string => `start ${label} fresh and hand over through a file`;

export function* checkContinuation({ codons }: Draft): Generator<Finding> {
  for (const codon of codons) {
    const { field, label, loop } = codon;
    const at = field.get("continuationMode");
    if (loop?.endsOnContext && at.value === "fresh") {
      yield {
        rule: "fresh-in-context-loop",
        at,
        message: `${label} is "fresh", so the context never builds up and the contextExceeded loop ${loop.label} never ends`,
        hint: 'write "continue-previous", or end the loop with an "iterationLimit"',
        related: { at: loop.field.get("terminateOn").get("type"), message: "the loop ends when the context is full" },
      };
    }
    if (!continues(codon)) continue;
    if (!loop && field.key === 0) {
      const message = `${label} is "continue-previous", but nothing comes before it`;
      yield { rule: "continue-first-codon", at, message, hint: 'write "fresh": it starts a new conversation anyway' };
    }
    // As in Hankweave, the first codon of a loop is compared with nothing, and later ones only by model.
    const previous = lastCodonOf(codon.previous);
    if (!previous) continue;
    const errors = [...(loop ? [] : afterFullContext(codon, previous)), ...modelMismatch(codon, previous)];
    yield* errors.length > 0 || loop ? errors : advice(codon, previous);
  }
}

function* afterFullContext(codon: DraftCodon, previous: DraftCodon): Generator<Finding> {
  const at = codon.field.get("continuationMode");
  const exhaust = previous.field.get("exhaustWithPrompt");
  if (previous.loop?.endsOnContext) {
    yield {
      rule: "continue-after-context-loop",
      at,
      message: `${codon.label} continues the loop ${previous.loop.label}, which ends only when the context is full`,
      hint: makeFresh(codon),
      related: { at: previous.loop.field.get("terminateOn").get("type"), message: "the context is filled here" },
    };
  } else if (exhaust.value) {
    yield {
      rule: "continue-after-exhaust",
      at,
      message: `${codon.label} continues ${previous.label}, whose "exhaustWithPrompt" leaves the context full`,
      hint: makeFresh(codon),
      related: { at: exhaust.name, message: "the context is filled here" },
    };
  }
}

/** A conversation belongs to one model, so only that model can continue it. */
function* modelMismatch(codon: DraftCodon, previous: DraftCodon): Generator<Finding> {
  if (!codon.model || !previous.model || codon.model.id === previous.model.id) return;
  yield {
    rule: "continue-model-mismatch",
    at: codon.field.get("model"),
    message: `${codon.label} runs on ${codon.model.id} but continues ${previous.label}, which runs on ${previous.model.id}`,
    hint: `use the same model, or ${makeFresh(codon)}`,
    related: { at: previous.field.get("model"), message: "the conversation's model" },
  };
}

function* advice(codon: DraftCodon, previous: DraftCodon): Generator<Finding> {
  const at = codon.field.get("continuationMode");
  const [checkpointed, onFailure] = [previous.field.get("checkpointedFiles"), previous.field.get("onFailure")];
  if (checkpointed.isAbsent || checkpointed.value?.length === 0) {
    yield {
      rule: "continue-without-checkpoint",
      at,
      message: `${codon.label} continues ${previous.label}, which checkpoints no files`,
      hint: `list what ${previous.label} writes in its "checkpointedFiles", so that a rollback restores it`,
      related: { at: previous.field.get("id"), message: "this codon has no checkpointedFiles" },
    };
  }
  if (!previous.loop && onFailure.value === "ignore") {
    yield {
      rule: "continue-after-ignore",
      at,
      message: `${codon.label} continues ${previous.label}, which may fail and leave no conversation`,
      hint: makeFresh(codon),
      related: { at: onFailure, message: "its failure is ignored" },
    };
  }
}
