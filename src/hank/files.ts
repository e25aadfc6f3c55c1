import { lstatSync, type Stats } from "node:fs";
import { join, posix, relative as relativeTo } from "node:path";
import { findRepository, realPathOf } from "../base/files/locations.js";
import { readEntries } from "../base/files/select.js";
import { memoized } from "../base/memoized.js";
import type { Finding } from "./diagnostic.js";
import type { Text } from "./document.js";
import type { FormatVersion } from "./hank.js";
import { LIMITS } from "./limits.js";
import { problemOf, readText } from "./read-text.js";
import { Source } from "./source.js";
import { didYouMean, quote } from "./wording.js";

/** A path that keeps the contract: portable, inside the hank's directory, and through no link (but see 0.9). */
export interface Target {
  ref: Text;
  /** From the hank's directory, normalised. */
  relative: string;
  path: string;
  /** Absent when nothing is there. */
  stats?: Stats;
  problem?: string;
}

export type TextTarget = Target & ({ source: Source; bytes: number; isText: boolean } | { source?: undefined });

export const holdsHank = ({ relative }: Target): boolean => /^\.$|^\.\.(\/\.\.)*$/.test(relative);

type Breach = Omit<Finding, "at">;

/** The only way from a path in a hank to the disk. A path that breaks the contract is noted, and never followed. */
export class HankFiles {
  readonly breaches: Finding[] = [];

  constructor(
    readonly dir: string,
    private readonly places: { cwd: string; exportRoot?: string },
    private readonly version: FormatVersion,
  ) {}

  /** `base` is the folder that the ref starts from, relative to the hank's directory. */
  locate(ref: Text, base = "."): Target | undefined {
    const written = posix.join(base, ref.value).replace(/\/$/, "");
    const relative = spellingBreach(ref.value) ?? this.#resolve(ref.value, written);
    if (typeof relative !== "string") {
      this.breaches.push({ ...relative, at: ref });
      return undefined;
    }
    const found = this.#lstat(relative);
    const place = { ref, relative, path: this.#pathOf(relative) };
    return typeof found === "string" ? { ...place, problem: found } : { ...place, stats: found };
  }

  read(refs: Text[], base?: string): TextTarget[] {
    return refs.flatMap((ref) => {
      const target = this.locate(ref, base);
      return target ? [{ ...target, ...this.#text(target.path) }] : [];
    });
  }

  /** The names in a folder of the hank, or none if it cannot be listed. */
  readonly list = memoized((relative: string) => readEntries(this.#pathOf(relative)).map(({ name }) => name));

  hintForMissing({ ref, relative, stats }: Target): string {
    if (stats) return "name a regular file that you can read";
    if (/[*?]/.test(ref.value)) return "name each file: these paths are not globs";
    const name = posix.basename(relative);
    return didYouMean(name, this.list(posix.dirname(relative))) ?? `create ${quote(relative)} in the hank's directory`;
  }

  /** Under 0.9 a path may go anywhere in the repository, also by a link. It then stands for the place that it leads to. */
  #resolve(written: string, relative: string): string | Breach {
    const breach = isOutside(relative) ? escapeBreach(written) : this.#linkBreach(written, relative);
    if (!breach && isInGit(written)) return gitBreach(written);
    if (!breach || written.includes("rigArchive")) return breach ?? relative;
    const [dir, cwd] = [realPathOf(this.dir), realPathOf(this.places.cwd)];
    const real = realPathOf(join(dir, relative));
    const repository = this.places.exportRoot ? realPathOf(this.places.exportRoot) : findRepository(dir);
    const inRoot = relativeTo(repository ?? (isOutside(relativeTo(cwd, dir)) ? dir : cwd), real);
    const isAllowed = !isOutside(inRoot) && !isInGit(inRoot);
    if (this.version !== "0.9") {
      const older = "; for a hank from before Hankweave 0.10, use --compat 0.9 (compat: 0.9 in a workflow)";
      return isAllowed && this.version === "0.11" ? { ...breach, hint: breach.hint + older } : breach;
    }
    if (isAllowed) return relativeTo(dir, real) || ".";
    if (!isOutside(inRoot)) return gitBreach(written);
    const root = repository ? "the repository" : "the current directory";
    return { ...breach, message: `${quote(written)} leads out of ${root}`, hint: `put the file inside ${root}` };
  }

  #linkBreach(written: string, relative: string): Breach | undefined {
    let walked = ".";
    for (const part of relative === "." ? [] : relative.split("/")) {
      walked = posix.join(walked, part);
      const found = this.#lstat(walked);
      if (typeof found === "string") break;
      if (!found.isSymbolicLink()) continue;
      const how = walked === relative ? "is a symbolic link" : `goes through the symbolic link ${quote(walked)}`;
      return { rule: "path-symlink", message: `${quote(written)} ${how}`, hint: "replace the link with a real copy" };
    }
    return undefined;
  }

  /** Where the hank's directory is itself reached by a link, ".." starts from its real place. */
  #pathOf(relative: string): string {
    return join(isOutside(relative) ? realPathOf(this.dir) : this.dir, relative);
  }

  readonly #lstat = memoized((relative: string): Stats | string => {
    try {
      return lstatSync(this.#pathOf(relative));
    } catch (error) {
      return problemOf(error);
    }
  });

  readonly #text = memoized((path: string) => {
    const file = readText(path, LIMITS.promptBytes);
    return "problem" in file ? file : { ...file, source: new Source(path, file.text) };
  });
}

const BRING_IN = "put it in the hank's directory, and write its path from there";

const isOutside = (relative: string): boolean => relative === ".." || relative.startsWith("../");
const isInGit = (path: string): boolean => path.toLowerCase().split("/").includes(".git");

function gitBreach(written: string): Breach {
  const message = `the path ${quote(written)} leads into git's own files`;
  return { rule: "path-git-metadata", message, hint: "keep the file outside .git" };
}

function escapeBreach(written: string): Breach {
  const fromArchive = 'a copy rig cannot read the archive; use a command rig, such as "cp -R ../rigArchive/... ."';
  const hint = written.includes("rigArchive") ? fromArchive : BRING_IN;
  return { rule: "path-escapes", message: `the path ${quote(written)} leaves the hank's directory`, hint };
}

function spellingBreach(written: string): Breach | undefined {
  const breach = (rule: Breach["rule"], what: string, hint: string): Breach => ({
    rule,
    message: `the path ${quote(written)} ${what}`,
    hint,
  });
  if (written === "") return breach("path-empty", "is empty", "name a file, or remove the entry");
  if (/^(\/|[a-z]:)/i.test(written)) return breach("path-not-portable", "is absolute", BRING_IN);
  if (written.includes("\0")) return breach("path-not-portable", "holds a NUL character", "remove the character");
  if (written.includes("\\")) {
    return breach("path-not-portable", "has a backslash", `write ${quote(written.replaceAll("\\", "/"))}`);
  }
  return undefined;
}
