import type { Host } from "../../base/host.js";
import { UsageError } from "../../base/user-error.js";
import { findHanks } from "../../hank/find.js";
import { FORMAT_VERSIONS } from "../../hank/hank.js";
import type { LoadedHank } from "../../hank/load.js";
import { loadHanks } from "../../hank/locate.js";
import { modelChoices } from "../../hank/model-choices.js";
import { assignmentsIn } from "../../hank/params.js";
import { ignoreProblem } from "../../hank/rules/ignorable.js";
import { renderAnnotations } from "../../report/diagnostics/github.js";
import { renderJson } from "../../report/diagnostics/json.js";
import { renderSarif } from "../../report/diagnostics/sarif.js";
import { renderText } from "../../report/diagnostics/text.js";
import { errorsFirst } from "../../report/diagnostics/totals.js";
import { listed, oneOf, parse } from "./arguments.js";
import { printHelp } from "./print.js";

const USAGE = `Usage: hank validate [PATH...] [options]

Checks hank files. A directory is searched (default: .), and '!glob' excludes.
An address such as github:OWNER/REPO#REF:PATH is fetched.

  --format FORMAT   text (default), json, github or sarif
  --strict          Fail on warnings too
  --ignore RULE     Leave out a warning; repeat it, or separate ids with commas
  --check-env       Also check required parameters, variables, programs and model credentials
  -m, --model M     Check the hank as if every codon ran on M, or with ID=M only that one
  --set NAME=VALUE  Check this value of a parameter too; repeatable
  --compat VERSION  0.9, 0.11 or 0.13 (default: what the hank's $schema says, or 0.11)
`;

const OPTIONS = {
  format: { type: "string", default: "text" },
  strict: { type: "boolean" },
  ignore: { type: "string", multiple: true },
  "check-env": { type: "boolean" },
  model: { type: "string", short: "m", multiple: true },
  set: { type: "string", multiple: true },
  compat: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

const FORMATS = {
  text: (loaded, { env, stdout }) =>
    renderText(loaded, { color: stdout.isTTY && !env.NO_COLOR && env.TERM !== "dumb" }),
  json: (loaded) => renderJson(loaded.map(({ result }) => result)),
  github: (loaded) => renderAnnotations(errorsFirst(loaded.flatMap(({ result }) => result.diagnostics))),
  sarif: (loaded) => renderSarif(loaded.map(({ result }) => result)),
} satisfies Record<string, (loaded: LoadedHank[], host: Host) => string>;

export async function validate(args: string[], host: Host): Promise<number> {
  const { values, positionals } = parse("validate", args, OPTIONS);
  if (values.help) return printHelp(host.stdout, USAGE);
  const format = oneOf("--format", values.format, Object.keys(FORMATS) as (keyof typeof FORMATS)[]);
  const compat = values.compat === undefined ? undefined : oneOf("--compat", values.compat, FORMAT_VERSIONS);
  const ignore = listed(values.ignore);
  for (const id of ignore) {
    const problem = ignoreProblem(id);
    if (problem) throw new UsageError(`--ignore: ${problem.message}`, problem.hint);
  }

  const { cwd, env, bundleDir } = host;
  const options = {
    cwd,
    env,
    bundleDir,
    compat,
    ignore,
    strict: values.strict,
    checkEnv: values["check-env"],
    ...modelChoices(values.model),
    params: assignmentsIn(values.set ?? []),
    mayLackParams: !values["check-env"],
  };
  const loaded = await loadHanks(await findHanks(positionals, cwd), options, { env });
  host.stdout.write(FORMATS[format](loaded, host));
  return loaded.every(({ result }) => result.valid) ? 0 : 1;
}
