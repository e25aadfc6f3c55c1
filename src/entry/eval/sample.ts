/**
 * One repeat of one case is one execution, in which the variants run in turn. So they share the codons that they have in
 * common, and other repeats share nothing. Each score is stored there too: a failure that got another try, while passes
 * were kept, would raise the rate with every eval.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../../base/digest.js";
import { EVENTS, type EventData } from "../../base/events.js";
import { removeTree } from "../../base/files/confined-files.js";
import { clip } from "../../base/format.js";
import type { Secrets } from "../../base/gate/secrets.js";
import type { Host } from "../../base/host.js";
import type { Hank } from "../../hank/hank.js";
import type { Sample } from "../../report/eval/result.js";
import { foldEvents } from "../../report/fold.js";
import { fullFiguresOn } from "../../report/full-figures.js";
import { writeReport } from "../../report/html/write.js";
import type { Execution, ExecutionOptions, RunOptions } from "../../run/execution.js";
import { openExecution } from "../../run/open-execution.js";
import type { PullRequestSource } from "../../workspace/pull-request-source.js";
import { contextFrom } from "../cli/context.js";
import { grade } from "./grade.js";
import { standardOf } from "./judge.js";
import { NotRun, type Runs } from "./runs.js";
import { type ListedCase, stageCase } from "./stage.js";
import type { LoadedVariant, RunSettings } from "./variant.js";

const REASON_LENGTH = 4000;
const REASONS_KEPT = 50;

type Score = EventData["sample.scored"];

export interface JudgedCase {
  one: ListedCase;
  judge?: Hank;
}

export interface CaseRepeat {
  /** It names the execution, and says nothing of the case. */
  slug: string;
  /** For the execution, and for what is made beside it. */
  dir: string;
  remote?: ExecutionOptions["remote"];
  order?: ExecutionOptions["order"];
}

export interface EvalContext {
  host: Host;
  secrets: Secrets;
  settings: RunSettings & Pick<RunOptions, "jobs">;
  runs: Runs;
  hidden: string[];
  reportDir: string;
  signal: AbortSignal;
}

export class Sampler {
  private staged?: { inputs: string; source: PullRequestSource };

  private constructor(
    private readonly execution: Execution,
    private readonly repeat: CaseRepeat,
    private readonly context: EvalContext,
    private startNew: boolean,
  ) {}

  static async open(repeat: CaseRepeat, context: EvalContext, startNew: boolean): Promise<Sampler> {
    const { dir, remote, order } = repeat;
    const execution = await openExecution({ ...context, dir: join(dir, "execution"), remote, order, startNew });
    return new Sampler(execution, repeat, context, startNew);
  }

  /** `onRun` hears when there is no stored score, and the hank must run. */
  async take({ one, judge }: JudgedCase, loaded: LoadedVariant, onRun: () => void): Promise<Sample> {
    // Where a step failed, what comes after it makes no difference.
    const byStep = loaded.prefixes.map((prefix) => digest([prefix, one.inputs]));
    const whole = digest([byStep.at(-1), one.scoring, judge && standardOf(judge)]);
    const known = (await this.storedScores()).findLast(({ key }) => key === whole || byStep.includes(key));
    if (known) return this.sampleOf(one, known);

    const refusal = this.context.runs.refusal();
    if (refusal) return notRun(refusal);
    onRun();
    const options = await this.optionsFor(one, loaded);
    const { state, notRun: stopped } = await this.context.runs.run(this.execution, options);
    this.startNew = false;
    const run = { run: state.run, checkpoint: this.execution.store.line.at(-1)?.sha ?? "" };
    try {
      if (stopped) throw stopped;
      const { reasons, findings, failedAt } = await grade({
        ...this.context,
        ...{ one, judge, dir: this.repeat.dir },
        execution: this.execution,
        state,
        options,
      });
      const key = failedAt === undefined ? whole : byStep[failedAt];
      const score = {
        ...run,
        ...fullFiguresOn(this.execution.store.line)(state.codons.values()),
        key: key ?? whole,
        isolation: state.isolation,
        reasons: this.shortened(reasons),
        findings,
      };
      await this.execution.noteScore(score);
      return await this.sampleOf(one, score);
    } catch (error) {
      if (!(error instanceof NotRun)) throw error;
      return { ...notRun(error), reasons: this.shortened([error.message]), ...(await this.placeOf(run)) };
    }
  }

