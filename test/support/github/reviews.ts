import { parsePatch } from "diff";
import { git } from "../files.js";
import {
  type Account,
  type Answer,
  actor,
  type Call,
  connection,
  LONGEST_BODY,
  NOT_FOUND,
  page,
  type World,
} from "./routes.js";

export interface StoredThread {
  id: string;
  pull: number;
  path: string;
  /** The commit that it was opened on, and its lines there. */
  commit: string;
  startLine: number;
  line: number;
  /** `LEFT` for lines of the base. */
  side?: string;
  resolvedBy?: string;
  comments: { id: number; body: string; user: Account; html_url: string; pull_request_review_id: number }[];
}

const refusal = (reason: string): Answer => [422, { message: "Unprocessable Entity", errors: [reason] }];

/** Reviews and their threads. Positions are judged, and followed through later pushes, by real git. */
export function reviewRoutes(world: World) {
  const threads: StoredThread[] = [];
  const reviews: { body: string; event: string; commit_id: string; comments: object[] }[] = [];
  /** `dir` is the repository that holds the commits. GitHub takes no thread on the files that are `tooLarge`. */
  const diffs = { dir: "", tooLarge: new Set<string>() };
  const account = (who: string | Account) => (typeof who === "string" ? { login: who, type: "User" } : who);

  /** Every review, people's too. `reviews` has the requests that the Action made. */
  const allReviews: Record<string, never>[] = [];
  const reactions: string[] = [];

  /** One that is `PENDING` has no time until a test gives it one. */
  function addReview(author: string | Account, body: string, state = "COMMENTED", pull = 7) {
    const id = world.nextId();
    const html_url = `https://github.example/acme/demo/pull/${pull}#pullrequestreview-${id}`;
    const submitted_at = state === "PENDING" ? undefined : new Date().toISOString();
    const review = { id, node_id: `PRR_${id}`, pull, body, state, user: account(author), html_url, submitted_at };
    allReviews.push(review);
    return review;
  }

  /** As on GitHub, a comment that is written by itself makes a review with no summary. */
  function reply(
    thread: StoredThread,
    author: string | Account,
    body: string,
    review = addReview(author, "", undefined, thread.pull),
  ) {
    const id = world.nextId();
    const html_url = `https://github.example/acme/demo/pull/${thread.pull}#discussion_r${id}`;
    const comment = {
      id,
      node_id: `PRRC_${id}`,
      body,
      user: account(author),
      html_url,
      pull_request_review_id: review.id,
      in_reply_to_id: thread.comments[0]?.id,
    };
    thread.comments.push(comment);
    return comment;
  }

  function addThread(author: string | Account, body: string, place: Partial<StoredThread>, review?): StoredThread {
    const { pull = 7, path = "", line = 1, startLine = line, side, commit = world.pulls.get(pull)?.head.sha } = place;
    const thread = { id: `PRRT_${world.nextId()}`, pull, path, commit, startLine, line, side, comments: [] };
    reply(thread, author, body, review);
    threads.push(thread);
    return thread;
  }

  const listing =
    (listed: (pull: number) => object[]) =>
    ({ params, url }: Call): Answer => {
      world.need("pull-requests: read");
      return page(listed(Number(params.pull_number)), url);
    };

  const hunksIn = (path: string, ...args: string[]) =>
    parsePatch(`${git(diffs.dir, "diff", ...args, "--", path)}\n`).flatMap(({ hunks }) => hunks);

  function problemWith(
    { path, line, start_line, side, body }: Record<string, never>,
    range: string,
  ): string | undefined {
    if (body.length > LONGEST_BODY) return "Body is too long (maximum is 65536 characters)";
    if (start_line >= line) return "Pull request review thread start line must precede the end line.";
    const hunks = diffs.tooLarge.has(path) ? [] : hunksIn(path, range);
    const ranges = hunks.map((one) => (side === "LEFT" ? [one.oldStart, one.oldLines] : [one.newStart, one.newLines]));
    const hunk = ranges.find(([start, count]) => start <= line && line < start + count);
    if (!hunk) return "Pull request review thread line must be part of the diff";
    if (start_line < hunk[0]) return "Pull request review thread start line must be part of the same hunk as the line.";
  }

  /** The thread's last line at the pull request's head, or `null` once any of its lines has changed. */
  function lineNow({ pull, path, commit, startLine, line, side }: StoredThread): number | null {
    const head = world.pulls.get(pull)?.head.sha;
    if (head === commit || side === "LEFT") return line;
    const edits = hunksIn(path, "--unified=0", commit, head).filter(({ oldStart }) => oldStart <= line);
    if (edits.some(({ oldStart, oldLines }) => oldStart + oldLines > startLine)) return null;
    return edits.reduce((moved, { oldLines, newLines }) => moved + newLines - oldLines, line);
  }

  function asNode(thread: StoredThread) {
    const { id, path, resolvedBy, startLine, line } = thread;
    const now = lineNow(thread);
    const comments = thread.comments.map(({ id, body, user, html_url, pull_request_review_id }) => ({
      fullDatabaseId: String(id),
      state: allReviews.find((one) => one.id === pull_request_review_id)?.state === "PENDING" ? "PENDING" : "SUBMITTED",
      url: html_url,
      body,
      author: actor(user),
    }));
    return {
      ...{
        id,
        path,
        originalLine: line,
        line: now,
        startLine: now && startLine < line ? now - (line - startLine) : null,
      },
      ...{ isResolved: resolvedBy !== undefined, resolvedBy: resolvedBy && { login: resolvedBy } },
      comments: (args) => connection(comments, args),
    };
  }

  function setResolver(id: string, login: string | undefined) {
    world.need("contents: write");
    const thread = threads.find((candidate) => candidate.id === id);
    return { thread: asNode(Object.assign(thread, { resolvedBy: login })) };
  }

  return {
    state: { threads, reviews, diffs, addReview, addThread, reply, lineNow, reactions },
    routes: {
      "GET ~/pulls/{pull_number}/reviews": listing((number) =>
        allReviews.flatMap(({ pull, ...review }) => (pull === number ? review : [])),
      ),
      "GET ~/pulls/{pull_number}/comments": listing((number) =>
        threads.flatMap(({ pull, comments }) => (pull === number ? comments : [])),
      ),
      "POST ~/pulls/{pull_number}/reviews"({ params, body: review }: Call): Answer {
        world.need("pull-requests: write");
        const pull = Number(params.pull_number);
        const { commit_id: commit, comments } = review;
        if (allReviews.some(({ state, user }) => state === "PENDING" && user.login === world.user.login))
          return refusal("User can only have one pending review per pull request");
        const range = `${world.pulls.get(pull)?.base.sha}...${commit}`;
        const problem = review.body ? comments.map((comment) => problemWith(comment, range)).find(Boolean) : "No body";
        if (problem) return refusal(problem);
        const posted = addReview(world.user, review.body, "COMMENTED", pull);
        for (const { path, line, start_line: startLine, side, body } of comments) {
          addThread(world.user, body, { pull, path, commit, line, startLine, side }, posted);
        }
        return [200, { id: reviews.push(review as never) }];
      },
      "POST ~/pulls/{pull_number}/comments/{comment_id}/replies"({ params, body: { body } }: Call): Answer {
        world.need("pull-requests: write");
        const thread = threads.find(({ comments }) => comments[0].id === Number(params.comment_id));
        return thread ? [201, reply(thread, world.user, body)] : NOT_FOUND;
      },
      "PATCH ~/pulls/comments/{comment_id}"({ params, body: { body } }: Call): Answer {
        world.need("pull-requests: write");
        const comment = threads.flatMap(({ comments }) => comments).find(({ id }) => id === Number(params.comment_id));
        return comment ? [200, Object.assign(comment, { body })] : NOT_FOUND;
      },
    },
    resolvers: {
      PullRequest: {
        reviewThreads({ number }, args) {
          const some = connection(
            threads.filter(({ pull }) => pull === number),
            args,
          );
          return { ...some, nodes: some.nodes.map(asNode) };
        },
      },
      Mutation: {
        addReaction(_, { input }) {
          world.need("pull-requests: write");
          reactions.push(input.subjectId);
          return {};
        },
        resolveReviewThread: (_, { input }) => setResolver(input.threadId, world.user.login),
        unresolveReviewThread: (_, { input }) => setResolver(input.threadId, undefined),
      },
    },
  };
}
