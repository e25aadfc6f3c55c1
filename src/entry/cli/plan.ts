import type { Host } from "../../base/host.js";
import { UserError } from "../../base/user-error.js";
import type { Codon } from "../../hank/hank.js";
import { renderPlan, viewOfPlan } from "../../report/plan.js";
import { openRecord } from "../../run/answers.js";
import { previewRun } from "./preview.js";
import { printHelp, printJson, printLines } from "./print.js";
import { printDiagnostics } from "./run.js";
import { parseRunFlags } from "./run-flags.js";
import { readRequest } from "./run-request.js";
import { RUN_USAGE } from "./usage.js";

export async function plan(args: string[], host: Host): Promise<number> {
  const flags = parseRunFlags("plan", args);
  if (flags.values.help) return printHelp(host.stdout, RUN_USAGE);
  const { loaded, valid } = await readRequest(flags, host, false);
  printDiagnostics(loaded, host);
  if (!valid) throw new UserError(`${loaded.result.file} is not valid`);

  const view = await previewRun(valid, host, async ({ plan, redo, planner, results, decisions }, sources) => {
    const iterations = await planner.forecast(plan);
    const lacking = [...new Set(planner.missing.map(({ path }) => path))];
    const { hank, until, rehearse, startNew } = valid.options;
    const steps = hank.steps.slice(0, until && until.place.stepIndex + 1);
    const record = rehearse ? undefined : await openRecord({ ...sources, warn: () => undefined }, results, startNew);
    const covers = await record?.coverage();
    const hasAnswers = ({ id, ci }: Codon): boolean => ci.reuse !== false && !until?.isOnly && covers?.(id) === true;
    for (const fault of results.otherExecutions.flatMap(({ faults }) => faults))
      printLines(host.stderr, `warning: ${fault}`);
    return viewOfPlan({ ...hank, steps }, { plan, redo, lacking }, iterations, decisions.skips, hasAnswers);
  });
  if (flags.values.json) printJson(host, view);
  else printLines(host.stdout, renderPlan(view));
  return 0;
}
