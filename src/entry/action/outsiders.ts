/** `outsiders: run`. Nobody has read the change, so its agents get nothing to steal, and only so much to spend. */
import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { realPathOf } from "../../base/files/locations.js";
import { repositoryGit } from "../../base/files/repository.js";
import { shortSha, someOf } from "../../base/format.js";
import { oneLine } from "../../base/gate/log.js";
import { ClientError } from "../../base/git/clone.js";
import { gitRecords, gitText, ifGitFails } from "../../base/git/git.js";
import { messageOf, type Problem, UserError } from "../../base/user-error.js";
import { claimAllowance, SPENDING } from "../../github/outsiders/spending.js";
import { accessTo } from "../../hank/access.js";
import { isBuiltin } from "../../hank/builtin.js";
import { confined, lackingWhenConfined } from "../../hank/confined.js";
import { codonsOf } from "../../hank/hank.js";
import { passedVariables } from "../../sandbox/environment.js";
import { enforced, policyOf } from "../../sandbox/network/policy.js";
import { headGit, pathInCheckout } from "../../workspace/source-tree.js";
import { checkedOut } from "./destination.js";
import { type Admission, execute } from "./execute.js";
import { originOf } from "./origin.js";
import { skipOutsider } from "./standing.js";
import type { ActionStep, Conclusion } from "./step.js";
import type { Subject } from "./subject.js";

export async function runUnasked(step: ActionStep, given: Admission): Promise<Conclusion> {
  const { host, inputs, runner, scratchDir } = step;
  const pullRequest = given.conversation?.pullRequest;
  const byName = `someone with write permission can read the change, then comment "/hank run ${pullRequest?.headSha}"`;
  const unmet = [
    ...unmetByInputs(step, given.subject),
    ...(await unmetByFiles(step, given.subject, [step.event.sha, pullRequest?.baseSha])),
  ];
  if (unmet.length > 0) {
    const lines = unmet.map(({ message, remedy }) => `- ${message}: ${remedy}`);
    throw new UserError(['"outsiders: run" is not safe here, so nothing ran:', ...lines].join("\n"), `or ${byName}`);
  }
  const admission = { ...given, subject: { ...given.subject, hank: confined(given.subject.hank) } };
  if (inputs.rehearse) return execute(step, admission);

  const place = { env: host.env, remote: await originOf(step), dir: join(scratchDir, "spending") };
  const [wantedUsd, limitUsd] = [inputs["max-cost"], inputs["max-outsiders-cost"]];
  const claim = { pullRequest: pullRequest?.number ?? 0, wantedUsd, limitUsd };
  const allowance = await claimAllowance(place, claim).catch(explainUnrecorded);
  if (!allowance) {
    const message = `the hank was not run: forks' pull requests have used up "max-outsiders-cost", $${limitUsd} in 24 hours`;
    return skipOutsider(step, admission, { reason: "fork", message, remedy: `re-run this job later, or ${byName}` });
  }

  let hasStarted = false;
  let settling: Promise<void> | undefined;
  const settle = (spentUsd: number): Promise<void> =>
    allowance
      .settle(spentUsd)
      .catch((error) => runner.log(`the run counts in full: ${oneLine(messageOf(error), 300)}`));
  const maxCostSetting = allowance.usd < wantedUsd ? "this run's share of max-outsiders-cost" : undefined;
  try {
    return await execute(step, {
      ...admission,
      ceiling: { maxCostUsd: allowance.usd, maxCostSetting },
      hear({ type, data }) {
        hasStarted ||= type === "run.started";
        // At once, since the runner soon kills a job that a newer push has cancelled.
        if (type === "run.ended" && data.costUsd !== null) settling = settle(data.costUsd);
      },
    });
  } finally {
    await (hasStarted ? settling : settle(0));
  }
}

function explainUnrecorded(error: unknown): never {
  if (!(error instanceof ClientError)) throw error;
  throw new UserError(
    `could not update ${SPENDING.ref}, so "max-outsiders-cost" could not hold, and nothing was spent: ${oneLine(error.message, 300)}`,
    'check that the workflow\'s permissions have "contents: write", then re-run the job',
  );
}

