import { lstatSync, mkdirSync, readlinkSync, type Stats, symlinkSync } from "node:fs";
import { dirname, isAbsolute, join, posix } from "node:path";
import { isWithin, makeParentsInside, removeTree, replaceFile } from "../files/confined-files.js";
import { compilePatterns, isProtected, unmatchedPatterns } from "../files/patterns.js";
import { realPathOf } from "../files/repository.js";
import { walk } from "../files/select.js";
import type { Layout } from "../layout.js";
import { codeOf, messageOf, UserError } from "../user-error.js";
import { contentIdOf, Mirrored } from "./mirrored.js";
import { copyWritable } from "./tree-copy.js";
import type { Selection } from "./workspace.js";

interface OutputOptions {
  layout: Layout;
  output?: string;
  overwriteOutput?: boolean;
}

export interface Outputs {
  copy(patterns: string[]): Selection;
  adopt(dir: string): string[];
  mirror(): void;
  prune(): void;
}

export function openOutputs({ layout, output, overwriteOutput }: OutputOptions): Outputs {
  const hashes = new Map<string, string>();
  const isMirrored = output !== undefined && realPathOf(output) !== realPathOf(layout.outputDir);
  const mirrored = isMirrored ? new Mirrored(layout, output) : undefined;

  /** A long loop compares each new file with all of its namesakes, so each of those is read once. */
  function contentOf(path: string, stats: Stats, cached: boolean): string {
    const key = `${stats.ino} ${stats.ctimeMs} ${path}`;
    const hash = (cached && hashes.get(key)) || contentIdOf(path);
    if (cached) hashes.set(key, hash);
    return hash;
  }

  /** Takes the first name that is free, outdated or already has this content, so that repeating a copy changes nothing. */
  function deliver(fromRoot: string, path: string, toRoot: string, earlier?: Mirrored): string {
    const from = join(fromRoot, path);
    const source = lstatSync(from);
    const dir = dirname(makeParentsInside(toRoot, path, overwriteOutput ? "replace" : "refuse"));
    const { name: stem, ext } = posix.parse(path);
    let content: string | undefined;
    for (let clashes = 0; ; clashes++) {
      const name = clashes === 0 ? stem + ext : `${stem}_${clashes}${ext}`;
      const target = `${dir}/${name}`;
      const delivered = posix.join(dirname(path), name);
      const there = lstatSync(target, { throwIfNoEntry: false });
      if (there?.size === source.size && (there.isFile() || there.isSymbolicLink())) {
        content ??= contentOf(from, source, false);
        if (contentOf(target, there, !overwriteOutput) === content) return delivered;
      }
      if (there && !overwriteOutput && !earlier?.isOutdated(delivered)) continue;
      const wasTheirs = there && !earlier?.isOurs(delivered);
      if (there?.isDirectory()) removeTree(target);
      replaceFile(target, earlier ? dir : layout.draftsDir, (draft) =>
        source.isSymbolicLink() ? symlinkSync(readlinkSync(from), draft) : copyWritable(from, draft),
      );
      if (!wasTheirs) earlier?.record(delivered);
      return delivered;
    }
  }

  function mirror(paths: string[]): void {
    if (!output || !mirrored) return;
    try {
      mkdirSync(output, { recursive: true });
      for (const path of paths) mirrored.claim(deliver(layout.outputDir, path, output, mirrored));
    } catch (cause) {
      if (!codeOf(cause)) throw cause;
      const message = `outputs could not be copied to ${output}: ${messageOf(cause)}`;
      throw new UserError(message, `they are in ${layout.outputDir}; mend --output and run again`, { cause });
    }
  }

  function take(root: string, selected: string[]): string[] {
    const paths = selected.map((path) => deliver(root, path, layout.outputDir));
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
    prune: () => mirrored?.removeOutdated(),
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
