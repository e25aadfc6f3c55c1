// What is left for a second opinion once the batches are done, and how the findings here match those on GitHub.
import { join } from "node:path";
import { applyVerdict, gistOf, mayRepeat, rankOf, verdictsIn } from "./answers.mjs";
import { cut, visible } from "./batches.mjs";
import { decode } from "./change.mjs";
import { readJson, splitLines } from "./files.mjs";
import { isOpen } from "./plan.mjs";

/** Findings past this stand as they are, and questions get no answer. */
const POINTS_LENGTH = 200_000;
const LAST_REPLIES = 12;
const CONTEXT = 4;

function fromGitHub({ id, path, line, endLine, severity, message }) {
  return { key: id, id, path, line, endLine: endLine > line ? endLine : undefined, severity, message };
}

/**
 * GitHub gives a finding its `id` only after the run that raised it, so the next run knows it by its words, or else its line.
 * An open one that matches none, as after an upgrade, joins the findings. Returns the dismissed ones that match none.
 */
export function matchWithGitHub({ root, questions }, findings) {
  const unmatched = new Set(readJson(join(root, "github/findings.json")) ?? []);
  const isHere = (finding, { path }) => [finding.path, finding.pathBefore].includes(path);
  const isAsWorded = (finding, posted) => isHere(finding, posted) && gistOf(finding) === gistOf(posted);
  const isOnLine = (finding, posted) =>
    isHere(finding, posted) && isOpen(posted) && [finding.line, finding.lineBefore].includes(posted.line);
  const rules = [
    (finding, posted) => finding.id === posted.id && isOpen(posted),
    // One that was raised again after its dismissal had ended has a new id.
    (finding, posted) => finding.id && isOpen(finding) && isOnLine(finding, posted) && isAsWorded(finding, posted),
    (finding, posted) => finding.id === posted.id,
    (finding, posted) => !finding.id && isAsWorded(finding, posted) && finding.line === posted.line,
    (finding, posted) => !finding.id && isAsWorded(finding, posted) && (!finding.isNew || isOpen(posted)),
    // With the id of a graver finding, it would make less of one that no reviewer has judged.
    (finding, posted) => !finding.id && isOnLine(finding, posted) && rankOf(finding) <= rankOf(posted),
  ];
  for (const isSame of rules) {
    for (const finding of findings.filter(({ posted }) => !posted)) {
      finding.posted = [...unmatched].find((posted) => isSame(finding, posted));
      unmatched.delete(finding.posted);
      finding.id = finding.posted?.id ?? finding.id;
    }
  }
  for (const posted of [...unmatched].filter(isOpen))
    findings.push({ ...fromGitHub(posted), posted, state: "open", isTouched: true });
  // A fixed finding is not remembered, and a writer's reply may show that it was never fixed.
  for (const asked of questions)
    if (asked.state === "resolved" && !findings.some(({ id }) => id === asked.id))
      findings.push({ ...fromGitHub(asked), state: "fixed" });
  return [...unmatched].filter((posted) => !isOpen(posted));
}

/** Each point has the `entry` that the agent gets, and the `finding` that it is about, if any. */
export function pointsOf(plan, { findings, unread }, dismissed) {
  const dismissedAt = ({ path, line, endLine = line }) =>
    dismissed.filter((one) => one.path === path && one.line <= endLine && line <= (one.endLine ?? one.line));
  const described = (finding) => {
    const { path, line, endLine, severity, message, suggestion } = finding;
    return { path, line, endLine, severity, message, suggestion, code: path && line && codeAt(plan.data, finding) };
  };

  const questions = plan.questions.map(({ id, state, replies, ...rest }) => {
    const finding = findings.find((one) => one.id === id);
    const stateNow = state === "open" ? (finding?.state ?? state) : state;
    const talk = replies.slice(-LAST_REPLIES);
    return { finding, entry: { id, task: "answer", state: stateNow, ...described(finding ?? rest), replies: talk } };
  });
  // Words by someone who cannot write change no finding, so the session that reads them only answers.
  if (plan.hearsAuthor) return withinRoom(questions.map(({ entry }) => ({ entry })));

  const rest = findings.filter((finding) => isOpen(finding) && !questions.some((point) => point.finding === finding));
  const point = (task) => (finding) => {
    const refused = finding.isNew ? dismissedAt(finding).map(({ message }) => message) : [];
    const entry = {
      id: finding.key,
      task,
      ...described(finding),
      dismissedHere: refused.length > 0 ? refused : undefined,
    };
    return { finding, entry };
  };
  const news = rest.filter(({ isNew }) => isNew);
  // A batch that failed is tried again as it was, with its findings.
  const lacksVerdict = (finding) => finding.isTouched && !unread.has(finding) && !isUpToWriters(finding);
  // To tell a repeat from a second fault, the agent needs both.
  const hasDouble = (finding) => !finding.isNew && news.some((one) => !one.posted && mayRepeat(one, finding, plan));
  const unchecked = rest.filter((finding) => lacksVerdict(finding) || hasDouble(finding));
  // One reviewer who saw all that is new has already tried to prove each finding wrong.
  const isDoubted = (finding) =>
    (plan.batches.length > 1 && finding.severity !== "notice") ||
    dismissedAt(finding).length > 0 ||
    unchecked.some(({ path }) => path === finding.path);
  const candidates = news.filter(isDoubted);

  return withinRoom([...questions, ...unchecked.map(point("check")), ...candidates.map(point("confirm"))]);
}

/** No verdict would change it. */
const isUpToWriters = ({ posted }) => posted?.locked || posted?.state === "dismissed";

/**
 * The Action lets no verdict settle a locked finding or make less of it. One that was forgotten here would come back from
 * GitHub in every run, so it stays open here too, and the verdict goes along as a `proposal`.
 */
export function keepLocked(findings) {
  for (const finding of findings.filter(isUpToWriters)) finding.isTouched = false;
  for (const finding of findings.filter(({ posted }) => posted?.locked)) {
    const { state, posted } = finding;
    Object.assign(finding, { state: "open", proposal: state === "open" ? undefined : state });
    if (rankOf(finding) > rankOf(posted)) finding.severity = posted.severity;
    if (!posted.changed) finding.line = posted.line;
  }
}

function withinRoom(points) {
  let room = POINTS_LENGTH;
  return points.filter(({ entry }) => {
    room -= JSON.stringify(entry).length;
    return room >= 0;
  });
}

function codeAt(data, { path, line }) {
  const first = Math.max(1, line - CONTEXT);
  const lines = splitLines(decode(data.read(path, 2 ** 21)) ?? "").slice(first - 1, line + CONTEXT);
  return lines.map((text, index) => `${first + index}  ${cut(visible(text), 300)}`);
}

/** Silence leaves a finding as it was. Returns the answers to questions, by their id. */
export function applyOpinion(root, points) {
  const verdicts = verdictsIn(readJson(join(root, "opinion.json")));
  const replies = new Map();
  for (const { finding, entry } of points) {
    const verdict = verdicts.findLast(({ id }) => id === entry.id);
    if (verdict && finding) applyVerdict(finding, verdict);
    if (verdict && entry.task === "answer") replies.set(entry.id, verdict.message);
  }
  return replies;
}
