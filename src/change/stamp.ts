/** What a delivered commit says of itself, in a trailer. The next delivery learns from it what is already there. */
export interface Stamp {
  slug: string;
  /** The commit that the agents started from. */
  base: string;
  /** The checkpoint whose `changes.patch` was delivered. */
  checkpoint: string;
}

const TRAILER = /^Hank-Delivery: (\S+) ([0-9a-f]{40,64}) ([0-9a-f]{40,64})$/gm;

export function trailerOf({ slug, base, checkpoint }: Stamp): string {
  return `Hank-Delivery: ${slug} ${base} ${checkpoint}`;
}

/** A commit that someone squashed from several of ours has all their trailers, and the last is the newest. */
export function stampIn(message: string, slug: string): Stamp | undefined {
  const [, , base, checkpoint] = [...message.matchAll(TRAILER)].findLast((match) => match[1] === slug) ?? [];
  return base && checkpoint ? { slug, base, checkpoint } : undefined;
}

/** Apart from `hank/`, since cleaning up, and the rules that people write for checkpoints, must not reach these. */
export const CHANGE_PREFIX = "hank-change/";

/** What every branch that this hank opens for one issue, pull request or branch begins with. */
export function branchStem(scope: string, slug: string): string {
  return `${CHANGE_PREFIX}${scope}/${slug}.`;
}

/** Which hank opened a branch, and for which issue. */
export function openerOf(branch: string): { slug: string; issue?: number } | undefined {
  const [, issue, slug] = /^hank-change\/(?:issue-(\d+)|.+)\/([^/]+)\.[0-9a-f]{7}$/.exec(branch) ?? [];
  return slug ? { slug, issue: issue ? Number(issue) : undefined } : undefined;
}
