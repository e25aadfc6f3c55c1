import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import type { Environment } from "../host.js";
import { findProgram } from "./launcher.js";
import { CONFINEMENT } from "./sandbox.js";

type Probe = { program: string } | Unavailable;

export interface Unavailable {
  reason: string;
  remedy: string;
}

const PROBE_TIMEOUT_MS = 20_000;
const INSTALL_TIMEOUT_MS = 120_000;

/** Ubuntu 24.04 lets an ordinary user make a user namespace only from a program whose profile allows it. */
const APPARMOR_PROFILE = `abi <abi/4.0>,
include <tunables/global>
profile hank-bwrap /usr/bin/bwrap flags=(unconfined) {
  userns,
}
`;

/** Being installed is not enough: containers and AppArmor often deny the namespaces, so this tries them. */
export async function probeBubblewrap(env: Environment): Promise<Probe> {
  if (process.platform !== "linux") return { reason: "bubblewrap needs Linux", remedy: "run on Linux" };
  const program = findProgram("bwrap", env.PATH);
  if (!program) return { reason: "bubblewrap is not installed", remedy: "install the bubblewrap package" };
  const complaint = await attempt(program, [...CONFINEMENT, "/bin/sh", "-c", ":"], {}, PROBE_TIMEOUT_MS);
  if (complaint === undefined) return { program };
  return {
    reason: `bubblewrap does not work here (${complaint})`,
    remedy: "allow it to create user namespaces, in AppArmor or in the container's options",
  };
}

/** Makes bubblewrap work on a GitHub-hosted Linux runner, which is thrown away after the job. It changes no other machine. */
export async function installBubblewrap(env: Environment): Promise<Probe> {
  const before = await probeBubblewrap(env);
  const isHosted = env.RUNNER_ENVIRONMENT === "github-hosted" && !env.ACT && process.platform === "linux";
  const sudo = findProgram("sudo", env.PATH);
  if ("program" in before || !isHosted || !sudo) return before;

  const asRoot = (args: string[], input?: string): Promise<string | undefined> =>
    attempt(sudo, ["-n", ...args], { PATH: env.PATH }, INSTALL_TIMEOUT_MS, input);
  if (!findProgram("bwrap", env.PATH)) {
    const install = ["apt-get", "install", "-y", "-qq", "--no-install-recommends", "bubblewrap"];
    // The image's package lists are usually recent enough, and updating them takes longer than the install.
    const complaint =
      (await asRoot(install)) && ((await asRoot(["apt-get", "update", "-qq"])) ?? (await asRoot(install)));
    if (complaint)
      return { reason: `bubblewrap could not be installed (${complaint})`, remedy: "install it in an earlier step" };
  }
  const installed = await probeBubblewrap(env);
  if ("program" in installed || !existsSync("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")) return installed;
  const complaint = await asRoot(["apparmor_parser", "--replace"], APPARMOR_PROFILE);
  if (complaint) return { ...installed, reason: `bubblewrap's AppArmor profile was refused (${complaint})` };
  return probeBubblewrap(env);
}

/** Resolves to the last line of the complaint, if the program fails. */
function attempt(
  program: string,
  args: string[],
  env: Environment,
  timeout: number,
  input?: string,
): Promise<string | undefined> {
  return new Promise((resolve) => {
    const child = execFile(program, args, { env, timeout }, (error, _stdout, stderr) =>
      resolve(error ? (stderr.trim() || error.message.trim()).split("\n").at(-1) : undefined),
    );
    child.stdin?.on("error", () => undefined).end(input);
  });
}
