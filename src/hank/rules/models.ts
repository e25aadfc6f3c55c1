import { lookUpModel } from "../catalogue.js";
import type { Finding } from "../diagnostic.js";
import { type Draft, declaredProviders } from "../draft.js";
import { resolveModel } from "../models.js";
import type { Spot } from "../source.js";
import { quote } from "../wording.js";
import { adviseOnModel } from "./model-names.js";

export function* checkModels(draft: Draft): Generator<Finding> {
  for (const { name, origin, at } of draft.globalModels) yield* checkName(name, ` from ${origin}`, at, draft);
  for (const [id, name] of draft.options.stepModels ?? [])
    if (name) yield* checkName(name, ` for ${quote(id)}`, draft.start, draft);
  yield* checkDefinitions(draft);

  // One model for the whole hank replaces the codons' own, which then need not even be there.
  if (draft.globalModels.length > 0 || draft.root.get("overrides").get("model").isDamaged) return;
  for (const { field, label, model: resolved } of draft.codons.filter(({ chosenModel }) => !chosenModel)) {
    const model = field.get("model");
    const hint = 'name one, such as "anthropic/claude-haiku-4-5", or set "overrides.model" for the whole hank';
    if (model.isAbsent || model.value === "") {
      yield { rule: "invalid-field", at: model, message: `${label} has no "model"`, hint };
    } else if (resolved) {
      yield* adviseOnModel(resolved, model, draft);
    } else if (model.value !== undefined) {
      yield* checkName(model.value, "", model, draft);
    }
  }
}

function* checkName(name: string, origin: string, at: Spot, draft: Draft): Generator<Finding> {
  const resolution = resolveModel(name, draft.compat, declaredProviders(draft));
  const subject = `the model ${quote(name)}${origin}`;
  if (!resolution.model) {
    yield { rule: "model-invalid", at, message: `${subject} ${resolution.problem}`, hint: resolution.hint };
    return;
  }
  yield* adviseOnModel(resolution.model, at, draft);
}

function* checkDefinitions({ root, settingsFile }: Draft): Generator<Finding> {
  for (const definition of [...root.get("models").items(), ...(settingsFile?.get("models").items() ?? [])]) {
    const id = definition.get("id");
    if (id.value === undefined || !definition.get("basedOn").isAbsent || !definition.get("limit").isAbsent) continue;
    const slash = id.value.indexOf("/");
    if (lookUpModel(id.value.slice(0, slash), id.value.slice(slash + 1), [])) continue;
    yield {
      rule: "model-definition-incomplete",
      at: id,
      message: `${quote(id.value)} is not in the catalogue, so its context window is unknown`,
      hint: 'add "basedOn" with a model like it, or "limit" with "context" and "output"',
    };
  }
}
