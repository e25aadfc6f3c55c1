/** A pull request draws on the run of its base branch. Nothing goes the other way. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { removeTree, statInside } from "../../base/files/confined-files.js";
import { layoutAt } from "../../base/layout.js";
import type { PullRequest } from "../../github/event.js";
import { type BranchOwner, findCheckpointRefs } from "../../store/checkpoint/branches.js";
import { RemoteError } from "../../store/checkpoint/remote-faults.js";
import type { ReuseSource } from "../../store/checkpoint/source.js";
import { originOf } from "./origin.js";
import type { ActionStep } from "./step.js";
import type { Subject } from "./subject.js";

/** In an execution's own directory: the pull request, issue or branch that it was last used for. */
const OWNER_FILE = "owner.json";

export async function baseRunsOf(
  step: ActionStep,
  { baseRef }: PullRequest,
  { slug, branchSlugs: slugs = [slug] }: Subject,
): Promise<ReuseSource[]> {
  const { host, inputs, runner } = step;
  if (!inputs.checkpoints || inputs["start-new"] || slugs.length === 0) return [];
  const origin = await originOf(step);
  try {
    const wanted = { prefix: inputs["checkpoint-prefix"], owner: { ref: baseRef }, slugs };
    const refs = await findCheckpointRefs(wanted, origin, host);
    if (refs.length === 0)
      runner.log(`This hank has not run on ${baseRef}. If it did, pull requests would reuse that.`);
    return refs.map((ref) => ({ name: baseRef, at: { ...origin, ref }, optional: true }));
  } catch (error) {
    if (!(error instanceof RemoteError)) throw error;
    runner.log(`Cannot reuse from ${baseRef}: ${error.message}; ${error.remedy}`);
    return [];
  }
}

/** A runner that keeps its workspace has one directory for a slug, and would add a pull request's history to the base's. */
export function dropIfAnothers(dir: string, owner: BranchOwner): void {
  const { stateDir } = layoutAt(dir);
  if (!statInside(stateDir, OWNER_FILE)?.isFile()) return;
  if (readFileSync(join(stateDir, OWNER_FILE), "utf8") !== JSON.stringify(owner)) removeTree(dir);
}

export function markOwner(dir: string, owner: BranchOwner): void {
  const file = join(layoutAt(dir).stateDir, OWNER_FILE);
  removeTree(file);
  writeFileSync(file, JSON.stringify(owner));
}
