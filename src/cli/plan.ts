import { openStore } from "../checkpoint/open.js";
import { realPathOf } from "../files/repository.js";
import { requireGit } from "../git/installed.js";
import type { Host } from "../host.js";
import { layoutAt } from "../layout.js";
import { type PlanView, renderPlan, viewOfPlan } from "../report/plan.js";
import { forecastIterations } from "../run/forecast.js";
import { planRun } from "../run/plan-run.js";
import { UserError } from "../user-error.js";
import { printJson, printLines } from "./print.js";
import { printDiagnostics } from "./run.js";
import { parseRunFlags } from "./run-flags.js";
import { readRequest } from "./run-request.js";
import { RUN_USAGE } from "./usage.js";

export async function plan(args: string[], host: Host): Promise<number> {
  const flags = parseRunFlags("plan", args);
  if (flags.values.help) {
    host.stdout.write(RUN_USAGE);
    return 0;
  }
  const { loaded, valid } = await readRequest(flags, host, false);
  printDiagnostics(loaded, host);
  if (!valid) throw new UserError(`${loaded.result.file} is not valid`);

  requireGit(host.env);
  const layout = layoutAt(realPathOf(valid.execution.dir));
  const store = await openStore({ ...valid.execution, layout, readOnly: true });
  let view: PlanView;
  try {
    const { hank, workspace, startNew } = valid.options;
    const planned = await planRun({ host, layout, store }, valid.options);
    const site = { hank, layout, store, isRepo: workspace === "repo" };
    view = viewOfPlan(hank, planned.reuse, startNew ? new Map() : await forecastIterations(site, planned));
  } finally {
    await store.close();
  }
  if (flags.values.json) printJson(host, view);
  else printLines(host.stdout, renderPlan(view));
  return 0;
}
