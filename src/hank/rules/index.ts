import type { Finding, Handoff } from "../diagnostic.js";
import type { Draft } from "../draft.js";
import { checkContinuation } from "./continuation.js";
import { checkEnvironment } from "./environment.js";
import { checkModels } from "./models.js";
import { checkPrompts } from "./prompts.js";
import { checkRigs } from "./rigs.js";
import { checkStructure } from "./structure.js";

export function checkDraft(draft: Draft): { findings: Finding[]; handoffs: Handoff[] } {
  const findings = [
    ...draft.findings,
    ...draft.files.breaches,
    ...checkStructure(draft),
    ...checkPrompts(draft),
    ...checkModels(draft),
    ...checkRigs(draft, () => undefined),
    ...checkContinuation(draft),
    ...checkEnvironment(draft),
  ];
  return { findings, handoffs: [] };
}
