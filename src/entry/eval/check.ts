import { existsSync } from "node:fs";
import type { Emit } from "../../base/events.js";
import { removeTree } from "../../base/files/confined-files.js";
import { walk } from "../../base/files/select.js";
import { copyEntries } from "../../base/files/tree-copy.js";
import type { Secrets } from "../../base/gate/secrets.js";
import type { Host } from "../../base/host.js";
import { type Layout, layoutAt } from "../../base/layout.js";
import { codonsOf } from "../../hank/hank.js";
import { missingPrograms } from "../../run/engine/if-until.js";
import { describeCommand } from "../../run/engine/outcome.js";
import type { RunOptions } from "../../run/execution.js";
import { createWorkspace } from "../../workspace/create.js";
import { placeData } from "../../workspace/data-place.js";
import { NotRun } from "./runs.js";
import { type ListedCase, layOver } from "./stage.js";

const DEFAULT_SECONDS = 600;

/**
 * Says why the check fails on what a run left in `layout`, if it does. It runs on a copy in `scratch`, or the next run
 * there would find what it brought and wrote. Throws a `NotRun` if it cannot be run.
 */
export async function runCheck(
  one: ListedCase,
  options: RunOptions & { host: Host; secrets: Secrets },
  layout: Layout,
  scratch: string,
): Promise<string | undefined> {
  const { check, checkSeconds = DEFAULT_SECONDS } = one;
  const codon = codonsOf(options.hank).at(-1);
  if (!check || !codon) return undefined;
  const [from, to] = [placeData(layout, options), placeData(layoutAt(scratch), options)];
  removeTree(scratch);
  try {
    for (const area of ["agentRoot", "dataDir", "archiveDir", "home"] as const)
      if (!existsSync(to[area])) await copyEntries(from[area], walk(from[area]), to[area]);
    await layOver(to.agentRoot, one.files.check);
    const workspace = await createWorkspace({ ...options, layout: to });
    const limit = AbortSignal.timeout(checkSeconds * 1000);
    const signal = AbortSignal.any([options.signal, limit]);
    const lines: string[] = [];
    const emit: Emit = (_, data) => void ("line" in data && lines.push(data.line));
    const failure = await workspace.runCommand({ id: codon.id, codon }, check, { emit, signal });
    // After a `!`, a missing program would even pass. One with a path may be the agent's to write.
    const missing = missingPrograms(check, [...lines, failure?.outputTail].join("\n")).find(
      (one) => !one.includes("/"),
    );
    if (missing) throw new NotRun("fault", `the check needs "${missing}", which was not found`);
    if (failure && !failure.exit && !signal.aborted) throw new NotRun("fault", failure.message);
    if (!failure) return undefined;
    return describeCommand(limit.aborted ? { ...failure, message: `the check took over ${checkSeconds} s` } : failure);
  } finally {
    removeTree(scratch);
  }
}
