/** A list that many jobs update, as one file on a ref of its own. A push that is never forced settles a race. */
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { digest } from "../base/digest.js";
import { ClientError, type Clone, startClone } from "../base/git/clone.js";
import type { Remote } from "../base/git/git.js";
import type { Environment } from "../base/host.js";
import { UserError } from "../base/user-error.js";
import { hasMoved } from "./change/push-faults.js";

export interface SharedList<Entry> {
  /** Outside the checkpoints' prefix, since it outlives every pull request. */
  ref: string;
  file: string;
  entry: z.ZodType<Entry>;
  /** Of each commit. */
  subject: string;
}

export interface ListPlace {
  env: Environment;
  remote: Remote;
  /** An empty directory for this list alone. */
  dir: string;
}

/** Each lost race is another job's win, so this is about how many jobs may start together. */
const RACES = 40;
const FAULTS = 2;
const LONGEST_BACKOFF_MS = 1000;

/** `update` is called again after each lost race. Rejects with a `ClientError` if the remote cannot be used. */
export async function updateList<Entry>(
  list: SharedList<Entry>,
  { dir, remote, env }: ListPlace,
  update: (entries: Entry[]) => Promise<Entry[]>,
): Promise<void> {
  const clone = await startClone(dir, remote, env);
  for (let attempt = 1; ; attempt++) {
    try {
      const { tip, entries } = await read(clone, remote, list);
      const updated = await update(entries);
      if (digest(updated) === digest(entries)) return;
      const commit = await write(clone, list, updated, tip);
      await clone.online.raw("push", "--porcelain", "--", remote.url, `${commit}:${list.ref}`);
      return;
    } catch (error) {
      if (!(error instanceof ClientError) || attempt >= (hasMoved(error) ? RACES : FAULTS)) throw error;
      await sleep(Math.random() * LONGEST_BACKOFF_MS);
    }
  }
}

async function read<Entry>(
  { git, online }: Clone,
  remote: Remote,
  { ref, file, entry }: SharedList<Entry>,
): Promise<{ tip?: string; entries: Entry[] }> {
  const listed = (await online.listRemote(["--", remote.url, ref])).split("\n");
  // Git matches a pattern against the end of a name, so a branch could match too.
  const tip = listed.find((line) => line.endsWith(`\t${ref}`))?.split("\t")[0];
  if (!tip) return { entries: [] };
  await online.raw("fetch", "--no-tags", "--depth=1", "--", remote.url, tip);
  try {
    return { tip, entries: z.array(entry).parse(JSON.parse(await git.show(`${tip}:${file}`))) };
  } catch (cause) {
    throw new UserError(`${ref} does not hold a valid ${file}`, `delete it: git push origin :${ref}`, { cause });
  }
}

async function write<Entry>(
  { fed }: Clone,
  { file, subject }: SharedList<Entry>,
  entries: Entry[],
  parent?: string,
): Promise<string> {
  const run = async (input: string, ...args: string[]): Promise<string> => (await fed(input).raw(args)).trim();
  const blob = await run(`${JSON.stringify(entries, null, 2)}\n`, "hash-object", "-w", "--stdin");
  const tree = await run(`100644 blob ${blob}\t${file}\n`, "mktree");
  return run(`${subject}\n`, "commit-tree", ...(parent ? ["-p", parent] : []), tree);
}
