import { type Dirent, readdirSync } from "node:fs";
import { codeOf } from "../user-error.js";

/** Everything below `root`, parents first. It follows no link, and leaves out what `admits` refuses, contents and all. */
export function walk(root: string, admits: (path: string, entry: Dirent) => boolean = () => true): WalkEntry[] {
  const found: WalkEntry[] = [];
  const visit = (prefix: string): void => {
    for (const entry of readEntries(`${root}/${prefix}`)) {
      const path = prefix + entry.name;
      const kind = kindOf(entry);
      if (!kind || !admits(path, entry)) continue;
      found.push({ path, kind });
      if (kind === "directory") visit(`${path}/`);
    }
  };
  visit("");
  return found;
}

export interface WalkEntry {
  path: string;
  kind: "file" | "directory" | "link";
}

/** Sockets, pipes and devices have no kind: nothing copies them. */
export function kindOf(
  entry: Pick<Dirent, "isFile" | "isDirectory" | "isSymbolicLink">,
): WalkEntry["kind"] | undefined {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "directory";
  return entry.isSymbolicLink() ? "link" : undefined;
}

/** Every directory that holds one of these paths, at any depth. */
export function parentsOf(paths: Iterable<string>): Set<string> {
  const parents = new Set<string>();
  for (const path of paths) {
    for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) {
      const parent = path.slice(0, end);
      if (parents.has(parent)) break;
      parents.add(parent);
    }
  }
  return parents;
}

const UNREADABLE = ["ENOENT", "ELOOP", "EACCES", "EPERM", "ENOTDIR", "ENAMETOOLONG"];

/** An agent may remove, lock or replace a file at any moment. */
export function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!UNREADABLE.includes(codeOf(error) ?? "")) throw error;
    return undefined;
  }
}

export function readEntries(dir: string): Dirent[] {
  return unlessUnreadable(() => readdirSync(dir, { withFileTypes: true })) ?? [];
}
