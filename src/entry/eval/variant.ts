/** One column of an eval: a version of the hank, as each case's parameters make it. */

import { digest, slowDigest } from "../../base/digest.js";
import { isWithin, realPathOf } from "../../base/files/locations.js";
import type { Secrets } from "../../base/gate/secrets.js";
import type { Host } from "../../base/host.js";
import { UsageError, UserError } from "../../base/user-error.js";
import type { Case } from "../../hank/cases.js";
import { type Codon, codonsOf, type Hank, type Step } from "../../hank/hank.js";
import { type LoadedHank, type LoadOptions, loadHank } from "../../hank/load.js";
import { withRequired } from "../../hank/required-variables.js";
import { renderDiagnostics } from "../../report/diagnostics/text.js";
import type { RunOptions } from "../../run/execution.js";
import { passedByKind } from "../../sandbox/environment.js";
import { conditionsFrom } from "../../store/results/conditions.js";
import { definitionsOf } from "../../store/results/key.js";
import { inputsOf } from "../../workspace/inputs.js";

export interface Variant {
  name: string;
  path: string;
  load: LoadOptions;
  /** For a baseline from another commit. */
  formerCases?: FormerCases;
}

export interface FormerCases {
  cases: Case[];
  /** The real path that stands for the repository's root. */
  root: string;
}

/** What every run of an eval has in common. */
export type RunSettings = Pick<
  RunOptions,
  "rehearse" | "workspace" | "isolation" | "network" | "settings" | "passEnv" | "passFiles" | "writable"
>;

export interface LoadedVariant {
  hank: Hank;
  hankPath: string;
  passEnv: string[];
  /** For each step, a hash of all that the hank says up to its end. */
  prefixes: string[];
}

export interface VariantContext {
  host: Host;
  secrets: Secrets;
  settings: RunSettings;
  /** The real paths that no agent may see. */
  hidden: string[];
  say(text: string): void;
}

/** Returns the way to get the variant's hank for a case. That refuses a hank which the case could not score. */
export function loaderOf(variant: Variant, context: VariantContext): (one: Case) => Promise<LoadedVariant> {
  const known = new Map<string, Promise<LoadedVariant>>();
  return async (one) => {
    const params = JSON.stringify(one.params);
    const loading = known.get(params) ?? load(variant, one, context, known.size === 0);
    known.set(params, loading);
    const loaded = await loading;
    const codons = codonsOf(loaded.hank);
    if (one.findings && !codons.some(({ ci }) => ci.findings)) {
      const message = `the case ${one.name} expects findings, but the hank (${variant.name}) reports none`;
      throw new UsageError(message, 'name a file of them with "findings" in its sidecar');
    }
    const waiting = one.approve ? undefined : codons.find(({ ci }) => ci.approval);
    if (!waiting) return { ...loaded, hank: withoutApprovals(loaded.hank) };
    const message = `"${waiting.id}" would wait for a person's approval in the case ${one.name}`;
    throw new UsageError(message, 'if the codons after it may run unasked, add "approve": true to the case');
  };
}

async function load(variant: Variant, one: Case, context: VariantContext, warns: boolean): Promise<LoadedVariant> {
  const { hank, result } = loadFor(variant, one);
  if (warns || !hank) context.say(renderDiagnostics(result.diagnostics));
  if (!hank) throw new UserError(`${result.file} (${variant.name}) cannot be run, so nothing was spent`);
  const named = hank.ownPaths.find((path) => context.hidden.some((dir) => isWithin(dir, realPathOf(path))));
  if (named) {
    const message = `the hank's own ${named} lies among the cases, which its agents must not see`;
    throw new UsageError(message, "give the cases a directory of their own");
  }
  // A hank comes with the pull request, so in a workflow only that may say which variables it gets.
  const { settings, host } = context;
  const passEnv = settings.settings === "input" ? settings.passEnv : withRequired(hank, settings.passEnv, host.env);
  return { hank, hankPath: result.file, passEnv, prefixes: await prefixesOf(hank, passEnv, context) };
}

function loadFor({ name, path, load }: Variant, one: Case): LoadedHank {
  try {
    return loadHank(path, { ...load, params: { ...load.params, ...one.params } });
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(`in the case ${one.name} (${name}), ${error.message}`, error.remedy);
  }
}

/** They cover more than keys do: retries and limits change how often a sample passes, and conditions may. */
async function prefixesOf(
  hank: Hank,
  passEnv: string[],
  { host, secrets, settings }: VariantContext,
): Promise<string[]> {
  const { values: environment, credentials } = passedByKind({ host, hank, passEnv });
  const inputs = inputsOf({}, { behind: new Map(), own: new Set(), beside: [] });
  const { codons: keys } = definitionsOf({ ...settings, hank, inputs, environment }, secrets);
  const path = environment.PATH ?? host.env.PATH;
  const conditionsOf = conditionsFrom({ inputs, credentials, path, hashIgnored: () => undefined });
  const portable = (value: unknown): string => JSON.stringify(value).replaceAll(hank.dir, "");

  const prefixes: string[] = [];
  let sofar = portable([hank.budget, hank.context, hank.carry, hank.models, hank.settings.ignoreRigFailures]);
  for (const step of hank.steps) {
    const codons = codonsOf({ steps: [step] });
    sofar = digest([
      sofar,
      portable([step, ...codons].map(withoutLabels)),
      codons.map(({ id }) => keys[id]),
      await Promise.all(codons.map(conditionsOf)),
    ]);
    // It goes on the branch, and a rig may copy a file with a password.
    prefixes.push(slowDigest(sofar));
  }
  return prefixes;
}

/** Only the step's own fields: a parameter, too, may be called "name". */
function withoutLabels(step: Step): object {
  return { ...step, name: undefined, description: undefined, promptFiles: undefined, codons: undefined };
}

function withoutApprovals(hank: Hank): Hank {
  const unasked = (codon: Codon): Codon => ({ ...codon, ci: { ...codon.ci, approval: undefined } });
  const steps = hank.steps.map((step) =>
    step.type === "loop" ? { ...step, codons: step.codons.map(unasked) } : unasked(step),
  );
  return { ...hank, steps };
}
