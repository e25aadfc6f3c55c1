import { spawn } from "node:child_process";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { repoRoot } from "./files.js";

export const bundle = join(repoRoot, "dist/cli.js");

export interface CliOptions {
  cwd: string;
  env?: Record<string, string>;
  input?: string;
  /** Another `cli.js`. */
  bundle?: string;
}

/** Starts the built bundle with nothing of the test's environment but PATH and HOME. */
export function startHank(args: string[], { cwd, env, input, ...options }: CliOptions) {
  const { PATH, HOME } = process.env;
  const child = spawn(process.execPath, [options.bundle ?? bundle, ...args], { cwd, env: { PATH, HOME, ...env } });
  child.stdin.end(input);
  const closed = new Promise<number | null>((resolve) => child.on("close", resolve));
  const done = Promise.all([closed, text(child.stdout), text(child.stderr)]).then(([code, stdout, stderr]) => ({
    code,
    stdout,
    stderr,
    get json() {
      return JSON.parse(stdout);
    },
  }));
  return { child, done };
}

export const hank = (args: string[], options: CliOptions) => startHank(args, options).done;
