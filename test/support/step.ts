import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startHank } from "./cli.js";
import { readTree, scratch, type Tree } from "./files.js";
import { REPOSITORY } from "./github-server.js";
import { codon } from "./hanks.js";
import type { Project, Trigger } from "./project.js";

export interface StepOptions {
  /** Default: a push to the pull request. */
  on?: Trigger;
  with?: Record<string, string>;
  env?: Record<string, string>;
  /** Default: a new one, as on a new machine. */
  checkout?: string;
  /** Default: higher than any before. */
  runId?: number;
  attempt?: number;
  /** The workflow's file name and the job's id, as in `docs.yml:write`. */
  from?: string;
  /** Another step of action.yml, and the `temp` of the job's main step. */
  part?: { name: string; temp: string };
}

/** The checkout and the environment that a runner gives the Action's step. */
export function prepareStep(project: Project, options: StepOptions = {}) {
  const { on = project.onPullRequest(), checkout = project.checkOut(on.commit), runId = project.nextRunId() } = options;
  const temp = scratch({ "event.json": on.payload, output: "", summary: "" });
  const inputs = Object.entries({ "github-token": project.github.token, ...options.with });
  const [workflow, job] = options.from?.split(":") ?? [];
  const env = {
    CI: "true",
    GITHUB_ACTIONS: "true",
    GITHUB_API_URL: project.github.url,
    GITHUB_SERVER_URL: project.origin.origin,
    GITHUB_REPOSITORY: REPOSITORY.full_name,
    GITHUB_WORKSPACE: checkout,
    GITHUB_EVENT_NAME: on.name,
    GITHUB_EVENT_PATH: join(temp, "event.json"),
    GITHUB_REF: on.ref,
    GITHUB_SHA: on.commit,
    GITHUB_RUN_ID: String(runId),
    GITHUB_RUN_ATTEMPT: String(options.attempt ?? 1),
    ...(workflow && {
      GITHUB_WORKFLOW: workflow,
      GITHUB_WORKFLOW_REF: `${REPOSITORY.full_name}/.github/workflows/${workflow}@${on.ref}`,
      GITHUB_JOB: job,
    }),
    GITHUB_OUTPUT: join(temp, "output"),
    GITHUB_STEP_SUMMARY: join(temp, "summary"),
    RUNNER_TEMP: options.part?.temp ?? temp,
    HANK_USES_JOB_TOKEN: "true",
    ...Object.fromEntries(
      inputs.map(([name, value]) => [`HANK_INPUT_${name.toUpperCase().replaceAll("-", "_")}`, value]),
    ),
    ...options.env,
  };
  return { checkout, env, temp };
}

/** Starts the Action's main step without `act`, from the built bundle. */
export function startStep(project: Project, options: StepOptions = {}) {
  const { checkout, env, temp } = prepareStep(project, options);
  const { child, done } = startHank(["action", ...(options.part ? [options.part.name] : [])], { cwd: checkout, env });
  onTestFinished(() => void child.kill("SIGKILL"));
  return {
    child,
    temp,
    done: done.then(({ code, stdout, stderr }) => {
      const entries = readFileSync(env.GITHUB_OUTPUT, "utf8").matchAll(/^(.+)<<(.+)\n([\s\S]*?)\n\2$/gm);
      const outputs: Record<string, string> = Object.fromEntries(
        [...entries].map(([, name, , value]) => [name, value]),
      );
      const log = stdout + stderr;
      const staged = outputs["artifact-path"];
      return {
        code,
        log,
        outputs,
        checkout,
        summary: readFileSync(env.GITHUB_STEP_SUMMARY, "utf8"),
        /** What the next step would upload. */
        artifact: staged && existsSync(staged) ? readTree(staged) : {},
        annotations: (level: string) => log.split("\n").filter((line) => line.startsWith(`::${level}`)),
        /** Each codon's status, by id. */
        codons(): Record<string, string> {
          const { codons } = JSON.parse(readFileSync(outputs["result-file"], "utf8"));
          return Object.fromEntries(codons.map(({ id, status }: Record<string, string>) => [id, status]));
        },
      };
    }),
  };
}

export const runStep = (project: Project, options?: StepOptions) => startStep(project, options).done;

/** A hank in `h/` whose codons are these rehearsal scripts. `fields` adds to a codon, by its id. */
export function rehearsedHank(scripts: Record<string, string>, fields: Record<string, object> = {}): Tree {
  const codons = Object.keys(scripts).map((id) => codon(id, { checkpointedFiles: ["**/*"], ...fields[id] }));
  const files = Object.entries(scripts).map(([id, script]) => [`h/rehearsal/${id}.sh`, script]);
  return { "h/hank.json": { meta: { name: "Demo", version: "1.0.0" }, hank: codons }, ...Object.fromEntries(files) };
}

export const rehearseStep = (project: Project, options: StepOptions = {}) =>
  runStep(project, { ...options, with: { hank: "h", mode: "rehearse", ...options.with } });
