import { join, relative, resolve } from "node:path";
import { findRepository, gitDirsOf, realPathOf } from "../../base/files/locations.js";
import { repositoryGit } from "../../base/files/repository.js";
import { secretValues } from "../../base/gate/secret-values.js";
import { createSecrets } from "../../base/gate/secrets.js";
import { gitText, ifGitFails } from "../../base/git/git.js";
import { requireGit } from "../../base/git/installed.js";
import type { Host } from "../../base/host.js";
import { UsageError } from "../../base/user-error.js";
import { isBuiltin } from "../../hank/builtin.js";
import { readCases } from "../../hank/cases.js";
import { hankFileAt } from "../../hank/find.js";
import { FORMAT_VERSIONS } from "../../hank/hank.js";
import type { LoadOptions } from "../../hank/load.js";
import { type LocatedHank, locateHank } from "../../hank/locate.js";
import { modelChoices } from "../../hank/model-choices.js";
import { assignmentsIn } from "../../hank/params.js";
import { quote } from "../../hank/wording.js";
import { renderEvalText } from "../../report/eval/text.js";
import { howToGoOn } from "../../report/eval/wording.js";
import { catchSignals } from "../../run/signals.js";
import { hankPathOf } from "../../workspace/slug.js";
import { evalSlug, evaluate } from "../eval/evaluate.js";
import { exportFormerCases, exportVariant } from "../eval/export.js";
import type { Variant } from "../eval/variant.js";
import { noMoreThan, oneOf, type Parsed, parse, positive } from "./arguments.js";
import { printHelp, printJson, printLines } from "./print.js";
import { RUN_OPTIONS as RUN, refuseEmpty } from "./run-flags.js";
import { commonSettings } from "./run-request.js";
import { EVAL_USAGE } from "./usage.js";

const AS_FOR_RUN = [
  ...["rehearse", "instructions", "set", "key", "compat", "start-new", "max-cost", "max-time", "jobs", "json", "help"],
  ...["workspace", "pass-env", "pass-file", "isolation", "network", "writable"],
] as const;

export const EVAL_OPTIONS = {
  ...(Object.fromEntries(AS_FOR_RUN.map((name) => [name, RUN[name]])) as Pick<typeof RUN, (typeof AS_FOR_RUN)[number]>),
  cases: { type: "string" },
  repeat: { type: "string" },
  against: { type: "string" },
  model: { type: "string", short: "m", multiple: true },
  "min-pass-rate": { type: "string" },
  "fail-on-regression": { type: "boolean" },
} as const;

type EvalFlags = Parsed<typeof EVAL_OPTIONS>["values"];

export async function evalCommand(args: string[], host: Host): Promise<number> {
  const { values, positionals } = parse("eval", args, EVAL_OPTIONS);
  if (values.help) return printHelp(host.stdout, EVAL_USAGE);
  refuseEmpty(values);
  noMoreThan(1, positionals, "eval");
  const { cwd, env } = host;
  const { cases, against, model, key, rehearse = false, "fail-on-regression": failOnRegression = false } = values;
  if (!cases) throw new UsageError("an eval needs cases", "name their directory with --cases");
  if (failOnRegression && !against && !model)
    throw new UsageError("--fail-on-regression needs something to compare with", "add --against REF, or --model M");
  const { maxCostUsd, maxTimeSeconds, jobs, ...settings } = commonSettings(values, cwd);
  const gates = { minPassRate: rateIn(values["min-pass-rate"]), failOnRegression };
  const repeat = positive("--repeat", values.repeat, { whole: true }) ?? 1;
  const named = hankFileAt(positionals[0] ?? ".", cwd);
  const located = await locateHank(named, { env });
  const hankPath = hankPathOf(named, located.origin, cwd);
  requireGit(env);

  const output = values.json ? host.stderr : host.stdout;
  const interruption = catchSignals();
  try {
    const { result, reportDir } = await evaluate({
      ...{ host, hankPath, repeat, jobs, gates, slug: evalSlug(hankPath, key, rehearse) },
      secrets: createSecrets(secretValues({ GITHUB_TOKEN: env.GITHUB_TOKEN, GH_TOKEN: env.GH_TOKEN })),
      variants: (dir) => variantsOf(named, located, values, host, dir),
      cases: readCases(cases, cwd),
      casesFrom: cwd,
      casesAt: [resolve(cwd, cases)],
      startNew: values["start-new"] ?? false,
      settings: { ...settings, rehearse },
      limits: { maxCostUsd, maxTimeSeconds, signal: interruption.signal },
      say: (text) => text && printLines(output, text),
    });
    printLines(output, "", renderEvalText(result), "", `Report  ${relative(cwd, join(reportDir, "report.html"))}`);
    if (result.message) printLines(host.stderr, `error: ${result.message}`);
    const again = values["start-new"] ? "the same command without --start-new" : "the same command";
    if (result.status !== "completed")
      printLines(host.stderr, `hint: ${howToGoOn(result, again)} goes on, and pays for nothing twice`);
    if (values.json) printJson(host, { ...result, report: join(reportDir, "report.html") });
    return interruption.exitCode ?? (result.status === "paused" ? 3 : result.message ? 1 : 0);
  } finally {
    interruption.release();
  }
}

