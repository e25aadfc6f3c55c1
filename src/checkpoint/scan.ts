import { type Dirent, realpathSync } from "node:fs";
import { isProtected, type Patterns } from "../files/patterns.js";
import { type IgnoreFile, isIgnored, parentsOf, readEntries, readIgnoreFile } from "../files/select.js";
import { asFile, byFirstPart, EMPTY_TREE, type Entry, isSafeName, subtree, type Tree } from "../git/tree.js";
import type { FileReader, Verdict } from "./file-reader.js";
import { MAX_DEPTH } from "./format.js";
import type { LeftOut } from "./left-out.js";
import type { Repository } from "./repository.js";
import { hasStamp, type Stamp, stampOf, statOf } from "./stamp.js";
import type { Withheld } from "./store.js";

export interface ScanRequest {
  root: string;
  /** What was saved last. A file that is in it stays for as long as it exists, whatever the selection says. */
  previous: Tree;
  /** For `agentRoot`. Without it, every regular file is saved. */
  selection?: { patterns: Patterns; always: string[] };
  /** Look only at these files and directories, and take the rest from `previous`. */
  only?: string[];
  leftOut?: LeftOut;
}

export interface Scanned {
  /** It carries stamps, so a scan that starts from it lists and reads only what has changed. */
  tree: Tree;
  /** Relative to the root. */
  withheld: Withheld[];
  entriesSeen: number;
}

interface Listing {
  items: { name: string; isDirectory: boolean; file: string }[];
  /** They are never saved. */
  links?: string[];
  stamp?: Stamp;
}

type ListedTree = Tree & { listing?: Listing };

interface Place {
  /** Empty, or ending in `/`. */
  prefix: string;
  depth: number;
  previous: ListedTree;
  rules: IgnoreFile[];
  ignored: boolean;
  only?: string[];
}

/** Turns a directory into a tree. It follows no link. */
export async function scan(repository: Repository, reader: FileReader, request: ScanRequest): Promise<Scanned> {
  if (!statOf(request.root)?.isDirectory()) return { tree: EMPTY_TREE, withheld: [], entriesSeen: 0 };
  const { previous, only } = request;
  const walk = new Walk(repository, reader, { ...request, root: realpathSync(request.root) });
  const tree = await walk.visit({ prefix: "", depth: 1, previous, rules: [], ignored: false, only });
  return { tree, withheld: walk.withheld, entriesSeen: walk.entriesSeen };
}

class Walk {
  readonly withheld: Withheld[] = [];
  entriesSeen = 0;
  private readonly always: Set<string>;
  private readonly alwaysDirs: Set<string>;

  constructor(
    private readonly repository: Repository,
    private readonly reader: FileReader,
    private readonly request: ScanRequest,
  ) {
    this.always = new Set(request.selection?.always);
    this.alwaysDirs = parentsOf(this.always);
  }

  async visit(outer: Place): Promise<ListedTree> {
    const { root, selection } = this.request;
    const { prefix, previous, only } = outer;
    const named = only && byFirstPart(only.map((path) => [path, true]));
    const listing = named ? listNamed(`${root}/${prefix}`, [...named.keys()]) : list(`${root}/${prefix}`, previous);
    const hasRules = selection && listing.items.some(({ name, isDirectory }) => name === ".gitignore" && !isDirectory);
    const place = hasRules ? { ...outer, rules: [readIgnoreFile(root, prefix), ...outer.rules] } : outer;
    this.entriesSeen += listing.items.length;
    for (const name of listing.links ?? []) this.request.leftOut?.noticeFile(prefix + name);

    const updates = new Map<string, Entry | undefined>();
    let stillThere = 0;
    for (const { name, isDirectory, file } of listing.items) {
      const old = previous.entries.get(name);
      if (old) stillThere++;
      else if (selection && isProtected(prefix + name)) continue;
      // An unchanged file must not cost an await: 20,000 of them would take longer than the rest of the walk.
      if (!isDirectory && asFile(old) && this.reader.recall(file, asFile(old))) continue;
      const below = named?.get(name)?.map(([rest]) => rest);
      const entry = await (isDirectory ? this.enter(place, name, below) : this.take(place, name, file));
      if (entry !== old) updates.set(name, entry);
    }
    if (stillThere < previous.entries.size) {
      const present = new Set(listing.items.map(({ name }) => name));
      for (const name of (named ?? previous.entries).keys()) if (!present.has(name)) updates.set(name, undefined);
    }
    if (updates.size === 0 && (named || listing === previous.listing)) return previous;
    return { ...(await this.repository.editEntries(previous, updates)), listing: named ? undefined : listing };
  }

  private async enter(place: Place, name: string, only: string[] | undefined): Promise<Tree | undefined> {
    const { root, selection, leftOut } = this.request;
    const path = place.prefix + name;
    const previous = subtree(place.previous, name);
    const isRepository = (): boolean => statOf(`${root}/${path}/.git`) !== undefined;
    const ignored = selection !== undefined && (place.ignored || isIgnored(place.rules, `${path}/`) || isRepository());
    const wanted = !selection || (!ignored && selection.patterns.reaches(path));
    const depth = place.depth + 1;
    if ((wanted || previous.entries.size > 0 || this.alwaysDirs.has(path)) && isSafeName(name) && depth < MAX_DEPTH) {
      const inner = { prefix: `${path}/`, depth, previous, rules: place.rules, ignored };
      return this.visit({ ...inner, only: only?.includes("") ? undefined : only });
    }
    leftOut?.noticeDirectory(path);
    return undefined;
  }

  private async take(place: Place, name: string, file: string): Promise<Entry | undefined> {
    const { root, leftOut } = this.request;
    const path = place.prefix + name;
    const saved = asFile(place.previous.entries.get(name));
    let verdict: Verdict | undefined;
    if (saved) verdict = await this.reader.read(root, path, saved);
    else if (isSafeName(name) && this.isSelected(place, path)) {
      verdict = this.reader.recall(file, undefined) ?? (await this.reader.read(root, path, undefined));
    }
    if (verdict && "id" in verdict) return verdict;
    if (verdict) this.withheld.push({ path, reason: verdict.reason });
    leftOut?.noticeFile(path);
    return undefined;
  }

  private isSelected({ ignored, rules }: Place, path: string): boolean {
    const { selection } = this.request;
    if (!selection || this.always.has(path)) return true;
    return !ignored && selection.patterns.matches(path) && !isIgnored(rules, path);
  }
}

/** A directory's stamp changes whenever a name in it comes, goes or is replaced. */
function list(dir: string, { listing }: ListedTree): Listing {
  if (listing?.stamp && hasStamp(dir, listing.stamp)) return listing;
  const [listedAt, stats] = [Date.now(), statOf(dir)];
  const entries = readEntries(dir);
  return {
    items: entries.flatMap((entry) => itemOf(dir, entry.name, entry)),
    links: entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => name),
    stamp: stats && stampOf(stats, listedAt),
  };
}

function listNamed(dir: string, names: string[]): Listing {
  return { items: names.flatMap((name) => itemOf(dir, name, statOf(dir + name))) };
}

function itemOf(dir: string, name: string, kind: Pick<Dirent, "isFile" | "isDirectory"> | undefined): Listing["items"] {
  return kind?.isFile() || kind?.isDirectory() ? [{ name, isDirectory: kind.isDirectory(), file: dir + name }] : [];
}
