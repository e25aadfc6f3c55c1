import type { InputHashes, Store } from "../checkpoint/store.js";
import type { Host } from "../host.js";
import type { Layout } from "../layout.js";
import { fingerprintedVariables } from "../sandbox/environment.js";
import { hashInputs } from "../workspace/inputs.js";
import type { RunOptions } from "./execution.js";
import { type Fingerprints, fingerprintsOf } from "./fingerprint.js";
import { checkOwnership } from "./ownership.js";
import { isAsApplied } from "./repository-change.js";
import { planReuse, type Reuse } from "./reuse.js";
import { isExactAt } from "./workspace-mark.js";

export interface RunPlan {
  fingerprints: Fingerprints;
  reuse: Reuse;
}

/** Runs nothing and writes nothing, so `hank plan` and `hank run` give the same answer. */
export async function planRun(
  { host, layout, store }: { host: Host; layout: Layout; store: Store },
  options: Omit<RunOptions, "signal">,
  knownInputs?: InputHashes,
): Promise<RunPlan> {
  const { hank, rehearse, workspace, passEnv, startNew } = options;
  const environment = fingerprintedVariables({ host, hank, passEnv });
  const planWith = async (inputs: InputHashes): Promise<RunPlan> => {
    const fingerprints = fingerprintsOf({ hank, rehearse, workspace, inputs, environment });
    return { fingerprints, reuse: await planReuse({ hank, store, layout, env: host.env, fingerprints, startNew }) };
  };
  const inputs = knownInputs ?? (await hashInputs({ ...options, host, layout }));
  const plan = await planWith(inputs);
  if (!startNew) await checkOwnership(store, options, plan.fingerprints);
  const tip = store.line.at(-1);
  if (!tip || startNew || !plan.reuse.redo || !isAsApplied(layout, inputs)) return plan;

  // The checkout differs only by the last run's own change, which is no reason to make that change again.
  const asBefore = await planWith(await store.readInputs(tip.sha));
  const { next, redo, target } = asBefore.reuse;
  if (!next && !redo && isExactAt(layout, store.line, target, asBefore.fingerprints.files)) return asBefore;
  if (redo?.codonId !== plan.reuse.redo.codonId) plan.reuse.redo.reason += "; the checkout holds the last run's change";
  return plan;
}
