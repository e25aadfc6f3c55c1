import { resolve } from "node:path";
import { text } from "node:stream/consumers";
import { readReplay } from "../../agents/answers/replay.js";
import { findRepository, realPathOf } from "../../base/files/locations.js";
import { portablePath } from "../../base/files/repository.js";
import { secretValues } from "../../base/gate/secret-values.js";
import { createSecrets } from "../../base/gate/secrets.js";
import type { Host } from "../../base/host.js";
import { UsageError } from "../../base/user-error.js";
import { FORMAT_VERSIONS, type Hank } from "../../hank/hank.js";
import { parseNetwork } from "../../hank/hosts.js";
import { type LoadedHank, loadHank } from "../../hank/load.js";
import { locateHank } from "../../hank/locate.js";
import { modelChoices } from "../../hank/model-choices.js";
import { assignmentsIn } from "../../hank/params.js";
import { type Until, untilCodon } from "../../hank/plan/until.js";
import { withRequired } from "../../hank/required-variables.js";
import type { ExecutionOptions, RunOptions } from "../../run/execution.js";
import type { MatrixRole } from "../../run/parallel/matrix.js";
import { defaultExecutionDir, hankPathOf, slugOf } from "../../workspace/slug.js";
import { listed, noMoreThan, oneOf, positive } from "./arguments.js";
import { localContext } from "./context.js";
import { recordedData } from "./invocation.js";
import { remoteOf, sourcesOf } from "./remote.js";
import type { RunFlags } from "./run-flags.js";

const DEFAULT_JOBS = 4;
const MAX_IDLE_SECONDS = 1800;

export interface RunRequest {
  loaded: LoadedHank;
  /** Absent for an invalid hank. */
  valid?: { execution: ExecutionOptions; options: Omit<RunOptions, "signal"> };
}

/** Checks the flags, then the hank. `checkEnv` adds what only a live run needs: keys, variables and programs. */
export async function readRequest(flags: RunFlags, host: Host, checkEnv: boolean): Promise<RunRequest> {
  const { values, positionals } = flags;
  const { cwd, env, bundleDir } = host;
  const named = values.config ? [values.config, ...positionals] : positionals;
  noMoreThan(2, named, "run");
  const branch = remoteOf(values);
  const settings = {
    rehearse: values.rehearse || values.replay !== undefined,
    replay: values.replay === undefined ? undefined : readReplay(resolve(cwd, values.replay), values.replay),
    startNew: values["start-new"] ?? values.new ?? false,
    overwriteOutput: values["overwrite-output"],
    ...commonSettings(values, cwd),
    matrix: roleOf(values),
  };
  const remote = branch && { ...branch, shard: settings.matrix?.kind === "shard" ? settings.matrix.shard : undefined };
  const reuseFrom = await sourcesOf(values["reuse-from"] ?? [], { remote, startNew: settings.startNew }, host);

  const { path, ...place } = await locateHank(named[0] ?? ".", { env });
  const loaded = loadHank(path, {
    ...place,
    cwd,
    env,
    bundleDir,
    instructions: values.instructions,
    params: assignmentsIn(values.set ?? []),
    checkEnv: checkEnv && !settings.rehearse,
    compat: values.compat === undefined ? undefined : oneOf("--compat", values.compat, FORMAT_VERSIONS),
    ...modelChoices(values.model),
    hasCostCeiling: settings.maxCostUsd !== undefined && !settings.rehearse,
    shimIdleTimeout: idleTimeout(values["shim-idle-timeout"]),
    ignoreRigFailures: values["ignore-rig-failures"],
    anthropicBaseUrl: baseUrl(values["anthropic-base-url"]),
  });
  const { hank } = loaded;
  if (!hank) return { loaded };

  const chosenDir = values.execution && resolve(cwd, values.execution);
  const written = values.data ?? named[1] ?? (chosenDir && !settings.startNew ? recordedData(chosenDir) : undefined);
  // A diff names files from the top of the repository, wherever the command was typed.
  const here = (values.base && findRepository(realPathOf(cwd))) || ".";
  const data = await dataOf(values.input, written ?? here, host);
  const hankPath = hankPathOf(loaded.result.file, hank.origin, cwd);
  const dataPath = typeof data === "string" ? portablePath(cwd, data) : undefined;
  const slug = slugOf({ name: hank.name, hankPath, dataPath, key: values.key, rehearse: settings.rehearse });
  // Whoever reads the usual place expects a whole run's outputs there.
  const output = values.output ?? (values.items ? undefined : hank.settings.outputDirectory);
  const secrets = createSecrets(secretValues({ GITHUB_TOKEN: env.GITHUB_TOKEN, GH_TOKEN: env.GH_TOKEN }));
  const dir = chosenDir || defaultExecutionDir(cwd, slug);
  const options = {
    ...settings,
    ...(await localContext({ hank, data, workspace: settings.workspace, base: values.base, dir }, host, secrets)),
    until: untilOf(values, hank),
    trial: trialOf(values, hank),
    slug,
    hankPath,
    data,
    output: output && resolve(cwd, output),
  };
  return {
    loaded,
    valid: {
      execution: { host, dir, remote, reuseFrom, secrets, startNew: settings.startNew },
      options: { ...options, passEnv: withRequired(hank, settings.passEnv, env) },
    },
  };
}

