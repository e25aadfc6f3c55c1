import { resolve } from "node:path";
import { requireGit } from "../../base/git/installed.js";
import type { Host } from "../../base/host.js";
import { UsageError } from "../../base/user-error.js";
import { compareRuns } from "../../report/diff/compare.js";
import { type ComparedRun, readRun } from "../../report/diff/side.js";
import { describeDifference } from "../../report/diff/text.js";
import { foldEvents } from "../../report/fold.js";
import { endOfRun, readHistory } from "../../run/history.js";
import type { Store } from "../../store/checkpoint/store.js";
import { noMoreThan, parse } from "./arguments.js";
import { printHelp, printJson, printLines } from "./print.js";
import { isExecution, TARGET_OPTIONS, type TargetFlags, withStore } from "./target.js";
import { DIFF_USAGE } from "./usage.js";

const OPTIONS = { ...TARGET_OPTIONS, json: { type: "boolean" } } as const;

export async function diff(args: string[], host: Host): Promise<number> {
  const { values, positionals } = parse("diff", args, OPTIONS);
  if (values.help) return printHelp(host.stdout, DIFF_USAGE);
  noMoreThan(2, positionals, "diff");
  const [first, second] = positionals;
  if (!first || !second)
    throw new UsageError("diff needs two things to compare", 'name two executions, or two runs, as in "hank diff 1 2"');
  requireGit(host.env);

  const withRun = <T>(argument: string, use: (run: ComparedRun) => Promise<T>): Promise<T> => {
    const { flags, run } = meaningOf(argument, values, host);
    return withStore(flags, host, async ({ store: latest, name }) => {
      const store = run === undefined ? latest : await storeAfter(run, latest, name);
      return use(await readRun(name, store, foldEvents(await readHistory(store))));
    });
  };
  const difference = await withRun(first, (a) => withRun(second, (b) => compareRuns(a, b)));
  if (values.json) printJson(host, difference);
  else printLines(host.stdout, describeDifference(difference).join("\n"));
  return 0;
}

/** `RUN`, `EXECUTION` or `EXECUTION@RUN`. A directory's own name may end like a run's number. */
function meaningOf(argument: string, flags: TargetFlags, { cwd }: Host): { flags: TargetFlags; run?: number } {
  if (/^\d+$/.test(argument)) return { flags, run: Number(argument) };
  const isLocal = (path: string): boolean => isExecution(resolve(cwd, path));
  const [, name = argument, run] = (!isLocal(argument) && /^(.+)@(\d+)$/.exec(argument)) || [];
  return {
    flags: flags.remote && !isLocal(name) ? { remote: flags.remote, branch: name } : { execution: name },
    run: run === undefined ? undefined : Number(run),
  };
}

async function storeAfter(run: number, store: Store, name: string): Promise<Store> {
  const last = (await store.readState(store.line.at(-1)?.sha ?? "")).run.number;
  if (run < 1 || run > last)
    throw new UsageError(`${name} has no run ${run}`, last > 1 ? `name one from 1 to ${last}` : "it has only run 1");
  const end = await endOfRun(store, run);
  if (end) return store.asOf(end);
  throw new UsageError(
    `the checkpoints of run ${run} of ${name} are not here`,
    "name a later run: what came before a restart is not fetched",
  );
}
