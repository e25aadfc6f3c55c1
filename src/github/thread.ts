import { ownAccount } from "./account.js";
import type { GitHub } from "./client.js";
import { ignoreNotFound } from "./faults.js";
import { type Marker, readMarker, withMarker } from "./marker.js";

/** REST has no reactions for a review's summary. */
const REACT = `mutation React($id: ID!) {
  addReaction(input: { subjectId: $id, content: THUMBS_UP }) { clientMutationId }
}`;

export interface Comment {
  id: number;
  url: string;
  body: string;
  author: string;
  byBot: boolean;
  createdAt: string;
  /** Present only in our own comments. */
  marker?: Marker;
  /** Present where it is part of a review, whose ids are a series of their own. */
  review?: {
    kind: "summary" | "approval" | "thread";
    nodeId: string;
    /** Rises in the order of submission, as ids do not: a pending review has its id from the start. */
    turn: number;
  };
}

/** Whether a comment of the conversation was there when `other` was written. */
export function precedes(comment: Comment, other: Comment): boolean {
  return other.review ? Date.parse(comment.createdAt) < Date.parse(other.createdAt) : comment.id < other.id;
}

/** The conversation of one pull request. */
export interface Thread {
  /** Oldest first. */
  list(): Promise<Comment[]>;
  /** `undefined` once someone has deleted it. */
  get(id: number): Promise<Comment | undefined>;
  post(marker: Marker, body: string): Promise<Comment>;
  edit(id: number, marker: Marker, body: string): Promise<void>;
  remove(id: number): Promise<void>;
  react(comment: Pick<Comment, "id" | "review">): Promise<void>;
  /** Whether our token writes as this account. */
  isOurs(account: Pick<Comment, "author" | "byBot">): Promise<boolean>;
}

type RestComment = Awaited<ReturnType<GitHub["api"]["rest"]["issues"]["getComment"]>>["data"];

export function openThread(github: GitHub, pullNumber: number, usesJobToken: boolean): Thread {
  const { api, repo } = github;
  const issue = { ...repo, issue_number: pullNumber };
  const { isOurs } = ownAccount(github, usesJobToken);

  async function toComments(answers: RestComment[]): Promise<Comment[]> {
    const comments: Comment[] = [];
    for (const { id, html_url, body = "", user, created_at } of answers) {
      const account = { author: user?.login ?? "", byBot: user?.type === "Bot" };
      const marker = (await isOurs(account)) ? readMarker(body) : undefined;
      comments.push({ id, url: html_url, body, ...account, createdAt: created_at, marker });
    }
    return comments;
  }

  return {
    isOurs,
    async list() {
      return toComments(await api.paginate(api.rest.issues.listComments, { ...issue, per_page: 100 }));
    },
    async get(id) {
      const found = await api.rest.issues.getComment({ ...repo, comment_id: id }).catch(ignoreNotFound);
      return found && (await toComments([found.data]))[0];
    },
    async post(marker, text) {
      const body = withMarker(marker, text);
      // A retry could post an answer twice. One that is lost is still awaited, and the next run posts it.
      const once = marker.kind === "answer" && { request: { retries: 0 } };
      const { id, html_url, user, created_at } = (await api.rest.issues.createComment({ ...issue, body, ...once }))
        .data;
      const author = user?.login ?? "";
      return { id, url: html_url, body, author, byBot: user?.type === "Bot", createdAt: created_at, marker };
    },
    async edit(id, marker, text) {
      await api.rest.issues.updateComment({ ...repo, comment_id: id, body: withMarker(marker, text) });
    },
    async remove(id) {
      await api.rest.issues.deleteComment({ ...repo, comment_id: id });
    },
    async react({ id, review }) {
      if (review) await api.graphql(REACT, { id: review.nodeId });
      else await api.rest.reactions.createForIssueComment({ ...repo, comment_id: id, content: "+1" });
    },
  };
}
