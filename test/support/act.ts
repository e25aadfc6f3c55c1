import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { basename, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { parse } from "yaml";
import { readTree, repoRoot, scratch } from "./files.js";
import type { Grants } from "./github/routes.js";
import { REPOSITORY } from "./github-server.js";
import type { Project, Trigger } from "./project.js";
import { tools } from "./tools.js";

/** The name under which act finds the built Action, as it would a published one. */
export const ACTION = "example/hank-action@v2";

export interface ActOptions {
  /** Default: a push to the pull request. */
  on?: Trigger;
  /** The inputs and environment of the Action's step, in a workflow that checks out, runs it and prints its outputs. */
  with?: Record<string, string>;
  env?: Record<string, string>;
  /** A whole workflow instead. */
  workflow?: string;
  secrets?: Record<string, string>;
}

/** Starts real `act` on a new machine: a new checkout, HOME and artifact store. */
export async function startAct(project: Project, options: ActOptions = {}) {
  const { on = project.onPullRequest(), workflow = workflowFor(on.name, options) } = options;
  project.github.grant(permissionsOf(workflow));
  const machine = scratch({ "event.json": on.payload, "workflow.yml": workflow, "home/.keep": "" });
  const environment = {
    GITHUB_API_URL: project.github.url,
    // The artifact client takes any other kind of name for Enterprise Server, which it does not support.
    GITHUB_SERVER_URL: project.origin.origin.replace("127.0.0.1", "github.localhost"),
    GITHUB_REPOSITORY: REPOSITORY.full_name,
    GITHUB_RUN_ID: String(project.nextRunId()),
    ...options.env,
  };
  const pairs = (flag: string, values: object) => Object.entries(values).flatMap((pair) => [flag, pair.join("=")]);
  const args = [
    ...[on.name, "--eventpath", join(machine, "event.json"), "--workflows", join(machine, "workflow.yml")],
    ...["--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-", "--action-offline-mode"],
    ...["--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"],
    ...["--artifact-server-path", join(machine, "artifacts"), "--artifact-server-port", String(await freePort())],
    ...pairs("--local-repository", { [ACTION]: builtAction(), [nestedUploadAction()]: uploadStandIn() }),
    ...pairs("--env", environment),
    ...pairs("--secret", { GITHUB_TOKEN: project.github.token, ...options.secrets }),
  ];
  const env = { PATH: process.env.PATH, HOME: join(machine, "home"), ACT_DISABLE_VERSION_CHECK: "1" };
  const child = spawn(tools.act, args, { cwd: project.checkOut(on.commit), env, stdio: ["ignore", "pipe", "pipe"] });
  onTestFinished(() => void child.kill());

  const done = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).then(([stdout, stderr]) => ({
    code: child.exitCode,
    log: stdout + stderr,
    outputs: JSON.parse(/\| outputs: (\{.*\})/.exec(stdout)?.[1] ?? "{}") as Record<string, string>,
    /** The files of each uploaded artifact, by its name. */
    artifacts: unpackArtifacts(join(machine, "artifacts")),
  }));
  return { child, done };
}

export const runAct = async (project: Project, options?: ActOptions) => (await startAct(project, options)).done;

/** One token serves every job, so the first job that lists permissions speaks for all. */
function permissionsOf(workflow: string): Grants | undefined {
  const { permissions, jobs } = parse(workflow);
  return Object.values<{ permissions?: Grants }>(jobs).find((job) => job.permissions)?.permissions ?? permissions;
}

/** The workflow of this name in the recipes, as a user would paste it. */
export function recipe(name: string): string {
  const blocks = readFileSync(join(repoRoot, "docs/recipes.md"), "utf8").matchAll(/^```yaml\n(.*?)^```$/gms);
  const [, text] = [...blocks].find(([, text]) => parse(text).name === name);
  // Offline, act stands in for actions/checkout only where that has no ref.
  return text.replaceAll("OWNER/hank-action@v2", ACTION).replace(/^ +ref: .*default_branch.*\n/m, "");
}

function workflowFor(event: string, options: ActOptions): string {
  const secrets = Object.keys(options.secrets ?? {}).map((name) => [name, `\${{ secrets.${name} }}`]);
  const steps = [
    { uses: "actions/checkout@v6" },
    { id: "hank", uses: ACTION, with: options.with, env: Object.fromEntries(secrets) },
    { if: "always()", run: 'echo "outputs:" $OUTPUTS', env: { OUTPUTS: `\${{ toJSON(steps.hank.outputs) }}` } },
  ];
  return JSON.stringify({ on: event, jobs: { hank: { "runs-on": "ubuntu-latest", steps } } });
}

/** Only what a release holds, so that a path into the sources fails. */
function builtAction(): string {
  const dir = scratch();
  for (const path of ["action.yml", "dist", "hanks"])
    cpSync(join(repoRoot, path), join(dir, path), { recursive: true });
  return dir;
}

function nestedUploadAction(): string {
  return /actions\/upload-artifact@\w+/.exec(readFileSync(join(repoRoot, "action.yml"), "utf8"))?.[0] ?? "";
}

function uploadStandIn(): string {
  const script = readFileSync(join(repoRoot, "test/support/upload-artifact.cjs"), "utf8");
  return scratch({
    "action.yml": { name: "upload", description: "", runs: { using: "node24", main: "index.cjs" } },
    "index.cjs": script.replace('"@actions/artifact"', JSON.stringify(tools.artifact)),
  });
}

function unpackArtifacts(store: string): Record<string, Record<string, string>> {
  const paths = existsSync(store) ? readdirSync(store, { recursive: true, encoding: "utf8" }) : [];
  const unpack = (zip: string) => {
    const dir = scratch();
    execFileSync("unzip", ["-q", join(store, zip), "-d", dir]);
    return [basename(dirname(zip)), readTree(dir)];
  };
  return Object.fromEntries(paths.filter((path) => path.endsWith(".zip")).map(unpack));
}

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}
