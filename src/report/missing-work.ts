/** What a run can lack although it went to its end. To add a kind, add an entry to `KINDS`. */

import { counted, someOf } from "../base/format.js";
import type { Review } from "../github/review/finding.js";
import type { CodonState, Notice } from "./codon-state.js";
import { type HandoffFiles, leadOf } from "./handoffs.js";
import type { RunPosts } from "./posts.js";
import { definitionOf, type RunState } from "./run-state.js";
import { codonsOf, noticesOf, stepsOf } from "./steps.js";
import { describeFlaw } from "./wording.js";

export interface MissingWork {
  kind: keyof typeof KINDS;
  /** The codon or the loop that left it. */
  codon?: string;
  /** It may quote an agent. */
  message: string;
}

/** What the events alone do not say. */
export interface RunContents {
  review?: Review;
  posts?: RunPosts;
  /** At least the lead handoff. */
  files?: HandoffFiles;
  /** Why agents did not get something that the hank or the workflow asks for. */
  unreadInputs?: string[];
}

interface KindOfMissingWork {
  find(state: RunState, contents: RunContents): Omit<MissingWork, "kind">[];
  /** Follows "Partial, with". It goes into the commit status, so it holds nothing that an agent wrote. */
  summary?(count: number, contents: RunContents): string;
}

const FILES_NAMED = 10;
const OPENING_LENGTH = 1000;
/** After any marks, a title, and a label such as "Verdict:". */
const NOT_READY = /^(?:\s*#[^\n]*\n)?[\W_]*(?:(?:verdict|status)[\W_]+)?not[\s_*-]+ready(?![a-z])/i;

const flaws =
  (applies: (codon: CodonState) => boolean): KindOfMissingWork["find"] =>
  (state) =>
    codonsOf(state)
      .filter(applies)
      .map((codon) => ({ codon: codon.id, message: describeFlaw(codon) ?? "failed, and the hank ignores that" }));

const KINDS = {
  trial: {
    find: ({ trial }) =>
      trial ? [{ message: `this was a trial, of only the items that match ${trial.join(" ")}` }] : [],
    summary: () => "only the items of a trial",
  },
  truncated: {
    find: flaws(({ status }) => status === "truncated"),
    summary: (count) => `${counted(count, "codon")} truncated`,
  },
  "loop-budget": {
    find: ({ loopEnds }) =>
      [...loopEnds]
        .filter(([, { reason }]) => reason === "budget_exceeded")
        .map(([codon, { iteration }]) => ({
          codon,
          message: `a budget ended the loop after ${counted(iteration + 1, "iteration")}, so no later one ran`,
        })),
    summary: (count) => `${counted(count, "loop")} cut short`,
  },
  until: {
    find: (state) =>
      stepsOf(state).flatMap(({ loop, codons }) => {
        const end = loop?.until ? state.loopEnds.get(loop.id) : undefined;
        if (!loop || !end || end.reason === "until") return [];
        const said = codons.findLast(({ until }) => until)?.until?.said;
        const message = `its "until" never held in ${counted(end.iteration + 1, "iteration")}`;
        return { codon: loop.id, message: said ? `${message}: ${said}` : message };
      }),
    summary: (count) => `${counted(count, "loop")} whose "until" never held`,
  },
  "ignored-failure": {
    find: flaws(({ status, failure, reused }) => status === "failed" && (reused || failure?.ignored === true)),
    summary: (count) => `${counted(count, "failure")} ignored`,
  },
  handoff: {
    find(state) {
      // The last handoff may say "Not ready", and one that was withheld from the checkpoint cannot be read.
      const last = codonsOf(state).at(-1);
      const path = last && definitionOf(state, last)?.handoff;
      const isLost = ({ code, message }: Notice): boolean =>
        code === "handoff" || (code === "withheld" && message.startsWith(`workspace/${path} `));
      return noticesOf(state)
        .filter(isLost)
        .map(({ codonId, message }) => ({ codon: codonId, message }));
    },
    summary: (count) => `${counted(count, "handoff")} missing`,
  },
  input: {
    find: ({ notices }, { unreadInputs = [] }) => [
      ...unreadInputs.map((message) => ({ message })),
      ...notices.flatMap(({ code, message }) => (code === "input" ? { message } : [])),
    ],
    summary: (count) => `${counted(count, "input")} that agents did not get`,
  },
  unreviewed: {
    find: (_, { review }) =>
      review?.unreviewed.length ? [{ message: `not reviewed: ${someOf(review.unreviewed, FILES_NAMED)}` }] : [],
    summary: (_, { review }) => `${counted(review?.unreviewed.length ?? 0, "file")} not reviewed`,
  },
  "unread-findings": {
    find: (_, { review }) => (review?.problems ?? []).map((message) => ({ message })),
    summary: () => "findings that could not be read",
  },
  "not-ready": {
    find(state, { files }) {
      const isNotReady = NOT_READY.test(accountOf(state, files).slice(0, OPENING_LENGTH));
      return isNotReady ? [{ codon: leadOf(state)?.codon.id, message: 'it judged the work "Not ready"' }] : [];
    },
  },
} satisfies Record<string, KindOfMissingWork>;

const kinds = Object.entries(KINDS) as [MissingWork["kind"], KindOfMissingWork][];

export function missingWorkOf(state: RunState, contents: RunContents = {}): MissingWork[] {
  return kinds.flatMap(([kind, { find }]) => find(state, contents).map((found) => ({ kind, ...found })));
}

/** Such as `Partial, with 1 codon truncated and 2 failures ignored`. */
export function describeMissing(missing: MissingWork[], contents: RunContents): string {
  const parts = kinds.flatMap(([kind, { summary }]) => {
    const count = missing.filter((work) => work.kind === kind).length;
    return summary && count > 0 ? summary(count, contents) : [];
  });
  const title = missing.some(({ kind }) => kind === "not-ready") ? "Not ready" : "Partial";
  return parts.length > 0 ? `${title}, with ${new Intl.ListFormat("en-GB").format(parts)}` : title;
}

/** The run's own account of its work: the lead handoff, or else the last final message. */
export function accountOf(state: RunState, files: HandoffFiles | undefined): string {
  const lead = leadOf(state);
  return (lead?.handoff ? files?.get(lead.handoff.blob)?.text : lead?.codon.finalMessage) ?? "";
}