type CommonFlags = Pick<
  RunFlags["values"],
  "max-cost" | "max-time" | "workspace" | "isolation" | "network" | "pass-file" | "pass-env" | "writable" | "jobs"
>;
type CommonSettings = Pick<
  RunOptions,
  | "maxCostUsd"
  | "maxTimeSeconds"
  | "workspace"
  | "isolation"
  | "network"
  | "passFiles"
  | "passEnv"
  | "writable"
  | "jobs"
>;

/** What `run` and `eval` take alike. */
export function commonSettings(values: CommonFlags, cwd: string): CommonSettings {
  return {
    maxCostUsd: positive("--max-cost", values["max-cost"]),
    maxTimeSeconds: positive("--max-time", values["max-time"]),
    workspace: oneOf("--workspace", values.workspace, ["empty", "repo"]),
    isolation: oneOf("--isolation", values.isolation, ["auto", "required", "off"]),
    network: allowList(values.network),
    passFiles: values["pass-file"]?.map((path) => resolve(cwd, path)),
    writable: values.writable ?? [],
    jobs: positive("--jobs", values.jobs, { whole: true }) ?? DEFAULT_JOBS,
    passEnv: variableNames(listed(values["pass-env"])),
  };
}

function roleOf({ split, shard, join, remote }: RunFlags["values"]): MatrixRole | undefined {
  const given = [split, shard, join].filter((value) => value !== undefined).length;
  if (given > 1) throw new UsageError("--split, --shard and --join exclude each other", "give one to each run");
  if (given > 0 && !remote)
    throw new UsageError("the parts of a matrix meet on a branch", "give --remote and --branch");
  const shards = positive("--split", split, { whole: true });
  const number = positive("--shard", shard, { whole: true });
  return shards
    ? { kind: "split", shards }
    : number
      ? { kind: "shard", shard: number }
      : join
        ? { kind: "join" }
        : undefined;
}

async function dataOf(input: string | undefined, path: string, host: Host): Promise<RunOptions["data"]> {
  if (input !== undefined) return { text: input };
  return path === "-" ? { text: await text(host.stdin) } : resolve(host.cwd, path);
}

function allowList(written: string[] | undefined): RunOptions["network"] {
  if (!written) return undefined;
  const parsed = parseNetwork(written);
  if ("hint" in parsed) throw new UsageError(`in --network, ${parsed.message}`, parsed.hint);
  return { source: "flag", entries: parsed.hosts };
}

function variableNames(names: string[]): string[] {
  const bad = names.find((name) => !/^[A-Za-z_]\w*$/.test(name));
  if (bad === undefined) return names;
  // What follows an "=" may be a secret.
  throw new UsageError(
    `--pass-env takes names, not "${bad.replace(/=.*/s, "=...")}"`,
    "export the variable, and name it",
  );
}

function baseUrl(value: string | undefined): string | undefined {
  if (value === undefined || (URL.canParse(value) && /^https?:\/\//i.test(value))) return value;
  throw new UsageError("--anthropic-base-url is not a URL", "begin it with https:// or http://");
}

function idleTimeout(value: string | undefined): number | undefined {
  const seconds = positive("--shim-idle-timeout", value, { whole: true });
  if (seconds === undefined || seconds <= MAX_IDLE_SECONDS) return seconds;
  throw new UsageError(`--shim-idle-timeout cannot be ${seconds}`, `use 1 to ${MAX_IDLE_SECONDS} seconds`);
}

function trialOf(values: RunFlags["values"], hank: Hank): string[] | undefined {
  if (!values.items) return undefined;
  const other = (["deliver-partial", "split", "shard", "join"] as const).find((flag) => values[flag] !== undefined);
  if (other)
    throw new UsageError(
      `--items and --${other} do not go together`,
      "a trial runs on one machine, and delivers nothing",
    );
  if (hank.steps.some((step) => step.type === "loop" && step.ci.each !== undefined)) return values.items;
  throw new UsageError('--items needs a loop with "each", and the hank has none', "try a part of it with --until");
}

function untilOf(values: RunFlags["values"], hank: Hank): Until | undefined {
  const name = values.only ?? values.until;
  if (name === undefined) return undefined;
  const given = (["until", "only", "split", "shard", "join"] as const).filter((flag) => values[flag] !== undefined);
  if (given.length > 1) throw new UsageError(`--${given.join(" and --")} do not go together`, "use one of them");
  return untilCodon(hank, name, values.only !== undefined);
}
