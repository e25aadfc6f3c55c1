import { counted } from "../../base/format.js";
import type { Review, ReviewFinding, SettledFinding } from "../../github/review/finding.js";
import { blocks, code, fold, linesWithin, link, prose } from "./markup.js";
import type { View } from "./view.js";

export const SEVERITY_ICONS = { error: "❌", warning: "⚠️", notice: "💡" };
const SHOWN_UNFOLDED = 10;
const LIST_BYTES = 24_000;
const SETTLED_BYTES = 3000;

/** The comment's findings, each once. After a push they come as the new ones, those still open, and those settled. */
export function findingList(view: View, review: Review): string {
  const { findings, settled = [] } = review;
  const [fresh, older] = [findings.filter(({ isOlder }) => !isOlder), findings.filter(({ isOlder }) => isOlder)];
  const isAfterPush = [...findings, ...settled].some(({ isOlder }) => isOlder);
  const room = fresh.length > 0 && older.length > 0 ? LIST_BYTES / 2 : LIST_BYTES;
  const group = (title: string, size: number, list: string): string =>
    size > 0 ? blocks(`**${title}** (${size})`, list) : "";
  const settledGroup = (title: string, mended: boolean): string => {
    const some = settled.filter(({ isMended }) => isMended === mended);
    return group(
      title,
      some.length,
      listOf(some, SETTLED_BYTES, (finding) => settledLine(view, finding)),
    );
  };
  const open = (some: ReviewFinding[]): string => listOf(some, room, (finding) => findingLine(view, finding));
  return blocks(
    isAfterPush ? group("New", fresh.length, open(fresh)) : open(fresh),
    group("Still open", older.length, open(older)),
    settledGroup("Mended", true),
    settledGroup("Withdrawn", false),
    advice(view, review),
  );
}

/** Where it must be cut, the findings that have no thread keep their place. */
function listOf<Finding extends ReviewFinding>(
  findings: Finding[],
  maxBytes: number,
  toLine: (finding: Finding) => string,
): string {
  const [first, rest] = [findings.slice(0, SHOWN_UNFOLDED), findings.slice(SHOWN_UNFOLDED)];
  const later = [...rest.filter(({ threadUrl }) => !threadUrl), ...rest.filter(({ threadUrl }) => threadUrl)];
  const lines = linesWithin([...first, ...later], maxBytes, toLine);
  const left = findings.length - lines.length;
  const folded = blocks(lines.slice(SHOWN_UNFOLDED).join("\n"), left > 0 && `_${left} more in the artifact._`);
  return blocks(
    lines.slice(0, SHOWN_UNFOLDED).join("\n"),
    folded && fold(`${findings.length - Math.min(lines.length, SHOWN_UNFOLDED)} more`, folded),
  );
}

function advice(view: View, { findings, dismissed, takesQuestions, isFromFork }: Review): string {
  const typed = (words: string): string => code(view, `${view.command} ${words}`);
  const hears = view.command !== undefined && !view.isDeaf;
  const hasThreads = findings.some(({ threadUrl }) => threadUrl);
  const dismiss =
    hears && findings.some(({ id }) => id)
      ? `comments ${typed("dismiss ID")}`
      : hasThreads && "resolves its thread, then pushes or re-runs the job";
  const notes = [
    dismissed > 0 && `Not counted: ${counted(dismissed, "dismissed finding")}.`,
    hears &&
      takesQuestions &&
      `To ask or object, ${hasThreads && !isFromFork ? "reply in a thread or " : ""}comment ${typed("ask TEXT")}.`,
    dismiss && `To dismiss a finding, someone with write access ${dismiss}.`,
  ].filter(Boolean);
  return notes.length > 0 ? `_${notes.join(" ")}_` : "";
}

function findingLine(view: View, finding: ReviewFinding): string {
  const { severity, message, id, threadUrl, looksFixed } = finding;
  const parts = [
    prose(view, message, 500),
    looksFixed && "**Looks fixed**, for a maintainer to confirm",
    threadUrl && link("Thread", threadUrl),
    id && code(view, id),
  ];
  return `- ${SEVERITY_ICONS[severity]} ${placeOf(view, finding)} ${parts.filter(Boolean).join(" · ")}`;
}

/** A thread has the reason, where there is one. */
function settledLine(view: View, finding: SettledFinding): string {
  const { message, reason, threadUrl, isMended } = finding;
  const more = threadUrl ? link("Thread", threadUrl) : reason && prose(view, reason, 300);
  return `- ${isMended ? "✅" : "↩️"} ${placeOf(view, finding)} ${[prose(view, message, 120), more].filter(Boolean).join(" · ")}`;
}

function placeOf(view: View, { path, line, endLine, foundIn }: ReviewFinding): string {
  const isRange = endLine > line;
  const file = foundIn === null ? undefined : view.links.source?.(view.secrets.redact(path), foundIn);
  const url = file && `${file}#L${line}${isRange ? `-L${endLine}` : ""}`;
  return link(code(view, `${path}:${line}${isRange ? `-${endLine}` : ""}`), url);
}
