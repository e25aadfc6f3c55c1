/** Which files of a snapshot go on the branch. */

import { statSync } from "node:fs";
import { compilePatterns, isProtected, type Patterns } from "../../base/files/patterns.js";
import { parentsOf } from "../../base/files/select.js";
import type { Secrets } from "../../base/gate/secrets.js";
import { writeBlob } from "../../base/git/objects.js";
import {
  asFile,
  EMPTY_TREE,
  isSafeName,
  subtree,
  type Tree,
  type TreeEntry,
  type TreeFile,
} from "../../base/git/tree.js";
import type { RepositoryChange } from "../../workspace/repo-copy.js";
import { below, inWorkspace } from "../../workspace/snapshot/areas.js";
import type { Contents } from "../../workspace/snapshot/contents.js";
import {
  apply,
  asDirectory,
  asLeaf,
  type Change,
  type Directory,
  EMPTY,
  type Entry,
  entryAt,
  type Leaf,
  type Snapshot,
} from "../../workspace/snapshot/snapshot.js";
import type { Withheld } from "./checkpoint.js";
import { BRANCH, MAX_DEPTH, MAX_FILE_BYTES } from "./format.js";
import type { Repository } from "./repository.js";
import type { ExecutionState } from "./state.js";

/** The `checkpointedFiles` lists so far, and the paths that are saved whatever those and `.gitignore` say. */
export type Coverage = Pick<ExecutionState, "patterns" | "always">;

interface Publication {
  edits: Map<string, TreeEntry | undefined>;
  withheld: Withheld[];
}

interface Published {
  tree: Tree;
  withheld: Withheld[];
}

interface Selector {
  selects(path: string, entry: Entry): boolean;
  /** A directory that is the same as before gives the same tree. */
  known: WeakMap<Directory, Published>;
}

export class Publisher {
  private readonly selectors = new Map<string, Selector>();

  constructor(
    private readonly repository: Repository,
    private readonly contents: Contents,
    private readonly secrets: Secrets,
    /** The files that go to the next run. They are saved whatever the coverage and `.gitignore` say. */
    private readonly carry = compilePatterns([]),
  ) {}

  /** The top-level entries of a commit. A file that is in `previous` stays for as long as it exists. */
  async publish(
    snapshot: Snapshot,
    coverage: Coverage,
    previous: Tree,
    change?: RepositoryChange,
  ): Promise<Publication> {
    const name = JSON.stringify(coverage);
    const selector = this.selectors.get(name) ?? selectorOf(coverage, this.carry);
    this.selectors.set(name, selector);
    const publication: Publication = { edits: new Map(), withheld: [] };
    const publishArea = async (area: string, dir: Entry | undefined, selected: Selector): Promise<void> => {
      const { tree, withheld } = await this.publishDirectory(
        area,
        asDirectory(dir) ?? EMPTY,
        subtree(previous, area),
        selected,
      );
      publication.edits.set(area, tree);
      if (area !== BRANCH.changes) publication.withheld.push(...withheld);
    };
    for (const area of [BRANCH.workspace, BRANCH.archive, BRANCH.output])
      await publishArea(area, snapshot.entries.get(area), selector);
    if (!change) return publication;

    // The patch is for people. A result is laid over other files than its own base, so it needs each file whole.
    const files = change.paths.map((path): Change => [path, asLeaf(entryAt(snapshot, inWorkspace(path))) ?? null]);
    await publishArea(BRANCH.changes, apply(EMPTY, files), {
      selects: (path) => path.split("/").every(isSafeName),
      known: new WeakMap(),
    });
    const hasSecret = !this.secrets.isEmpty && (await this.secrets.foundIn([change.patch, await change.text()]));
    const reason = hasSecret ? "secret" : change.patch.length > MAX_FILE_BYTES ? "size" : undefined;
    publication.edits.set(BRANCH.patch, reason ? undefined : this.repository.writeFile(change.patch));
    if (reason) publication.withheld.push({ path: BRANCH.patch, reason });
    return publication;
  }

  /** Those files of a snapshot that go to the next run, by their paths in the workspace. */
  async publishCarried({ entries }: Snapshot): Promise<Tree> {
    const workspace = asDirectory(entries.get(BRANCH.workspace)) ?? EMPTY;
    const selector = selectorOf({ patterns: [], always: [] }, this.carry);
    return (await this.publishDirectory(BRANCH.workspace, workspace, EMPTY_TREE, selector)).tree;
  }

  /** Stores a file, or says why it stays off the branch. Absent where its content is not at hand. */
  private async publishFile(path: string, leaf: Leaf): Promise<TreeFile | Withheld | undefined> {
    const { contents, repository } = this;
    if (leaf.secret || this.secrets.redact(path) !== path) return { path, reason: "secret" };
    const copy = contents.copyOf(leaf.id);
    if (copy && (await contents.holdsSecret(leaf.id))) return { path, reason: "secret" };
    if ((copy ? statSync(copy) : leaf).size > MAX_FILE_BYTES) return { path, reason: "size" };
    if (copy) await writeBlob(repository.dir, leaf.id, copy);
    return contents.has(leaf) ? treeFileOf(leaf) : undefined;
  }

  private async publishDirectory(path: string, dir: Directory, previous: Tree, selector: Selector): Promise<Published> {
    const known = selector.known.get(dir);
    if (known) return known;
    const entries = new Map<string, TreeEntry>();
    const withheld: Withheld[] = [];
    for (const [name, entry] of dir.entries) {
      const [inner, saved] = [`${path}/${name}`, previous.entries.get(name)];
      const isTracked = saved !== undefined && (entry.kind === "directory") === !asFile(saved);
      if (!isTracked && !(isSafeName(name) && selector.selects(inner, entry))) continue;
      if (entry.kind === "directory") {
        const published =
          selector.known.get(entry) ?? (await this.publishDirectory(inner, entry, subtree(previous, name), selector));
        if (published.tree.entries.size > 0) entries.set(name, published.tree);
        withheld.push(...published.withheld);
      } else if (entry.kind === "file") {
        const stored = asFile(saved)?.id === entry.id ? treeFileOf(entry) : await this.publishFile(inner, entry);
        if (stored && "reason" in stored) withheld.push(stored);
        else if (stored) entries.set(name, stored);
      }
    }
    const published = { tree: this.repository.writeTree(entries), withheld };
    selector.known.set(dir, published);
    return published;
  }
}

const treeFileOf = ({ mode, id }: Leaf): TreeFile => ({ mode: mode & 0o100 ? "100755" : "100644", id });

function selectorOf({ patterns, always }: Coverage, carry: Patterns): Selector {
  const { matches, reaches } = compilePatterns(patterns);
  const named = new Set([...always, ...parentsOf(always)]);
  const selects = (path: string, entry: Entry): boolean => {
    const own = below(BRANCH.workspace, path);
    if (path.split("/").length >= MAX_DEPTH || (own && isProtected(own))) return false;
    if (!own || named.has(own) || (entry.kind === "directory" ? carry.reaches(own) : carry.matches(own))) return true;
    return !entry.ignored && (entry.kind === "directory" ? reaches(own) : !entry.cloned && matches(own));
  };
  return { selects, known: new WeakMap() };
}
