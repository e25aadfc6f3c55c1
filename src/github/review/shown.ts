import type { Code } from "./code.js";
import { bySeverity, type Review, type ReviewFinding } from "./finding.js";
import { endLineOf } from "./known.js";
import type { JudgedFinding } from "./settle.js";

interface Showing {
  commit: string;
  /** Findings are kept whether or not they have a thread. */
  remembers: boolean;
}

/** The pull request's findings, as the verdict counts them and the views list them. */
export function shownOf(
  judged: JudgedFinding[],
  { commit, remembers }: Showing,
): Pick<Review, "findings" | "settled" | "dismissed"> {
  function shown(finding: JudgedFinding): ReviewFinding {
    const { id, path, line, severity, message, suggestion, thread, since, proposal } = finding;
    const known = { id: thread || remembers ? id : undefined, threadUrl: thread?.first.url, isOlder: since !== commit };
    const looksFixed = proposal?.status === "fixed" || undefined;
    return { path, line, endLine: endLineOf(finding), severity, message, suggestion, looksFixed, ...known };
  }
  const settled = judged.filter(({ state, until }) => state !== "open" && state !== "dismissed" && until === commit);
  const dismissed = judged.filter(
    ({ state, isRaised, isChanged }) => state === "dismissed" && (isRaised || (remembers && !isChanged)),
  );
  return {
    findings: judged
      .filter(({ counts }) => counts)
      .map(shown)
      .sort(bySeverity),
    settled: settled.map((finding) => ({
      ...shown(finding),
      isMended: finding.state === "fixed" || (finding.state === "gone" && finding.isChanged),
      reason: finding.thread ? undefined : finding.reason,
    })),
    dismissed: dismissed.length,
  };
}

/** Says which commit has each finding's file, so that no link to it is dead. */
export function placeShown(review: Review, { deleted, files }: Code, mergeBase: string): Review {
  const placed = <Finding extends ReviewFinding>(finding: Finding): Finding => {
    if (deleted.has(finding.path)) return { ...finding, foundIn: mergeBase };
    return files.has(finding.path) ? finding : { ...finding, foundIn: null };
  };
  return { ...review, findings: review.findings.map(placed), settled: review.settled?.map(placed) };
}
