import { mkdirSync } from "node:fs";
import { GitError as ClientError, type SimpleGit, simpleGit } from "simple-git";
import type { Environment } from "../host.js";
import { type Remote, remoteGitEnv, sealedGitEnv } from "./git.js";

export { ClientError };

/** A repository of our own, for everyday git on a copy of the user's. It holds no credential, hook or filter. */
export interface Clone {
  dir: string;
  git: SimpleGit;
  /** The same repository, for fetch and push. */
  online: SimpleGit;
  /** The commits that have been fetched by id, so that none is asked for twice. */
  fetched: Set<string>;
  /** For one command that reads its standard input. */
  fed(input: Buffer | string): SimpleGit;
}

/** The account that the job's token acts as. */
const IDENTITY = {
  "user.name": "github-actions[bot]",
  "user.email": "41898282+github-actions[bot]@users.noreply.github.com",
};

export async function startClone(dir: string, remote: Remote, host: Environment): Promise<Clone> {
  mkdirSync(dir, { recursive: true });
  const sealed = sealedGitEnv(host, IDENTITY);
  const git = openGit(dir, sealed);
  await git.init(["--quiet", "--initial-branch=main"]);
  const online = openGit(dir, remoteGitEnv(host, remote));
  return { dir, git, online, fetched: new Set(), fed: (input) => openGit(dir, sealed, input) };
}

/** `env` is from `sealedGitEnv` or `remoteGitEnv`. Those decide what git may see, so the library lets all of it pass. */
export function openGit(dir: string, env: Environment, input?: Buffer | string): SimpleGit {
  const given = Object.entries(env).filter(([, value]) => value !== undefined);
  return simpleGit({
    baseDir: dir,
    allowEnvironment: given.map(([name]) => name),
    allowConfig: given.flatMap(([name, value]) => (name.startsWith("GIT_CONFIG_KEY_") && value) || []),
    input: () => input,
    // By default, output is awaited for only 50 ms after the exit, and a failure that prints nothing is a success.
    completion: { onExit: false },
    errors: (error, { exitCode }) => error ?? (exitCode === 0 ? undefined : Buffer.from(`git ended with ${exitCode}`)),
  }).env(Object.fromEntries(given));
}
