// Takes in what the reviewers and the second opinion wrote. An agent that failed may have left anything, or nothing.
import { join, posix } from "node:path";
import { DATA, digest, readJson } from "./files.mjs";
import { isOpen } from "./plan.mjs";

/** The gravest first. */
const SEVERITIES = ["error", "warning", "notice"];
export const rankOf = ({ severity }) => SEVERITIES.indexOf(severity);
const STATUSES = ["open", "fixed", "withdrawn"];
/** A model that raises a finding again seldom names the same line. */
const NEAR = 2;

const isText = (value) => typeof value === "string" && value.trim() !== "";
const isLine = (value) => Number.isInteger(value) && value > 0;
const isFinding = (one) =>
  isText(one?.path) && isLine(one.line) && SEVERITIES.includes(one.severity) && isText(one.message);
export const verdictsIn = (list) =>
  Array.isArray(list) ? list.filter((one) => isText(one?.id) && isText(one.message)) : [];

/** `findings` has the earlier ones and the new. `unread` has all that was in a batch without an answer. */
export function readAnswers(plan) {
  const [raised, verdicts, unread] = [new Map(), [], new Set()];
  let summary;
  for (const [index, { item, shows }] of plan.batches.entries()) {
    const answer = index < plan.mostBatches ? readJson(join(plan.root, `${item}.json`)) : undefined;
    if (!Array.isArray(answer?.findings) || !answer.findings.every(isFinding)) {
      for (const shown of shows) unread.add(shown);
      continue;
    }
    for (const finding of answer.findings.map(asFinding)) raised.set(finding.key, finding);
    verdicts.push(...verdictsIn(answer.earlier));
    if (index === 0 && isText(answer.summary)) summary = answer.summary;
  }

  for (const finding of plan.earlier.filter(isOpen)) {
    const own = verdicts.filter(({ id, status }) => id === finding.key && STATUSES.includes(status));
    // Where reviewers disagree, it stands.
    const verdict = own.find(({ status }) => status === "open") ?? own[0];
    if (verdict) applyVerdict(finding, verdict);
  }
  const known = new Set(plan.earlier.flatMap(({ state, ...one }) => (state === "fixed" ? [] : keyOf(one))));
  const taken = new Set(plan.earlier.map(({ key }) => key));
  // The same words on the next line may be a second fault, which is for the second opinion to say.
  const repeats = (one, earlier) => mayRepeat(one, earlier, plan, 0) && gistOf(one) === gistOf(earlier);
  const news = [...raised.values()]
    .filter(({ path, key }) => !plan.leftOut.has(path) && !known.has(key))
    .filter((one) => !plan.earlier.some((earlier) => repeats(one, earlier)))
    .map((finding) =>
      taken.has(finding.key) ? { ...finding, key: digest([finding.key, ...taken].join()).slice(0, 8) } : finding,
    );
  return { findings: [...plan.earlier, ...news], unread, summary: summary ?? plan.summary };
}

/** GitHub's copy of a message may be cut, or lack a secret. */
export const gistOf = ({ message }) => message.replace(/[^\p{L}\p{N}]+/gu, "").slice(0, 200);

/** Whether a new finding lies on or beside an open one. A line that was written since has a fault of its own. */
export function mayRepeat({ path, line, severity }, earlier, { files }, near = NEAR) {
  const isNear = earlier.line - near <= line && line <= (earlier.endLine ?? earlier.line) + near;
  if (!isOpen(earlier) || earlier.path !== path || !isNear || rankOf({ severity }) < rankOf(earlier)) return false;
  const { rows = [] } = files.find((file) => file.path === path) ?? {};
  return line === earlier.line || !rows.some((row) => row.number === line && row.mark === "+" && !row.markBefore);
}

const keyOf = ({ path, line, message }) => digest(JSON.stringify([path, line, message])).slice(0, 8);

function asFinding({ path: written, line, endLine = line, severity, message, suggestion }) {
  // An agent sees the repository under the data directory.
  const path = posix.normalize(written).split(`${DATA}/`).at(-1);
  // With a range that makes no sense, a suggestion would replace the wrong lines.
  const isRange = isLine(endLine) && endLine >= line;
  return {
    ...{ key: keyOf({ path, line, message }), state: "open", isNew: true, path, line, severity, message },
    endLine: isRange && endLine > line ? endLine : undefined,
    suggestion: isRange && typeof suggestion === "string" ? suggestion : undefined,
  };
}

export function applyVerdict(finding, { status, message, line, severity }) {
  finding.reason = message;
  if (STATUSES.includes(status)) Object.assign(finding, { state: status, isTouched: false });
  if (SEVERITIES.includes(severity)) finding.severity = severity;
  if (isLine(line) && line !== finding.line)
    Object.assign(finding, { line, endLine: undefined, suggestion: undefined });
}
