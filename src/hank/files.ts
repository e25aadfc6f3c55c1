import { lstatSync, readdirSync, type Stats } from "node:fs";
import { join, posix } from "node:path";
import type { Finding } from "./diagnostic.js";
import type { Text } from "./document.js";
import { LIMITS } from "./limits.js";
import { problemOf, readText } from "./read-text.js";
import { Source } from "./source.js";
import { didYouMean, quote } from "./wording.js";

/** A path that keeps the contract: portable, inside the hank's directory, and through no link. */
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

type Breach = Omit<Finding, "at">;

/** The only way from a path in a hank to the disk. A path that breaks the contract is noted, and never followed. */
export class HankFiles {
  readonly breaches: Finding[] = [];
  readonly #stats = new Map<string, Stats | string>();
  readonly #texts = new Map<string, { source: Source; bytes: number; isText: boolean } | { problem: string }>();
  readonly #listings = new Map<string, string[]>();

  constructor(readonly dir: string) {}

  /** `base` is the folder that the ref starts from, relative to the hank's directory. */
  locate(ref: Text, base = "."): Target | undefined {
    const relative = posix.join(base, ref.value).replace(/\/$/, "");
    const breach = spellingBreach(ref.value, relative) ?? this.#linkBreach(ref.value, relative);
    if (breach) {
      this.breaches.push({ ...breach, at: ref });
      return undefined;
    }
    const found = this.#lstat(relative);
    const place = { ref, relative, path: join(this.dir, relative) };
    return typeof found === "string" ? { ...place, problem: found } : { ...place, stats: found };
  }

  read(refs: Text[], base?: string): TextTarget[] {
    return refs.flatMap((ref) => {
      const target = this.locate(ref, base);
      if (!target) return [];
      let content = this.#texts.get(target.path);
      if (!content) {
        const file = readText(target.path, LIMITS.promptBytes);
        content = "problem" in file ? file : { ...file, source: new Source(target.path, file.text) };
        this.#texts.set(target.path, content);
      }
      return [{ ...target, ...content }];
    });
  }

  /** The names in a folder of the hank, or none if it cannot be listed. */
  list(relative: string): string[] {
    let names = this.#listings.get(relative);
    if (!names) {
      try {
        names = readdirSync(join(this.dir, relative));
      } catch {
        names = [];
      }
      this.#listings.set(relative, names);
    }
    return names;
  }

  hintForMissing({ ref, relative, stats }: Target): string {
    if (stats) return "name a regular file that you can read";
    if (/[*?]/.test(ref.value)) return "name each file: these paths are not globs";
    const name = posix.basename(relative);
    return didYouMean(name, this.list(posix.dirname(relative))) ?? `create ${quote(relative)} in the hank's directory`;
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

  #lstat(relative: string): Stats | string {
    let found = this.#stats.get(relative);
    if (found === undefined) {
      try {
        found = lstatSync(join(this.dir, relative));
      } catch (error) {
        found = problemOf(error);
      }
      this.#stats.set(relative, found);
    }
    return found;
  }
}

function spellingBreach(written: string, relative: string): Breach | undefined {
  const breach = (rule: Breach["rule"], what: string, hint: string): Breach => ({
    rule,
    message: `the path ${quote(written)} ${what}`,
    hint,
  });
  const bringIn = "put it in the hank's directory, and write its path from there";
  if (written === "") return breach("path-empty", "is empty", "name a file, or remove the entry");
  if (/^(\/|[a-z]:)/i.test(written)) return breach("path-not-portable", "is absolute", bringIn);
  if (written.includes("\0")) return breach("path-not-portable", "holds a NUL character", "remove the character");
  if (written.includes("\\")) {
    return breach("path-not-portable", "has a backslash", `write ${quote(written.replaceAll("\\", "/"))}`);
  }
  if (relative === ".." || relative.startsWith("../")) {
    const fromArchive = 'a copy rig cannot read the archive; use a command rig, such as "cp -R ../rigArchive/... ."';
    return breach(
      "path-escapes",
      "leaves the hank's directory",
      written.includes("rigArchive") ? fromArchive : bringIn,
    );
  }
  if (written.toLowerCase().split("/").includes(".git")) {
    return breach("path-git-metadata", "leads into git's own files", "keep the file outside .git");
  }
  return undefined;
}
