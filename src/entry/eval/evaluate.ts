/** An eval is many ordinary executions, and a fold over their results. The CLI and the Action both work through this. */
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { findRepository, gitDirsOf, isWithin, realPathOf } from "../../base/files/locations.js";
import { EXECUTIONS_DIR_NAME, hideExecutions } from "../../base/files/repository.js";
import { counted, money } from "../../base/format.js";
import { oneLine } from "../../base/gate/log.js";
import { redactJson, type Secrets } from "../../base/gate/secrets.js";
import type { Host } from "../../base/host.js";
import { layoutAt } from "../../base/layout.js";
import type { Problem } from "../../base/user-error.js";
import { CASE_FILE, type Case } from "../../hank/cases.js";
import { renderEvalPage } from "../../report/eval/page.js";
import { type EvalGates, type EvalResult, foldEval } from "../../report/eval/result.js";
import { describeSample } from "../../report/eval/text.js";
import { lockExecution } from "../../workspace/lock.js";
import { slugOf } from "../../workspace/slug.js";
import { inTurns } from "./in-turns.js";
import { type Job, plan } from "./plan.js";
import { type EvalLimits, Runs } from "./runs.js";
import { type CaseRepeat, type EvalContext, notRun, Sampler } from "./sample.js";
import type { RunSettings, Variant } from "./variant.js";

export interface EvalRequest {
  host: Host;
  secrets: Secrets;
  /** Names the eval, whichever cases it is given. */
  slug: string;
  hankPath: string;
  /** The baseline first. It is called once the eval's directory is locked, and may export a hank into that. */
  variants(dir: string): Promise<Variant[]>;
  cases: Case[];
  /** Their paths from here tell the cases apart from one eval to the next. */
  casesFrom: string;
  /** Every place where the cases lie. */
  casesAt: string[];
  repeat: number;
  /** How many agents run at once. */
  jobs: number;
  startNew: boolean;
  settings: RunSettings;
  limits: EvalLimits;
  gates: EvalGates;
  /** Says where the executions with these slugs are pushed. */
  connect?(slugs: string[]): Promise<(slug: string) => Pick<CaseRepeat, "remote" | "order">>;
  /** Hears of progress, free of secrets. */
  say(text: string): void;
}

export interface Evaluation {
  /** Free of secrets. */
  result: EvalResult;
  /** It holds `report.html`, `result.json` and `runs/`. */
  reportDir: string;
  pushFault?: Problem;
}

export function evalSlug(hankPath: string, key: string | undefined, rehearse: boolean): string {
  return slugOf({ name: basename(hankPath.replace(/(^|\/)hank\.json$/, "")), hankPath, key, rehearse });
}

export const evalDir = ({ cwd }: Host, slug: string): string =>
  join(realPathOf(cwd), EXECUTIONS_DIR_NAME, "evals", slug);

/** Rejects with a `UserError`, before anything is spent, for whatever is wrong with the hank, a case or a judge. */
export async function evaluate(request: EvalRequest): Promise<Evaluation> {
  const { host, secrets, slug, hankPath, settings, gates } = request;
  hideExecutions(host.cwd);
  const dir = evalDir(host, slug);
  const lock = await lockExecution(layoutAt(dir));
  try {
    const variants = await request.variants(dir);
    const names = variants.map(({ name }) => name);
    const { jobs, ...sides } = await plan(request, variants, dir);
    const [reportDir, runs] = [join(dir, "report"), new Runs(request.limits)];
    const pushFault = await work(request, jobs, names, { runs, reportDir, hidden: hiddenFor(request, jobs) });

    const cases = [...new Set(jobs.flatMap(({ versions }) => versions.map(({ result }) => result)))];
    const spending = { costUsd: runs.spent.usd, paidCalls: runs.paidCalls, durationMs: runs.elapsedMs };
    const facts = { hank: hankPath, rehearsal: settings.rehearse, cases, ...sides, ...spending };
    const result = redactJson(foldEval(names, facts, gates), secrets);
    writeReports(result, reportDir);
    return { result, reportDir, pushFault };
  } finally {
    lock.release();
  }
}

