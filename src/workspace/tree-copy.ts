import { createHash } from "node:crypto";
import {
  chmodSync,
  closeSync,
  constants,
  copyFile,
  copyFileSync,
  createReadStream,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readlinkSync,
  readSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { devNull } from "node:os";
import { dirname, isAbsolute, join, relative } from "node:path";
import { isWithin, statInside } from "../files/confined-files.js";
import type { WalkEntry } from "../files/select.js";
import { git, gitText, sealedGitEnv } from "../git/git.js";
import type { Environment } from "../host.js";
import type { SourceTree } from "./source-tree.js";

const COPIES_QUEUED = 256;
const AS_NEW_FILE = constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE;
const LFS_POINTER = /^version https:\/\/git-lfs\S+\noid sha256:(\w+)\nsize (\d+)\n$/;
const LFS_POINTER_BYTES = { min: 126, max: 140 };
const chunk = Buffer.allocUnsafeSlow(1 << 20);

/** Copies a source into `target`, which holds none of its paths yet. `draftsDir` takes a temporary index. */
export async function copySource(source: SourceTree, target: string, draftsDir: string): Promise<void> {
  await copyEntries(source.root, source.onDisk, target);
  if (!source.git || source.committed.length === 0) return;
  const index = join(draftsDir, "source.index");
  for (const stale of [index, `${index}.lock`]) rmSync(stale, { force: true });
  const options = { cwd: target, env: { ...source.git.env, GIT_INDEX_FILE: index, GIT_WORK_TREE: target } };
  const input = source.committed.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}\0`).join("");
  await git(["update-index", "-z", "--index-info"], { ...options, input });
  await git(["checkout-index", "--all", "--force"], options);
  for (const { path, size } of source.committed) {
    if (size >= LFS_POINTER_BYTES.min && size <= LFS_POINTER_BYTES.max)
      await resolveLfsPointer(source.root, path, target);
  }
}

/** A commit holds only a pointer to a file in Git LFS. The checkout may have the content. */
async function resolveLfsPointer(root: string, path: string, target: string): Promise<void> {
  if (!statInside(target, path)?.isFile()) return;
  const [, oid, size] = LFS_POINTER.exec(readFileSync(join(target, path), "utf8")) ?? [];
  const candidate = oid === undefined ? undefined : statInside(root, path);
  if (!candidate?.isFile() || candidate.size !== Number(size)) return;
  const hash = createHash("sha256");
  for await (const bytes of createReadStream(join(root, path))) hash.update(bytes);
  if (hash.digest("hex") !== oid) return;
  rmSync(join(target, path));
  copyWritable(join(root, path), join(target, path));
}

/** Links stay links, and come last, so that nothing is written through one. */
export async function copyEntries(root: string, entries: WalkEntry[], target: string): Promise<void> {
  for (const path of ["", ...pathsOf(entries, "directory")]) mkdirSync(`${target}/${path}`, { recursive: true });
  await copyFiles(root, pathsOf(entries, "file"), target);
  for (const path of pathsOf(entries, "link")) symlinkSync(linkTarget(root, path), `${target}/${path}`);
}

function pathsOf(entries: WalkEntry[], wanted: WalkEntry["kind"]): string[] {
  return entries.filter(({ kind }) => kind === wanted).map(({ path }) => path);
}

/** Keeps the thread pool supplied. It settles only when idle. */
function copyFiles(root: string, paths: string[], target: string): Promise<void> {
  return new Promise((resolve, reject) => {
    let next = 0;
    let running = 0;
    let failure: unknown;
    const supply = (): void => {
      for (; !failure && next < paths.length && running < COPIES_QUEUED; next++, running++) {
        const to = `${target}/${paths[next]}`;
        copyFile(`${root}/${paths[next]}`, to, AS_NEW_FILE, (error) => {
          running--;
          try {
            if (error) throw error;
            makeWritable(to);
          } catch (thrown) {
            failure ??= thrown;
          }
          supply();
        });
      }
      if (running === 0) failure ? reject(failure) : resolve();
    };
    supply();
  });
}

/** The copy is new, keeps the executable bits, and can be written by its owner whatever the original's mode. */
export function copyWritable(from: string, to: string): void {
  copyFileSync(from, to, AS_NEW_FILE);
  makeWritable(to);
}

function makeWritable(file: string): void {
  const mode = lstatSync(file).mode & 0o7777;
  const wanted = (mode & 0o777) | 0o600;
  if (mode !== wanted) chmodSync(file, wanted);
}

/** An absolute link into the source would lead from the copy back to the original. */
function linkTarget(root: string, path: string): string {
  const link = join(root, path);
  const target = readlinkSync(link);
  return isAbsolute(target) && isWithin(root, target) ? relative(dirname(link), target) || "." : target;
}

/** Git's id for each file's content, so that a file hashes alike on the disk and in a commit. */
export async function hashSource(
  { root, onDisk, committed }: SourceTree,
  host: Environment,
): Promise<Map<string, string>> {
  const hashes = new Map(committed.map(({ path, blob }) => [path, blob]));
  for (const path of pathsOf(onDisk, "link")) hashes.set(path, hashContent(Buffer.from(linkTarget(root, path))));
  const files = pathsOf(onDisk, "file");
  if (files.length === 0) return hashes;

  // Git does this in half the time, and on another core. It is kept from finding a repository, whose hash may differ.
  const input = files.map((path) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`).join("");
  const options = { cwd: root, env: { ...sealedGitEnv(host), GIT_DIR: devNull, GIT_FLUSH: "0" }, input };
  const ids = (await gitText(["hash-object", "--no-filters", "--stdin-paths"], options)).split("\n");
  for (const [index, path] of files.entries()) hashes.set(path, ids[index] ?? "");
  return hashes;
}

export function hashContent(content: Uint8Array): string {
  return createHash("sha1").update(`blob ${content.length}\0`).update(content).digest("hex");
}

export function hashFile(path: string): string {
  const file = openSync(path, "r");
  try {
    let read = readSync(file, chunk);
    if (read < chunk.length) return hashContent(chunk.subarray(0, read));
    const hash = createHash("sha1").update(`blob ${fstatSync(file).size}\0`);
    for (; read > 0; read = readSync(file, chunk)) hash.update(chunk.subarray(0, read));
    return hash.digest("hex");
  } finally {
    closeSync(file);
  }
}
