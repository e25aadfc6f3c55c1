/** How a run ended. The exit code, the outputs, the commit status, every view, the gate and delivery read only this. */
import { clip, counted, date } from "../base/format.js";
import type { Problem } from "../base/user-error.js";
import type { CommitStatus } from "../github/commit-status.js";
import { describeFound, type FailOn, failsOn, type Grade, gravestIn, type Review } from "../github/review/finding.js";
import { describeMissing, type MissingWork, missingWorkOf, type RunContents } from "./missing-work.js";
import { definitionOf, type RunState } from "./run-state.js";
import { codonsOf, stepsOf } from "./steps.js";
import { describeSteer, waitOf } from "./wording.js";

/** What counts besides the events: what the run wrote, what its caller asked for, and what happened after it. */
export interface VerdictFacts extends RunContents {
  failOn?: FailOn;
  /** Present where the run changed the repository, and the change has somewhere to go. */
  change?: { to: "checkout" | "commit" | "pull-request"; evenIfPartial: boolean };
  /** Present where the run has something to post, and is no rehearsal. */
  posting?: { evenIfPartial: boolean };
  /** What went wrong once the work was done, such as a change that did not arrive. */
  fault?: Problem;
  /** The run waits for a person whom nobody could tell. The remedy says how to go on. */
  unheard?: Problem;
  /** A newer run or commit has taken this one's place. */
  superseded?: Problem;
  /** The grade of an earlier run that went to its end on this very change, unless someone has asked to start over. */
  judgedAs?: Grade;
  /** There is such a run, and this one is only for questions and dismissals. */
  followsUp?: boolean;
  /** Earlier findings stand until they are settled, whatever this run leaves out. */
  remembers?: boolean;
  /** The events come from storage, so a run without an end may be dead. */
  isStored?: boolean;
}

export interface Verdict {
  status: "running" | "completed" | "failed" | "paused" | "cancelled";
  reason?: "cost" | "time" | "approval" | "question" | "matrix" | "until" | "findings" | "partial" | "superseded";
  /** It went to its end, and lacks nothing. */
  isWhole: boolean;
  /** What a run that went to its end lacks. */
  missing: MissingWork[];
  /** The worst that such a run has, for `fail-on` to judge. */
  grade?: Grade;
  /** Present where the step fails, and says why. */
  failure?: Problem;
  /** What to do with the change. Absent where there is nothing to deliver, or it is held back. */
  delivery?: "ready" | "draft";
  commitStatus: CommitStatus;
  tone: "good" | "mixed" | "bad" | "waiting" | "paused" | "stopped" | "running";
  /** The words of the views. They may quote a user or an agent, so each view gates them. */
  title: string;
  /** The title without the counts of findings, where it has those. */
  outcome?: string;
  cause?: string;
  remedy?: string;
}

type Judgement = Omit<Verdict, "isWhole" | "missing">;

/** GitHub refuses a longer description. */
const LONGEST_DESCRIPTION = 140;
const RUNNING: Judgement = {
  status: "running",
  tone: "running",
  title: "Running",
  commitStatus: { state: "pending", description: "Running" },
};

export function verdictOf(state: RunState, facts: VerdictFacts = {}): Verdict {
  const isDone = state.end?.status === "completed" && state.steeredSince.length === 0;
  // An answer that was lost takes nothing from a whole review. Lines that went unread are missing under another kind.
  const wasWhole =
    facts.followsUp && facts.remembers && facts.judgedAs !== "partial" && !facts.change && !facts.posting;
  const counts = ({ kind }: MissingWork): boolean => !(wasWhole && ["ignored-failure", "truncated"].includes(kind));
  const missing = isDone ? missingWorkOf(state, facts).filter(counts) : [];
  const ending = facts.superseded
    ? superseded(facts.superseded)
    : isDone
      ? finished(state, facts, missing)
      : unfinished(state, facts);
  return { ...ending, missing, isWhole: ending.status === "completed" && missing.length === 0 };
}

