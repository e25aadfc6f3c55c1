/** Holds a run to its case: the verdict, the findings, the check and, only if all of those pass, the judge. */
import { join } from "node:path";
import type { EventData } from "../../base/events.js";
import type { Secrets } from "../../base/gate/secrets.js";
import type { Host } from "../../base/host.js";
import { codonsOf, type Hank } from "../../hank/hank.js";
import { writtenId } from "../../report/codon-state.js";
import { matchFindings } from "../../report/eval/matching.js";
import { gatherContents } from "../../report/findings.js";
import type { RunState } from "../../report/run-state.js";
import { verdictOf } from "../../report/verdict.js";
import type { Execution, RunOptions } from "../../run/execution.js";
import { openExecution } from "../../run/open-execution.js";
import { placeData } from "../../workspace/data-place.js";
import { runCheck } from "./check.js";
import { objectionIn, showToJudge } from "./judge.js";
import { NotRun, type Runs } from "./runs.js";
import type { ListedCase } from "./stage.js";

interface GradeRequest {
  host: Host;
  secrets: Secrets;
  runs: Runs;
  one: ListedCase;
  judge?: Hank;
  /** For what the check and the judge need. No agent can see it. */
  dir: string;
  /** The run that has just ended. */
  execution: Pick<Execution, "store" | "layout">;
  state: RunState;
  options: RunOptions;
}

interface Grading extends Pick<EventData["sample.scored"], "reasons" | "findings"> {
  /** The index of the step, where the run did not get to its end. */
  failedAt?: number;
}

/** Throws a `NotRun` where it cannot tell. */
export async function grade(request: GradeRequest): Promise<Grading> {
  const { host, secrets, runs, one, dir, execution, state, options } = request;
  const contents = await gatherContents({ store: execution.store, state });
  const { title, cause, missing } = verdictOf(state, contents);
  if (state.end?.status !== "completed")
    return { reasons: [cause ? `${title}: ${cause}` : title], failedAt: stepOfFailure(state, options.hank) };

  const matching = one.findings && matchFindings(one.findings, contents.review?.findings ?? []);
  const complaint = await runCheck(one, { ...options, host, secrets }, execution.layout, join(dir, "check"));
  if (options.signal.aborted) throw runs.refusal();
  const reasons = [
    ...missing.map(({ codon, message }) => `unfinished${codon ? ` at ${codon}` : ""}: ${message}`),
    ...(matching?.reasons ?? []),
    ...(complaint ? [complaint] : []),
  ];
  const objection = reasons.length === 0 && (await askJudge(request));
  return { reasons: objection ? [objection] : reasons, findings: matching?.counts };
}

function stepOfFailure({ end, codons }: RunState, { steps }: Hank): number {
  const codon = end && "codonId" in end ? codons.get(end.codonId ?? "") : undefined;
  const written = codon && writtenId(codon);
  return steps.findIndex((step) => codonsOf({ steps: [step] }).some(({ id }) => id === written));
}

async function askJudge(request: GradeRequest): Promise<string | undefined> {
  const { host, secrets, runs, judge: hank, dir, state, options } = request;
  if (!hank) return undefined;
  if (options.rehearse) throw new NotRun("fault", "a judge needs a model, and a rehearsal has none");
  const data = join(dir, "judged");
  const lastMessage = [...state.codons.values()].findLast(({ finalMessage }) => finalMessage)?.finalMessage ?? "";
  await showToJudge(placeData(request.execution.layout, { ...options, host }), lastMessage, data);
  const { slug, isolation, settings, startNew, sample, signal } = options;
  const execution = await openExecution({ host, secrets, dir: join(dir, "judge"), startNew });
  try {
    const judged = await runs.run(execution, {
      ...{ hank, hankPath: "judge", slug, data, isolation, settings, startNew, sample, signal },
      ...{ rehearse: false, workspace: "empty", passEnv: [], writable: [], jobs: 1 },
    });
    if (judged.notRun) throw judged.notRun;
    const { isWhole, cause, title } = verdictOf(judged.state);
    if (!isWhole) throw new NotRun("fault", `the judge gave no verdict: ${cause ?? title}`);
    return objectionIn(execution.layout);
  } finally {
    await execution.close();
  }
}
