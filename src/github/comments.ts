import { isNewer, type Order } from "./event.js";
import { type StatusMarker, withMarker } from "./marker.js";
import type { Comment, Thread } from "./thread.js";

/** The one comment that shows where a hank stands on a pull request. */
interface StatusComment {
  /** Does nothing where a newer run has written. */
  write(body: string, result?: Pick<StatusMarker, "judged" | "ended">): Promise<void>;
  /** Known after the first write. */
  readonly posted: Pick<Comment, "id" | "url"> | undefined;
}

export function statusComment(thread: Thread, slug: string, order: Order, use?: string): StatusComment {
  let posted: Comment | undefined;

  async function findAll(): Promise<Comment[]> {
    // Two uses that start together can each take the same slug, before either has a comment to say so.
    const isOurs = (marker: StatusMarker): boolean => (use && marker.use ? marker.use === use : marker.slug === slug);
    return (await thread.list()).filter(({ marker }) => marker?.kind === "status" && isOurs(marker));
  }

  /** Two runs that start together both post, and so does a request that is retried. The oldest comment stays. */
  async function create(marker: StatusMarker, body: string): Promise<Comment> {
    const created = await thread.post(marker, body);
    const [oldest = created] = await findAll();
    if (oldest.id !== created.id) await thread.remove(created.id);
    return oldest;
  }

  return {
    get posted() {
      return posted;
    },
    async write(body, result) {
      const marker: StatusMarker = { kind: "status", slug, order, ...result, use };
      posted = (posted && (await thread.get(posted.id))) ?? (await findAll())[0] ?? (await create(marker, body));
      const outdated = posted.marker?.kind === "status" && isNewer(posted.marker.order, order);
      if (!outdated && posted.body !== withMarker(marker, body)) await thread.edit(posted.id, marker, body);
    },
  };
}

/** What the run that last wrote this hank's status comment left there. */
export function statusShown(comments: Comment[], slug: string): StatusMarker | undefined {
  return comments.flatMap(({ marker }) => (marker?.kind === "status" && marker.slug === slug ? marker : []))[0];
}

/** An edit notifies nobody, so each pause gets a new comment: one, however often the paused job is re-run. */
export async function announceWait(
  thread: Thread,
  { slug, checkpoint }: { slug: string; checkpoint: string },
  render: (comments: Comment[]) => string | undefined,
): Promise<void> {
  const comments = await thread.list();
  if (waitsShown(comments, slug).at(-1)?.checkpoint === checkpoint) return;
  const body = render(comments);
  if (body) await thread.post({ kind: "waiting", slug, checkpoint }, body);
}

/** The pauses that this hank has announced, oldest first. */
export function waitsShown(comments: Comment[], slug: string): { comment: Comment; checkpoint: string }[] {
  return comments.flatMap((comment) => {
    const { marker } = comment;
    return marker?.kind === "waiting" && marker.slug === slug ? [{ comment, checkpoint: marker.checkpoint }] : [];
  });
}

/** Points the status comment's links at another address, unless another run has written it since. */
export async function replaceLink(thread: Thread, id: number, from: string, to: string): Promise<void> {
  const comment = await thread.get(id);
  if (!comment?.marker || !comment.body.includes(from)) return;
  const text = comment.body.slice(comment.body.indexOf("\n") + 1);
  await thread.edit(id, comment.marker, text.split(from).join(to));
}
