/**
 * Without isolation, the copy of the repository cannot take the checkout's path. Whatever was installed to point at that
 * path then leads a check to the untouched code, and it would pass whatever the agent had done.
 */
import { readFileSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { text } from "node:stream/consumers";
import { isWithin, realPathOf } from "../../base/files/locations.js";
import { findProgram } from "../../base/files/programs.js";
import { readEntries, walk } from "../../base/files/select.js";
import type { Layout } from "../../base/layout.js";
import { UserError } from "../../base/user-error.js";
import type { Launch } from "../launch.js";
import { INSTALL_IN_COPY } from "./installed-project.js";

interface Copy {
  checkout: string;
  layout: Layout;
  launch: Launch;
  env: Record<string, string>;
}

const PYTHON_PROJECT = /^(pyproject\.toml|setup\.py)$/;
const EDITABLE = /\.(pth|egg-link)$|^_+editable.*\.py$/;
const PRINT_SITES = "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')";

/** Throws at the first link, CMake build or editable install that leads from the copy to the checkout. */
export async function refuseWaysBack(copy: Copy): Promise<void> {
  const { checkout, layout } = copy;
  const ours = [layout.agentRoot, layout.archiveDir, layout.dataDir, layout.stateDir, layout.home];
  const isOriginal = (path: string): boolean => isWithin(checkout, path) && !ours.some((dir) => isWithin(dir, path));
  const found = (what: string, rig: string): UserError =>
    new UserError(
      `without isolation, checks would test the checkout instead of the agent's copy: ${what}`,
      `run with isolation, or give the first codon a rig that ${rig}`,
    );

  const entries = walk(layout.agentRoot, (path) => path !== ".git" && join(layout.agentRoot, path) !== layout.dataDir);
  const link = entries.find(
    ({ path, kind }) => kind === "link" && isOriginal(realPathOf(join(layout.agentRoot, path))),
  );
  if (link) throw found(`the link ${link.path} leads there`, "makes that link anew in the copy");

  const namesOriginal = (file: string): boolean =>
    readFileSync(file, "utf8")
      .split(/['"\r\n]|INTERNAL=/)
      .some((word) => word.startsWith("/") && isOriginal(realPathOf(word)));
  const build = entries.find(
    ({ path, kind }) =>
      kind === "file" && basename(path) === "CMakeCache.txt" && namesOriginal(join(layout.agentRoot, path)),
  );
  if (build) throw found(`${build.path} names it`, "configures the build anew, such as `cmake --fresh -B build`");

  if (!entries.some(({ path }) => PYTHON_PROJECT.test(basename(path)))) return;
  const environments = entries.flatMap(({ path }) =>
    basename(path) === "pyvenv.cfg" ? join(layout.agentRoot, dirname(path)) : [],
  );
  const sites = [...environments.flatMap((dir) => sitesOf(dir, copy)), ...(await sitesOnPath(copy))];
  const installs = sites.flatMap((site) => filesIn(site).filter((file) => EDITABLE.test(basename(file))));
  const install = installs.find(namesOriginal);
  if (install) throw found(`${install} is an editable install of it`, INSTALL_IN_COPY);
}

/** The scripts of a virtual environment that was copied still start the original's Python. */
function sitesOf(environment: string, { checkout, layout }: Copy): string[] {
  const original = join(checkout, relative(layout.agentRoot, environment));
  const startsOriginal = filesIn(join(environment, "bin")).some((file) =>
    readFileSync(file).subarray(0, 4096).includes(`${original}/bin/python`),
  );
  return [environment, ...(startsOriginal ? [original] : [])].flatMap((dir) =>
    readEntries(join(dir, "lib")).map(({ name }) => join(dir, "lib", name, "site-packages")),
  );
}

async function sitesOnPath({ launch, env, layout }: Copy): Promise<string[]> {
  const pythons = ["python", "python3"].filter((name) => findProgram(name, env.PATH, layout.agentRoot));
  const answers = pythons.map(async (command) => {
    const child = launch({ command, args: ["-c", PRINT_SITES], env });
    child.stderr.resume();
    return (await Promise.all([text(child.stdout), child.exited]))[0];
  });
  return (await Promise.all(answers)).join("\n").split("\n").filter(Boolean);
}

function filesIn(dir: string): string[] {
  return readEntries(dir).flatMap((entry) => (entry.isFile() ? join(dir, entry.name) : []));
}
