import { mkdirSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { type CommandSpending, withTokens } from "../agents/harness/command-tokens.js";
import { openInside, removeTree, writeInside } from "../base/files/confined-files.js";
import { credentialFiles } from "../base/files/credential-files.js";
import { isWithin, realPathOf } from "../base/files/locations.js";
import { compilePatterns } from "../base/files/patterns.js";
import type { Secrets } from "../base/gate/secrets.js";
import type { Host } from "../base/host.js";
import type { Layout } from "../base/layout.js";
import { once } from "../base/memoized.js";
import { messageOf, UsageError, UserError } from "../base/user-error.js";
import type { CodonRun } from "../hank/codon-run.js";
import type { Hank } from "../hank/hank.js";
import { type Confinement, type ConfinementOptions, confine } from "../sandbox/confinement.js";
import { codonEnvironments, refusedNames } from "../sandbox/environment.js";
import type { Launch } from "../sandbox/launch.js";
import { createLaunch } from "../sandbox/launcher.js";
import type { Mounts } from "../sandbox/mounts.js";
import { createSandbox } from "../sandbox/sandbox.js";
import { learnSecrets } from "../sandbox/secrets/learn.js";
import { describeWithheld, isPassed } from "../sandbox/secrets/untracked-credentials.js";
import { type Caches, cachesDir, shareCaches } from "../sandbox/toolchains/caches.js";
import { refuseInstalledProject } from "../sandbox/toolchains/installed-project.js";
import { refuseWaysBack } from "../sandbox/toolchains/ways-back.js";
import { viewOf } from "../sandbox/view.js";
import { checkDataPlace, checkoutOf, type InputOptions } from "./inputs.js";
import { runCommand, runRig } from "./rig.js";
import { selectFiles } from "./snapshot/scan.js";
import type { CommandFailure, CommandOptions, Workspace } from "./workspace.js";

interface WorkspaceOptions extends InputOptions, ConfinementOptions {
  host: Host;
  hank: Hank;
  secrets: Secrets;
  passEnv: string[];
  writable: string[];
  startNew?: boolean;
  sample?: { hidden: string[] };
  /** Absent where commands may call no model, as in a rehearsal. */
  spending?: CommandSpending;
}

interface Opened extends WorkspaceOptions {
  /** The checkout, if the workspace is a copy of it. */
  copied?: string;
  withheld: string[];
}

/** What the workspaces of a run's iterations have in common. */
interface Shared {
  prepare?: Workspace["prepare"];
  caches?: Caches;
  isCopySound?: boolean;
}

type Commands = (launch: Launch) => Promise<CommandFailure | undefined>;

/** Opens the workspace of a locked execution. Its files stay as they are. */
export async function createWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const { layout } = options;
  checkDataPlace(options);
  checkOutput(options);
  removeTree(layout.draftsDir);
  for (const dir of [layout.draftsDir, ...workingDirs(layout)]) mkdirSync(dir, { recursive: true });
  if (options.startNew) removeTree(cachesDir(layout));
  const [confinement, withheld] = await Promise.all([confine(options), learnSecrets(options.secrets, options)]);
  const copied = options.workspace === "repo" ? checkoutOf(options) : undefined;
  const writable = options.writable.map((path) => writablePath(options.host, path));
  return assemble({ ...options, copied, writable, withheld }, confinement, {});
}

