import { join } from "node:path";
import { BRANCH } from "../checkpoint/format.js";
import { unlessUnreadable } from "../checkpoint/stamp.js";
import type { Context } from "../engine/context.js";
import { coveredPatterns } from "../engine/coverage.js";
import { statInside } from "../files/confined-files.js";
import { compilePatterns } from "../files/patterns.js";
import { selectFiles } from "../files/select.js";
import { hashFile } from "../workspace/tree-copy.js";
import type { Kept } from "./reuse.js";

/** What a person changed in the workspace between runs goes with the last kept codon, so that no rebuild undoes it. */
export async function saveEdits(context: Context, last: Kept | undefined): Promise<void> {
  if (!last || !(await wasEdited(context))) return;
  await context.recorder.save("interim", last.place, { title: "edited between runs" });
}

async function wasEdited({ workspace, recorder }: Context): Promise<boolean> {
  const { store, state, tip } = recorder;
  const withheld = new Set((await store.readWithheld(tip)).map(({ path }) => path));
  if (workspace.repo && !withheld.has(BRANCH.patch)) {
    const saved = await store.readFile(tip, BRANCH.patch, Number.POSITIVE_INFINITY);
    if (!(await workspace.repo.diff()).equals(saved?.content ?? Buffer.alloc(0))) return true;
  }
  const { agentRoot } = workspace.layout;
  const saved = new Map((await store.listFiles(tip, BRANCH.workspace)).map(({ path, blob }) => [path, blob]));
  const onDisk = selectFiles(agentRoot, compilePatterns(coveredPatterns(state)), { tracked: new Set(saved.keys()) });
  const differs = (path: string): boolean => {
    const hash = withheld.has(`${BRANCH.workspace}/${path}`)
      ? undefined
      : unlessUnreadable(() => hashFile(join(agentRoot, path)));
    return hash !== undefined && hash !== saved.get(path);
  };
  return onDisk.some(differs) || [...saved.keys()].some((path) => !statInside(agentRoot, path));
}
