import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { shellWord } from "../../base/format.js";
import { createSecrets } from "../../base/gate/secrets.js";
import type { Remote } from "../../base/git/git.js";
import type { Host } from "../../base/host.js";
import { UserError } from "../../base/user-error.js";
import { branchName, Connection } from "./remote.js";
import { RemoteError } from "./remote-faults.js";
import { Repository } from "./repository.js";

export { branchName };

export type NumberedOwner = { pullRequest: number } | { issue: number };

/** What a branch belongs to. `ref` is a full or short name, as in `GITHUB_REF`. */
export type BranchOwner = NumberedOwner | { ref: string };

export const DEFAULT_PREFIX = "refs/hank/";
/** The default of release 1. A repository may have checkpoints under both. */
export const FORMER_PREFIX = "hank/";

/** What `git check-ref-format` refuses. */
const INVALID_REF = /[\0- \x7f~^:?*[\\]|\.\.|@\{|(^|\/)(\.|\/|$)|\.lock(\/|$)|\.$/;
const MAX_REF_PART_BYTES = 120;
const REFS_AT_ONCE = 100;
/** Someone's own branch may share the prefix. Ours end in a slug. */
const NUMBERED = /^(pr|issue)-([1-9]\d*)\/[^/]*[0-9a-f]{8}(?:-rehearsal)?(?:\.shard-\d+)?$/;

/** The full name for `--branch NAME`. */
export function fullRef(name: string): string {
  const ref = name.startsWith("refs/") ? name : `refs/heads/${name}`;
  if (INVALID_REF.test(ref) || ref.split("/").length < 3) {
    throw new UserError(
      `"${name}" is not a valid branch name`,
      "use a name such as hank/review, or a ref such as refs/hank/review",
    );
  }
  return ref;
}

/** The full form of a `checkpoint-prefix`, ending in `/`. */
export function checkPrefix(prefix: string): string {
  const named = prefix.replace(/\/?$/, "/");
  const full = named.startsWith("refs/") ? named : `refs/heads/${named}`;
  if (INVALID_REF.test(`${full}x`) || /^refs\/(heads\/)?$|^refs\/(pull|tags|remotes)\//.test(full)) {
    throw new UserError(
      `checkpoint-prefix "${prefix}" cannot hold checkpoints`,
      "use a branch prefix such as hank/, or a namespace of its own such as refs/hank/",
    );
  }
  return full;
}

export function checkpointRef(prefix: string, owner: BranchOwner, slug: string): string {
  return `${checkPrefix(prefix)}${scopeOf(owner)}/${slug}`;
}

/** As `checkpointRef`, but a run that began under the former default goes on there. */
export async function findCheckpointRef(
  { prefix, owner, slug }: { prefix: string; owner: BranchOwner; slug: string },
  remote: Remote,
  host: Pick<Host, "cwd" | "env">,
): Promise<string> {
  const ref = checkpointRef(prefix, owner, slug);
  if (checkPrefix(prefix) !== DEFAULT_PREFIX) return ref;
  try {
    return (await findCheckpointRefs({ prefix, owner, slugs: [slug] }, remote, host))[0] ?? ref;
  } catch (error) {
    // Opening the execution meets the same fault, and knows whether the run can do without its branch.
    if (error instanceof RemoteError) return ref;
    throw error;
  }
}

/** The refs of those of these slugs that the remote has, in their order. */
export async function findCheckpointRefs(
  { prefix, owner, slugs }: { prefix: string; owner: BranchOwner; slugs: string[] },
  remote: Remote,
  host: Pick<Host, "cwd" | "env">,
): Promise<string[]> {
  const prefixes = checkPrefix(prefix) === DEFAULT_PREFIX ? [prefix, FORMER_PREFIX] : [prefix];
  const names = slugs.map((slug) => prefixes.map((one) => checkpointRef(one, owner, slug)));
  const refs = await connected(remote, host, (connection) =>
    connection.retrying(() => connection.list(...names.flat())),
  );
  return names.flatMap((choices) => choices.find((ref) => refs.has(ref)) ?? []);
}

/** Starts each of an owner's missing branches where another owner's of the same slug stands. Those stay as they are. */
export function branchOff(
  { prefix, from, to, slugs }: { prefix: string; from: BranchOwner; to: BranchOwner; slugs: string[] },
  remote: Remote,
  host: Pick<Host, "cwd" | "env">,
): Promise<void> {
  return connected(remote, host, async (connection) => {
    const listed = (owner: BranchOwner): Promise<Map<string, string>> =>
      connection.retrying(() => connection.list(checkpointRef(prefix, owner, "*")));
    const [theirs, ours] = [await listed(from), await listed(to)];
    const starts = slugs.flatMap((slug): [string, string][] => {
      const [sha, ref] = [theirs.get(checkpointRef(prefix, from, slug)), checkpointRef(prefix, to, slug)];
      return sha && !ours.has(ref) ? [[sha, ref]] : [];
    });
    while (starts.length > 0) {
      const some = starts.splice(0, REFS_AT_ONCE);
      await connection.retrying(() => connection.copy(some));
    }
  });
}

async function connected<T>(
  remote: Remote,
  host: Pick<Host, "cwd" | "env">,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  const repository = Repository.temporary(host.env);
  try {
    return await work(new Connection(repository, remote, host, createSecrets([remote.token ?? ""])));
  } finally {
    rmSync(repository.dir, { recursive: true, force: true });
  }
}

function scopeOf(owner: BranchOwner): string {
  if ("pullRequest" in owner) return `pr-${owner.pullRequest}`;
  return "issue" in owner ? `issue-${owner.issue}` : `ref/${refPart(branchName(owner.ref))}`;
}

/** A ref stands for itself where git allows. Otherwise it is made safe, and a hash keeps it apart from others. */
function refPart(ref: string): string {
  if (!INVALID_REF.test(ref) && Buffer.byteLength(ref) <= MAX_REF_PART_BYTES) return ref;
  return `${ref.replace(/\W+/g, "-").slice(0, 60)}-${createHash("sha256").update(ref).digest("hex").slice(0, 8)}`;
}

/** Deletes the checkpoint branches of closed pull requests and issues, and returns their refs. Nothing else ever deletes one. */
export function deleteBranches(
  remote: Remote,
  prefixes: string[],
  isClosed: (owner: NumberedOwner) => Promise<boolean>,
  host: Pick<Host, "cwd" | "env">,
): Promise<string[]> {
  return connected(remote, host, async (connection) => {
    const deleted: string[] = [];
    for (const prefix of prefixes.map(checkPrefix)) {
      for (const ref of (await connection.retrying(() => connection.list(`${prefix}*`))).keys()) {
        const [, kind, number] = (ref.startsWith(prefix) && NUMBERED.exec(ref.slice(prefix.length))) || [];
        if (!kind || !(await isClosed(kind === "pr" ? { pullRequest: Number(number) } : { issue: Number(number) })))
          continue;
        await connection.retrying(() => connection.delete(ref));
        deleted.push(ref);
      }
    }
    return deleted;
  });
}

/** The shell command that puts a bundle's checkpoints on their branch. Run it in a full clone, beside the bundle. */
export function restoreCommand(ref: string, bundle = "checkpoints.bundle"): string {
  // The bundle may build on what the branch already has, and a clone lacks refs outside refs/heads/.
  return `git fetch origin ${shellWord(ref)}; git fetch ${shellWord(bundle)} && git push origin ${shellWord(`FETCH_HEAD:${ref}`)}`;
}
