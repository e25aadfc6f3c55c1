/** A finished iteration's files, waiting on disk to be merged: all that it changed, and each codon's outputs. */
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { entriesOf } from "../checkpoint/entries.js";
import { BRANCH } from "../checkpoint/format.js";
import type { Lane } from "../checkpoint/state.js";
import type { Store } from "../checkpoint/store.js";
import { removeTree } from "../files/confined-files.js";
import type { Layout } from "../layout.js";
import type { LaneChanges } from "../workspace/lane-copy.js";
import type { Iteration } from "./parallel.js";

export interface Result {
  /** Laid out like an execution directory. */
  dir: string;
  changes: LaneChanges;
  /** It has the files that no checkpoint holds too, those of the rigs among them. */
  isWhole: boolean;
}

const CHANGES_FILE = "changes.json";

export const resultsDir = (layout: Layout): string => join(layout.stateDir, "iterations");
export const outputsIn = (dir: string, bodyIndex: number): string => join(dir, `output-${bodyIndex}`);

export function hasResult(layout: Layout, { tip }: Lane): boolean {
  return existsSync(join(resultsDir(layout), tip));
}

/** The directory appears whole or not at all. */
export function keepResult(layout: Layout, { tip }: Lane, draft: string, changes: LaneChanges): void {
  writeFileSync(join(draft, CHANGES_FILE), JSON.stringify([...changes]));
  mkdirSync(resultsDir(layout), { recursive: true });
  renameSync(draft, join(resultsDir(layout), tip));
}

/** For an iteration that ran elsewhere or long ago, the result is made from its commits. */
export async function resultOf(layout: Layout, store: Store, { lane, line }: Iteration): Promise<Result> {
  if (hasResult(layout, lane)) {
    const dir = join(resultsDir(layout), lane.tip);
    return { dir, changes: new Map(JSON.parse(readFileSync(join(dir, CHANGES_FILE), "utf8"))), isWhole: true };
  }

  const dir = join(layout.draftsDir, "iteration");
  removeTree(dir);
  const write = (from: string, to: string, area: string, root: string): ReturnType<Store["writeChanges"]> => {
    mkdirSync(root, { recursive: true });
    return store.writeChanges(from, to, area, root);
  };
  const changes: LaneChanges = new Map();
  const areas = { [BRANCH.workspace]: basename(layout.agentRoot), [BRANCH.archive]: basename(layout.archiveDir) };
  for (const [area, name] of Object.entries(areas)) {
    for (const [path, id] of await write(lane.base, lane.tip, area, join(dir, name)))
      changes.set(`${name}/${path}`, id);
  }
  for (const [bodyIndex, { base, commits }] of entriesOf(line).entries()) {
    await write(base.sha, commits.at(-1)?.sha ?? base.sha, BRANCH.output, outputsIn(dir, bodyIndex));
  }
  return { dir, changes, isWhole: false };
}
