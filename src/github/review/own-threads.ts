import type { Nodes } from "mdast";
import { parseMarkdown } from "../../base/gate/markdown-tree.js";
import { INVISIBLE_BREAK } from "../../base/gate/references.js";
import type { IsWriter } from "../context/discussion.js";
import type { ReviewComment, ReviewThread } from "../review-threads.js";
import { type FindingRecord, idFrom } from "./record.js";
import { readThreadMarker, type ThreadMarker } from "./thread-marker.js";

/** A review thread that this hank opened. Its first comment is the record of its finding. */
export interface OwnThread extends ReviewThread {
  first: ReviewComment;
  marker: ThreadMarker;
  /** The first comment after its marker. It is what the hank has `said`, a footer, and any `note` of what became of it. */
  text: string;
  said: string;
  note: string;
  /** With the state that people have given it. */
  record: FindingRecord;
}

/** Begins the line that follows the finding. An agent's words have it only inside code, which comes before. */
export const FOOTER = "\n\n<sub>";
const OLDER_NOTE = /\n\n_No longer found here at \w+\._$/;

export async function ownThreads(threads: ReviewThread[], slug: string, isWriter: IsWriter): Promise<OwnThread[]> {
  const own: OwnThread[] = [];
  for (const thread of threads) {
    const [first] = thread.comments;
    const read = first?.isOurs ? readThreadMarker(first.body) : undefined;
    if (!first || read?.marker.slug !== slug) continue;
    const { marker, text } = read;
    const { id = idFrom(first.id), path = thread.path, line = thread.startLine ?? thread.originalLine } = marker;
    const { severity, anchor, since, until, isDeleted } = marker;
    const state = await stateOf(thread, marker, isWriter);
    const { said, note } = partsOf(text, marker);
    const isReopened = state === "open" && (marker.isReopened || !["open", "dismissed"].includes(marker.state));
    const fields = { id, path, line, severity, anchor, since, until, isDeleted, state, isReopened };
    own.push({ ...thread, first, marker, text, said, note, record: { ...fields, message: messageIn(said) } });
  }
  return own;
}

/** The finding of any hank's thread. */
export function findingIn({ isOurs, body }: ReviewComment): string | undefined {
  const read = isOurs ? readThreadMarker(body) : undefined;
  return read && partsOf(read.text, read.marker).said;
}

/**
 * Only a writer's resolve dismisses, since the author of a fork's pull request can resolve too. Under a person's token
 * GitHub names that person for our own, so the marker has to tell them apart.
 */
async function stateOf(
  { isResolved, resolvedBy, comments }: ReviewThread,
  { state, id }: ThreadMarker,
  isWriter: IsWriter,
): Promise<FindingRecord["state"]> {
  if (!isResolved) return "open";
  const isByUs = state !== "open" && resolvedBy === comments[0]?.author;
  const person = isByUs || resolvedBy?.endsWith("[bot]") ? undefined : resolvedBy;
  if (!person) return state;
  // We resolve what we settle, so anyone else has resolved an open or a reopened thread. Release 1.0 left theirs in place.
  return (await isWriter(person)) ? "dismissed" : id ? "open" : state;
}

function partsOf(written: string, { id }: ThreadMarker): { said: string; note: string } {
  const text = written.replaceAll("\r\n", "\n");
  const end = id ? text.lastIndexOf(FOOTER) : text.search(OLDER_NOTE);
  if (end < 0) return { said: text, note: "" };
  return {
    said: text.slice(0, end),
    note: text
      .slice(end)
      .replace(/^\n\n(<sub>.*)?/, "")
      .trim(),
  };
}

/** The message as the hank wrote it. In release 1.0, the findings of one line shared a thread, a paragraph each. */
function messageIn(said: string): string {
  const paragraphs = parseMarkdown(said)?.children.filter(({ type }) => type === "paragraph") ?? [];
  const lines = paragraphs.map((paragraph) => plain(paragraph).replace(/^\S+ \*\*\w+:\*\* /, ""));
  return (lines.join("\n") || said).replaceAll(INVISIBLE_BREAK, "");
}

function plain(node: Nodes): string {
  if (node.type === "inlineCode") return node.value.includes("`") ? `\`\` ${node.value} \`\`` : `\`${node.value}\``;
  if (!("children" in node)) return "value" in node ? node.value : " ";
  const mark = node.type === "strong" ? "**" : node.type === "emphasis" ? "*" : "";
  return `${mark}${node.children.map(plain).join("")}${mark}`;
}
