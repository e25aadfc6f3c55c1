import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { devNull } from "node:os";
import { text } from "node:stream/consumers";
import type { Environment } from "../host.js";
import { codeOf, UserError } from "../user-error.js";

export interface GitOptions {
  cwd: string;
  /** From `sealedGitEnv` or `remoteGitEnv`, plus `GIT_DIR` and the like. */
  env: Environment;
  input?: string | Uint8Array;
  signal?: AbortSignal;
  /** Out of reach of a terminal's Ctrl-C. */
  detached?: boolean;
}

/** A repository to fetch from and push to. The token travels in the environment, never in a URL or an argument. */
export interface Remote {
  url: string;
  token?: string;
}

export class GitError extends Error {
  readonly command: string | undefined;

  constructor(
    args: string[],
    readonly exitCode: number | null,
    readonly stderr: string,
  ) {
    super(`git ${args[0]} failed: ${stderr.trim()}`);
    this.command = args[0];
  }

  /** False where git was killed, and so gave no answer at all. */
  static isAnswer(error: unknown): error is GitError {
    return error instanceof GitError && error.exitCode !== null;
  }
}

/** For `catch`, where git's failing is itself the answer. */
export function ifGitFails<T>(answer: T): (error: unknown) => T {
  return (error) => {
    if (GitError.isAnswer(error)) return answer;
    throw error;
  };
}

const OUR_CONFIG = {
  "core.hooksPath": devNull,
  "core.fsmonitor": "false",
  "gc.auto": "0",
  "maintenance.auto": "false",
};

/** A repository of the user's, as a hook's environment names it, and traces, which would print the token. */
const NOT_FOR_REMOTES =
  /^GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|\w*OBJECT_DIRECTOR\w+|(INDEX|GRAFT|SHALLOW)_FILE|\w*REPLACE\w+|\w*PREFIX|NAMESPACE|QUARANTINE_PATH|CONFIG|DEFAULT_\w+|TEMPLATE_DIR|\w+_PATHSPECS|TRACE\w*|CURL_VERBOSE|CONFIG_(KEY|VALUE)_\d+)$/;

/** Later entries win. */
function configEnv(config: Record<string, string>, earlier: [string, string][] = []): Environment {
  const entries = [...earlier, ...Object.entries(config)];
  return Object.fromEntries([
    ["GIT_CONFIG_COUNT", String(entries.length)],
    ...entries.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ]);
}

/** For local work: no user or system configuration, so no filter or hook can run, and no file name is a pattern. */
export function sealedGitEnv(host: Environment, config: Record<string, string> = {}): Environment {
  return {
    PATH: host.PATH,
    LC_ALL: "C",
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_GLOBAL: devNull,
    GIT_ATTR_NOSYSTEM: "1",
    GIT_LITERAL_PATHSPECS: "1",
    GIT_NO_REPLACE_OBJECTS: "1",
    ...configEnv({ ...OUR_CONFIG, ...config }),
  };
}

/** For fetch and push, which need the user's proxies, certificates, URL rewrites, SSH agent and credential helpers. */
export function remoteGitEnv(
  host: Environment,
  { url, token }: Remote,
  config: Record<string, string> = {},
): Environment {
  const inherited = Object.entries(host).filter(([name]) => !NOT_FOR_REMOTES.test(name));
  const credentials = Buffer.from(`x-access-token:${token}`).toString("base64");
  const overHttp = token && /^https?:/.test(url);
  const authorization = overHttp ? { [`http.${url}.extraheader`]: `Authorization: Basic ${credentials}` } : undefined;
  const theirs = Array.from(
    { length: Math.min(Number(host.GIT_CONFIG_COUNT) || 0, 1000) },
    (_, index): [string, string] => [host[`GIT_CONFIG_KEY_${index}`] ?? "", host[`GIT_CONFIG_VALUE_${index}`] ?? ""],
  );
  // A server refuses a request with two logins.
  const kept = theirs.filter(([key, value]) => key && !(overHttp && /^authorization:/i.test(value)));
  return {
    ...Object.fromEntries(inherited),
    LC_ALL: "C",
    GIT_TERMINAL_PROMPT: "0",
    ...configEnv(
      { ...OUR_CONFIG, "http.lowSpeedLimit": "1", "http.lowSpeedTime": "60", ...authorization, ...config },
      kept,
    ),
  };
}

/** Starts git for a caller that streams. */
export function startGit(args: string[], { cwd, env, signal, detached }: GitOptions): ChildProcessWithoutNullStreams {
  const child = spawn("git", args, { cwd, env, signal, detached });
  // A git that exits early closes its input; its exit code tells why.
  child.stdin.on("error", () => undefined);
  // Git's transport outlives an aborted git, and its end of these pipes would keep us from exiting.
  child.on("error", (error) => {
    if (error.name === "AbortError") for (const pipe of child.stdio) pipe?.destroy();
  });
  return child;
}

/** Runs git and returns what it printed. Any exit but 0 is a `GitError`, unless we stopped it at `maxBytes`. */
export async function git(args: string[], options: GitOptions, maxBytes = Number.POSITIVE_INFINITY): Promise<Buffer> {
  const child = startGit(args, options);
  child.stdin.end(options.input);
  const chunks: Buffer[] = [];
  let size = 0;
  child.stdout.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= maxBytes) child.kill();
  });
  try {
    const [stderr] = await Promise.all([text(child.stderr), once(child, "close")]);
    if (size < maxBytes && child.exitCode !== 0) throw new GitError(args, child.exitCode, stderr);
    return Buffer.concat(chunks, Math.min(size, maxBytes));
  } catch (error) {
    if (codeOf(error) !== "ENOENT") throw error;
    throw new UserError(`git could not be started in ${options.cwd}`, "install git 2.31 or later", { cause: error });
  }
}

export async function gitText(args: string[], options: GitOptions): Promise<string> {
  return (await git(args, options)).toString().trimEnd();
}

/** The records of a command run with `-z`. */
export async function gitRecords(args: string[], options: GitOptions): Promise<string[]> {
  return (await git(args, options)).toString().split("\0").slice(0, -1);
}

/** For a command that answers by its exit code. */
export function gitSucceeds(args: string[], options: GitOptions): Promise<boolean> {
  return git(args, options).then(() => true, ifGitFails(false));
}
