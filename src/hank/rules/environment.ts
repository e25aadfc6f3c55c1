import { delimiter, isAbsolute, join } from "node:path";
import { findRepository, isWithin } from "../../base/files/locations.js";
import { isExecutable } from "../../base/files/programs.js";
import type { Environment } from "../../base/host.js";
import { credentialProblem } from "../access.js";
import type { Finding } from "../diagnostic.js";
import { type Draft, type DraftCodon, ifOf } from "../draft.js";
import type { Flow } from "../flow/flow.js";
import { firstProgramOf } from "../flow/shell.js";
import { quote } from "../wording.js";

export function* checkEnvironment(draft: Draft, flow: Flow): Generator<Finding> {
  const { options, root } = draft;
  if (!options.checkEnv) return;
  const { env } = options;
  for (const at of root.get("requirements").get("env").strings()) {
    const name = at.value.trim();
    if (Object.hasOwn(env, name) && env[name]) continue;
    if (env[`HANKWEAVE_${name}`]) continue;
    const hint = `set ${name} or HANKWEAVE_${name} (in a workflow, under the step's env)`;
    yield { rule: "required-env-missing", at, message: `the required variable ${quote(name)} is not set`, hint };
  }
  for (const at of root.get("requirements").get("tools").strings()) {
    if (isOnPath(at.value.trim(), env)) continue;
    const message = `the required program ${quote(at.value.trim())} is not on PATH`;
    yield { rule: "required-tool-missing", at, message, hint: "install it before the run" };
  }
  yield* checkCommands(draft, flow);
  yield* checkKeys(draft);
}

function* checkKeys({ options, codons, globalModels }: Draft): Generator<Finding> {
  const problemOf = ({ model, field }: DraftCodon): ReturnType<typeof credentialProblem> => {
    const codonEnv = (field.value?.env ?? {}) as Record<string, string>;
    return model && credentialProblem(model, options.env, { kind: "agent", codonEnv });
  };
  // With no key at all, nothing can be spent before an agent turns out to be needed.
  const canWait = codons.every((codon) => ifOf(codon) !== undefined && problemOf(codon));
  // One missing key is one mistake, however many codons need it.
  const reported = new Set<string>();
  for (const codon of codons.filter((one) => ifOf(one) !== false)) {
    const problem = problemOf(codon);
    const hint = problem?.remedy ?? "";
    if (!problem || reported.has(hint)) continue;
    reported.add(hint);
    const at = globalModels[0]?.at ?? codon.field.get("model");
    const later = `the run will fail if the agent of ${codon.label} is to start: ${problem.message}`;
    yield canWait
      ? { rule: "harness-may-be-needed", at, message: later, hint }
      : { rule: "harness-not-ready", at, message: problem.message, hint };
  }
}

/** Only what is sure to fail is refused here. A run finds out the rest when it asks. */
function* checkCommands({ options: { env, cwd } }: Draft, { usages }: Flow): Generator<Finding> {
  let rigsMayInstall = false;
  for (const [index, { codon, rig }] of usages.entries()) {
    rigsMayInstall ||= rig.some(({ opaqueFrom }) => opaqueFrom !== undefined);
    const until = codon === codon.loop?.codons.at(-1) ? codon.loop.ci?.get("until") : undefined;
    for (const at of [codon.ci?.get("if"), until].flatMap((field) => field?.strings() ?? [])) {
      const program = firstProgramOf(at.value);
      const path = codon.field.value?.env?.PATH ?? env.HANKWEAVE_PATH;
      if (!program || rigsMayInstall || path !== undefined || isOnPath(program, env)) continue;
      const rigPaths = usages.slice(0, index + 1).flatMap((one) => one.rig.flatMap(({ mentions }) => mentions));
      if (rigPaths.some((mention) => mention.path.endsWith(program)) || leadsIntoWorkspace(env, cwd)) continue;
      const message = `the command ${quote(program)} of ${quote(at.key)} is not found on PATH`;
      yield { rule: "command-not-found", at, message, hint: "mend its name, or install it before the run" };
    }
  }
}

/** There an agent could put a program on it. */
function leadsIntoWorkspace({ PATH = "" }: Environment, cwd: string): boolean {
  const checkout = findRepository(cwd);
  return PATH.split(delimiter).some((dir) => !isAbsolute(dir) || (checkout !== undefined && isWithin(checkout, dir)));
}

function isOnPath(program: string, env: Environment): boolean {
  const endings = ["", ...(env.PATHEXT?.split(";") ?? [])];
  const dirs = (env.PATH ?? "").split(delimiter).filter(Boolean);
  return dirs.some((dir) => endings.some((ending) => isExecutable(join(dir, program + ending))));
}
