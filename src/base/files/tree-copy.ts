import {
  chmodSync,
  constants,
  copyFile,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  type Stats,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import { isWithin } from "./locations.js";
import type { WalkEntry } from "./select.js";

const COPIES_QUEUED = 256;
const AS_NEW_FILE = constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE;

/** Hears of each regular file, with the facts of its original. */
export type OnCopied = (path: string, original: Stats) => void;

/** `entries` has parents first. Links stay links, and come last, so that nothing is written through one. */
export async function copyEntries(
  root: string,
  entries: WalkEntry[],
  target: string,
  onCopied?: OnCopied,
): Promise<void> {
  mkdirSync(target, { recursive: true });
  await copyFiles(root, entries, target, onCopied);
  for (const path of pathsOf(entries, "link")) symlinkSync(linkTarget(root, path), `${target}/${path}`);
}

export function pathsOf(entries: WalkEntry[], wanted: WalkEntry["kind"]): string[] {
  return entries.filter(({ kind }) => kind === wanted).map(({ path }) => path);
}

/** Keeps the thread pool supplied, and makes the directories meanwhile. It settles only when idle. */
function copyFiles(root: string, entries: WalkEntry[], target: string, onCopied?: OnCopied): Promise<void> {
  return new Promise((resolve, reject) => {
    let next = 0;
    let running = 0;
    let failure: unknown;
    const begin = ({ path, kind }: WalkEntry): void => {
      const [from, to] = [`${root}/${path}`, `${target}/${path}`];
      if (kind === "directory") mkdirSync(to, { recursive: true });
      if (kind !== "file") return;
      copyFile(from, to, AS_NEW_FILE, (error) =>
        supplyAfter(() => {
          running--;
          if (error) throw error;
          const original = statSync(from);
          makeWritable(to, original);
          onCopied?.(path, original);
        }),
      );
      running++;
    };
    const supplyAfter = (finish?: () => void): void => {
      try {
        finish?.();
        while (!failure && next < entries.length && running < COPIES_QUEUED) begin(entries[next++] as WalkEntry);
      } catch (thrown) {
        failure ??= thrown;
      }
      if (running === 0) failure ? reject(failure) : resolve();
    };
    supplyAfter();
  });
}

/** The copy is new, keeps the executable bits, and can be written by its owner whatever the original's mode. */
export function copyWritable(from: string, to: string): void {
  copyFileSync(from, to, AS_NEW_FILE);
  makeWritable(to, lstatSync(to));
}

function makeWritable(file: string, stats: Stats): void {
  const mode = stats.mode & 0o7777;
  const wanted = (mode & 0o777) | 0o600;
  if (mode !== wanted) chmodSync(file, wanted);
}

/** An absolute link into the source would lead from the copy back to the original. */
export function linkTarget(root: string, path: string): string {
  const link = join(root, path);
  const target = readlinkSync(link);
  return isAbsolute(target) && isWithin(root, target) ? relative(dirname(link), target) || "." : target;
}
