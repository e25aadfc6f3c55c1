/** Enforces `reads`: the inputs that a process may not see are moved out of the workspace while it runs. */
import { chmodSync, lutimesSync, mkdirSync, renameSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { makeParentsInside, removeTree, statInside } from "../base/files/confined-files.js";
import { compilePatterns, isNegation } from "../base/files/patterns.js";
import { parentsOf, readEntries } from "../base/files/select.js";
import { DATA_DIR_NAME, FEEDBACK_PICTURES, goesWith, HISTORY_FILE, isPrevious, type Layout } from "../base/layout.js";
import type { Codon } from "../hank/hank.js";
import { DATA_TIME, IN_DATA, type Inputs } from "./inputs.js";
import { layPrevious } from "./previous.js";

export type Reader = "rig" | "agent";

/** The patterns that hold a codon's agent and checks to some of the inputs, if any do. */
export const limitOn = ({ ci }: Codon): string[] | undefined => (ci.trackReads ? undefined : ci.reads);

/** A `beforeCopy` command may hold the result against all the data, so it sees what a rig does, and that counts. */
export const widestReader = ({ outputFiles }: Codon): Reader =>
  outputFiles.some(({ beforeCopy }) => beforeCopy.length > 0) ? "rig" : "agent";

const seesAll = (codon: Codon, by: Reader): boolean => by === "rig" || !limitOn(codon);

/** The data and the files beside it that a codon's rig or agent sees, without its item. */
export function inputsSeen({ hashes, behind, own, repository }: Inputs, codon: Codon, by: Reader): string[] {
  const { reads = [] } = codon.ci;
  const { matches, reaches } = compilePatterns([reads]);
  const refused = compilePatterns([reads.filter(isNegation).map((pattern) => pattern.slice(1))], "matched");
  const isUnlimited = seesAll(codon, by);
  const seen = Object.keys(hashes).filter((path) => {
    if (repository.has(path)) return false;
    if ((isUnlimited && !own.has(path)) || path.startsWith(FEEDBACK_PICTURES)) return true;
    // `reads` names a file as the agent sees it, or as it is in the data. It may lie behind a link to a directory.
    const names = path.startsWith(IN_DATA) ? [path, path.slice(IN_DATA.length)] : [path, goesWith(path)];
    return !names.some(refused.matches) && names.some((name) => matches(name) || (behind.has(path) && reaches(name)));
  });
  return behind.size === 0 ? seen : [...new Set(seen.flatMap((path) => behind.get(path) ?? path))];
}

/** What must be away for a process to find only some of the inputs. */
interface Concealment {
  /** Files, and the directories that hold nothing else. */
  hidden: Set<string>;
  /** Those of them that lie in no other. */
  tops: Set<string>;
  /** The directories of the files beside the data in which nothing is shown. */
  unusedDirs: string[];
}

const NOTHING_HIDDEN: Concealment = { hidden: new Set(), tops: new Set(), unusedDirs: [] };

function concealAllBut(shown: Set<string>, { hashes, repository, beside }: Inputs): Concealment {
  const files = Object.keys(hashes).filter((path) => !shown.has(path) && !repository.has(path));
  // The history has every file.
  if (files.includes(HISTORY_FILE)) files.push(`${IN_DATA}.git`);
  const [inUse, besideDirs] = [parentsOf(shown), parentsOf(beside)];
  const stays = (dir: string): boolean => dir === DATA_DIR_NAME || inUse.has(dir) || besideDirs.has(dir);
  const hidden = new Set([...files, ...parentsOf(files)].filter((path) => !stays(path)));
  return {
    hidden,
    tops: new Set([...hidden].filter((path) => !hidden.has(dirname(path)) && !isPrevious(path))),
    unusedDirs: [...besideDirs].filter((dir) => !inUse.has(dir)),
  };
}

export class InputView {
  /** Where each hidden file or directory is kept, by its path in `agentRoot`. */
  private readonly moved = new Map<string, string>();
  private concealment = NOTHING_HIDDEN;
  /** What that was worked out from. It takes a pass over all the inputs, and most processes see what the last one did. */
  private sight?: string;
  /** The modes of the directories that are away because they would be empty, the deepest first. */
  private readonly emptied = new Map<string, number>();
  private count = 0;

  constructor(
    private readonly layout: Layout,
    private readonly inputs: Inputs,
  ) {}

  /** Leaves in place only what a codon's rig or agent sees, and its item. */
  showTo(codon: Codon, by: Reader, item?: string): void {
    const sight = JSON.stringify([codon.ci.reads, seesAll(codon, by), item]);
    if (sight !== this.sight) {
      const shown = new Set([...inputsSeen(this.inputs, codon, by), ...(item ? [item] : [])]);
      [this.sight, this.concealment] = [sight, concealAllBut(shown, this.inputs)];
    }
    this.arrange();
  }

  showAll(): void {
    [this.sight, this.concealment] = [undefined, NOTHING_HIDDEN];
    this.arrange();
  }

  private arrange(): void {
    const { hidden, tops, unusedDirs } = this.concealment;
    const { previous } = this.inputs;
    this.putBackDirs();
    if (previous) layPrevious(this.layout, new Map([...previous].filter(([path]) => !hidden.has(path))));

    const { agentRoot, dataDir, draftsDir } = this.layout;
    const rootOf = (path: string): string => (`${path}/`.startsWith(IN_DATA) ? dirname(dataDir) : agentRoot);
    const toShow = [...this.moved].filter(([path]) => !tops.has(path));
    for (const [path, kept] of toShow) {
      const target = makeParentsInside(rootOf(path), path, "replace");
      removeTree(target);
      renameSync(kept, target);
      this.moved.delete(path);
    }
    const toHide = [...tops].filter((path) => !this.moved.has(path) && statInside(rootOf(path), path));
    if (toHide.length > 0) mkdirSync(join(draftsDir, "hidden"), { recursive: true });
    for (const path of toHide) {
      const kept = join(draftsDir, "hidden", String(this.count++));
      renameSync(join(rootOf(path), path), kept);
      this.moved.set(path, kept);
    }
    for (const dir of new Set([...toShow.map(([path]) => path), ...toHide].map(dirname)))
      if (`${dir}/`.startsWith(IN_DATA) && statInside(rootOf(dir), dir))
        lutimesSync(join(rootOf(dir), dir), DATA_TIME, DATA_TIME);
    this.takeEmptyDirs(unusedDirs);
  }

  /** Snapshots have the directories of the files beside the data, so those are there while the disk is read or laid. */
  async withDirs<T>(work: () => Promise<T>): Promise<T> {
    const dirs = this.putBackDirs();
    const result = await work();
    this.takeEmptyDirs(dirs);
    return result;
  }

  /** A codon that sees nothing in `pull-request/` then finds what it would on the base, and has the same key. */
  private takeEmptyDirs(dirs: string[]): void {
    const { agentRoot } = this.layout;
    for (const dir of dirs.toSorted().reverse()) {
      const stats = statInside(agentRoot, dir);
      if (!stats?.isDirectory() || readEntries(join(agentRoot, dir)).length > 0) continue;
      removeTree(join(agentRoot, dir));
      this.emptied.set(dir, stats.mode & 0o7777);
    }
  }

  private putBackDirs(): string[] {
    const { agentRoot } = this.layout;
    const putBack: string[] = [];
    for (const [dir, mode] of [...this.emptied].reverse()) {
      // An agent may have put something of its own there.
      const isFree =
        !statInside(agentRoot, dir) && (dirname(dir) === "." || statInside(agentRoot, dirname(dir))?.isDirectory());
      if (!isFree) continue;
      mkdirSync(join(agentRoot, dir));
      chmodSync(join(agentRoot, dir), mode);
      putBack.push(dir);
    }
    this.emptied.clear();
    return putBack;
  }

  /** Those of these paths, as an agent would write them, that it would find if they were not hidden. */
  hiddenAmong(written: string[]): string[] {
    const { agentRoot } = this.layout;
    return written
      .map((path) => relative(agentRoot, resolve(agentRoot, path)))
      .filter((path) => this.concealment.hidden.has(path));
  }
}
