import { realPathOf } from "../../base/files/locations.js";
import { requireGit } from "../../base/git/installed.js";
import type { Host } from "../../base/host.js";
import { layoutAt } from "../../base/layout.js";
import { openOlderFormat } from "../../run/migration/open.js";
import { type PlanSources, type Prepared, prepareRun } from "../../run/prepare.js";
import { learnSecrets } from "../../sandbox/secrets/learn.js";
import { openCheckpoints } from "../../store/checkpoint/open.js";
import { hashInputs } from "../../workspace/inputs.js";
import type { RunRequest } from "./run-request.js";

/** Looks at what a run would find, and changes nothing. */
export async function previewRun<T>(
  { execution, options }: NonNullable<RunRequest["valid"]>,
  host: Host,
  look: (prepared: Prepared, sources: PlanSources) => T | Promise<T>,
): Promise<T> {
  requireGit(host.env);
  const layout = layoutAt(realPathOf(execution.dir));
  const checkpoints = await openCheckpoints({ ...execution, layout, readOnly: true });
  try {
    const { secrets } = execution;
    // Keys hash a secret slowly, so a plan must know the same ones as a run.
    await learnSecrets(secrets, { ...options, host });
    const inputs = await hashInputs({ ...options, host, layout });
    const sources = { ...checkpoints, host, layout, secrets };
    const older = await openOlderFormat(sources, true);
    return await look(await prepareRun({ ...sources, older }, options, inputs), sources);
  } finally {
    await checkpoints.close();
  }
}
