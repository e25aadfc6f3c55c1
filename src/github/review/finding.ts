import { counted } from "../../base/format.js";

/** The gravest first. */
export const SEVERITIES = ["error", "warning", "notice"] as const;
export type Gravity = (typeof SEVERITIES)[number];

export const FAIL_ON = [...SEVERITIES, "partial", "never"] as const;
export type FailOn = (typeof FAIL_ON)[number];

/** The worst that a finished run has. Missing work comes first, since what it lacks may be an error. */
export const GRADES = ["partial", ...SEVERITIES, "clean"] as const;
export type Grade = (typeof GRADES)[number];

/** Something that a codon found wrong with lines of the repository. */
export interface ReviewFinding {
  path: string;
  line: number;
  endLine: number;
  severity: Gravity;
  message: string;
  /** What should stand in place of those lines. */
  suggestion?: string;
  /** As a hank writes it, the earlier finding that it is. As it is shown, what `/hank dismiss` takes. */
  id?: string;
  /** The hank wants it in the comment only. */
  isThreadless?: boolean;
  /** Its review thread, once it has one. */
  threadUrl?: string;
  /** The commit that has its file, where that is not the head: the base for a deleted one, and `null` for none. */
  foundIn?: string | null;
  /** It was first raised at an earlier commit. */
  isOlder?: boolean;
  /** The hank takes it for fixed, but only a writer can settle it. */
  looksFixed?: boolean;
}

export const STATUSES = ["fixed", "withdrawn"] as const;

/** What a hank says of an earlier finding, or to a question. */
export interface FindingRemark {
  id: string;
  status?: (typeof STATUSES)[number];
  /** Of the status. */
  reason?: string;
  reply?: string;
}

/** A finding that was settled at the head commit. */
export interface SettledFinding extends ReviewFinding {
  isMended: boolean;
  reason?: string;
}

/** What a run found. */
export interface Review {
  /** The gravest first, without those that were dismissed. */
  findings: ReviewFinding[];
  dismissed: number;
  remarks?: FindingRemark[];
  settled?: SettledFinding[];
  takesQuestions?: boolean;
  /** A reply in a thread starts no job with a key. */
  isFromFork?: boolean;
  /** The files that the hank says it left out. */
  unreviewed: string[];
  /** Why a file of findings, or an item in one, could not be read. */
  problems: string[];
}

export function isAtLeast(severity: Gravity, least: Gravity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(least);
}

/** For `sort`: the gravest first. */
export function bySeverity(a: { severity: Gravity }, b: { severity: Gravity }): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

export function countsOf({ findings }: Review): Record<Gravity, number> {
  const count = (wanted: Gravity): number => findings.filter(({ severity }) => severity === wanted).length;
  return { error: count("error"), warning: count("warning"), notice: count("notice") };
}

export function gravestIn({ findings }: Review): Gravity | undefined {
  return SEVERITIES.find((wanted) => findings.some(({ severity }) => severity === wanted));
}

/** Such as `2 errors, 1 warning`. It holds nothing that an agent wrote. */
export function describeFound(review: Review, isPartial: boolean): string {
  const counts = Object.entries(countsOf(review)).flatMap(([name, count]) => (count > 0 ? counted(count, name) : []));
  if (counts.length === 0) return isPartial ? "Nothing found so far" : "No findings";
  return counts.join(", ") + (isPartial ? " so far" : "");
}

export function failsOn(grade: Grade, least: FailOn): boolean {
  return least !== "never" && GRADES.indexOf(grade) <= GRADES.indexOf(least);
}