function finished(state: RunState, facts: VerdictFacts, missing: MissingWork[]): Judgement {
  const { review, change, posting, posts, fault = posts?.fault, failOn = "never" } = facts;
  const isPartial = missing.length > 0;
  const skipped = [...state.codons.values()].filter(({ status }) => status === "skipped").length;
  const isUnread = review?.findings.length === 0 && review.problems.length > 0;
  const found = review && !isUnread ? describeFound(review, isPartial) : undefined;
  const wordsFor = (whole: string, counts: string | undefined): string => {
    if (isPartial) return [describeMissing(missing, facts), counts].filter(Boolean).join(". ");
    return `${counts ?? whole}${skipped > 0 ? `, with ${counted(skipped, "codon")} skipped` : ""}`;
  };
  const [title, outcome] = [wordsFor("Completed", found), wordsFor("Completed", undefined)];

  if (fault) return failed("Failed", fault);
  const blinded = review && !facts.judgedAs && whyNothingWasRead(state, review);
  if (blinded) return failed("Failed, with nothing reviewed", blinded);
  const holdsChange = change && change.to !== "pull-request" && !change.evenIfPartial;
  if (isPartial && (holdsChange || posting?.evenIfPartial === false)) {
    const message = `${holdsChange ? "the change was not delivered" : "nothing was posted"}, because the work is unfinished: ${outcome}`;
    const isRefused = missing.some(({ kind }) => kind === "not-ready");
    const mend = isRefused ? 'say what to change with "revise"' : "raise the budget or mend what went wrong";
    const orTake = `or set "deliver-partial" to take the ${holdsChange ? "change" : "work"} as it is`;
    const remedy = state.trial ? "run it without --items" : `${mend}, ${orTake}`;
    return {
      ...failed(`${title}. Not delivered`, { message, remedy }),
      outcome: `${outcome}. Not delivered`,
      reason: "partial",
    };
  }

  const gravest = review && gravestIn(review);
  const grade = isPartial ? "partial" : (gravest ?? "clean");
  const isRejected = failsOn(grade, failOn);
  return {
    status: "completed",
    grade,
    title,
    outcome,
    tone: isRejected || gravest === "error" ? "bad" : isPartial || gravest === "warning" ? "mixed" : "good",
    delivery: change && (isPartial && change.to === "pull-request" ? "draft" : "ready"),
    commitStatus: shown(isRejected ? "failure" : "success", wordsFor("Passed", found)),
    ...(isRejected && { reason: "findings", failure: { message: `${title}, and "fail-on" is ${failOn}` } }),
  };
}

/** A hank may ignore a reviewer's failure, so that the others' work is shown. Where they all failed, there is none to show. */
function whyNothingWasRead(state: RunState, { unreviewed }: Review): Problem | undefined {
  const reporting = codonsOf(state).filter((codon) => definitionOf(state, codon)?.findings);
  const loops = unreviewed.length > 0 ? stepsOf(state).flatMap(({ loop, codons }) => (loop ? [codons] : [])) : [];
  const [first] =
    [reporting, ...loops].find((codons) => codons.length > 0 && codons.every(({ status }) => status === "failed")) ??
    [];
  if (!first) return undefined;
  const { message = "it failed in an earlier run", remedy } = first.failure ?? {};
  return { message: `every reviewer failed. "${first.id}": ${message}`, remedy };
}

function unfinished(state: RunState, { unheard, isStored }: VerdictFacts): Judgement {
  const wait = waitOf(state);
  if (wait) {
    const { reason, codonId } = wait;
    const title = reason === "approval" ? `Waiting for approval of ${codonId}` : `${codonId} has a question`;
    const description = reason === "approval" ? "Waiting for approval" : "Waiting for an answer";
    const commitStatus = shown(unheard ? "failure" : "pending", description);
    return { status: "paused", reason, tone: "waiting", title, commitStatus, failure: unheard };
  }
  const ending = stopped(state);
  const steer = state.steeredSince.at(-1);
  if (steer) {
    const words = { tone: "paused", title: "Ready to go on", cause: describeSteer(steer), remedy: undefined } as const;
    return { ...ending, ...words };
  }
  if (!isStored || ending.tone !== "running") return ending;
  const cause = `The run is still going, or was killed. Its last event was at ${date(state.updatedAt)}.`;
  return { ...ending, tone: "stopped", title: "Unfinished", cause };
}

function stopped({ end, codons }: RunState): Judgement {
  if (!end) return RUNNING;
  if (end.status === "failed") {
    const remedy = end.remedy ?? codons.get(end.codonId ?? "")?.failure?.remedy;
    const ending = failed("Failed", { message: end.message, remedy });
    return end.codonId ? { ...ending, title: `Failed at ${end.codonId}` } : ending;
  }
  if (end.status === "cancelled") {
    const [title, failure] = ["Cancelled", { message: "the run was cancelled" }];
    return { status: "cancelled", tone: "stopped", title, commitStatus: shown("error", title), failure };
  }
  // A person has answered the wait, or has taken a completed run back.
  if (!("message" in end)) return { ...RUNNING, status: "paused", reason: "reason" in end ? end.reason : undefined };
  const { reason, message } = end;
  const paused = { status: "paused", reason, cause: message } as const;
  if (reason === "matrix") return { ...RUNNING, ...paused, title: "Running on several machines" };
  const title = reason === "until" ? "Paused" : `Paused at the ${reason} ceiling`;
  return { ...paused, tone: "paused", title, commitStatus: shown("failure", title), failure: { message } };
}

/** It does not fail the step, since the newer run speaks for the head. Its own commit never turns green. */
function superseded({ message, remedy }: Problem): Judgement {
  const words = { tone: "stopped", title: "Superseded", cause: message, remedy } as const;
  const commitStatus = shown("error", "Superseded by a newer run");
  return { status: "cancelled", reason: "superseded", commitStatus, ...words };
}

function failed(title: string, { message, remedy }: Problem): Judgement {
  const words = { tone: "bad", title, cause: message, remedy } as const;
  return { status: "failed", failure: { message, remedy }, commitStatus: shown("failure", title), ...words };
}

function shown(state: CommitStatus["state"], description: string): CommitStatus {
  return { state, description: clip(description, LONGEST_DESCRIPTION) };
}
