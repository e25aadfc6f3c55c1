/** `mode: eval`: scores the hank and, on a pull request, compares it with its base in one comment. */

import { join, resolve } from "node:path";
import { UserError } from "../../base/user-error.js";
import { connect } from "../../github/client.js";
import type { PullRequest } from "../../github/event.js";
import { decideTrust } from "../../github/trust.js";
import { readCases } from "../../hank/cases.js";
import { hankFileAt } from "../../hank/find.js";
import { type LocatedHank, locateHank } from "../../hank/locate.js";
import { renderEvalComment } from "../../report/eval/comment.js";
import { renderEvalText } from "../../report/eval/text.js";
import { howToGoOn } from "../../report/eval/wording.js";
import { catchSignals } from "../../run/signals.js";
import { type BranchOwner, branchOff, checkPrefix, checkpointRef } from "../../store/checkpoint/branches.js";
import { checkedOutTree } from "../../workspace/checked-out-tree.js";
import type { PullRequestSource } from "../../workspace/pull-request-source.js";
import { hankPathOf } from "../../workspace/slug.js";
import { type EvalRequest, type Evaluation, evalDir, evalSlug, evaluate } from "../eval/evaluate.js";
import { exportCases, exportFormerCases, exportVariant } from "../eval/export.js";
import type { Variant } from "../eval/variant.js";
import { artifactName } from "./artifact.js";
import { dropIfAnothers, markOwner } from "./base-run.js";
import { type Discussion, readConversation, reasonToSkip } from "./conversation.js";
import { type EvalComment, openEvalComment } from "./eval-comment.js";
import type { ActionInputs } from "./inputs.js";
import { artifactListUrl } from "./link-artifact.js";
import { originOf } from "./origin.js";
import { installBubblewrap } from "./set-up.js";
import { type ActionStep, type Conclusion, type Skip, skip, tokenOf } from "./step.js";
import { fetchHead } from "./subject.js";
import { fetchOptions, loadOptions } from "./validation.js";

export async function evalMode(step: ActionStep): Promise<Conclusion> {
  const { event, inputs } = step;
  const fault = step.inputFault ?? faultIn(inputs);
  const admitted = await admit(step).catch((error: unknown) => {
    throw fault ?? error;
  });
  if ("reason" in admitted) {
    if (fault) throw fault;
    return skip(step, admitted);
  }

  const { conversation, canWrite } = admitted;
  const [named = ".", cases = ""] = [inputs.hank[0], inputs.cases];
  // Two jobs must not share branches, or a comment, by accident.
  const job = [event.workflowFile, event.job, ...event.matrixValues].join(" ");
  const names = { named, cases, key: inputs.key ?? job };
  const comment = await openEvalComment(step, inputs.comment && canWrite ? conversation : undefined, { ...names, job });
  try {
    if (fault) throw fault;
    checkPrefix(inputs["checkpoint-prefix"]);
    const scored = await score(step, { ...names, pullRequest: conversation?.pullRequest, canWrite });
    return await publish(step, scored, comment);
  } catch (error) {
    await comment.fail(error);
    throw error;
  }
}

async function admit(step: ActionStep): Promise<Skip | { conversation?: Discussion; canWrite: boolean }> {
  const { event, inputs } = step;
  if (event.commentId !== undefined) return { reason: "no-command", message: "an eval takes no commands" };
  const conversation =
    event.pullNumber === undefined ? undefined : await readConversation(step, connect(event, tokenOf(step)));
  const idle = await reasonToSkip(step, conversation);
  if (idle) return idle;
  const { pullRequest, openedByStranger } = conversation ?? {};
  const { rehearse, "min-pass-rate": minPassRate, "fail-on-regression": failOnRegression } = inputs;
  const trust = decideTrust({ event, pullRequest, openedByStranger, rehearse });
  if (trust.level === "refused") {
    const remedy = "someone with write permission can read the change, then open it from a branch of their own";
    if (minPassRate === undefined && !failOnRegression) return { ...trust, remedy };
    throw new UserError(`nothing was scored, so the gate stays shut; ${trust.message}`, remedy);
  }
  return { conversation, canWrite: trust.level === "own" };
}

interface ScoreRequest {
  named: string;
  cases: string;
  key: string;
  pullRequest?: PullRequest;
  canWrite: boolean;
}

type Scored = Evaluation & { slug: string; commit?: string };

async function score(step: ActionStep, { named, cases, key, pullRequest, canWrite }: ScoreRequest): Promise<Scored> {
  const { event, host, inputs, runner, secrets } = step;
  const source = pullRequest && (await fetchHead(step, pullRequest));
  const head = source && { host, source, dir: join(step.scratchDir, "cases"), withUntracked: true };
  const found = (head && (await exportCases(resolve(host.cwd, cases), head))) ?? { path: cases, cwd: host.cwd };
  const located = await locateHank(named, fetchOptions(step));
  const hankPath = hankPathOf(hankFileAt(named, host.cwd), located.origin, host.cwd);
  const slug = evalSlug(hankPath, key, inputs.rehearse);
  const owner = pullRequest ? { pullRequest: pullRequest.number } : { ref: event.ref };
  dropIfAnothers(evalDir(host, slug), owner);
  if (inputs.isolation !== "off") await installBubblewrap(host.env);
  const evaluation = await evaluate({
    ...{ host, secrets, slug, hankPath, repeat: inputs.repeat, jobs: inputs.jobs, startNew: inputs["start-new"] },
    variants(dir) {
      markOwner(dir, owner);
      return variantsOf(step, located, source, resolve(host.cwd, cases), dir);
    },
    cases: readCases(found.path, found.cwd),
    casesFrom: found.cwd,
    casesAt: [resolve(host.cwd, cases), resolve(found.cwd, found.path)],
    settings: settingsOf(step),
    limits: {
      maxCostUsd: inputs["max-cost"],
      maxTimeSeconds: inputs["timeout-minutes"] * 60,
      signal: catchSignals().signal,
    },
    gates: { minPassRate: inputs["min-pass-rate"], failOnRegression: inputs["fail-on-regression"] },
    connect:
      inputs.checkpoints && canWrite ? (slugs) => connectSamples(step, owner, pullRequest?.baseRef, slugs) : undefined,
    say: runner.log,
  });
  return { ...evaluation, slug, commit: source?.headSha };
}

