// The review as people and the Action get it.
import { rankOf } from "./answers.mjs";
import { cut, LONGEST_LINE, quote, visible } from "./batches.mjs";
import { isOpen } from "./plan.mjs";

/** The comment opens with no longer paragraph. */
const SUMMARY_LENGTH = 580;
const MOST_NAMED = 30;

/** A code span that no file name can close. */
const code = (text) => `\`${quote(text).slice(1, -1).replaceAll("`", "\\u0060")}\``;
const oneLine = (text) => text.replace(/\s+/g, " ").trim();
const fieldsOf = ({ path, line, endLine, severity, message, suggestion }) => {
  return { path, line, endLine, severity, message, suggestion };
};

/** The files of which some line, or something around them, has reached no reviewer. */
export function unreviewedOf({ files, unreadable, passages }, unread) {
  const isCut = ({ mark, text }) => mark === "+" && visible(text).length > LONGEST_LINE;
  const isUnread = (file) =>
    (file.isTitleNew && unread.has(file)) || file.rows.some((row) => (row.isNew && unread.has(row)) || isCut(row));
  const around = passages.flatMap((passage) => (unread.has(passage) ? passage.owner.path : []));
  return [...new Set([...files.filter(isUnread).map(({ path }) => path), ...unreadable, ...around])].sort();
}

/** The open findings, the gravest first, without those that a writer has dismissed. */
export function standing(findings) {
  const open = findings.filter((finding) => isOpen(finding) && finding.posted?.state !== "dismissed");
  return open.sort((a, b) => rankOf(a) - rankOf(b)).map(fieldsOf);
}

/** For the Action, which knows best what a dismissal still covers, and so gets the dismissed findings too. */
export function updatesOf(findings, replies, threadsFrom) {
  const unsaid = new Map(replies);
  const entries = findings.flatMap((finding) => {
    const { id, state, reason, posted, proposal, isNew } = finding;
    if (isOpen(finding) && !proposal) {
      unsaid.delete(id);
      const thread = rankOf(finding) <= rankOf({ severity: threadsFrom }) ? undefined : false;
      const note = posted?.state === "open" && !isNew ? reason : undefined;
      return { id, ...fieldsOf(finding), thread, reply: replies.get(id) ?? note };
    }
    if (posted?.state !== "open" || reason === undefined) return [];
    unsaid.delete(id);
    return { id, status: proposal ?? state, message: reason };
  });
  return [...entries, ...[...unsaid].map(([id, reply]) => ({ id, reply }))];
}

/** What the change does, and what was left out. */
export function summaryOf({ files, leftOut, unreadable }, summary) {
  const count = files.filter(({ isDropped }) => !isDropped).length;
  const fallback = count > 0 ? `The pull request changes ${count} file${count > 1 ? "s" : ""}.` : undefined;
  const opening = (count > 0 && summary) || fallback || "The pull request changes no file that a reviewer reads.";
  const some = (names) =>
    names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "");
  return [
    cut(oneLine(opening), SUMMARY_LENGTH),
    leftOut.size > 0 && `Left out: ${some([...leftOut].map(([path, reason]) => `${code(path)} (${reason})`))}.`,
    unreadable.length > 0 &&
      `Not readable as text: ${some(unreadable.map(code))}. If that is as it should be, mark such files \`binary\` in the base's \`.gitattributes\`, or list them in the parameter \`ignore\`.`,
  ].filter(Boolean);
}

/** For a reader of the artifact, who has no comment to look at. */
export function reviewOf(summary, findings, unreviewed) {
  const bullets = findings.map(
    ({ path, line, severity, message }) => `- ${code(`${path}:${line}`)} (${severity}) ${oneLine(message)}`,
  );
  const missing = unreviewed.length > 0 ? [`Not reviewed: ${unreviewed.map(code).join(", ")}.`] : [];
  return [
    ...summary,
    ...missing,
    bullets.join("\n") || (missing.length > 0 ? "Nothing found so far." : "No findings."),
  ];
}
