import { lstatSync, realpathSync } from "node:fs";
import { dirname, join, posix, relative } from "node:path";
import { makeParentsInside, removeTree, statInside } from "../base/files/confined-files.js";
import { isProtected } from "../base/files/patterns.js";
import { walk } from "../base/files/select.js";
import { copyEntries, copyWritable } from "../base/files/tree-copy.js";
import { someOf } from "../base/format.js";
import { oneLine } from "../base/gate/log.js";
import type { Secrets } from "../base/gate/secrets.js";
import type { Layout } from "../base/layout.js";
import { codeOf, messageOf, UserError } from "../base/user-error.js";
import type { CodonRun } from "../hank/codon-run.js";
import { copyFilter } from "../hank/copy-ignores.js";
import type { Hank, RigOperation } from "../hank/hank.js";
import type { Launch } from "../sandbox/launch.js";
import { describeWithheld, type PassOptions } from "../sandbox/secrets/untracked-credentials.js";
import { sampleOutput } from "./output-sampler.js";
import type { CommandFailure, CommandOptions } from "./workspace.js";

interface RigContext extends PassOptions {
  layout: Layout;
  hank: Hank;
  secrets: Secrets;
  /** Real paths that no copy takes along. */
  credentials: string[];
  launch: Launch;
  environment(run: CodonRun): Record<string, string>;
}

type CopyOperation = Extract<RigOperation, { type: "copy" }>;

const NAMED_OMISSIONS = 5;

export async function runRig(
  context: RigContext,
  run: CodonRun,
  options: CommandOptions,
): Promise<CommandFailure | undefined> {
  const { layout, hank } = context;
  let lastCopied = layout.agentRoot;
  for (const [index, step] of run.codon.rigSetup.entries()) {
    if (options.signal.aborted) return { message: "the rig was stopped", outputTail: "" };
    let failure: CommandFailure | undefined;
    if (step.type === "copy") {
      failure = await runCopy(context, step, options);
      if (!failure) lastCopied = join(layout.agentRoot, step.to);
    } else {
      const cwd = step.workingDirectory === "lastCopied" ? lastCopied : layout.agentRoot;
      failure = await runCommand(context, { ...run, isRig: true }, { script: step.run, cwd, index }, options);
    }
    if (!failure) continue;
    if (options.signal.aborted) return failure;

    const ignored = step.allowFailure || hank.settings.ignoreRigFailures;
    options.emit("rig.setup.failed", {
      codonId: run.id,
      failureType: failure.exit ? "command_failed" : "other",
      exitCode: failure.exit && (failure.exit.code ?? -1),
      commandIndex: index,
      ignored,
    });
    if (!ignored) return failure;
    options.emit("info", { message: `${run.id}: going on, although ${failure.message}` });
  }
  return undefined;
}

export async function runCommand(
  { launch, environment, secrets }: RigContext,
  run: CodonRun,
  { script, cwd, index }: { script: string; cwd: string; index: number },
  { emit, signal }: CommandOptions,
): Promise<CommandFailure | undefined> {
  const subject = `the command \`${oneLine(secrets.redact(script), 120)}\``;
  if (!lstatSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
    return { message: `${subject} cannot run in ${cwd}, which is not a directory`, outputTail: "" };
  }
  const child = launch({ command: "/bin/sh", args: ["-c", "--", script], cwd, env: environment(run), signal });
  const tails = (["stdout", "stderr"] as const).map((stream) =>
    sampleOutput(child[stream], secrets, (line) =>
      emit("rig.output", { codonId: run.id, stream, line, commandIndex: index }),
    ),
  );
  const outputTail = (await Promise.all(tails)).filter(Boolean).join("\n");
  try {
    const exit = await child.exited;
    if (signal.aborted) return { message: `${subject} was stopped`, outputTail, exit };
    if (exit.code === 0) return undefined;
    const ending = exit.signal ? `was killed by ${exit.signal}` : `exited with code ${exit.code}`;
    return { message: `${subject} ${ending}`, outputTail, errorTail: await tails[1], exit };
  } catch (error) {
    return { message: `${subject} could not start: ${messageOf(error)}`, outputTail };
  }
}

async function runCopy(
  context: RigContext,
  step: CopyOperation,
  { emit }: CommandOptions,
): Promise<CommandFailure | undefined> {
  const { hank, layout, credentials } = context;
  const from = relative(hank.dir, step.from);
  try {
    const isDirectory = lstatSync(step.from).isDirectory();
    const source = realpathSync(step.from);
    if (credentials.includes(source)) throw new UserError(describeWithheld([source], context));
    const target = clearTarget(layout.agentRoot, step.to);
    if (!isDirectory) {
      copyWritable(step.from, target);
      return undefined;
    }
    const isOmitted = copyFilter(hank);
    const omitted: string[] = [];
    const entries = walk(step.from, (path, entry) => {
      const name = entry.isDirectory() ? `${path}/` : path;
      // Where the execution lies inside the source, the copy would hold itself.
      if (join(step.from, path) === layout.root) return false;
      if (!isOmitted(`${from}/${name}`) && !credentials.includes(join(source, path))) return true;
      omitted.push(name);
      return false;
    });
    await copyEntries(step.from, entries, target);
    if (omitted.length > 0) {
      emit("info", { message: `The copy of ${from} leaves out ${someOf(omitted, NAMED_OMISSIONS)}` });
    }
    return undefined;
  } catch (error) {
    // `allowFailure` must not excuse a full disk: the codon would go on with half of its files.
    if (codeOf(error) === "ENOSPC" || !(error instanceof UserError || codeOf(error))) throw error;
    return { message: `the copy of "${from}" to "${step.to}" failed: ${messageOf(error)}`, outputTail: "" };
  }
}

/** A copy replaces what is at its target, and does not create the target's parent. */
function clearTarget(agentRoot: string, to: string): string {
  const path = posix.normalize(to).replace(/\/$/, "");
  if (isProtected(path)) throw new UserError("that path is reserved");
  const parent = dirname(path);
  if (parent !== "." && !statInside(agentRoot, parent)?.isDirectory()) {
    throw new UserError(`"${parent}" is not a directory in the workspace; create it in an earlier step, with mkdir -p`);
  }
  const target = makeParentsInside(agentRoot, path);
  removeTree(target);
  return target;
}
