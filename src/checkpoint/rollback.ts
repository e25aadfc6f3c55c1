import { parentsOf } from "../files/select.js";
import { shortSha } from "../format.js";
import { asFile, type Entry, entryAt, isSafeName, TREE_MODE, type Tree } from "../git/tree.js";
import { UserError } from "../user-error.js";
import { BRANCH } from "./format.js";
import type { History, Manifest } from "./history.js";
import type { Ledger } from "./ledger.js";
import type { Checkpoint, RollbackRequest, RolledBack } from "./store.js";

const COMMIT_PREFIX = /^[0-9a-f]{4,40}$/i;
const MAX_CHOICES = 12;

/** The commit on the live line that `ID`, `ID:KIND` or a commit prefix names. */
export function resolveTarget(line: readonly Checkpoint[], target: string): Checkpoint {
  const ids = [...new Set(line.flatMap(({ codonId }) => codonId ?? []))];
  const [, shortened = target, suffix] = /^(.*):([a-z-]+)$/s.exec(target) ?? [];
  const named = (id: string): string[] =>
    ids.includes(id) ? [id] : ids.filter((known) => known.replace(/#\d+$/, "") === id);
  const [id, kind] = named(target).length > 0 ? [target, undefined] : [shortened, suffix];
  const matches = named(id);
  if (matches.length > 1) throw new UserError(`"${id}" ran ${matches.length} times`, `name one of ${listOf(matches)}`);
  if (matches[0]) return checkpointOf(line, matches[0], kind);

  const commits = COMMIT_PREFIX.test(target) ? line.filter(({ sha }) => sha.startsWith(target.toLowerCase())) : [];
  if (commits.length > 1) {
    const choices = listOf(commits.map(({ sha }) => sha.slice(0, target.length + 4)));
    throw new UserError(`${commits.length} checkpoints begin with "${target}"`, `name one of ${choices}`);
  }
  if (commits[0]) return commits[0];
  throw new UserError(
    `"${target}" is neither a codon nor a commit on the live line`,
    ids.length > 0
      ? `name one of ${listOf(ids)}, or a commit that "hank checkpoints" lists`
      : "no codon has a checkpoint yet",
  );
}

function checkpointOf(line: readonly Checkpoint[], id: string, kind = "completed"): Checkpoint {
  const own = line.filter(({ codonId }) => codonId === id);
  const isSettled = (one: Checkpoint): boolean =>
    one.kind === "completed" || one.kind === "archive" || one.record !== undefined;
  const byName: Record<string, Checkpoint | undefined> = {
    completed: own.findLast(isSettled),
    start: own[0],
    end: own.at(-1),
  };
  const found = Object.hasOwn(byName, kind) ? byName[kind] : own.findLast((one) => one.kind === kind);
  if (found) return found;
  const choices = new Set(own.map((one) => `${id}:${one.kind}`));
  throw new UserError(`"${id}" has no ${kind} checkpoint`, `name one of ${listOf([...choices])}`);
}

function listOf(choices: string[]): string {
  if (choices.length <= MAX_CHOICES) return choices.join(", ");
  return [...choices.slice(0, MAX_CHOICES / 2), "...", ...choices.slice(-MAX_CHOICES / 2)].join(", ");
}

/** Makes the rollback commit from git objects alone. */
export async function rollBack(ledger: Ledger, history: History, request: RollbackRequest): Promise<RolledBack> {
  const { line, tip = request.target } = ledger;
  const positions = new Map(line.map(({ sha }, index) => [sha, index]));
  const targetPosition = positions.get(request.target);
  if (targetPosition === undefined) throw new Error(`${shortSha(request.target)} is not on the live line`);
  const [target, abandoned] = [await ledger.contents(request.target), await ledger.contents(tip)];
  const manifest = await history.manifest(request.target);

  type Archived = Manifest["entries"][number];
  const positionOf = ({ checkpointSha }: Archived): number =>
    checkpointSha === "orphan" ? line.length : (positions.get(checkpointSha) ?? -1);
  const keyOf = ({ checkpointSha, archivePath }: Archived): string => `${checkpointSha} ${archivePath}`;
  const known = new Set(manifest.entries.map(keyOf));
  const later = (await history.manifest(tip)).entries
    .filter((entry) => !known.has(keyOf(entry)))
    .sort((a, b) => positionOf(a) - positionOf(b));

  const added = new Paths(target.tree);
  const restored: string[] = [];
  const remaining: Archived[] = [];
  const withheld = [...target.withheld];
  for (const entry of later) {
    const file = asFile(entryAt(abandoned.tree, entry.archivePath));
    const source = `${BRANCH.workspace}/${entry.sourcePath}`;
    // The target is from just before this move, and has the file itself.
    if (file && positionOf(entry) === targetPosition && entryAt(target.tree, source)?.id === file.id) continue;
    // A move follows the commit that its entry names, so the target's own entries are later than the target too.
    const comesBack =
      file && positionOf(entry) >= targetPosition && !target.withheld.some(({ path }) => path === source);
    if (comesBack && added.add(source, file)) restored.push(entry.sourcePath);
    else if (added.isFree(entry.archivePath)) {
      remaining.push(entry);
      if (file) added.add(entry.archivePath, file);
      else withheld.push(...abandoned.withheld.filter(({ path }) => path === entry.archivePath));
    }
  }

  // An iteration that is not part of the target must run again, like any other work that is rolled back.
  const merged = new Set(line.slice(0, targetPosition + 1).map(({ record }) => record?.lane?.tip));
  const iterations = Object.entries(await history.iterations(request.target)).filter(([, lane]) =>
    merged.has(lane.tip),
  );
  const edits: [string, Entry | undefined][] = [
    ...added.files,
    await ledger.listIterations(Object.fromEntries(iterations)),
  ];
  if (remaining.length > 0) {
    edits.push([
      BRANCH.manifest,
      await ledger.writeJson({ ...manifest, entries: [...manifest.entries, ...remaining] }),
    ]);
  }
  const { title, state } = request;
  const made = await ledger.commit({
    kind: "rollback",
    title,
    state,
    from: request.target,
    edits,
    withheld,
    leftOut: [],
  });
  return { ...made, restored: restored.sort() };
}

/** Files to add to a tree, none of them in the way of what is there or of each other. */
class Paths {
  readonly files = new Map<string, Entry>();
  private readonly dirs = new Set<string>();

  constructor(private readonly tree: Tree) {}

  isFree(path: string): boolean {
    const isFile = (dir: string): boolean =>
      this.files.has(dir) || (entryAt(this.tree, dir)?.mode ?? TREE_MODE) !== TREE_MODE;
    const isTaken = this.files.has(path) || this.dirs.has(path) || entryAt(this.tree, path) !== undefined;
    return !isTaken && ![...parentsOf([path])].some(isFile);
  }

  add(path: string, file: Entry): boolean {
    if (!this.isFree(path) || !path.split("/").every(isSafeName)) return false;
    this.files.set(path, file);
    for (const dir of parentsOf([path])) this.dirs.add(dir);
    return true;
  }
}
