/** A finding's life: what one run's review does to the findings that the pull request had. */
import { clip } from "../../base/format.js";
import { anchorAt } from "./anchor.js";
import type { Code } from "./code.js";
import { type FindingRemark, isAtLeast, type Review, type ReviewFinding } from "./finding.js";
import { endLineOf, type KnownFinding } from "./known.js";
import { type Match, type MatchFacts, matchFindings } from "./match.js";
import { type FindingRecord, idFrom } from "./record.js";

export interface Judging extends MatchFacts {
  /** The change comes from someone who cannot write, and the hank has read their code. */
  isOutsiders: boolean;
  /** Whether the run would have found a fault in this file. */
  wasReviewed(path: string): boolean;
}

export interface JudgedFinding extends KnownFinding {
  /** It is open, and counts for the verdict. */
  counts: boolean;
  /** This run raised it, or one that it covers. */
  isRaised?: boolean;
  /** This run gave it its words, so its thread is to show them. */
  isWorded?: boolean;
  /** How the hank would have settled it, if it were not locked. */
  proposal?: Required<Pick<FindingRemark, "status" | "reason">>;
}

/** A longer range would hide the diff, and would count as changed with any edit inside it. */
const MOST_LINES = 50;
const LONGEST_MESSAGE = 2000;

/**
 * Whether only a writer can settle it, or make less of it. An outsider's code could talk a model into anything, so there the
 * hank's word counts only for lines that have changed, or in answer to a writer.
 */
export function isLocked(
  { id, state, isChanged, isReopened }: KnownFinding,
  { isOutsiders, asked }: Pick<Judging, "isOutsiders" | "asked">,
): boolean {
  return state === "open" && (isReopened === true || (isOutsiders && !isChanged && !asked.has(id)));
}

/** Every finding of the pull request, the earlier ones first. */
export function settle(
  earlier: KnownFinding[],
  { findings, remarks = [] }: Pick<Review, "findings" | "remarks">,
  judging: Judging,
): JudgedFinding[] {
  const { code, commit } = judging;
  const known = earlier.map((finding) => withStatus(finding, remarks, judging));
  const raised = findings.map((found) => ({ ...found, path: pathNow(found.path, code) }));
  const matches = matchFindings(raised, known, judging);
  const byKnown = new Map([...matches].map(([found, match]) => [match.known, { found, ...match }]));

  const judged = known.map((finding): JudgedFinding => {
    const match = byKnown.get(finding);
    if (match) return match.covers ? { ...finding, counts: false, isRaised: true } : again(match.found, match, judging);
    const isNamed = remarks.some(({ id }) => id === finding.id);
    return finding.state === "open" ? unraised(finding, isNamed, judging) : { ...finding, counts: false };
  });

  const taken = new Set(known.map(({ id }) => id));
  for (const found of raised.filter((one) => !matches.has(one))) {
    const fields = { ...placed(found, code), ...worded(found) };
    const id = idFrom([fields.path, fields.anchor?.content, fields.message], taken);
    taken.add(id);
    judged.push({ ...fields, id, state: "open", since: commit, counts: true, isRaised: true });
  }
  return judged;
}

function withStatus(finding: KnownFinding, remarks: FindingRemark[], judging: Judging): Omit<JudgedFinding, "counts"> {
  const remark = remarks.findLast(({ id, status }) => status && id === finding.id);
  if (!remark?.status || finding.state !== "open") return finding;
  const [status, reason] = [remark.status, clip(remark.reason ?? "", LONGEST_MESSAGE)];
  if (isLocked(finding, judging)) return finding.isReopened ? finding : { ...finding, proposal: { status, reason } };
  // A withdrawal is for good, so it would cover the fault once the outsider had put its lines back.
  const state = judging.isOutsiders && !judging.asked.has(finding.id) ? "fixed" : status;
  return { ...finding, state, reason, until: judging.commit };
}

/** A model may name a renamed file as the diff's first line does. */
function pathNow(path: string, { renamed }: Code): string {
  return renamed.get(path) ?? path;
}

function again(found: ReviewFinding, { known }: Match, judging: Judging): JudgedFinding {
  const { code, commit, wasShown } = judging;
  const returns = known.state !== "open";
  const open = { state: "open", since: returns ? commit : known.since, until: undefined, reason: undefined } as const;
  const isNamed = found.id === known.id;
  // Only a hank that names the finding can have meant to make less of it.
  const isLesser = wasShown && !isNamed && !isAtLeast(found.severity, known.severity);
  // People's replies are to the words that they read.
  const isAnswered = (known.thread?.comments.length ?? 0) > 1 && !isNamed && !known.isChanged;
  const isKept = isNamed && !known.isChanged && isLocked(known, judging) && isAtLeast(known.severity, found.severity);
  const keepsWords = !returns && (isLesser || isKept || (isAnswered && found.severity === known.severity));
  const fields = keepsWords ? anchoredAgain(known, code) : { ...placed(found, code), ...worded(found) };
  return { ...known, ...fields, ...open, isReopened: wasShown && known.isReopened, counts: true, isRaised: true };
}

function unraised(finding: KnownFinding, isNamed: boolean, judging: Judging): JudgedFinding {
  const { code, commit, wasShown, wasReviewed } = judging;
  const { isChanged, isReopened, path } = finding;
  if (isNamed || (wasShown && !isChanged)) return { ...finding, ...anchoredAgain(finding, code), counts: true };
  if (isReopened || !wasReviewed(path)) return { ...finding, counts: wasShown && !isReopened };
  return { ...finding, state: "gone", until: commit, counts: false };
}

type Placed = Pick<KnownFinding, "path" | "line" | "span" | "anchor" | "isDeleted" | "isChanged">;

function placed({ path, line, endLine }: Pick<ReviewFinding, "path" | "line" | "endLine">, code: Code): Placed {
  const file = code.files.get(path);
  const wanted = endLine - line + 1;
  const count = file && wanted <= MOST_LINES && endLine <= file.lines.length ? wanted : 1;
  const anchor = file && line <= file.lines.length ? anchorAt(file, line, count) : undefined;
  return { path, line, span: wanted, anchor, isDeleted: code.deleted.has(path), isChanged: false };
}

/** Its neighbours may have changed, and they are what tells its lines from equal ones after the next push. */
function anchoredAgain(finding: FindingRecord, code: Code): Placed {
  return placed({ ...finding, path: pathNow(finding.path, code), endLine: endLineOf(finding) }, code);
}

function worded(
  found: ReviewFinding,
): Pick<JudgedFinding, "severity" | "message" | "suggestion" | "isThreadless" | "isWorded"> {
  const { severity, message, suggestion, isThreadless } = found;
  return { severity, message: clip(message, LONGEST_MESSAGE), suggestion, isThreadless, isWorded: true };
}
