import { posix } from "node:path";
import { readEntries } from "../files/select.js";
import { byFirstPart } from "../git/tree.js";
import { statOf } from "./stamp.js";

const MAX_NAMES = 40;
/** How much of a directory that is not saved, such as `node_modules`, is searched for changes, from the top down. */
const MAX_PROBED = 2000;

/** Collects the files that a step wrote and its checkpoint lacks. */
export class LeftOut {
  private readonly paths: string[] = [];

  constructor(
    private readonly root: string,
    private readonly since: number,
  ) {}

  noticeFile(path: string): void {
    if (this.isFresh(path)) this.paths.push(path);
  }

  noticeDirectory(path: string): void {
    const fresh: string[] = [];
    const queue = [path];
    let probed = 0;
    for (const dir of queue) {
      for (const entry of readEntries(`${this.root}/${dir}`)) {
        const inner = `${dir}/${entry.name}`;
        if (entry.isDirectory() && entry.name !== ".git") queue.push(inner);
        else if ((entry.isFile() || entry.isSymbolicLink()) && this.isFresh(inner)) fresh.push(inner);
        if (++probed < MAX_PROBED) continue;
        if (fresh.length > 0 || this.isFresh(path)) this.paths.push(`${path}/`);
        return;
      }
    }
    this.paths.push(...fresh);
  }

  names(): string[] {
    return summarise(this.paths).sort();
  }

  private isFresh(path: string): boolean {
    // What cannot even be looked at is certainly missing from the checkpoint.
    const changed = statOf(`${this.root}/${path}`)?.ctimeMs;
    return changed === undefined || changed >= this.since;
  }
}

/** Lets directories stand for their contents, the fullest first, until the list is short. Top-level files always stay. */
function summarise(paths: string[]): string[] {
  const groups = [...byFirstPart(paths.map((path) => [path, path] as const)).values()];
  let count = paths.length;
  return groups
    .map((group) => group.map(([, path]) => path))
    .sort((a, b) => b.length - a.length)
    .flatMap((group) => {
      if (count <= MAX_NAMES || group.length === 1) return group;
      count -= group.length - 1;
      return group.reduce(commonDirectory);
    });
}

function commonDirectory(a: string, b: string): string {
  let dir = a.slice(0, a.lastIndexOf("/") + 1);
  while (!b.startsWith(dir)) dir = `${posix.dirname(dir)}/`;
  return dir;
}
