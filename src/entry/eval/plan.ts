/** Which executions an eval has, and what each of them scores. Nothing is spent here. */
import { join, relative } from "node:path";
import { digest } from "../../base/digest.js";
import { realPathOf } from "../../base/files/locations.js";
import { portablePath } from "../../base/files/repository.js";
import { groupBy } from "../../base/group-by.js";
import { UsageError, UserError } from "../../base/user-error.js";
import type { CaseResult, EvalFacts, Sample } from "../../report/eval/result.js";
import type { EvalRequest } from "./evaluate.js";
import { inTurns } from "./in-turns.js";
import { openJudge } from "./judge.js";
import type { CaseRepeat, JudgedCase } from "./sample.js";
import { type ListedCase, listCase } from "./stage.js";
import { type LoadedVariant, loaderOf, type Variant, type VariantContext } from "./variant.js";

/** Gives a variant's hank for a case, or the sample of one that cannot take the case. */
type Loader = (one: ListedCase) => Promise<LoadedVariant | Sample>;

interface LoadedCase {
  one: ListedCase;
  hanks: (LoadedVariant | Sample)[];
}

interface CaseVersion extends JudgedCase, LoadedCase {
  /** It tells the case apart from one eval to the next. */
  path: string;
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
  function versionOf({ one, hanks }: LoadedCase, formerRoot?: string): CaseVersion {
    const newest = hanks.findLast((loaded) => "hank" in loaded)?.hank;
    judgeFor ??= newest && openJudge(join(dir, "judge"), newest, host, forJudge);
    const isFormer = formerRoot ? true : undefined;
    const result = { name: one.name, description: one.description, isFormer, samples: variants.map(() => []) };
    const path = formerRoot ? relative(formerRoot, one.dir) : portablePath(request.casesFrom, one.dir);
    return { one, judge: judgeFor?.(one), path, hanks, result };
  }
  const loadAll = (cases: ListedCase[], loaders: Loader[]): Promise<LoadedCase[]> =>
    inTurns(cases, request.jobs, async (one) => ({ one, hanks: await Promise.all(loaders.map((load) => load(one))) }));

  const listed = await inTurns(request.cases, request.jobs, (one) => listCase(one, host));
  const present = await loadAll(
    listed,
    variants.map((variant) => loaderOf(variant, context)),
  );
  const { name, formerCases } = variants[0] ?? {};
  // Without its former cases, a change could pass by deleting or weakening the one that it breaks.
  const changed = await changedAmong(formerCases?.cases ?? [], listed, request);
  const former = await loadAll(
    changed.map((one) => ({ ...one, name: `${one.name} as in ${name}` })),
    variants.map((variant) => formerLoaderOf(variant, context)),
  );
  const versions = [
    ...present.map((loaded) => versionOf(loaded)),
    ...former.filter(sidesDiffer).map((loaded) => versionOf(loaded, formerCases?.root)),
  ];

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
    isSameHank: !versions.some(sidesDiffer),
  };
}

/** A former case may set a parameter that the hank has dropped. It cannot be mended, so a hank that refuses it fails it. */
function formerLoaderOf(variant: Variant, context: VariantContext): Loader {
  const load = loaderOf(
    { ...variant, load: { ...variant.load, isBaseline: true } },
    { ...context, say: () => undefined },
  );
  return (one) =>
    load(one).catch((error: unknown) => {
      if (!(error instanceof UserError)) throw error;
      return { status: "failed", reasons: [error.message], costUsd: 0, durationMs: 0 };
    });
}

function sidesDiffer({ hanks }: LoadedCase): boolean {
  const [first, second] = hanks.map((loaded) => ("hank" in loaded ? loaded.prefixes.at(-1) : undefined));
  return first !== second;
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
