import { lstatSync, mkdirSync, readlinkSync, type Stats, symlinkSync } from "node:fs";
import { dirname, isAbsolute, join, posix } from "node:path";
import { codeOf, messageOf, UserError } from "../user-error.js";
import { isWithin, makeParentsInside, removeTree, replaceFile } from "./confined-files.js";
import type { Layout } from "./layout.js";
import { compilePatterns, isProtected, unmatchedPatterns } from "./patterns.js";
import { realPathOf } from "./repository.js";
import { walk } from "./select.js";
import { copyWritable, hashFile } from "./tree-copy.js";
import type { Selection } from "./workspace.js";

export interface OutputOptions {
  layout: Layout;
  output?: string;
  overwriteOutput?: boolean;
}

export interface Outputs {
  copy(patterns: string[]): Selection;
  adopt(dir: string): string[];
  mirror(): void;
}

export function openOutputs({ layout, output, overwriteOutput }: OutputOptions): Outputs {
  const hashes = new Map<string, string>();

  /** A long loop compares each new file with all of its namesakes, so each of those is read once. */
  function contentOf(path: string, stats: Stats, cached: boolean): string {
    if (stats.isSymbolicLink()) return `link ${readlinkSync(path)}`;
    const key = `${stats.ino} ${stats.ctimeMs} ${path}`;
    const hash = (cached && hashes.get(key)) || hashFile(path);
    if (cached) hashes.set(key, hash);
    return hash;
  }

  /** Takes the first name that is free or already has this content, so that repeating a copy changes nothing. */
  function deliver(fromRoot: string, path: string, toRoot: string, draftDir?: string): string {
    const from = join(fromRoot, path);
    const source = lstatSync(from);
    const dir = dirname(makeParentsInside(toRoot, path, overwriteOutput ? "replace" : "refuse"));
    const { name: stem, ext } = posix.parse(path);
    let content: string | undefined;
    for (let clashes = 0; ; clashes++) {
      const name = clashes === 0 ? stem + ext : `${stem}_${clashes}${ext}`;
      const target = `${dir}/${name}`;
      const there = lstatSync(target, { throwIfNoEntry: false });
      if (there?.size === source.size && (there.isFile() || there.isSymbolicLink())) {
        content ??= contentOf(from, source, false);
        if (contentOf(target, there, !overwriteOutput) === content) return posix.join(dirname(path), name);
      }
      if (there && !overwriteOutput) continue;
      if (there?.isDirectory()) removeTree(target);
      replaceFile(target, draftDir ?? dir, (draft) =>
        source.isSymbolicLink() ? symlinkSync(readlinkSync(from), draft) : copyWritable(from, draft),
      );
      return posix.join(dirname(path), name);
    }
  }

  function mirror(paths: string[]): void {
    if (!output || realPathOf(output) === realPathOf(layout.outputDir)) return;
    try {
      mkdirSync(output, { recursive: true });
      for (const path of paths) deliver(layout.outputDir, path, output);
    } catch (cause) {
      if (!codeOf(cause)) throw cause;
      const message = `outputs could not be copied to ${output}: ${messageOf(cause)}`;
      throw new UserError(message, `they are in ${layout.outputDir}; mend --output and run again`, { cause });
    }
  }

  function take(root: string, selected: string[]): string[] {
    const paths = selected.map((path) => deliver(root, path, layout.outputDir, layout.draftsDir));
    mirror(paths);
    return paths;
  }

  return {
    adopt: (dir) => take(dir, filesIn(dir).sort()),
    copy(patterns) {
      const selected = selectOutputs(layout.agentRoot, patterns);
      const paths = take(layout.agentRoot, selected);
      return { paths, unmatchedPatterns: unmatchedPatterns(patterns, selected, "matched") };
    },
    mirror: () => mirror(filesIn(layout.outputDir).sort()),
  };
}

function filesIn(root: string, admits?: Parameters<typeof walk>[1]): string[] {
  return walk(root, admits).flatMap(({ path, kind }) => (kind === "directory" ? [] : path));
}

/** `.gitignore` plays no part. A protected path counts only where a pattern spells it out, and `.git` never does. */
function selectOutputs(agentRoot: string, list: string[]): string[] {
  const patterns = compilePatterns([list], "matched");
  const explicit = compilePatterns([list.filter((pattern) => isProtected(posix.normalize(pattern)))], "matched");
  const admitted = filesIn(agentRoot, (path, entry) => {
    const test = entry.isDirectory() ? "reaches" : "matches";
    if (entry.name.toLowerCase() === ".git" || !patterns[test](path)) return false;
    if (isProtected(path) && !explicit[test](path)) return false;
    return !entry.isSymbolicLink() || staysInside(agentRoot, path);
  });
  return admitted.sort();
}

/** Whoever publishes the outputs may follow links. A `..` in the middle of a target could climb out through another link. */
function staysInside(root: string, link: string): boolean {
  const target = readlinkSync(join(root, link));
  const parts = target.split("/");
  const climbsLate = parts.slice(0, parts.lastIndexOf("..") + 1).some((part) => part !== ".." && part !== ".");
  return !climbsLate && !isAbsolute(target) && isWithin(root, join(root, dirname(link), target));
}