function faultIn(inputs: ActionInputs): UserError | undefined {
  if (inputs.hank.length > 1)
    return new UserError('input "hank" names several paths, but mode eval takes one', "use a step for each");
  if (inputs["fail-on"] !== "never")
    return new UserError('mode eval has no use for "fail-on"', 'gate on "min-pass-rate" or "fail-on-regression"');
  if (inputs.replay !== undefined)
    return new UserError('mode eval has no use for "replay"', 'leave it out, or set "rehearse: true"');
  if (inputs.cases === undefined)
    return new UserError("mode eval needs cases", 'name their directory in the input "cases"');
  return undefined;
}

function settingsOf({ host, inputs }: ActionStep): EvalRequest["settings"] {
  const { rehearse, workspace, isolation, network } = inputs;
  return {
    ...{ rehearse, workspace, isolation, settings: "input", passEnv: inputs["pass-env"] },
    network: network && { source: "input", entries: network },
    passFiles: inputs["pass-files"].map((path) => resolve(host.cwd, path)),
    writable: inputs.writable.map((path) => resolve(host.cwd, path)),
  };
}

/** The base is the commit that the pull request began from, so that whatever differs is the pull request's doing. */
async function variantsOf(
  step: ActionStep,
  { path, ...place }: LocatedHank,
  source: PullRequestSource | undefined,
  cases: string,
  dir: string,
): Promise<Variant[]> {
  const { host, inputs } = step;
  const here = {
    name: "current",
    path,
    load: { ...loadOptions(step), ...place, hasCostCeiling: true, checkEnv: !inputs.rehearse },
  };
  const at = (name: string, commit: PullRequestSource, into: string): Promise<Variant | undefined> =>
    exportVariant(
      { name, path, load: { ...here.load, isBaseline: into === "against" } },
      { host, source: commit, dir: join(dir, into), withUntracked: true },
    );
  const head = source && (await at("this pull request", source, "head"));
  const isGated = inputs["fail-on-regression"];
  if (source && !head && isGated)
    throw new UserError(
      '"fail-on-regression" has nothing to compare: the hank is not in the commits of this pull request',
      'commit a copy of the hank, or gate on "min-pass-rate"',
    );
  if (!source || !head) return [here];
  const commit = { ...source, headSha: source.mergeBase };
  const start = { ...commit, tree: await checkedOutTree(commit, host.env) };
  const base = await at(source.meta?.baseRef ?? "base", start, "against");
  if (!base && isGated)
    step.runner.annotate("warning", {
      message: 'the base lacks this hank, so "fail-on-regression" has nothing to compare',
    });
  if (!base) return [head];
  const former = { host, source: start, dir: join(dir, "former"), withUntracked: true };
  return [{ ...base, formerCases: await exportFormerCases(cases, former) }, head];
}

/** A pull request's samples begin as copies of its base branch's. `reuseFrom` takes only what completed: no failure, and no score. */
async function connectSamples(
  step: ActionStep,
  owner: BranchOwner,
  baseRef: string | undefined,
  slugs: string[],
): ReturnType<NonNullable<EvalRequest["connect"]>> {
  const { event, host, inputs } = step;
  const [origin, prefix] = [await originOf(step), inputs["checkpoint-prefix"]];
  if (baseRef) await branchOff({ prefix, from: { ref: baseRef }, to: owner, slugs }, origin, host);
  return (slug) => ({ remote: { ...origin, ref: checkpointRef(prefix, owner, slug) }, order: event.order });
}

async function publish(
  { event, inputs, runner }: ActionStep,
  { result, reportDir, pushFault, slug, commit }: Scored,
  comment: EvalComment,
): Promise<Conclusion> {
  runner.log(renderEvalText(result));
  runner.setOutputs({
    "pass-rate": result.passRate,
    "cost-usd": result.costUsd,
    whole: String(result.status === "completed"),
    "result-file": join(reportDir, "result.json"),
    "report-file": join(reportDir, "report.html"),
    ...(inputs.artifact && { "artifact-name": artifactName(`eval-${slug}`), "artifact-path": reportDir }),
  });
  const artifactUrl = inputs.artifact ? artifactListUrl(event) : undefined;
  const markdown = renderEvalComment(result, { commit, runUrl: event.runUrl, artifactUrl });
  runner.summarise(markdown);
  await comment.finish(markdown);

  const { status, reason, message } = result;
  const goOn = howToGoOn(result, "re-run the job to go on");
  if (message) runner.annotate("error", { message, remedy: status === "completed" ? undefined : goOn });
  const isLost = pushFault !== undefined && !inputs.rehearse;
  if (isLost)
    runner.annotate("error", { ...pushFault, message: `${pushFault.message}, so the next eval would pay again` });
  return { status: isLost ? "failed" : status, reason, fails: isLost || message !== undefined };
}
