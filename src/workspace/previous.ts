/** `previous/`: the files that an earlier run carries over. They are inputs, so no snapshot, checkpoint or change has them. */
import { lutimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeParentsInside, removeTree } from "../base/files/confined-files.js";
import { hashContent } from "../base/files/hash.js";
import { compilePatterns } from "../base/files/patterns.js";
import { parentsOf } from "../base/files/select.js";
import { isPrevious, type Layout, PREVIOUS_DIR } from "../base/layout.js";
import { UserError } from "../base/user-error.js";
import type { Hank } from "../hank/hank.js";
import { DATA_TIME, type Inputs, type PreviousFiles } from "./inputs.js";
import { modeSuffix } from "./source-hash.js";

export function withPrevious(inputs: Inputs, { carry }: Pick<Hank, "carry">, previous: PreviousFiles): Inputs {
  if (carry.length === 0) return inputs;
  refuseClashes([...inputs.repository], carry);
  const added = [...previous].map(([path, { content, mode }]) => [path, hashContent(content) + modeSuffix(mode)]);
  const hashes = { ...inputs.hashes, ...Object.fromEntries(added) };
  return { ...inputs, hashes, previous, beside: [...inputs.beside, PREVIOUS_DIR] };
}

/** Nothing that is carried is delivered, so an agent's edit to such a file of the repository would be lost. */
function refuseClashes(repository: string[], carry: string[]): void {
  const [inTheWay, carried] = [repository.find(isPrevious), repository.find(compilePatterns([carry]).matches)];
  if (inTheWay)
    throw new UserError(
      `the repository has ${inTheWay}, but "carry" needs ${PREVIOUS_DIR}/ for the last run's files`,
      "move it, or run the hank in an empty workspace",
    );
  if (carried)
    throw new UserError(
      `"carry" names ${carried}, a file of the repository, but what is carried is never part of the change`,
      "carry a file that the repository does not have, such as one in .hank/",
    );
}

/** Replaces the directory, so that no step finds what another did to it. Without files, it is not there. */
export function layPrevious({ agentRoot }: Layout, files: PreviousFiles): void {
  removeTree(join(agentRoot, PREVIOUS_DIR));
  for (const [path, { content, mode }] of files)
    writeFileSync(makeParentsInside(agentRoot, path), content, { mode, flag: "wx" });
  for (const path of [...files.keys(), ...parentsOf([...files.keys()])])
    lutimesSync(join(agentRoot, path), DATA_TIME, DATA_TIME);
}
