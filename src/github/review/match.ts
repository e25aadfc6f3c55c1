/** Which earlier finding is which of those that a run has raised. */
import { groupBy } from "../../base/group-by.js";
import { wasBeside } from "./anchor.js";
import type { Code } from "./code.js";
import { isAtLeast, type ReviewFinding } from "./finding.js";
import { endLineOf, type KnownFinding } from "./known.js";
import { likenessOf, NEARLY_THE_SAME, SOMEWHAT } from "./words.js";

export interface MatchFacts {
  code: Code;
  /** The short id of the head commit. */
  commit: string;
  /** The hank was shown its open findings, so its silence on one settles nothing. */
  wasShown: boolean;
  /** The ids under which people await an answer. They may have talked the hank out of having settled one. */
  asked: ReadonlySet<string>;
}

/** An earlier finding that is raised again, or that `covers` the raised one because it is settled. */
export interface Match {
  known: KnownFinding;
  covers: boolean;
}

/** How far a poor mend may move a finding's lines. */
const MOST_DRIFT = 10;

export function matchFindings(
  raised: ReviewFinding[],
  earlier: KnownFinding[],
  matching: MatchFacts,
): Map<ReviewFinding, Match> {
  const byId = new Map(earlier.map((known) => [known.id, known]));
  const byPath = groupBy(earlier, ({ path }) => path);
  const pairs = raised.flatMap((found) => {
    const named = byId.get(found.id ?? "");
    const others = byPath.get(found.path) ?? [];
    return [named && matchById(found, named, matching), ...others.map((known) => matchByPlace(found, known, matching))]
      .filter((pair) => pair !== undefined)
      .map((pair) => ({ found, ...pair }));
  });

  const matches = new Map<ReviewFinding, Match>();
  const taken = new Set<KnownFinding>();
  for (const { found, known, covers } of pairs.sort((a, b) => b.score - a.score)) {
    if (matches.has(found) || taken.has(known)) continue;
    matches.set(found, { known, covers });
    if (!covers) taken.add(known);
  }
  return matches;
}

type ScoredMatch = Match & { score: number };

const BY_ID = 10;

/** A dismissal ends with its lines, since people also resolve a thread after a mend, which may be a poor one. */
function matchById(found: ReviewFinding, known: KnownFinding, { commit, asked }: MatchFacts): ScoredMatch | undefined {
  const { state, isChanged, until, reason } = known;
  const holds = isAtLeast(known.severity, found.severity) && (!isChanged || until === commit);
  if (state === "dismissed") return holds ? { known, covers: true, score: BY_ID } : undefined;
  const isTakenBack = asked.has(known.id) && reason === undefined;
  return { known, covers: holds && isFinal(known, commit) && !isTakenBack, score: BY_ID };
}

function matchByPlace(
  found: ReviewFinding,
  known: KnownFinding,
  { code, commit, wasShown }: MatchFacts,
): ScoredMatch | undefined {
  const { anchor, line, isChanged, state } = known;
  const file = code.files.get(known.path);
  const overlaps = found.line <= endLineOf(known) && line <= found.endLine;
  // A line that was written since has a fault of its own, however like the first.
  const isNear = isChanged
    ? state === "open" && Math.abs(found.line - line) <= MOST_DRIFT
    : overlaps || (anchor && file && wasBeside(anchor, line, file, found.line));
  if (!isNear) return undefined;

  const likeness = likenessOf(found.message, known.message);
  const isOnItsLine = !isChanged && found.line === line;
  const score = likeness + (isOnItsLine ? 1 : 0) + (state === "open" ? 0.01 : 0);
  if (isFinal(known, commit)) {
    const covers = overlaps && likeness >= NEARLY_THE_SAME && isAtLeast(known.severity, found.severity);
    return covers ? { known, covers, score } : undefined;
  }
  // A graver finding that stands keeps its words, so a lesser fault that is plainly another would be lost in it.
  const takesAny = isOnItsLine && (!wasShown || isAtLeast(found.severity, known.severity));
  const least = isChanged ? NEARLY_THE_SAME : takesAny ? 0 : SOMEWHAT;
  return likeness >= least ? { known, covers: false, score } : undefined;
}

/** Whether it stays settled when it is raised again. A fault that was mended can return, but only with another commit. */
function isFinal({ state, until }: KnownFinding, commit: string): boolean {
  return state === "dismissed" || state === "withdrawn" || (state === "fixed" && until === commit);
}
