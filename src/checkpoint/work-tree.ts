import { chmodSync, mkdirSync, rmSync } from "node:fs";
import { makeParentsInside, removeInside, removeTree, statInside } from "../files/confined-files.js";
import { compilePatterns, isProtected } from "../files/patterns.js";
import { parentsOf } from "../files/select.js";
import { redactJson, type Secrets } from "../gate/secrets.js";
import { writeAtomically } from "../git/objects.js";
import { asFile, type Entry, entryAt, type File, newFiles, subtree, type Tree } from "../git/tree.js";
import type { Layout } from "../layout.js";
import { FileReader, type Verdict } from "./file-reader.js";
import { BRANCH } from "./format.js";
import type { History } from "./history.js";
import { LeftOut } from "./left-out.js";
import { ManifestReader } from "./manifest-reader.js";
import type { Repository } from "./repository.js";
import { type Scanned, type ScanRequest, scan } from "./scan.js";
import { statOf } from "./stamp.js";
import type { Changes, SaveRequest, Withheld } from "./store.js";

export interface Capture {
  /** By their names on the branch. */
  entries: Map<string, Entry | undefined>;
  withheld: Withheld[];
  leftOut: string[];
}

/**
 * A rig or agent may write to the archive without telling anyone. So a small one is searched in full at every save, and
 * a larger one as seldom as keeps the cost of a save constant, until a search turns up such a stray.
 */
const SMALL_ARCHIVE = 500;
const ENTRIES_PER_SAVE = 48;

/** The files of an execution on disk: reads them into trees, and writes trees out. */
export class WorkTree {
  private readonly reader: FileReader;
  private readonly manifest: ManifestReader;
  private entriesUntilFullScan = 0;
  private hasStrays = false;
  private mayLackStrays = false;

  constructor(
    private readonly layout: Layout,
    private readonly repository: Repository,
    private readonly history: History,
    private readonly secrets: Secrets,
  ) {
    this.reader = new FileReader(repository, secrets);
    this.manifest = new ManifestReader(layout.manifestFile, repository.dir, secrets);
  }

  async capture(request: SaveRequest, parent: Tree, parentWithheld: Withheld[]): Promise<Capture> {
    const { layout } = this;
    const capture: Capture = { entries: new Map(), withheld: [], leftOut: [] };
    const put = (path: string, stored: Verdict | undefined): void => {
      capture.entries.set(path, stored && "id" in stored ? stored : undefined);
      if (stored && "reason" in stored) capture.withheld.push({ path, reason: stored.reason });
    };

    const { writtenSince, always } = request;
    const leftOut = writtenSince === undefined ? undefined : new LeftOut(layout.agentRoot, writtenSince);
    const selection = { patterns: compilePatterns(request.patterns), always };
    await this.scanInto(capture, parent, BRANCH.workspace, { root: layout.agentRoot, selection, leftOut });
    capture.leftOut = redactJson(leftOut?.names() ?? [], this.secrets);

    await this.scanDeliveries(capture, parent, parentWithheld, request.touched);

    put(BRANCH.manifest, await this.manifest.read());
    if (request.patch) put(BRANCH.patch, await this.storePatch(request.patch, request.patchText));
    else capture.withheld.push(...parentWithheld.filter(({ path }) => path === BRANCH.patch));
    return this.finish(capture);
  }

  /** Searches the archive and the outputs in full, if the last capture did not. Absent if that finds nothing new. */
  async captureStrays(parent: Tree, parentWithheld: Withheld[]): Promise<Capture | undefined> {
    if (!this.mayLackStrays) return undefined;
    const withheld = parentWithheld.filter(({ path }) => !this.deliveries().some(([name]) => below(name, path)));
    const capture: Capture = { entries: new Map(), withheld, leftOut: [] };
    await this.scanDeliveries(capture, parent, parentWithheld, undefined);
    const differs = [...capture.entries].some(([name, tree]) => tree?.id !== subtree(parent, name).id);
    return differs || capture.withheld.length !== parentWithheld.length ? this.finish(capture) : undefined;
  }

  /** Writes only what differs. Returns the commit's directories with fresh stamps, where the disk now equals them. */
  async checkOut(target: Tree, withheld: Withheld[], patterns: string[][]): Promise<Map<string, Tree>> {
    const spared = new Set(withheld.map(({ path }) => path));
    const stamped = new Map<string, Tree>();
    const selection = { patterns: compilePatterns(patterns), always: [] };
    const areas: (readonly [string, string])[] = [[BRANCH.workspace, this.layout.agentRoot], ...this.deliveries()];
    for (const [name, root] of areas) {
      const wanted = subtree(target, name);
      const isSpared = (path: string): boolean => spared.has(this.secrets.redact(`${name}/${path}`));
      const found = await this.lay(
        wanted,
        { root, selection: name === BRANCH.workspace ? selection : undefined },
        isSpared,
      );
      if (found.id === wanted.id) stamped.set(name, found);
    }

    const manifest = asFile(target.entries.get(BRANCH.manifest));
    const { manifestFile, gitDir } = this.layout;
    if (manifest) writeAtomically(gitDir, manifestFile, await this.history.content(manifest, BRANCH.manifest));
    else if (!spared.has(BRANCH.manifest)) rmSync(manifestFile, { force: true });
    this.entriesUntilFullScan = 0;
    return stamped;
  }