  private shortened(reasons: string[]): string[] {
    return reasons.slice(0, REASONS_KEPT).map((reason) => clip(this.context.secrets.redact(reason), REASON_LENGTH));
  }

  /** Returns why the remote lacks what was done here, if it does. */
  async close(): ReturnType<Execution["upstream"]["flush"]> {
    try {
      return await this.execution.upstream.flush();
    } finally {
      await this.execution.close();
      for (const name of ["case", "history", "judged"]) removeTree(join(this.repeat.dir, name));
    }
  }

  private async storedScores(): Promise<Score[]> {
    if (this.startNew) return [];
    const { store } = this.execution;
    const restart = store.line.findLast(({ kind }) => kind === "restart");
    const first = restart ? (await store.readState(restart.sha)).run.number : 0;
    const events = (await store.readEvents()).filter(({ type }) => type === "sample.scored");
    return events
      .flatMap(({ data }) => EVENTS["sample.scored"].safeParse(data).data ?? [])
      .filter(({ run }) => run >= first);
  }

  private async optionsFor(one: ListedCase, { hank, hankPath, passEnv }: LoadedVariant): Promise<RunOptions> {
    const { host, secrets, settings, runs, hidden, signal } = this.context;
    const { slug, dir } = this.repeat;
    if (this.staged?.inputs !== one.inputs)
      this.staged = { inputs: one.inputs, source: await stageCase(one, join(dir, "case"), host) };
    const [pullRequest, { startNew }] = [this.staged.source, this];
    const { checkout: root, headSha: commit } = pullRequest;
    removeTree(join(dir, "history"));
    const local = await contextFrom(
      { hank, root, commit, pullRequest, temporary: () => join(dir, "history") },
      host,
      secrets,
    );
    const sample = { hidden, spent: runs.spent, needsAllFiles: Boolean(one.check || one.judge) };
    // A run leaves a listener on its signal, and an eval has many runs.
    const own = AbortSignal.any([signal]);
    return { ...settings, ...local, hankPath, passEnv, slug, data: root, startNew, sample, signal: own };
  }

  private async sampleOf(
    one: ListedCase,
    { reasons, costUsd, durationMs, isolation, ...score }: Score,
  ): Promise<Sample> {
    const expected = one.findings?.length;
    // A run that did not get to its end has found nothing.
    const findings = score.findings ?? (expected === undefined ? undefined : { expected, reported: 0, matched: 0 });
    const status = reasons.length === 0 ? "passed" : "failed";
    return { status, reasons, findings, costUsd, durationMs, isolation, ...(await this.placeOf(score)) };
  }

  /** Writes the report of the run that ended at a checkpoint, which need not be the last run here. */
  private async placeOf({ run, checkpoint }: Pick<Score, "run" | "checkpoint">): Promise<Partial<Sample>> {
    const { store, layout } = this.execution;
    const report = `runs/${this.repeat.slug.slice(-16)}-${checkpoint.slice(0, 8)}.html`;
    const file = join(this.context.reportDir, report);
    if (!existsSync(file)) {
      const then = await store.asOf(checkpoint);
      await writeReport({
        store: then,
        layout,
        state: foldEvents(await then.readEvents()),
        secrets: this.context.secrets,
        file,
      });
    }
    return { execution: layout.root, run, report };
  }
}

export function notRun({ stop, message }: NotRun): Sample {
  return { status: "not-run", stop, reasons: [message], costUsd: 0, durationMs: 0 };
}
