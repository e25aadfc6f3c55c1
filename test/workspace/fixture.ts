import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { createSecrets } from "../../src/base/gate/secrets.js";
import { layoutAt } from "../../src/base/layout.js";
import { createWorkspace } from "../../src/workspace/create.js";
import { stageInputs } from "../../src/workspace/inputs.js";
import { openRepoCopy } from "../../src/workspace/repo-copy.js";
import { git, repoRoot, scratch, type Tree } from "../support/files.js";

export const codonRun = (fields = {}, run = {}) => ({
  id: "edit",
  codon: {
    type: "codon",
    id: "edit",
    model: { provider: "anthropic" },
    sentinels: [],
    rigSetup: [],
    checkpointedFiles: [],
    archiveOnSuccess: [],
    outputFiles: [],
    env: {},
    ci: {},
    ...fields,
  },
  ...run,
});

/** The options for an execution at `.hank/x` in `cwd`, whose data is `cwd`. */
export function optionsIn(cwd: string, { env = {}, hank = {}, ...options } = {}) {
  return {
    host: { cwd, env: { PATH: process.env.PATH, ...env }, bundleDir: join(cwd, "dist") },
    layout: layoutAt(join(cwd, ".hank/x")),
    hank: {
      dir: cwd,
      compat: "0.11",
      steps: [codonRun().codon],
      settings: { ignoreRigFailures: false },
      ownPaths: [],
      carry: [],
      ...hank,
    },
    secrets: createSecrets(),
    data: cwd,
    workspace: "empty",
    passEnv: [],
    isolation: "off",
    writable: [],
    ...options,
  };
}

/** A workspace with its inputs laid down, with the events of its commands and a shell to try things in. */
export async function openIn(cwd: string, overrides = {}) {
  const options = optionsIn(cwd, overrides);
  const workspace = await createWorkspace(options);
  const repo = options.workspace === "repo" ? openRepoCopy(options) : undefined;
  const layInputs = async () => (await stageInputs(options)).lay();
  await layInputs();
  await repo?.lay();
  const events = [];
  const commandOptions = { emit: (type, data) => events.push({ type, ...data }), signal: new AbortController().signal };
  const { launch } = workspace.networkOf(codonRun(), commandOptions.emit);
  return {
    workspace,
    launch,
    repo,
    layInputs,
    options,
    events,
    ...options.layout,
    rig: (...rigSetup) => workspace.runRig(codonRun({ rigSetup }), commandOptions),
    async sh(script: string) {
      const child = launch({ command: "sh", args: ["-c", script], env: workspace.environment(codonRun()) });
      const [stdout, stderr] = await Promise.all([child.stdout.toArray(), child.stderr.toArray()]);
      return { stdout: stdout.join(""), stderr: stderr.join(""), ...(await child.exited) };
    },
  };
}

export function repositoryWith(tree: Tree): string {
  const root = scratch(tree);
  git(root, "init");
  git(root, "add", "-A");
  git(root, "commit", "-m", "First");
  return root;
}

/** Bundles a module, whose imports are relative to `src/workspace`, for a process that a test can kill. */
export function script(contents: string): string {
  const outfile = join(scratch(), "script.mjs");
  const banner = { js: 'import { createRequire } from "node:module"; const require = createRequire(import.meta.url);' };
  const stdin = { contents, resolveDir: join(repoRoot, "src/workspace") };
  buildSync({ stdin, outfile, banner, bundle: true, platform: "node", format: "esm" });
  return outfile;
}

export function isRunning(pid: number | string): boolean {
  if (process.platform !== "linux")
    return /^[^Z]/.test(spawnSync("ps", ["-o", "state=", "-p", `${pid}`]).stdout.toString());
  try {
    return !/\) Z /.test(readFileSync(`/proc/${Number(pid)}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** The hashes of the inputs, without the hank's own files. */
export const withoutOwn = ({ hashes, own }) =>
  Object.fromEntries(Object.entries(hashes).filter(([path]) => !own.has(path)));
