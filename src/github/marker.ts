import { digest } from "../base/digest.js";
import type { Order, PullRequest } from "./event.js";
import { GRADES, type Grade } from "./review/finding.js";

/** The hidden first line of each comment that we post. `slug` says which hank it belongs to. */
export type Marker =
  | StatusMarker
  | { kind: "waiting"; slug: string; checkpoint: string }
  /** `heardAuthor`: the run that gave this answer had read a question by someone who cannot write. */
  | { kind: "reply" | "answer"; slug: string; commentId: number; heardAuthor?: boolean };

export interface StatusMarker {
  kind: "status";
  slug: string;
  order: Order;
  /** Once the run has gone to its end: the commit, and the worst that it found there. */
  judged?: { commit: string; grade: Grade };
  /** Once the run has ended by itself, in any way: which change it was for, by `changeOf`, and whether its step failed. */
  ended?: { change: string; fails: boolean };
  /** Which use of the hank it is, where nothing else records that. */
  use?: string;
}

/** The same commit is another change against another base. */
export function changeOf({ headSha, baseRef }: Pick<PullRequest, "headSha" | "baseRef">): string {
  return digest([headSha, baseRef]);
}

/** Begins the slug in an eval's comment, and no hank's. */
export const EVAL_PREFIX = "eval:";

const MARKER = /^<!-- hank-action:(status|waiting|reply|answer) (\S+) ([\w.]+) -->(?:<!-- ([\w= ]+) -->)?/;

export function withMarker(marker: Marker, body: string): string {
  return `<!-- hank-action:${marker.kind} ${marker.slug} ${detailOf(marker)} -->${extrasOf(marker)}\n${body}`;
}

/** Anyone can type a marker, so it counts only in a comment that we wrote. */
export function readMarker(body: string): Marker | undefined {
  const [, kind, slug = "", detail = "", extras = ""] = MARKER.exec(body) ?? [];
  switch (kind) {
    case "status": {
      const [runId, attempt] = detail.split(".");
      const {
        commit,
        grade: written,
        change,
        fails,
        use,
      } = Object.fromEntries(extras.split(" ").map((pair) => pair.split("=")));
      const grade = GRADES.find((known) => known === written);
      const order: Order = [Number(runId), Number(attempt)];
      const judged = commit && grade && { judged: { commit, grade } };
      return {
        kind,
        slug,
        order,
        ...judged,
        ...(change && { ended: { change, fails: !!fails } }),
        ...(use && { use }),
      };
    }
    case "waiting":
      return { kind, slug, checkpoint: detail };
    case "reply":
    case "answer": {
      const [id, heard] = detail.split(".");
      return { kind, slug, commentId: Number(id), ...(heard && { heardAuthor: true }) };
    }
    default:
      return undefined;
  }
}

const ANY_MARKER = /^<!-- hank-action:.*?-->/;

/** With a person's token, our own comments and threads have a writer's name on them. */
export function isMarked(body: string): boolean {
  return ANY_MARKER.test(body);
}

export function withoutMarker(body: string): string {
  return body.replace(ANY_MARKER, "");
}

function detailOf(marker: Marker): string {
  if (marker.kind === "status") return marker.order.join(".");
  return marker.kind === "waiting" ? marker.checkpoint : `${marker.commentId}${marker.heardAuthor ? ".author" : ""}`;
}

function extrasOf(marker: Marker): string {
  if (marker.kind !== "status") return "";
  const pairs = Object.entries({ ...marker.judged, ...marker.ended, use: marker.use }).filter(([, value]) => value);
  return pairs.length > 0 ? `<!-- ${pairs.map((pair) => pair.join("=")).join(" ")} -->` : "";
}
