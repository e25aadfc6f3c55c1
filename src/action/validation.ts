import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { redactJson } from "../gate/secrets.js";
import { findHanks } from "../hank/find.js";
import { type LoadedHank, type LoadOptions, loadHank } from "../hank/load.js";
import { ignoreProblem } from "../hank/rules/ignorable.js";
import { renderAnnotations } from "../report/diagnostics/github.js";
import { renderJson } from "../report/diagnostics/json.js";
import { renderSarif } from "../report/diagnostics/sarif.js";
import { renderValidationSummary } from "../report/diagnostics/summary.js";
import { renderDiagnostics, renderText } from "../report/diagnostics/text.js";
import { messageOf, UserError } from "../user-error.js";
import type { Conclusion, Step } from "./step.js";

export async function validateMode(step: Step): Promise<Conclusion> {
  const options = loadOptions(step);
  const files = await findHanks(step.inputs.hank, step.host.cwd);
  const loaded = files.map((file) => loadHank(file, options));
  step.runner.log(renderText(loaded, {}));
  annotate(step, loaded);
  return conclude(step, loaded);
}

/** Validates the hank of a run. An invalid one is reported as `mode: validate` would. */
export function validateForRun(step: Step, path: string, options: Partial<LoadOptions>): LoadedHank {
  const loaded = loadHank(path, { ...loadOptions(step), hasCostCeiling: true, ...options });
  step.runner.log(renderDiagnostics(loaded.result.diagnostics, {}));
  annotate(step, [loaded]);
  if (!loaded.hank) conclude(step, [loaded]);
  return loaded;
}

function loadOptions({ host, inputs }: Step): LoadOptions {
  const { compat, model, strict, ignore } = inputs;
  const problem = ignore.map(ignoreProblem).find(Boolean);
  if (problem) throw new UserError(`input "ignore": ${problem.message}`, problem.hint);
  return { cwd: host.cwd, env: host.env, compat, model, strict, ignore };
}

function annotate({ host, inputs, runner, secrets }: Step, loaded: LoadedHank[]): void {
  const results = loaded.map(({ result }) => redactJson(result, secrets));
  runner.command(renderAnnotations(results.flatMap(({ diagnostics }) => diagnostics)));
  if (inputs["sarif-file"] === undefined) return;
  const file = resolve(host.cwd, inputs["sarif-file"]);
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, renderSarif(results));
  } catch (error) {
    throw new UserError(`input "sarif-file" cannot be written: ${messageOf(error)}`, "name a file, such as hank.sarif");
  }
}

function conclude({ runner, scratchDir, secrets }: Step, loaded: LoadedHank[]): Conclusion {
  const resultFile = join(scratchDir, "validation.json");
  writeFileSync(resultFile, renderJson(loaded.map(({ result }) => redactJson(result, secrets))));
  runner.setOutputs({ "result-file": resultFile });
  runner.summarise(renderValidationSummary(loaded));
  return { status: loaded.every(({ result }) => result.valid) ? "valid" : "invalid" };
}
