/** A hank, or the cases, as a commit has them. */
import { mkdirSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { removeTree } from "../../base/files/confined-files.js";
import { realPathOf } from "../../base/files/locations.js";
import { parentsOf, walk } from "../../base/files/select.js";
import type { Host } from "../../base/host.js";
import { isBuiltin } from "../../hank/builtin.js";
import { CASE_FILE, usableCases } from "../../hank/cases.js";
import { hankFileAt } from "../../hank/find.js";
import { versionOfFile } from "../../hank/format-version.js";
import { withheldAmong } from "../../sandbox/secrets/untracked-credentials.js";
import type { PullRequestSource } from "../../workspace/pull-request-source.js";
import { copySource } from "../../workspace/source-copy.js";
import { committedAt, listSource, pathInCheckout, type SourceTree } from "../../workspace/source-tree.js";
import type { FormerCases, Variant } from "./variant.js";

interface Export {
  host: Host;
  source: PullRequestSource;
  /** It is emptied, and then holds a directory that stands for the repository's root. */
  dir: string;
  /** A hank's ignored files always come along, as it may need its `node_modules`. Other untracked ones may be the very change. */
  withUntracked: boolean;
}

/** A hank at the repository's root is named after that directory. */
const rootOf = ({ dir, source }: Export): string => join(dir, basename(source.checkout));

/** The variant with its hank from the commit, and no case in it. Absent if the commit lacks the hank. */
export async function exportVariant(variant: Variant, request: Export): Promise<Variant | undefined> {
  const { host, source } = request;
  if (isBuiltin(variant.path) || variant.load.origin) return undefined;
  const named = hankFileAt(variant.path, host.cwd);
  const file = pathInCheckout(source, join(realPathOf(dirname(named)), basename(named)));
  if (!file || !(await committedAt(source, file, host.env))?.mode.startsWith("100")) return undefined;

  const root = rootOf(request);
  await exportTree(request, dirname(file), "hank");
  // Such a hank's files may lie anywhere in the repository.
  if ((variant.load.compat ?? versionOfFile(join(root, file))) === "0.9") await exportTree(request, ".", "hank");
  return {
    ...variant,
    path: join(root, file),
    load: { ...variant.load, cwd: root, exportRoot: root, settingsDir: host.cwd },
  };
}

/** Returns the directory from which `path` now leads to them. Absent for cases outside the repository. */
export async function exportCases(path: string, request: Export): Promise<{ path: string; cwd: string } | undefined> {
  const inCheckout = pathInCheckout(request.source, realPathOf(path));
  if (!inCheckout) return undefined;
  const root = rootOf(request);
  await exportTree(request, inCheckout, "cases");
  // Cases may share data or checks by a link, to anywhere in the repository.
  if (walk(root).some(({ kind }) => kind === "link")) await exportTree(request, ".", "cases");
  return { path: inCheckout, cwd: realPathOf(root) };
}

export async function exportFormerCases(path: string, request: Export): Promise<FormerCases | undefined> {
  const found = await exportCases(path, request);
  return found && { cases: usableCases(join(found.cwd, found.path)), root: found.cwd };
}

async function exportTree(request: Export, path: string, what: "hank" | "cases"): Promise<void> {
  const { host, source, dir, withUntracked } = request;
  const root = join(realPathOf(source.checkout), path);
  const list = (ignored: "omit" | "include"): Promise<SourceTree> =>
    listSource(root, { env: host.env, pullRequest: source, excluded: [], ignored });
  const tree = what === "cases" ? await list("omit") : withoutCases(await list("include"));
  const untracked = withUntracked ? [] : (await list("omit")).onDisk;
  const left = new Set([
    ...untracked.flatMap((entry) => (entry.kind === "directory" ? [] : join(root, entry.path))),
    ...(await withheldAmong(root, tree.onDisk, { host })),
  ]);
  removeTree(dir);
  mkdirSync(dir, { recursive: true });
  const onDisk = tree.onDisk.filter((entry) => !left.has(join(root, entry.path)));
  await copySource({ ...tree, onDisk }, join(rootOf(request), path), dir);
}

/** By their form and not by their place, since the commit may keep them under another name. */
function withoutCases(tree: SourceTree): SourceTree {
  const paths = [...tree.committed, ...tree.onDisk].map(({ path }) => path);
  const dirs = parentsOf(paths);
  const cases = new Set(
    paths.flatMap((path) =>
      basename(path) === CASE_FILE && dirs.has(posix.join(path, "../data")) ? dirname(path) : [],
    ),
  );
  const isFree = ({ path }: { path: string }): boolean => ![path, ...parentsOf([path])].some((dir) => cases.has(dir));
  return { ...tree, committed: tree.committed.filter(isFree), onDisk: tree.onDisk.filter(isFree) };
}
