import type { Anchor } from "./anchor.js";
import type { FindingRecord } from "./record.js";

/** The hidden first line of a review thread that we opened. Release 1.0 wrote no `id`, nor anything after it. */
export interface ThreadMarker
  extends Pick<FindingRecord, "severity" | "state" | "since" | "until" | "isDeleted" | "isReopened">,
    Partial<Pick<FindingRecord, "id" | "path" | "line">> {
  slug: string;
  anchor: Anchor;
  /** The last reply that the hank has read and left without an answer. */
  heard?: number;
}

const MARKER =
  /^<!-- hank-action:finding (\S+) (error|warning|notice) (open|gone|fixed|withdrawn|dismissed) (\d+)\.(\w+)\.(\d)\.([\w.]+) (?:(\S+) )?-->\s*/;

export function withThreadMarker(marker: ThreadMarker, text: string): string {
  const { slug, severity, state, anchor, id, path, line, since, until, isDeleted, isReopened, heard } = marker;
  const place = [anchor.count, anchor.content, anchor.need, ...anchor.around].join(".");
  const marks = { deleted: isDeleted, reopened: isReopened };
  const fields = Object.entries({ id, path, line, copies: anchor.copies, since, until, ...marks, heard });
  const rest = new URLSearchParams(
    fields.flatMap(([name, value]): [string, string][] => (value ? [[name, String(value)]] : [])),
  );
  return `<!-- hank-action:finding ${slug} ${severity} ${state} ${place} ${rest} -->\n${text}`;
}

/** Anyone can type a marker, so it counts only in a comment that we wrote. */
export function readThreadMarker(body: string): { marker: ThreadMarker; text: string } | undefined {
  const [whole, slug = "", severity, state, count, content = "", need, around = "", rest] = MARKER.exec(body) ?? [];
  if (!whole) return undefined;
  const { id, path, line, copies, since, until, deleted, reopened, heard } = Object.fromEntries(
    new URLSearchParams(rest),
  );
  const number = (text?: string): number | undefined => Number(text) || undefined;
  const marker: ThreadMarker = {
    ...{ slug, id, path, since, until, line: number(line), heard: number(heard) },
    ...{ isDeleted: deleted !== undefined, isReopened: reopened !== undefined },
    severity: severity as ThreadMarker["severity"],
    state: state as ThreadMarker["state"],
    anchor: { count: Number(count), content, need: Number(need), around: around.split("."), copies: number(copies) },
  };
  return { marker, text: body.slice(whole.length) };
}
