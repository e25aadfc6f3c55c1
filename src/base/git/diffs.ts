import { type GitOptions, git } from "./git.js";

export type TreePair = readonly [from: string, to: string];

const ARGS = ["-c", "core.quotePath=false", "diff-tree", "--stdin", "-p", "-M", "--no-ext-diff", "--no-textconv"];
/** Git names each pair on a line before its diff, in which no line looks like that. */
const HEADING_BYTES = 82;

/**
 * The diff of each pair, cut at `maxBytes`, or `undefined` where git lacks an object. One process serves many pairs.
 * It is stopped soon after `maxBytes`, so a huge diff is never worked out to its end.
 */
export async function* diffTrees(
  pairs: readonly TreePair[],
  options: GitOptions,
  maxBytes: number,
): AsyncGenerator<Buffer | undefined> {
  let batchSize = pairs.length;
  for (let done = 0; done < pairs.length; ) {
    const batch = pairs.slice(done, done + batchSize);
    const diffs = await leadingDiffs(batch, options, maxBytes).catch(() => []);
    if (diffs.length === 0 && batch.length > 1) {
      batchSize = 1;
      continue;
    }
    yield* diffs.length > 0 ? diffs : [undefined];
    done += diffs.length || 1;
  }
}

/** As many as one process gives whole, or up to the cut. */
async function leadingDiffs(pairs: readonly TreePair[], options: GitOptions, maxBytes: number): Promise<Buffer[]> {
  const headings = pairs.map((pair) => `${pair.join(" ")}\n`);
  // With room for the next heading, half of one is never taken for the end of a diff.
  const limit = maxBytes + 2 * HEADING_BYTES;
  const output = await git(ARGS, { ...options, input: headings.join("") }, limit);
  const [, ...parts] = output.toString("latin1").split(/(?<=^|\n)([0-9a-f]{40} [0-9a-f]{40}\n)/);
  const diffs: Buffer[] = [];
  for (const [index, heading] of headings.entries()) {
    const diff = parts[2 * index + 1];
    if (parts[2 * index] !== heading || diff === undefined) break;
    const isInterrupted = output.length === limit && 2 * index + 2 === parts.length;
    if (isInterrupted && diff.length < maxBytes + HEADING_BYTES) break;
    diffs.push(Buffer.from(diff.slice(0, maxBytes), "latin1"));
  }
  return diffs;
}
