/** `pip install .` copies a project's code into an environment. Checks then import that copy, whatever the agent has done. */
import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { isWithin, realPathOf } from "../../base/files/locations.js";
import { findProgram } from "../../base/files/programs.js";
import { readEntries, unlessUnreadable, walk } from "../../base/files/select.js";
import type { Environment } from "../../base/host.js";
import { parseObject } from "../../base/json.js";
import { UserError } from "../../base/user-error.js";
import { moving } from "../view.js";

export const INSTALL_IN_COPY =
  "installs the project in the copy, such as `python3 -m venv --clear .venv && .venv/bin/pip install -e .`, with .venv/bin first in PATH";

/** Tox and Nox have environments too, but install the project anew for each test. */
const PROJECT_ENVIRONMENT = /^\.?v?env$/;
/** The `direct_url.json` of a package that came from a directory, and is not editable. */
const plainInstall = z.object({
  url: z.string().startsWith("file:///"),
  dir_info: z.object({ editable: z.literal(false).optional() }),
});

/** Throws at such an install by the job. One that a check makes is fresh, and a rig may have replaced the job's in `copy`. */
export function refuseInstalledProject(checkout: string, copy: string, env: Environment): void {
  const isFromCheckout = (install: string): boolean => {
    const text = unlessUnreadable(() => readFileSync(join(install, "direct_url.json"), "utf8"));
    const { data } = plainInstall.safeParse(text && parseObject(text));
    return data !== undefined && isWithin(checkout, realPathOf(fileURLToPath(data.url)));
  };
  const inCopy = moving([[checkout, copy]]);
  const own = environmentsIn(copy).map((path) => join(checkout, path));
  const install = (own.length > 0 ? own : machineEnvironments(env))
    .flatMap(installsIn)
    .find((dir) => isFromCheckout(dir) && isFromCheckout(inCopy(dir)));
  if (!install) return;
  throw new UserError(
    `checks would test the code that was installed as ${install}, instead of the agent's`,
    `install it with \`pip install -e\`, or give the first codon a rig that ${INSTALL_IN_COPY}`,
  );
}

/** At the top, or one level down, as in `backend/.venv`. */
function environmentsIn(root: string): string[] {
  const isNear = (path: string): boolean => path.split("/").length <= 2 && !path.startsWith("node_modules");
  return walk(root, (path, entry) => entry.isDirectory() && isNear(path))
    .map(({ path }) => path)
    .filter((path) => PROJECT_ENVIRONMENT.test(basename(path)) && existsSync(join(root, path, "pyvenv.cfg")));
}

/** Where the job's Python installs: beside itself, or for a system's Python in `/usr/local` or the user's own place. */
function machineEnvironments({ PATH, HOME }: Environment): string[] {
  const python = findProgram("python3", PATH);
  const prefix = python && realPathOf(dirname(dirname(python)));
  if (prefix && existsSync(join(prefix, "pyvenv.cfg"))) return [prefix];
  return [prefix ?? [], prefix === "/usr" ? "/usr/local" : [], HOME ? join(HOME, ".local") : []].flat();
}

function installsIn(prefix: string): string[] {
  const below = (dir: string, name: RegExp): string[] =>
    readEntries(dir).flatMap((entry) => (name.test(entry.name) ? join(dir, entry.name) : []));
  return below(join(prefix, "lib"), /^python3/)
    .flatMap((dir) => below(dir, /^(site|dist)-packages$/))
    .flatMap((dir) => below(dir, /\.dist-info$/));
}
