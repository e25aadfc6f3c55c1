import { existsSync, readdirSync } from "node:fs";
import { relative } from "node:path";
import { isWithin, realPathOf } from "../../base/files/locations.js";
import { hideExecutions } from "../../base/files/repository.js";
import { git } from "../../base/git/git.js";
import type { Host } from "../../base/host.js";
import { QUESTION_FILE } from "../../base/layout.js";
import { UsageError, UserError } from "../../base/user-error.js";
import { FAIL_ON } from "../../github/review/finding.js";
import { withoutLogin } from "../../hank/address.js";
import type { LoadedHank } from "../../hank/load.js";
import { hasChange } from "../../report/change.js";
import { renderDiagnostics } from "../../report/diagnostics/text.js";
import { checkFailOn, gatherContents } from "../../report/findings.js";
import { applyEvent, foldEvents } from "../../report/fold.js";
import { postLine } from "../../report/posts.js";
import { createProgress } from "../../report/progress.js";
import { toResult } from "../../report/result.js";
import { describeFindings, type ReviewedFiles } from "../../report/terminal-findings.js";
import { type VerdictFacts, verdictOf } from "../../report/verdict.js";
import { problemOf } from "../../run/conclude.js";
import { QUESTION_MAX_BYTES, questionText } from "../../run/engine/question.js";
import type { Execution, RunOptions } from "../../run/execution.js";
import { readHistory } from "../../run/history.js";
import { openExecution } from "../../run/open-execution.js";
import { catchSignals } from "../../run/signals.js";
import { BRANCH } from "../../store/checkpoint/format.js";
import { headGit } from "../../workspace/source-tree.js";
import { oneOf } from "./arguments.js";
import { validateOnly } from "./hankweave.js";
import { recordInvocation } from "./invocation.js";
import { printHelp, printJson } from "./print.js";
import { parseRunFlags, type RunFlags } from "./run-flags.js";
import { type RunRequest, readRequest } from "./run-request.js";
import { RUN_USAGE } from "./usage.js";

const NOTHING_DONE = { version: 1, whole: false, missing: [], costUsd: 0, codons: [] };

export function run(args: string[], host: Host): Promise<number> {
  return runWith(parseRunFlags("run", args), host);
}

export async function runWith(flags: RunFlags, host: Host): Promise<number> {
  if (flags.values.help) return printHelp(host.stdout, RUN_USAGE);
  if (flags.values.validate) return validateOnly(flags, host);
  const { loaded, valid } = await readRequest(flags, host, true);
  printDiagnostics(loaded, host);
  try {
    if (!valid) throw new UserError(`${loaded.result.file} cannot be run, so nothing was spent`);
    return await execute(valid, flags, host);
  } catch (error) {
    if (flags.values.json && error instanceof UserError && !(error instanceof UsageError)) {
      const { message, remedy } = error;
      printJson(host, { ...NOTHING_DONE, status: "failed", message, remedy });
    }
    throw error;
  }
}

export function printDiagnostics({ result }: LoadedHank, { stderr, env }: Host): void {
  if (result.diagnostics.length === 0) return;
  stderr.write(`${renderDiagnostics(result.diagnostics, { color: stderr.isTTY && !env.NO_COLOR })}\n`);
}

