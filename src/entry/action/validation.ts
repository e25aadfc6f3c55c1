import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { isWithin, realPathOf } from "../../base/files/locations.js";
import { oneLine } from "../../base/gate/log.js";
import { redactJson } from "../../base/gate/secrets.js";
import { messageOf, UserError } from "../../base/user-error.js";
import { findHanks, hankFileAt } from "../../hank/find.js";
import { type LoadedHank, type LoadOptions, loadHank } from "../../hank/load.js";
import { type HankFetching, loadHanks } from "../../hank/locate.js";
import { modelChoices } from "../../hank/model-choices.js";
import { sidecarOf } from "../../hank/read-draft.js";
import { ignoreProblem } from "../../hank/rules/ignorable.js";
import { columnsOf } from "../../report/diagnostics/github.js";
import { renderJson } from "../../report/diagnostics/json.js";
import { renderSarif } from "../../report/diagnostics/sarif.js";
import { renderValidationSummary } from "../../report/diagnostics/summary.js";
import { renderDiagnostics, renderText } from "../../report/diagnostics/text.js";
import type { ActionStep, Conclusion } from "./step.js";

export async function validateMode(step: ActionStep): Promise<Conclusion> {
  const options = { ...loadOptions(step), mayLackParams: true };
  const files = await findHanks(step.inputs.hank, step.host.cwd);
  refuseStrayLinks(step, files);
  const loaded = await loadHanks(files, options, fetchOptions(step));
  step.runner.log(renderText(loaded, {}));
  annotate(step, loaded);
  return conclude(step, loaded);
}

/** Validates the hank of a run. An invalid one is reported as `mode: validate` would. */
export function validateForRun(step: ActionStep, path: string, options: Partial<LoadOptions>): LoadedHank {
  refuseStrayLinks(step, [hankFileAt(path, options.cwd ?? step.host.cwd)]);
  const loaded = loadHank(path, { ...loadOptions(step), hasCostCeiling: true, ...options });
  step.runner.log(renderDiagnostics(loaded.result.diagnostics, {}));
  annotate(step, [loaded]);
  if (!loaded.hank) conclude(step, [loaded]);
  return loaded;
}

/** The checkout may be an outsider's commit. A diagnostic quotes the file that it is about, and the SARIF file is written. */
function refuseStrayLinks({ host: { cwd }, inputs }: ActionStep, hankFiles: string[]): void {
  const checkout = realPathOf(cwd);
  const named = [
    ...hankFiles.flatMap((file) => [file, sidecarOf(file)]),
    "hankweave.json",
    inputs["sarif-file"] ?? ".",
  ];
  for (const path of named.map((name) => resolve(cwd, name)).filter((path) => isWithin(cwd, path))) {
    const real = realPathOf(path);
    if (isWithin(checkout, real) && !isWithin(join(checkout, ".git"), real)) continue;
    throw new UserError(
      `${relative(cwd, path)} leads through a link to a place outside the repository's files`,
      "replace the link with a copy, or give the input the real path",
    );
  }
}

export function fetchOptions({ host, inputs, scratchDir }: ActionStep): HankFetching {
  return { env: host.env, token: inputs["github-token"], dir: scratchDir };
}

export function loadOptions({ host, inputs }: ActionStep): LoadOptions {
  const { compat, model, strict, ignore, instructions, params } = inputs;
  const problem = ignore.map(ignoreProblem).find(Boolean);
  if (problem) throw new UserError(`input "ignore": ${problem.message}`, problem.hint);
  const { cwd, env, bundleDir } = host;
  return { cwd, env, bundleDir, compat, strict, ignore, instructions, params, ...modelChoices(model) };
}

function annotate({ host, inputs, runner, secrets }: ActionStep, loaded: LoadedHank[]): void {
  const results = loaded.map(({ result }) => redactJson(result, secrets));
  for (const diagnostic of results.flatMap(({ diagnostics }) => diagnostics)) {
    const { severity, rule, message, hint, file, line, endLine } = diagnostic;
    const place = { path: file, line, endLine, ...columnsOf(diagnostic) };
    runner.annotate(severity, { ...place, title: rule, message: oneLine(message), remedy: oneLine(hint) });
  }
  if (inputs["sarif-file"] === undefined) return;
  const file = resolve(host.cwd, inputs["sarif-file"]);
  try {
    mkdirSync(dirname(file), { recursive: true });
    // A link to a file that does not exist yet has no real path to check.
    rmSync(file, { force: true });
    writeFileSync(file, renderSarif(results));
  } catch (error) {
    throw new UserError(`input "sarif-file" cannot be written: ${messageOf(error)}`, "name a file, such as hank.sarif");
  }
}

function conclude({ runner, scratchDir, secrets }: ActionStep, loaded: LoadedHank[]): Conclusion {
  const resultFile = join(scratchDir, "validation.json");
  writeFileSync(resultFile, renderJson(loaded.map(({ result }) => redactJson(result, secrets))));
  runner.setOutputs({ "result-file": resultFile });
  runner.summarise(renderValidationSummary(loaded));
  return { status: loaded.every(({ result }) => result.valid) ? "valid" : "invalid" };
}
