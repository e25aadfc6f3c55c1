import { messageOf } from "../base/user-error.js";
import type { GitHub } from "./client.js";
import { statusOf } from "./faults.js";
import type { Comment, Thread } from "./thread.js";

/** `author` is spelt as REST does it, so an app's ends in `[bot]`. It is empty for a deleted account. */
export interface ReviewComment extends Pick<Comment, "id" | "url" | "body" | "author" | "byBot"> {
  isOurs: boolean;
}

/** A conversation on some lines of a pull request's diff. */
export interface ReviewThread {
  id: string;
  path: string;
  /** Its first and last line in the head commit. Absent once those lines have changed. */
  startLine?: number;
  line?: number;
  /** Its last line in the commit that it was opened on. */
  originalLine: number;
  isResolved: boolean;
  resolvedBy?: string;
  /** The first 100, oldest first. */
  comments: ReviewComment[];
}

/** A thread to open. Its lines must lie in one hunk of the diff. */
export interface NewThread {
  path: string;
  line: number;
  endLine: number;
  /** `LEFT` for the lines of the base. */
  side: "LEFT" | "RIGHT";
  body: string;
}

interface ThreadNode {
  id: string;
  path: string;
  startLine: number | null;
  line: number | null;
  originalLine: number | null;
  isResolved: boolean;
  resolvedBy: { login: string } | null;
  comments: {
    nodes: {
      fullDatabaseId: string;
      url: string;
      body: string;
      state: "PENDING" | "SUBMITTED";
      author: { __typename: string; login: string } | null;
    }[];
  };
}

interface ThreadPage {
  repository: {
    pullRequest: { reviewThreads: { nodes: ThreadNode[]; pageInfo: { hasNextPage: boolean; endCursor: string } } };
  };
}

const LIST = `query ReviewThreads($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes {
          id path startLine line originalLine isResolved resolvedBy { login }
          comments(first: 100) { nodes { fullDatabaseId url body state author { __typename login } } }
        }
      }
    }
  }
}`;
const RESOLVE = "mutation Resolve($id: ID!) { resolveReviewThread(input: { threadId: $id }) { thread { id } } }";
const REOPEN = "mutation Reopen($id: ID!) { unresolveReviewThread(input: { threadId: $id }) { thread { id } } }";

/** All of them, oldest first. Only GraphQL says whether a thread is resolved, and by whom. */
export async function listReviewThreads(
  { api, repo }: GitHub,
  number: number,
  { isOurs }: Pick<Thread, "isOurs">,
): Promise<ReviewThread[]> {
  const threads: ReviewThread[] = [];
  for (let after: string | undefined; ; ) {
    const page = await api.graphql<ThreadPage>(LIST, { ...repo, number, after });
    const { nodes, pageInfo } = page.repository.pullRequest.reviewThreads;
    for (const node of nodes) threads.push(await toThread(node, isOurs));
    if (!pageInfo.hasNextPage) return threads;
    after = pageInfo.endCursor;
  }
}

async function toThread(node: ThreadNode, isOurs: Thread["isOurs"]): Promise<ReviewThread> {
  const comments: ReviewComment[] = [];
  for (const { fullDatabaseId, url, body, state, author } of node.comments.nodes) {
    // A person's token also sees the review that its owner is still writing.
    if (state === "PENDING") continue;
    // GraphQL leaves `[bot]` off an app's login, which could then pass for the person of that name.
    const byBot = author?.__typename === "Bot";
    const account = { author: `${author?.login ?? ""}${byBot ? "[bot]" : ""}`, byBot };
    comments.push({ id: Number(fullDatabaseId), url, body, ...account, isOurs: await isOurs(account) });
  }
  const { id, path, isResolved, resolvedBy } = node;
  const line = node.line ?? undefined;
  return {
    id,
    path,
    startLine: line && (node.startLine ?? line),
    line,
    originalLine: node.originalLine ?? 1,
    isResolved,
    resolvedBy: resolvedBy?.login,
    comments,
  };
}

/**
 * Opens the threads as one review. GitHub refuses a whole review for one position that it does not accept, without
 * saying which, so a refused review is halved until the rest have arrived. Returns why it refused the others.
 */
export async function postReview(
  github: GitHub,
  review: { number: number; sha: string; body: string },
  threads: NewThread[],
): Promise<unknown[]> {
  if (threads.length === 0) return [];
  const comments = threads.map(({ path, line, endLine, side, body }) => ({
    path,
    body,
    line: endLine,
    side,
    ...(endLine > line && { start_line: line, start_side: side }),
  }));
  try {
    const target = { ...github.repo, pull_number: review.number, commit_id: review.sha };
    // A review that was posted, though its answer was lost, would be posted again by a retry.
    const request = { retries: 0 };
    await github.api.rest.pulls.createReview({ ...target, event: "COMMENT", body: review.body, comments, request });
    return [];
  } catch (error) {
    if (!isAboutAThread(error)) throw error;
    if (threads.length === 1) return [error];
    const half = Math.ceil(threads.length / 2);
    const first = await postReview(github, review, threads.slice(0, half));
    return first.concat(await postReview(github, review, threads.slice(half)));
  }
}

/** GitHub also answers 422 for a pending review, a commit that is gone or too many posts, which no half would escape. */
function isAboutAThread(error: unknown): boolean {
  return (
    statusOf(error) === 422 &&
    /\b(line|path|position|hunk|diff|thread)\b|_(line|side)\b|too long/i.test(messageOf(error))
  );
}

/** `start` is the thread's first comment, since GitHub takes no reply to a reply. */
export async function replyInThread({ api, repo }: GitHub, number: number, start: number, body: string): Promise<void> {
  const request = { retries: 0 };
  await api.rest.pulls.createReplyForReviewComment({ ...repo, pull_number: number, comment_id: start, body, request });
}

export async function editReviewComment({ api, repo }: GitHub, id: number, body: string): Promise<void> {
  await api.rest.pulls.updateReviewComment({ ...repo, comment_id: id, body });
}

export async function setResolved({ api }: GitHub, id: string, isResolved: boolean): Promise<void> {
  await api.graphql(isResolved ? RESOLVE : REOPEN, { id });
}