async function execute(request: NonNullable<RunRequest["valid"]>, flags: RunFlags, host: Host): Promise<number> {
  const { execution: where, options } = request;
  const failOn = oneOf("--fail-on", flags.values["fail-on"] ?? "never", [...FAIL_ON]);
  checkFailOn(options.hank, failOn);
  if (!flags.values.execution) hideExecutions(host.cwd);
  const execution = await openExecution(where);
  const interruption = catchSignals();
  const state = foldEvents(await readHistory(execution.store));
  const output = flags.values.json ? host.stderr : host.stdout;
  const progress = createProgress(output, state, { secrets: where.secrets, env: host.env });
  try {
    const data = typeof options.data === "string" ? options.data : undefined;
    const invocation = { cwd: host.cwd, args: argumentsToRepeat(flags, options.data), data };
    // A refused run must not replace the arguments that "hank retry" has for the work that is here.
    if (!execution.state) recordInvocation(where.dir, invocation);
    execution.subscribe((event) => {
      if (event.type === "run.started") recordInvocation(where.dir, invocation);
      applyEvent(state, event);
      progress.show(event);
    });
    const { end, pushFault, applyChange, withdrawCarried } = await execution.run({
      ...options,
      signal: interruption.signal,
    });
    const facts: VerdictFacts = { ...(await gatherContents({ store: execution.store, state })), failOn };
    if (end.status === "completed" && options.workspace === "repo" && (await hasChange(execution.store))) {
      facts.change = { to: "checkout", evenIfPartial: flags.values["deliver-partial"] ?? false };
    }
    if (verdictOf(state, facts).delivery) facts.fault = await applyChange?.().then(() => undefined, problemOf);
    if (verdictOf(state, facts).status !== "completed") await withdrawCarried?.();
    const findings = facts.review ? await describeFindings(facts.review, reviewedFiles(options, host)) : [];
    for (const line of findings) progress.say(line);
    for (const post of facts.posts?.list ?? []) progress.say(postLine(post));
    progress.conclude(facts);
    if (pushFault) progress.say(`The branch lacks the last checkpoints: ${pushFault.message}; ${pushFault.remedy}`);
    if (end.status === "paused" && end.reason === "question") progress.say(await questionAt(execution, end.checkpoint));
    progress.say(whereResultsAre(execution, options, host));
    if (flags.values.json) printJson(host, toResult(state, facts));
    const { status, failure } = verdictOf(state, facts);
    // A run that a newer one overtook never starts, so the events are the newer one's.
    if (end.status === "cancelled") return interruption.exitCode ?? 1;
    return interruption.exitCode ?? (status === "paused" ? 3 : failure ? 1 : 0);
  } catch (error) {
    if (interruption.exitCode === undefined) throw error;
    if (flags.values.json) printJson(host, { ...NOTHING_DONE, status: "cancelled" });
    return interruption.exitCode;
  } finally {
    progress.close();
    await execution.close();
    interruption.release();
  }
}

/** An agent chose the paths, so they are looked up in the commit and never on the disk. */
function reviewedFiles({ pullRequest }: Pick<RunOptions, "pullRequest">, host: Host): ReviewedFiles | undefined {
  if (!pullRequest) return undefined;
  const read = (path: string): Promise<string | undefined> =>
    git(["cat-file", "blob", `${pullRequest.headSha}:${path}`], headGit(pullRequest, host.env)).then(
      String,
      () => undefined,
    );
  return { root: pullRequest.checkout, cwd: realPathOf(host.cwd), read };
}

/** A retry must never start new, and cannot read stdin a second time. A login in the hank's address is not stored. */
function argumentsToRepeat({ values, positionals }: RunFlags, data: RunOptions["data"]): string[] {
  const { "start-new": _, new: __, json: ___, config, ...kept } = values;
  const repeated = typeof data === "string" ? kept : { ...kept, input: data.text };
  const flags = Object.entries(repeated).flatMap(([name, given]) =>
    [given ?? []].flat().map((value) => (value === true ? `--${name}` : `--${name}=${value}`)),
  );
  return [...flags, "--", ...(config ? [config, ...positionals] : positionals).map(withoutLogin)];
}

async function questionAt({ store }: Execution, checkpoint: string): Promise<string> {
  const file = await store.readFile(checkpoint, `${BRANCH.workspace}/${QUESTION_FILE}`, QUESTION_MAX_BYTES);
  return `\n${questionText(file?.content).replace(/^/gm, "> ")}`;
}

function whereResultsAre({ layout }: Execution, { output }: Pick<RunOptions, "output">, { cwd }: Host): string {
  const shown = (path: string): string => (isWithin(cwd, path) ? relative(cwd, path) || "." : path);
  const places = { Outputs: output ?? layout.outputDir, Archive: layout.archiveDir, Workspace: layout.agentRoot };
  const lines = Object.entries(places)
    .filter(([, dir]) => existsSync(dir) && readdirSync(dir).length > 0)
    .map(([label, dir]) => `${label.padEnd(10)} ${shown(dir)}`);
  return ["", ...lines, `${"Report".padEnd(10)} hank report -e ${shown(layout.root)}`].join("\n");
}