function* unmetByInputs({ host, inputs }: ActionStep, { hank }: Subject): Generator<Problem> {
  if (inputs.workspace !== "empty")
    yield { message: "agents would get a copy of the repository", remedy: 'use "workspace: empty"' };
  if (inputs.isolation === "off") yield { message: "isolation is off", remedy: 'leave out "isolation"' };
  if (inputs.writable.length > 0)
    yield { message: "the job's own files could be written", remedy: 'leave out "writable"' };
  if (inputs["pass-files"].length > 0)
    yield { message: "credential files are passed", remedy: 'leave out "pass-files"' };
  // Nothing tells a secret from a setting for certain.
  const passed = Object.keys(passedVariables({ host, hank, passEnv: inputs["pass-env"] }));
  if (passed.length > 0) {
    const remedy = 'leave out "pass-env" and HANKWEAVE_ variables, and give settings as "params"';
    yield { message: `rigs and agents would get ${someOf(passed, 5)}`, remedy };
  }
  const network = inputs.network && ({ source: "input", entries: inputs.network } as const);
  const online = codonsOf(hank).find((codon) =>
    enforced(policyOf(network, codon), "input").every(({ entries }) => entries.length > 0),
  );
  if (online) yield { message: `"${online.id}" could reach the network`, remedy: 'set "network: none"' };
  for (const codon of codonsOf(hank)) {
    const lacking = lackingWhenConfined(codon);
    const remedy =
      'give it only tools that read, search and write files, in "tools" of the sidecar, and no "mcpServers"';
    if (lacking.length > 0) yield { message: `"${codon.id}" asks for ${someOf(lacking, 5)}`, remedy };
    const holder = { kind: "agent", codonEnv: codon.env } as const;
    if (!inputs.rehearse && !accessTo(codon.model, host.env, holder, hank.settings.anthropicBaseUrl).base) {
      const message = `"${codon.id}" would hold the real key of ${codon.model.provider}`;
      yield { message, remedy: "use a provider that the key proxy covers" };
    }
  }
}

/** Even a built-in hank takes its settings, and so the address that gets the key, from the checkout's `hankweave.json`. */
async function unmetByFiles(
  step: ActionStep,
  { hank, hankPath, data, source }: Subject,
  bases: (string | undefined)[],
): Promise<Problem[]> {
  const { cwd, env } = step.host;
  const { commit } = await checkedOut(step);
  if (!bases.includes(commit)) {
    return [
      { message: `the checkout is at ${shortSha(commit)}, not at the base`, remedy: 'give actions/checkout no "ref"' },
    ];
  }
  const unmet: Problem[] = [];
  const repository = repositoryGit(cwd, cwd, env);
  const tracked = await gitRecords(["ls-tree", "-r", "-z", "--name-only", "HEAD"], repository);
  const changed = await gitRecords(["diff", "--name-only", "--no-renames", "-z", "HEAD", "--"], repository);
  const own = [...(isBuiltin(hankPath) || hank.origin ? [] : hank.ownPaths), resolve(cwd, "hankweave.json")].filter(
    existsSync,
  );
  const holds = (files: string[], path: string): boolean => files.some((file) => `${file}/`.startsWith(`${path}/`));
  const foreign = own
    .map((path) => relative(realPathOf(cwd), realPathOf(path)))
    .filter((path) => !holds(tracked, path) || holds(changed, path));
  if (hank.origin) foreign.unshift(hankPath);
  if (foreign.length > 0) {
    const remedy = "use a built-in hank, or one that is committed to the base and that no earlier step changes";
    unmet.push({ message: `the base does not have ${someOf(foreign, 5)} as it is here`, remedy });
  }
  const path = source && pathInCheckout(source, realPathOf(data));
  const isTracked =
    source &&
    path !== undefined &&
    (await gitText(["rev-parse", "--verify", `${source.headSha}:${path}`], headGit(source, env)).catch(ifGitFails("")));
  if (!isTracked)
    unmet.push({
      message: "the data is not in the pull request's commit",
      remedy: 'give "data" a path that git tracks',
    });
  return unmet;
}
