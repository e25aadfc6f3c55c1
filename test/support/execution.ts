import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { hank, startHank } from "./cli.js";
import { git, readTree, scratch, type Tree, writeTree } from "./files.js";

export const REMOTE = ["--remote", "origin.git", "--branch", "hank/test"];

/** Start a rehearsal script with this, and `calls` tells that it ran. */
export const LOG_CALL = 'echo "$HANK_CODON_ID" >> "$CALLS"\n';

/**
 * A hank in `h/` with its data in `data/` and a bare `origin.git`. Each execution directory stands for a machine.
 * With `live`, the variables of a scripted model, the runs are not rehearsals.
 */
export function rehearsals(files: Tree, live?: Record<string, string>) {
  const [cwd, outside] = [scratch(), scratch({ "log/calls": "" })];
  git(outside, "init", "--quiet", "--bare", "origin.git");
  // These change all the time, which must not count as a change to a checkout.
  for (const name of ["log", "origin.git"]) symlinkSync(join(outside, name), join(cwd, name));
  writeTree(cwd, { "data/input.txt": "input\n", ...files });
  const CALLS = join(outside, "log/calls");
  const flags = [
    // Closing the network starts one more Node for each script, and these scripts use none.
    ...(live ? [] : ["--rehearse", "--network", "open"]),
    "--json",
    "--data",
    "data",
    "--pass-env",
    "CALLS",
    "--writable",
    "log",
  ];
  const request = (command: string, machine: string, args: string[], env: Record<string, string> = {}) =>
    [[command, "h", "-e", machine, ...flags, ...args], { cwd, env: { CALLS, ...live, ...env } }] as const;
  type Request = Parameters<typeof request>;
  return {
    cwd,
    CALLS,
    /** On the bundle, in a process that a test can signal. */
    start: (...args: Request) => startHank(...request(...args)),
    command: (...args: Request) => hank(...request(...args)),
    run: (machine: string, ...args: string[]) => hank(...request("run", machine, args)),
    plan: (machine: string, ...args: string[]) => hank(...request("plan", machine, args)),
    hank: (...args: string[]) => hank(args, { cwd }),
    edit: (tree: Tree) => writeTree(cwd, tree),
    /** What the scripts have logged since the last look. */
    calls() {
      const lines = readFileSync(CALLS, "utf8").split("\n").filter(Boolean);
      writeTree(cwd, { "log/calls": "" });
      return lines;
    },
    files: (machine: string) => ({
      workspace: readTree(join(cwd, machine, "agentRoot")),
      archive: readTree(join(cwd, machine, "rigArchive")),
      output: readTree(join(cwd, machine, "output")),
    }),
  };
}

export const statuses = ({ json }: { json: { codons: { id: string; status: string }[] } }) =>
  Object.fromEntries(json.codons.map(({ id, status }) => [id, status]));

export const hankOf = (...hank: object[]) => ({ "h/hank.json": { hank } });
export const sidecar = (steps: object) => ({ "h/hank.ci.json": { version: 1, steps } });
/** Rehearsal scripts by codon id. Each logs that it ran. */
export const scripts = (bodies: Record<string, string>): Tree =>
  Object.fromEntries(Object.entries(bodies).map(([id, body]) => [`h/rehearsal/${id}.sh`, LOG_CALL + body]));
/** A rehearsal script's line that fails while the test leaves a file of the codon's name beside the log. */
export const MAY_FAIL = '[ ! -e "$CALLS.fail-$HANK_CODON_ID" ]';
