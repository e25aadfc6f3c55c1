import type { ReviewFinding } from "../../github/review/finding.js";
import type { ExpectedFinding } from "../../hank/schema/case.js";

/** Without a limit, one remark on a whole file would find any fault in it. */
const MOST_EXTRA_LINES = 20;

type Reported = Pick<ReviewFinding, "path" | "line" | "endLine" | "severity" | "message">;

interface Matching {
  counts: { expected: number; reported: number; matched: number; falseAlarms: number };
  /** Why the sample fails. Empty if it does not. */
  reasons: string[];
}

/** Pairs up as many as can be, one to one. `reported` has the gravest first, so a duplicate that is left over is the slighter. */
export function matchFindings(expected: ExpectedFinding[], reported: Reported[]): Matching {
  const partners = new Map<ExpectedFinding, Reported>();
  const place = (found: Reported, tried: Set<ExpectedFinding>): boolean =>
    expected.some((wanted) => {
      if (tried.has(wanted) || !fits(wanted, found)) return false;
      tried.add(wanted);
      const rival = partners.get(wanted);
      if (rival && !place(rival, tried)) return false;
      partners.set(wanted, found);
      return true;
    });
  const alarms = reported.filter((found) => !place(found, new Set()) && found.severity !== "notice");
  const missed = expected.filter((wanted) => !partners.has(wanted));
  return {
    counts: {
      expected: expected.length,
      reported: reported.length,
      matched: partners.size,
      falseAlarms: alarms.length,
    },
    reasons: [
      ...missed.map((finding) => `missed ${describe(finding)}`),
      ...alarms.map((finding) => `false alarm at ${describe(finding)}`),
    ],
  };
}

function fits({ path, line, endLine = line }: ExpectedFinding, found: Reported): boolean {
  const extra = found.endLine - found.line - (endLine - line);
  return found.path === path && found.line <= endLine && found.endLine >= line && extra <= MOST_EXTRA_LINES;
}

function describe({ path, line, endLine = line, message }: ExpectedFinding): string {
  return `${path}:${line}${endLine > line ? `-${endLine}` : ""}${message ? `: ${message}` : ""}`;
}
