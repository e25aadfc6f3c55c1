import { existsSync } from "node:fs";
import { removeTree } from "../../base/files/confined-files.js";
import { walk } from "../../base/files/select.js";
import { copyEntries } from "../../base/files/tree-copy.js";
import type { Secrets } from "../../base/gate/secrets.js";
import type { Host } from "../../base/host.js";
import { type Layout, layoutAt } from "../../base/layout.js";
import { codonsOf } from "../../hank/hank.js";
import { describeCommand } from "../../run/engine/outcome.js";
import type { RunOptions } from "../../run/execution.js";
import { createWorkspace } from "../../workspace/create.js";
import { placeData } from "../../workspace/data-place.js";
import { type ListedCase, layOver } from "./stage.js";

const DEFAULT_SECONDS = 600;

/**
 * Says why the check fails on what a run left in `layout`, if it does. It runs on a copy in `scratch`, or the next run
 * there would find what it brought and wrote.
 */
export async function runCheck(
  one: ListedCase,
  options: RunOptions & { host: Host; secrets: Secrets },
  layout: Layout,
  scratch: string,
): Promise<string | undefined> {
  const codon = codonsOf(options.hank).at(-1);
  if (!one.check || !codon) return undefined;
  const [from, to] = [placeData(layout, options), placeData(layoutAt(scratch), options)];
  removeTree(scratch);
  try {
    for (const area of ["agentRoot", "dataDir", "archiveDir", "home"] as const)
      if (!existsSync(to[area])) await copyEntries(from[area], walk(from[area]), to[area]);
    await layOver(to.agentRoot, one.files.check);
    const workspace = await createWorkspace({ ...options, layout: to });
    const { checkSeconds = DEFAULT_SECONDS } = one;
    const limit = AbortSignal.timeout(checkSeconds * 1000);
    const signal = AbortSignal.any([options.signal, limit]);
    const failure = await workspace.runCommand({ id: codon.id, codon }, one.check, { emit: () => undefined, signal });
    if (!failure) return undefined;
    return describeCommand(limit.aborted ? { ...failure, message: `the check took over ${checkSeconds} s` } : failure);
  } finally {
    removeTree(scratch);
  }
}
