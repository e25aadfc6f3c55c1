/** What a run asks to have posted, and the words for what became of it. */

import { posix } from "node:path";
import { counted } from "../base/format.js";
import { oneLine } from "../base/gate/log.js";
import { parseObject, stringsIn } from "../base/json.js";
import { messageOf, type Problem } from "../base/user-error.js";
import { MAX_POSTS_BYTES, type Post, type PostLimits, readPosts, TOO_LARGE } from "../hank/posts.js";
import { BRANCH } from "../store/checkpoint/format.js";
import type { Store } from "../store/checkpoint/store.js";
import { type CodonState, writtenId } from "./codon-state.js";
import { readContent } from "./handoffs.js";
import { definitionOf, type RunState } from "./run-state.js";
import { codonsOf } from "./steps.js";

/** Absent where nothing was tried: in a rehearsal, in a terminal, and for a run that is read from storage. */
export type PostOutcome = "set" | "opened" | "edited" | "unchanged" | "not-posted";

/** `number` and `url` are those of the issue that was written, or of the one that got the label. */
export type RunPost = Post & { outcome?: PostOutcome; number?: number; url?: string; isClosed?: boolean };

export interface RunPosts {
  list: RunPost[];
  /** Why none of it may be posted. */
  fault?: Problem;
}

const MEND = 'mend what writes it, or allow more under "posts" in the sidecar';

/**
 * The posts of a completed run, reused codons' too. They come from checkpoints, which anyone who can push may have
 * written, so they are held to the sidecar's limits once more. Of several for one label or key, the last counts.
 */
export async function gatherPosts(store: Pick<Store, "readFile">, state: RunState): Promise<RunPosts | undefined> {
  if (state.end?.status !== "completed" || ![...state.definitions.values()].some(({ posts }) => posts)) return;
  const all = new Map<string, Post>();
  const keysByCodon = new Map<string, Set<string>>();
  const refuse = (message: string, remedy = MEND): RunPosts => ({
    list: [],
    fault: { message: `nothing is posted, because ${message}`, remedy },
  });

  for (const codon of codonsOf(state).filter(({ status }) => status === "completed" || status === "truncated")) {
    const limits = definitionOf(state, codon)?.posts;
    if (!limits) continue;
    const read = await postsOf(store, codon, limits);
    if (read.faults.length > 0) return refuse(`${limits.file} from ${codon.id} ${read.faults[0]}`);

    const id = writtenId(codon);
    const keys = keysByCodon.get(id) ?? new Set();
    keysByCodon.set(id, keys);
    for (const post of read.posts) {
      all.set("label" in post ? `label ${post.label.toLowerCase()}` : `issue ${post.issue.key}`, post);
      if ("issue" in post) keys.add(post.issue.key);
    }
    if (keys.size <= (limits.issues ?? 0)) continue;
    return refuse(
      `the iterations of ${id} ask for more than ${counted(limits.issues ?? 0, "issue")} in all`,
      'raise "issues" under "posts" in the sidecar, or have a codon after the loop choose among them',
    );
  }
  return { list: [...all.values()] };
}

async function postsOf(
  store: Pick<Store, "readFile">,
  { checkpoint }: CodonState,
  limits: PostLimits,
): Promise<ReturnType<typeof readPosts>> {
  const path = posix.join("workspace", limits.file);
  const unread = (fault: string): ReturnType<typeof readPosts> => ({ posts: [], faults: [fault] });
  if (!checkpoint) return unread("is in no checkpoint");
  const content = await readContent(store, checkpoint, path, MAX_POSTS_BYTES);
  if (!content) {
    const withheld = await readContent(store, checkpoint, BRANCH.withheld, Number.POSITIVE_INFINITY);
    // A file that was never written counts as a missing handoff.
    if (!stringsIn(parseObject(withheld?.text ?? "")).includes(path)) return { posts: [], faults: [] };
    return unread("holds a secret, or is too large for a checkpoint");
  }
  if (content.cut) return unread(TOO_LARGE);
  if (content.text === undefined) return unread("is not text in UTF-8");
  try {
    return readPosts(JSON.parse(content.text), limits);
  } catch (error) {
    return unread(`is not JSON: ${messageOf(error)}`);
  }
}

const VERBS = {
  set: "Set",
  opened: "Opened",
  edited: "Edited",
  unchanged: "Nothing new for",
  "not-posted": "Did not post",
} satisfies Record<PostOutcome, string>;

/** Such as `Opened the issue` and its title. The name may be an agent's text, so each view gates it. */
export function describePost(post: RunPost, untried = "Would post"): { words: string; name: string } {
  const verb = post.outcome ? VERBS[post.outcome] : untried;
  return "label" in post
    ? { words: `${verb} the label`, name: post.label }
    : { words: `${verb} the ${post.isClosed ? "closed " : ""}issue`, name: post.issue.title };
}

export function postLine(post: RunPost, untried?: string): string {
  const { words, name } = describePost(post, untried);
  const key = "issue" in post ? ` (key ${JSON.stringify(post.issue.key)})` : "";
  return oneLine(`${words} "${name}"${key}${post.url ? `: ${post.url}` : ""}`);
}
