import { spawn } from "node:child_process";
import { dirname, join } from "node:path";
import { PassThrough, Readable } from "node:stream";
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

/** A test's run is over before optimised code would repay its compiling. */
const SHORT_LIVED = ["--no-opt", "--liftoff-only", "--require", join(repoRoot, "test/support/compile-cache.cjs")];

const outcome = ([code, stdout, stderr]: [number | null, string, string]) => ({
  code,
  stdout,
  stderr,
  get json() {
    return JSON.parse(stdout);
  },
});

/** Starts the built bundle with nothing of the test's environment but PATH and HOME. */
export function startHank(args: string[], { cwd, env, input, ...options }: CliOptions) {
  const { PATH, HOME } = process.env;
  const command = [...SHORT_LIVED, options.bundle ?? bundle, ...args];
  const child = spawn(process.execPath, command, { cwd, env: { PATH, HOME, ...env } });
  child.stdin.end(input);
  const closed = new Promise<number | null>((resolve) => child.on("close", resolve));
  const done = Promise.all([closed, text(child.stdout), text(child.stderr)]).then(outcome);
  return { child, done };
}

/** The same in this process, from the sources. */
async function runHere(args: string[], { cwd, env, input }: CliOptions) {
  const { main } = await import("../../src/entry/cli/main.js");
  const [stdout, stderr] = [new PassThrough(), new PassThrough()];
  const printed = Promise.all([text(stdout), text(stderr)]);
  const { PATH, HOME } = process.env;
  const host = { cwd, env: { PATH, HOME, ...env }, bundleDir: dirname(bundle), stdin: Readable.from(input ?? []) };
  const code = await main(args, { ...host, stdout, stderr });
  for (const stream of [stdout, stderr]) stream.end();
  return outcome([code, ...(await printed)]);
}

export const isFull = process.env.HANK_TEST_MODE === "full";
/** System tests use the bundle. So do the others under `--mode=full`. */
export const usesBundle = process.env.HANK_TEST_PROJECT === "system" || isFull;

export const hank = (args: string[], options: CliOptions) =>
  usesBundle ? startHank(args, options).done : runHere(args, options);
