import type { Finding } from "../diagnostic.js";
import type { Draft } from "../draft.js";
import { PARAM_NAME, problemWith, variableOf } from "../params.js";
import { quote } from "../wording.js";

export function* checkParams({ sidecar }: Draft): Generator<Finding> {
  const rule = "param-invalid";
  const byVariable = new Map<string, string>();
  for (const param of sidecar?.get("params").entries() ?? []) {
    const name = String(param.key);
    const twin = byVariable.get(variableOf(name));
    byVariable.set(variableOf(name), name);
    if (!new RegExp(`^${PARAM_NAME}$`).test(name)) {
      const hint = 'begin it with a letter, and use only letters, digits, "-" and "_"';
      yield { rule, at: param.name, message: `${quote(name)} cannot be the name of a parameter`, hint };
    } else if (twin !== undefined) {
      const message = `commands would get both ${quote(twin)} and ${quote(name)} as ${variableOf(name)}`;
      yield { rule, at: param.name, message, hint: "rename one of them" };
    }
    const at = param.get("default");
    const isSound = at.value !== undefined && !param.value?.choices?.includes(undefined);
    const problem = isSound && problemWith(String(at.value), param.valid);
    if (problem) yield { rule, at, message: `the default of ${quote(name)} ${problem.message}`, hint: problem.remedy };
  }
}
