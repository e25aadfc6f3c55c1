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
  body: string;
}

interface ThreadNode {
  id: string;
  path: string;
  startLine: number | null;
  line: number | null;
  isResolved: boolean;
  resolvedBy: { login: string } | null;
  comments: {
    nodes: {
      fullDatabaseId: string;
      url: string;
      body: string;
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
          id path startLine line isResolved resolvedBy { login }
          comments(first: 100) { nodes { fullDatabaseId url body author { __typename login } } }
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
  for (const { fullDatabaseId, url, body, author } of node.comments.nodes) {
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
  const comments = threads.map(({ path, line, endLine, body }) => ({
    path,
    body,
    line: endLine,
    side: "RIGHT",
    ...(endLine > line && { start_line: line, start_side: "RIGHT" }),
  }));
  try {
    const target = { ...github.repo, pull_number: review.number, commit_id: review.sha };
    // A review that was posted, though its answer was lost, would be posted again by a retry.
    const request = { retries: 0 };
    await github.api.rest.pulls.createReview({ ...target, event: "COMMENT", body: review.body, comments, request });
    return [];
  } catch (error) {
    if (statusOf(error) !== 422) throw error;
    if (threads.length === 1) return [error];
    const half = Math.ceil(threads.length / 2);
    const first = await postReview(github, review, threads.slice(0, half));
    return first.concat(await postReview(github, review, threads.slice(half)));
  }
}

export async function editReviewComment({ api, repo }: GitHub, id: number, body: string): Promise<void> {
  await api.rest.pulls.updateReviewComment({ ...repo, comment_id: id, body });
}

export async function setResolved({ api }: GitHub, id: string, isResolved: boolean): Promise<void> {
  await api.graphql(isResolved ? RESOLVE : REOPEN, { id });
}
