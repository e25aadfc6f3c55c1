import { execFile } from "node:child_process";
import {
  accessSync,
  chmodSync,
  constants,
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import type { Host } from "../../base/host.js";
import { codeOf, messageOf, UserError } from "../../base/user-error.js";
import { installerVariables } from "../../sandbox/environment.js";

export interface InstallOptions {
  host: Pick<Host, "cwd" | "env">;
  notify(message: string): void;
}

interface Package {
  title: string;
  name: string;
  version: string;
  /** The file that we want, inside the package. */
  file: string;
  /** The variable by which a user can supply that file instead. */
  variable: string;
}

const INSTALL_TIMEOUT_MS = 10 * 60_000;
const NPM_INSTALL = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-global", "--loglevel=error"];

/** The real path of the file that `variable` names, if it is set. */
export function supplied(variable: string, { cwd, env }: InstallOptions["host"]): string | undefined {
  const written = env[variable];
  if (!written) return undefined;
  const path = resolve(cwd, written);
  if (existsSync(path) && statSync(path).isFile()) return realpathSync(path);
  throw new UserError(
    `${variable} is "${written}", which is not a file`,
    `set it to the program's path, or unset it to have the pinned version installed`,
  );
}

/**
 * The wanted file of a package, which is installed into the cache on first need. An install appears by one rename,
 * so a killed one is never used, and of two at once the first to finish serves both.
 */
export async function installed(wanted: Package, options: InstallOptions, signal?: AbortSignal): Promise<string> {
  const { title, name, version, file, variable } = wanted;
  const cache = cacheDir(options.host);
  const home = join(cache, `${name.replace(/^@/, "").replace("/", "-")}-${version}`);
  const inside = (dir: string): string => join(dir, "node_modules", name, file);
  if (existsSync(inside(home))) return realpathSync(inside(home));

  options.notify(`Installing ${title} ${version} into ${cache}`);
  let draft: string | undefined;
  try {
    mkdirSync(cache, { recursive: true });
    draft = mkdtempSync(join(cache, ".draft-"));
    writeFileSync(join(draft, "package.json"), JSON.stringify({ private: true, dependencies: { [name]: version } }));
    const env = installerVariables(options.host.env);
    await promisify(execFile)("npm", NPM_INSTALL, { cwd: draft, env, signal, timeout: INSTALL_TIMEOUT_MS });
    if (!existsSync(inside(draft))) throw new Error(`${name} has no ${file}`);
    // A cache filled while building an image must serve whichever user runs it.
    chmodSync(draft, 0o755);
    publish(draft, home, () => existsSync(inside(home)));
    return realpathSync(inside(home));
  } catch (error) {
    signal?.throwIfAborted();
    const noNpm = codeOf(error) === "ENOENT" && messageOf(error).startsWith("spawn");
    const cause = noNpm ? "npm is not on PATH" : messageOf(error).trim().split("\n").slice(0, 6).join("\n");
    throw new UserError(
      `Could not install ${title} ${version}: ${cause}`,
      `check that npm reaches its registry and that ${cache} (HANK_CACHE_DIR) is writable, or install ${name}@${version} yourself and set ${variable}`,
    );
  } finally {
    if (draft) rmSync(draft, { recursive: true, force: true });
  }
}

function publish(draft: string, home: string, isComplete: () => boolean): void {
  try {
    renameSync(draft, home);
  } catch {
    if (isComplete()) return;
    // Something has emptied the cache in part.
    rmSync(home, { recursive: true, force: true });
    renameSync(draft, home);
  }
}

/** A runner's tool cache outlasts the job on a self-hosted one, even where each job gets a new HOME. */
function cacheDir({ cwd, env }: InstallOptions["host"]): string {
  const tools = env.RUNNER_TOOL_CACHE && isWritable(env.RUNNER_TOOL_CACHE) ? env.RUNNER_TOOL_CACHE : undefined;
  const usual = join(tools ?? (env.XDG_CACHE_HOME || join(env.HOME || homedir(), ".cache")), "hank");
  return resolve(cwd, env.HANK_CACHE_DIR || usual);
}

function isWritable(dir: string): boolean {
  try {
    accessSync(dir, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