/** The cases, their history, and other samples' work. A run hides the checkout itself, unless it copies a case's. */
function hiddenFor({ host, cases, casesAt, settings }: EvalRequest, jobs: Job[]): string[] {
  const places = casesAt.map(realPathOf);
  const hanks = jobs[0]?.versions[0]?.hanks.flatMap((one) => ("hank" in one ? one.hank : [])) ?? [];
  // A check may link to scripts that the hank itself gives to its agents.
  const own = hanks.flatMap(({ ownPaths }) => ownPaths.map(realPathOf));
  const linked = cases
    .flatMap(({ dir }) => ["", CASE_FILE, "check"].map((name) => realPathOf(join(dir, name))))
    .filter((dir) => ![...places, ...own].some((place) => isWithin(place, dir)));
  const repositories = [...places, ...linked].flatMap((place) => findRepository(place) ?? []);
  const checkout = settings.workspace === "repo" && findRepository(realPathOf(host.cwd));
  const history = repositories.flatMap((root) => Object.values(gitDirsOf(root) ?? {}));
  const homes = [host.cwd, ...hanks.map(({ dir }) => dir)];
  const work = homes.map((home) => join(home, EXECUTIONS_DIR_NAME));
  return [...new Set([...places, ...linked, ...history, ...work, ...(checkout ? [checkout] : [])].map(realPathOf))];
}

/** Fills in the jobs' results. Returns why some checkpoints were not pushed, if so. */
async function work(
  request: EvalRequest,
  jobs: Job[],
  names: string[],
  parts: Pick<EvalContext, "runs" | "reportDir" | "hidden">,
): Promise<Problem | undefined> {
  const { host, secrets, repeat, startNew } = request;
  const say = (text: string): void => request.say(secrets.redact(text));
  const settings = { ...request.settings, jobs: Math.max(1, Math.floor(request.jobs / jobs.length)) };
  const context = { host, secrets, settings, ...parts, signal: request.limits.signal };
  const total = jobs.flatMap(({ versions }) => versions).length * names.length;
  let done = 0;
  say(`Scoring ${counted(total, "sample")}`);

  const faults = await inTurns(jobs, request.jobs, async (job) => {
    const cancelled = context.signal.aborted && context.runs.refusal();
    if (cancelled) {
      for (const side of job.versions.flatMap(({ result }) => result.samples)) side[job.repeat] = notRun(cancelled);
      return undefined;
    }
    const sampler = await Sampler.open(job, context, startNew);
    try {
      for (const { hanks, result, ...subject } of job.versions) {
        for (const [index, loaded] of hanks.entries()) {
          const label = [result.name, repeat > 1 && `#${job.repeat + 1}`, names.length > 1 && `(${names[index]})`]
            .filter(Boolean)
            .join(" ");
          const onRun = (): void => say(`running ${oneLine(label)}`);
          const sample = "hank" in loaded ? await sampler.take(subject, loaded, onRun) : loaded;
          const side = result.samples[index] ?? [];
          side[job.repeat] = sample;
          say(`[${++done}/${total}, ${money(context.runs.spent.usd)} paid] ${describeSample(label, sample)}`);
        }
      }
    } catch (error) {
      await sampler.close();
      throw error;
    }
    return sampler.close();
  });
  return faults.find(Boolean);
}

function writeReports(result: EvalResult, dir: string): void {
  const linked = new Set(result.cases.flatMap(({ samples }) => samples.flat().map(({ report }) => report)));
  mkdirSync(join(dir, "runs"), { recursive: true });
  for (const name of readdirSync(join(dir, "runs"))) if (!linked.has(`runs/${name}`)) rmSync(join(dir, "runs", name));
  writeFileSync(join(dir, "result.json"), `${JSON.stringify(result, null, 2)}\n`);
  writeFileSync(join(dir, "report.html"), renderEvalPage(result));
}