  async writeChanges(from: Tree, to: Tree, root: string): Promise<Changes> {
    const changes: Changes = new Map();
    const isFree = (path: string): boolean => root !== this.layout.agentRoot || !isProtected(path);
    for (const [path] of newFiles(to, from)) if (isFree(path) && !asFile(entryAt(to, path))) changes.set(path, null);
    removeInside(root, [...changes.keys()]);
    for (const [path, file] of newFiles(from, to)) {
      if (!isFree(path)) continue;
      await this.write(root, path, file);
      changes.set(path, `${file.id} ${file.mode}`);
    }
    return changes;
  }

  private async scanDeliveries(
    capture: Capture,
    parent: Tree,
    parentWithheld: Withheld[],
    touched: string[] | undefined,
  ): Promise<void> {
    this.entriesUntilFullScan -= ENTRIES_PER_SAVE;
    const isFull = !touched || this.hasStrays || this.entriesUntilFullScan <= 0;
    // What is withheld is in no tree, so it must be looked at again to stay on the list.
    const told = touched && [...touched, ...parentWithheld.map(({ path }) => path)];
    let entriesSeen = 0;
    for (const [name, root] of this.deliveries()) {
      const named = told?.includes(name) ? undefined : told?.flatMap((path) => below(name, path) ?? []);
      if (!isFull && named?.length === 0) continue;
      const found = await this.scanInto(capture, parent, name, { root, only: isFull ? undefined : named });
      entriesSeen += found.entriesSeen;
      if (isFull && named) this.hasStrays ||= hasOthers(subtree(parent, name), found.tree, new Set(named));
    }
    if (isFull) this.entriesUntilFullScan = entriesSeen - SMALL_ARCHIVE;
    this.mayLackStrays = !isFull;
  }

  private async scanInto(
    capture: Capture,
    parent: Tree,
    name: string,
    area: Omit<ScanRequest, "previous">,
  ): Promise<Scanned> {
    const found = await scan(this.repository, this.reader, { ...area, previous: subtree(parent, name) });
    capture.entries.set(name, found.tree);
    capture.withheld.push(...found.withheld.map(({ path, reason }) => ({ path: `${name}/${path}`, reason })));
    return found;
  }

  private finish(capture: Capture): Capture {
    const withheld = redactJson(capture.withheld, this.secrets).sort((a, b) => (a.path < b.path ? -1 : 1));
    return { ...capture, withheld };
  }

  private async lay(
    wanted: Tree,
    area: Omit<ScanRequest, "previous">,
    isSpared: (path: string) => boolean,
  ): Promise<Tree> {
    const { root } = area;
    if (!statOf(root)?.isDirectory()) {
      rmSync(root, { force: true });
      mkdirSync(root, { recursive: true });
    }
    let found = await scan(this.repository, this.reader, { ...area, previous: wanted });
    const missing = [...newFiles(found.tree, wanted)];
    for (const [path, file] of missing) await this.write(root, path, file);
    // The commit's own ignore files have a say in what else is removed.
    if (missing.some(([path]) => /(^|\/)\.gitignore$/.test(path)))
      found = await scan(this.repository, this.reader, { ...area, previous: wanted });

    const others = [
      ...Array.from(newFiles(wanted, found.tree), ([path]) => path),
      ...found.withheld.map(({ path }) => path),
    ];
    const extra = others.filter((path) => !entryAt(wanted, path) && !isSpared(path));
    for (const path of extra) unlockParents(root, path);
    removeInside(root, extra);
    return found.tree;
  }

  private async write(root: string, path: string, file: File): Promise<void> {
    const content = await this.history.content(file, path);
    unlockParents(root, path);
    const target = makeParentsInside(root, path, "replace");
    if (statOf(target)?.isDirectory()) removeTree(target);
    writeAtomically(this.repository.dir, target, content, file.mode === "100755" ? 0o777 : 0o666);
  }

  private deliveries(): (readonly [name: string, root: string])[] {
    return [
      [BRANCH.archive, this.layout.archiveDir],
      [BRANCH.output, this.layout.outputDir],
    ];
  }

  private async storePatch(patch: Buffer, patchText: SaveRequest["patchText"]): Promise<Verdict> {
    const text = this.secrets.isEmpty || patch.length === 0 ? undefined : await patchText?.();
    return text && (await this.secrets.foundIn([text])) ? { reason: "secret" } : this.reader.admit(patch);
  }
}

const below = (dir: string, path: string): string | undefined =>
  path.startsWith(`${dir}/`) ? path.slice(dir.length + 1) : undefined;

/** Whether a file is new or changed that is not at or below one of the named paths. */
function hasOthers(before: Tree, after: Tree, named: Set<string>): boolean {
  return [...newFiles(before, after)].some(([path]) => ![path, ...parentsOf([path])].some((one) => named.has(one)));
}

/** An agent may have left a directory read-only. */
function unlockParents(root: string, path: string): void {
  for (const dir of [...parentsOf([path])].reverse()) {
    const stats = statInside(root, dir);
    if (stats?.isDirectory() && (stats.mode & 0o700) !== 0o700) chmodSync(`${root}/${dir}`, stats.mode | 0o700);
  }
}
