/** Which executions an eval has, and what each of them scores. Nothing is spent here. */
import { join, relative } from "node:path";
import { digest } from "../../base/digest.js";
import { realPathOf } from "../../base/files/locations.js";
import { portablePath } from "../../base/files/repository.js";
import { groupBy } from "../../base/group-by.js";
import { UsageError } from "../../base/user-error.js";
import type { CaseResult, EvalFacts } from "../../report/eval/result.js";
import type { EvalRequest } from "./evaluate.js";
import { inTurns } from "./in-turns.js";
import { openJudge } from "./judge.js";
import type { CaseRepeat, JudgedCase } from "./sample.js";
import { type ListedCase, listCase } from "./stage.js";
import { type LoadedVariant, loaderOf, type Variant } from "./variant.js";

interface CaseVersion extends JudgedCase {
  /** It tells the case apart from one eval to the next. */
  path: string;
  hanks: LoadedVariant[];
  result: CaseResult;
}

export interface Job extends CaseRepeat {
  repeat: number;
  /** An edited case has two. They share an execution, so that a new check on the same data needs no new run. */
  versions: CaseVersion[];
}

/** The first repeat of every case comes first, so that a ceiling leaves as many cases scored as it can. */
export async function plan(
  request: EvalRequest,
  variants: Variant[],
  dir: string,
): Promise<{ jobs: Job[] } & Pick<EvalFacts, "changedCases" | "isSameHank">> {
  const { host, settings } = request;
  const context = { ...request, hidden: request.casesAt.map(realPathOf) };
  const forJudge = { checkEnv: !settings.rehearse, hasCostCeiling: request.limits.maxCostUsd !== undefined };
  let judgeFor: ReturnType<typeof openJudge> | undefined;
  function versionsOf(cases: ListedCase[], formerRoot?: string): Promise<CaseVersion[]> {
    const isFormer = formerRoot ? true : undefined;
    const loaders = variants.map((variant) =>
      // A former case may set a parameter that the hank has dropped.
      isFormer
        ? loaderOf({ ...variant, load: { ...variant.load, isBaseline: true } }, { ...context, say: () => undefined })
        : loaderOf(variant, context),
    );
    return inTurns(cases, request.jobs, async (one) => {
      const hanks = await Promise.all(loaders.map((load) => load(one)));
      const newest = hanks.at(-1)?.hank;
      judgeFor ??= newest && openJudge(join(dir, "judge"), newest, host, forJudge);
      const result = { name: one.name, description: one.description, isFormer, samples: variants.map(() => []) };
      const path = formerRoot ? relative(formerRoot, one.dir) : portablePath(request.casesFrom, one.dir);
      return { one, judge: judgeFor?.(one), path, hanks, result };
    });
  }

  const listed = await inTurns(request.cases, request.jobs, (one) => listCase(one, host));
  const versions = await versionsOf(listed);
  const { name, formerCases } = variants[0] ?? {};
  const changed = await changedAmong(formerCases?.cases ?? [], listed, request);
  const isSameHank = versions.every(({ hanks: [first, second] }) => first?.prefixes.at(-1) === second?.prefixes.at(-1));
  // Otherwise a change could pass by deleting or weakening the case that it breaks. The same hank can break none.
  if (formerCases && !isSameHank) {
    const asThen = changed.map((one) => ({ ...one, name: `${one.name} as in ${name}` }));
    versions.push(...(await versionsOf(asThen, formerCases.root)));
  }

  const byPath = [...groupBy(versions, ({ path }) => path)];
  const jobs = Array.from({ length: request.repeat }, (_, repeat) =>
    byPath.map(([path, versions]) => {
      const id = digest([request.slug, path, repeat]);
      return { versions, repeat, slug: `sample-${id}`, dir: join(dir, "samples", id) };
    }),
  ).flat();
  const whereIs = await request.connect?.(jobs.map(({ slug }) => slug));
  return {
    jobs: jobs.map((job) => ({ ...job, ...whereIs?.(job.slug) })),
    changedCases: changed.map(({ name }) => name),
    isSameHank,
  };
}

/** The former cases that no present one equals, under any name. One that could never be scored is no loss. */
async function changedAmong(
  former: EvalRequest["cases"],
  present: ListedCase[],
  { host, jobs }: EvalRequest,
): Promise<ListedCase[]> {
  const contentOf = ({ inputs, scoring, params, judge }: ListedCase): string =>
    digest([inputs, scoring, params, judge]);
  const kept = new Set(present.map(contentOf));
  const listed = await inTurns(former, jobs, (one) =>
    listCase(one, host).catch((error: unknown) => {
      if (!(error instanceof UsageError)) throw error;
      return [];
    }),
  );
  return listed.flat().filter((one) => !kept.has(contentOf(one)));
}
