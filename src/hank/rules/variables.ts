import type { Finding } from "../diagnostic.js";
import type { Text } from "../document.js";
import type { Draft, DraftCodon } from "../draft.js";
import { VARIABLE } from "../prompts.js";

/** Template variables are filled in only in prompts. Anywhere else they stay as written, which cannot be meant. */
export function* checkUnfilledVariables({ codons }: Draft): Generator<Finding> {
  for (const text of codons.flatMap(literalTexts)) {
    for (const { 0: written, 1: name, index } of text.value.matchAll(VARIABLE)) {
      yield {
        rule: "variable-not-filled",
        at: text.part(index, written.length),
        message: `${written} is filled in only in prompts, and stays as written here`,
        hint: `commands and patterns start in the workspace, so write ${name === "DATA_DIR" ? "read_only_data_source" : '"."'}`,
      };
    }
  }
}

function literalTexts({ field, ci }: DraftCodon): Text[] {
  const outputs = field.get("outputFiles").items();
  const rig = field.get("rigSetup").items();
  const beforeCopy = outputs.flatMap((group) => group.get("beforeCopy").items());
  return [
    ...rig.map((operation) => operation.get("command").get("run")),
    ...beforeCopy.map((operation) => operation.get("command").get("run")),
    ...rig.map((operation) => operation.get("copy").get("to")),
    ...outputs.map((group) => group.get("copy")),
    ...field.get("env").entries(),
    field.get("checkpointedFiles"),
    field.get("archiveOnSuccess"),
    ...(ci ? [ci.get("handoff"), ci.get("reads"), ci.get("tasks").get("file"), ci.get("tasks").get("verify")] : []),
    ...(ci ? [ci.get("expects").get("files"), ci.get("expects").get("verify")] : []),
  ].flatMap((value) => value.strings());
}