function assemble(given: Opened, confinement: Confinement, shared: Shared): Workspace {
  const { host, hank, data, secrets, passEnv, spending, copied, withheld } = given;
  const { bubblewrap, network, warning } = confinement;
  const layout = { ...given.layout, seen: bubblewrap ? viewOf(given.layout, copied).seen : given.layout.seen };
  const options = { ...given, layout };
  const { agentRoot } = layout;
  const mountCaches = (mounts: Mounts): void => shared.caches?.mount(mounts, layout);
  const { isConfined } = hank;
  const hidden = given.sample?.hidden ?? [];
  const places = {
    data: typeof data === "string" ? data : undefined,
    sources: [hank.dir],
    hidden,
    mountCaches,
    isConfined,
  };
  const sandbox = bubblewrap === undefined ? undefined : createSandbox(bubblewrap, { ...options, ...places });
  const launch = createLaunch(agentRoot, sandbox);
  const environmentOf = codonEnvironments(options, sandbox !== undefined);
  const environment: Workspace["environment"] = (run) => environmentOf(run, shared.caches?.variables(layout));
  const logins = credentialFiles(host).flatMap(({ path }) => (isPassed(path, options) ? [] : path));
  const rigs = { ...options, environment, credentials: [...logins, ...withheld, ...hidden] };
  const uncopied = withheld.filter((file) => copied && isWithin(copied, file));
  const networkOf: Workspace["networkOf"] = (run, emit) => network(run, emit, { launch, layout });
  shared.prepare ??= once(async () => {
    if (isConfined) return [];
    shared.caches = await shareCaches({ ...options, bubblewrap });
    return shared.caches.warnings;
  });
  const { prepare } = shared;

  async function checkCopy(run: CodonRun): Promise<void> {
    if (!copied || shared.isCopySound) return;
    refuseInstalledProject(copied, agentRoot, host.env);
    if (!sandbox) await refuseWaysBack({ checkout: copied, layout, launch, env: environment(run) });
    shared.isCopySound = true;
  }

  /** Runs a step's commands on its network and with its tokens. A refused host is the likeliest cause of a failure. */
  async function inStep(run: CodonRun, own: CommandOptions, work: Commands): ReturnType<Commands> {
    await prepare();
    const step = networkOf(run, own.emit);
    const request = spending && {
      ...options,
      codon: run.codon,
      env: host.env,
      spending: { ...spending, ...own.spending },
    };
    const failure = await (request ? withTokens(request, step, work) : work(step.launch));
    if (!failure?.exit) return failure;
    const settings = [failure.message, ...Object.values(environment(run))].join(" ");
    const refusals = step.refusalsBehind?.(failure.outputTail, settings) ?? [];
    if (refusals.length === 0) return failure;
    const remedy = "allow what the network refused, or fetch it in an earlier step of the job";
    return { ...failure, remedy, message: secrets.redact([...refusals, failure.message].join("\n")) };
  }

  return {
    layout,
    isolation: sandbox ? "bubblewrap" : "none",
    warnings: [
      ...(warning ? [{ message: warning, code: "isolation" as const }] : []),
      ...(uncopied.length > 0 ? [{ message: describeWithheld(uncopied, options) }] : []),
      ...refusedNames(passEnv).map((name) => ({ message: `${name} is never passed to rigs or agents` })),
    ],
    prepare,
    networkOf,
    environment,

    checkCopy,
    runRig: (run, own) => inStep(run, own, (launch) => runRig({ ...rigs, launch }, run, own)),
    runCommand: (run, script, own) =>
      inStep(run, own, (launch) => runCommand({ ...rigs, launch }, run, { script, cwd: agentRoot, index: 0 }, own)),

    select: (patterns) => selectFiles(agentRoot, compilePatterns([patterns])),
    readFile: (path, maxBytes) => readLimited(agentRoot, path, maxBytes),
    writeFile: async (path, content) => writeInside(agentRoot, path, content, layout.draftsDir),
    over: (other) => assemble({ ...options, layout: other }, confinement, shared),
  };
}

function workingDirs({ agentRoot, archiveDir, outputDir, home }: Layout): string[] {
  return [agentRoot, archiveDir, outputDir, home];
}

function checkOutput({ output, layout }: WorkspaceOptions): void {
  if (!output || realPathOf(output) === realPathOf(layout.outputDir)) return;
  const remedy = "give --output another directory";
  if ([...workingDirs(layout), layout.stateDir].some((dir) => isWithin(realPathOf(dir), realPathOf(output)))) {
    throw new UsageError(`the output directory ${output} is inside the execution's own directories`, remedy);
  }
  try {
    mkdirSync(output, { recursive: true });
  } catch (cause) {
    throw new UsageError(`the output directory ${output} cannot be created: ${messageOf(cause)}`, remedy, { cause });
  }
}

/** No shell expands `~` in an Action's input. A cache directory often does not exist before its first use. */
function writablePath({ cwd, env }: Host, written: string): string {
  const path = resolve(
    cwd,
    written.replace(/^~(?=\/|$)/, () => env.HOME ?? "~"),
  );
  try {
    if (!statSync(path, { throwIfNoEntry: false })) mkdirSync(path, { recursive: true });
  } catch (cause) {
    throw new UsageError(`--writable ${written} cannot be created: ${messageOf(cause)}`, "name another path", {
      cause,
    });
  }
  return path;
}

async function readLimited(root: string, path: string, maxBytes: number): Promise<Buffer | undefined> {
  const file = await openInside(root, path);
  if (!file) return undefined;
  try {
    const { size } = await file.stat();
    if (size > maxBytes)
      throw new UserError(`"${path}" has ${size} bytes, and the limit is ${maxBytes}`, "make it smaller");
    const { buffer, bytesRead } = await file.read(Buffer.alloc(size), 0, size, 0);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}
