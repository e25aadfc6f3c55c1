/** The files that are there before the first step: nothing but the inputs' directories, or a copy of the repository. */

import { digest } from "../../base/digest.js";
import { compilePatterns } from "../../base/files/patterns.js";
import { parentsOf } from "../../base/files/select.js";
import { DATA_DIR_NAME, type Layout, QUESTION_FILE } from "../../base/layout.js";
import { UserError } from "../../base/user-error.js";
import { codonsOf, type Hank } from "../../hank/hank.js";
import { inAnyIteration } from "../../hank/placeholders.js";
import type { Inputs } from "../../workspace/inputs.js";
import type { RepoCopy } from "../../workspace/repo-copy.js";
import { areasOf, asSeenByAgent, below, inWorkspace } from "../../workspace/snapshot/areas.js";
import { Disk, type DiskOptions } from "../../workspace/snapshot/disk.js";
import { apply, type Change, EMPTY, type Snapshot } from "../../workspace/snapshot/snapshot.js";
import { namedFilesOf } from "./delivery.js";
import type { LocalCache } from "./local-cache.js";

/** The record of the repository's copy on this machine. */
const COPY = "repository";

interface RepositoryRecord {
  /** Hashes of the files that git knows, and of the times of all. A copy without the ignored files has no `stamp`. */
  files: string;
  stamp?: string;
  changes: Change[];
}

function bare(beside: string[]): Change[] {
  const dirs = ["workspace", "rigArchive", "output", "home", ...[...parentsOf(beside)].sort().map(inWorkspace)];
  return dirs.map((path) => [path, { kind: "directory", mode: EMPTY.mode }]);
}

/** As every machine knows it, and the part of it that is the hank's own files. */
export function listedStart({ hashes, repository, beside, own }: Inputs): { start: Snapshot; own: Snapshot } {
  const files = [...repository].map((path): Change => {
    const [, link, id = "", executable] = /^(link:)?(.*?)(\+x)?$/.exec(hashes[path] ?? "") ?? [];
    return [inWorkspace(path), { kind: link ? "link" : "file", id, mode: executable ? 0o755 : 0o644, size: 0 }];
  });
  const ownFiles = files.filter(([path]) => own.has(asSeenByAgent(path)));
  return { start: apply(EMPTY, [...bare(beside), ...files]), own: apply(EMPTY, ownFiles) };
}

/** As this machine has it, with ignored files and `.git`. */
export function startOf(cache: LocalCache, beside: string[]): Snapshot {
  return apply(EMPTY, [...bare(beside), ...(cache.read<RepositoryRecord>(COPY)?.changes ?? [])]);
}

/** A hash of the repository that the workspace is to be a copy of. Editing a prompt leaves it the same. */
export function repositoryDigest({ hashes, repository, own }: Inputs): string {
  return digest([...repository].flatMap((path) => (own.has(path) ? [] : [path, hashes[path]])));
}

export function openDisk(
  layout: Layout,
  { contents }: LocalCache,
  beside: string[],
  isNamed: DiskOptions["isNamed"] = () => false,
): Disk {
  const inputs = new Set([DATA_DIR_NAME, ...beside].map(inWorkspace));
  return new Disk({ areas: areasOf(layout), contents, isInput: (path) => inputs.has(path), isNamed });
}

/** Patterns pass over what is ignored, but outputs, items and the files that the sidecar or the repository names do not. */
export function namedBy(hank: Hank, { repository }: Inputs): DiskOptions["isNamed"] {
  const codons = codonsOf(hank);
  const loops = hank.steps.filter((step) => step.type === "loop");
  const outputs = compilePatterns(
    codons.flatMap(({ outputFiles }) => outputFiles.map(({ copy }) => copy)),
    "matched",
  );
  const named = compilePatterns([
    [QUESTION_FILE, ...codons.flatMap(namedFilesOf).map(inAnyIteration), ...loops.flatMap(({ ci }) => ci.each ?? [])],
    hank.carry,
  ]);
  const patterns = compilePatterns([
    ...codons.map((codon) => codon.checkpointedFiles),
    ...[...codons, ...loops].map((step) => step.archiveOnSuccess),
  ]);
  return (inSnapshot, isBulk) => {
    const path = below("workspace", inSnapshot);
    if (path === undefined) return !isBulk;
    return repository.has(path) || named.matches(path) || outputs.matches(path) || (!isBulk && patterns.matches(path));
  };
}

export class FirstSnapshot {
  private start: Snapshot | undefined;

  constructor(
    private readonly cache: LocalCache,
    private readonly disk: Disk,
    private readonly inputs: Inputs,
  ) {}

  snapshot(): Snapshot {
    const { beside, repository } = this.inputs;
    this.start ??= repository.size > 0 ? startOf(this.cache, beside) : apply(EMPTY, bare(beside));
    return this.start;
  }

  /**
   * Copies the repository into the workspace, unless the copy from an earlier run still serves. `keepsCopy` is for a
   * checkout that has since been given this execution's own change. Says whether it made a new copy.
   */
  async renew(
    repo: RepoCopy | undefined,
    { isDamaged = false, keepsCopy = false, withIgnored = true },
  ): Promise<boolean> {
    const { cache, disk, inputs } = this;
    if (!repo) {
      cache.forget(COPY);
      return false;
    }
    const old = cache.read<RepositoryRecord>(COPY);
    const isWhole = old && (old.stamp || !withIgnored) && !(isDamaged && cache.damagedAmong(this.snapshot(), [], disk));
    if (keepsCopy && isWhole) return false;
    if (keepsCopy) {
      const remedy = "take that change out of the checkout, and run again";
      throw new UserError("the workspace must be copied anew, but the checkout holds the last run's change", remedy);
    }
    const files = digest([...inputs.repository].map((path) => [path, inputs.hashes[path]]));
    if (isWhole && old.files === files && (!withIgnored || old.stamp === (await repo.stamp()))) return false;

    cache.forget(COPY);
    // What agents did in `.git` does not fit another base commit.
    if (old && old.files !== files) cache.dropChanges((path) => path.startsWith("workspace/.git/"));
    await disk.compare(EMPTY);
    await disk.lay(apply(disk.snapshot, [["workspace", null], ...bare(inputs.beside)]));
    const stamp = await repo.lay(withIgnored);
    cache.renewTimes();
    const changes = (await disk.capture({ areas: ["workspace"] })).changes;
    cache.write(COPY, { files, stamp, changes } satisfies RepositoryRecord);
    // Sharing the disk's own tree spares a second one, and any comparing of the two.
    const { entries } = apply(EMPTY, bare(inputs.beside));
    const workspace = disk.snapshot.entries.get("workspace") ?? EMPTY;
    this.start = { ...EMPTY, entries: new Map([...entries, ["workspace", workspace]]) };
    return true;
  }
}