function rateIn(value: string | undefined): number | undefined {
  if (value === undefined || /^(0?\.\d+|[01](\.0*)?)$/.test(value)) return value === undefined ? value : Number(value);
  throw new UsageError(`--min-pass-rate cannot be ${quote(value)}`, "use a number from 0 to 1, such as 0.9");
}

/** Two variants differ in one thing: the version or, without `--against`, the model. */
async function variantsOf(
  named: string,
  { path, ...place }: LocatedHank,
  values: EvalFlags,
  host: Host,
  dir: string,
): Promise<Variant[]> {
  const { cwd, env, bundleDir } = host;
  const { against, cases = "", model: models = [], instructions, rehearse } = values;
  const load: LoadOptions = {
    ...place,
    ...{ cwd, env, bundleDir, instructions, checkEnv: !rehearse },
    params: assignmentsIn(values.set ?? []),
    compat: values.compat === undefined ? undefined : oneOf("--compat", values.compat, FORMAT_VERSIONS),
    hasCostCeiling: values["max-cost"] !== undefined && !rehearse,
  };
  const forAll = models.filter((model) => !model.includes("="));
  if (forAll.length > (against ? 1 : 2))
    throw new UsageError("an eval compares two variants, and no more", "give --against with one model, or two models");
  const on = (choices: string[], name = choices.join(", ") || "current"): Variant => ({
    name,
    path,
    load: { ...load, ...modelChoices(choices) },
  });
  if (models.length === 0 && !against) return [on([])];
  if (!against) {
    const [first] = forAll.length === 2 ? forAll : [];
    return first ? [on([first]), on(models.toSpliced(models.indexOf(first), 1))] : [on([]), on(models)];
  }
  const [baseline, current] = [on(models, against), on(models, "current")];
  if (!place.origin) return [await versionAt(against, baseline, resolve(cwd, cases), host, dir), current];
  const { path: earlier, ...from } = await locateHank(named, { env, at: { ref: against, path: place.origin.path } });
  return [{ ...baseline, path: earlier, load: { ...baseline.load, ...from, isBaseline: true } }, current];
}

async function versionAt(ref: string, variant: Variant, cases: string, host: Host, dir: string): Promise<Variant> {
  if (isBuiltin(variant.path)) {
    const remedy = 'compare models with --model, or make a copy with "hank init --from" and commit it';
    throw new UsageError(`${variant.path} is in no commit of yours, so --against has nothing to compare`, remedy);
  }
  const checkout = findRepository(realPathOf(variant.path));
  if (!checkout)
    throw new UsageError("--against needs a git repository, and the hank is not in one", "commit it first");
  const verify = ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`];
  const sha = await gitText(verify, repositoryGit(checkout, checkout, host.env)).catch(ifGitFails(undefined));
  if (!sha) {
    const message = `--against cannot be ${quote(ref)}: this repository has no such branch, tag or commit`;
    throw new UsageError(message, 'fetch it, or see "git branch --all"');
  }
  const source = { checkout, gitDir: gitDirsOf(checkout)?.own ?? "", headSha: sha, tree: sha, mergeBase: sha };
  const request = { host, source, dir: join(dir, "against"), withUntracked: false };
  const exported = await exportVariant({ ...variant, load: { ...variant.load, isBaseline: true } }, request);
  if (exported)
    return { ...exported, formerCases: await exportFormerCases(cases, { ...request, dir: join(dir, "former") }) };
  throw new UsageError(
    `${ref} has no ${relative(checkout, realPathOf(variant.path))}`,
    "name a commit that has the hank",
  );
}
