import type { InputHashes, Store } from "../checkpoint/store.js";
import type { Host } from "../host.js";
import { fingerprintedVariables } from "../workspace/environment.js";
import { hashInputs } from "../workspace/inputs.js";
import type { Layout } from "../workspace/layout.js";
import type { RunOptions } from "./execution.js";
import { type Fingerprints, fingerprintsOf } from "./fingerprint.js";
import { planReuse, type Reuse } from "./reuse.js";

/** Runs nothing and writes nothing, so `hank plan` and `hank run` give the same answer. */
export async function planRun(
  { host, layout, store }: { host: Host; layout: Layout; store: Store },
  options: Omit<RunOptions, "signal">,
  knownInputs?: InputHashes,
): Promise<{ fingerprints: Fingerprints; reuse: Reuse }> {
  const { hank, rehearse, workspace, passEnv, startNew } = options;
  const inputs = knownInputs ?? (await hashInputs({ ...options, host, layout }));
  const environment = fingerprintedVariables({ host, hank, passEnv });
  const fingerprints = fingerprintsOf({ hank, rehearse, workspace, inputs, environment });
  return { fingerprints, reuse: await planReuse({ hank, store, layout, fingerprints, startNew }) };
}
