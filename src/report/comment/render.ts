import { shortSha } from "../../base/format.js";
import { newCodon } from "../codon-state.js";
import { type Concern, concernsOf } from "../concerns.js";
import { awaitedHandoff, type Lead, leadOf } from "../handoffs.js";
import { missingWorkOf } from "../missing-work.js";
import { stepsOf } from "../steps.js";
import { describeRehearsal, waitOf } from "../wording.js";
import { codonTable } from "./codon-table.js";
import { findingList } from "./findings.js";
import { foldedDetails, messageBody } from "./folds.js";
import { handoffBody } from "./handoff-body.js";
import { blocks, codeInSummary, fold, link, sizeOf } from "./markup.js";
import { postList } from "./posts.js";
import { reviewersAccount, verdictLine } from "./review-account.js";
import { commitLink, concernList, facts, footer, headline, history, nextStep } from "./sections.js";
import type { View } from "./view.js";

/** GitHub takes 65,536 characters. The rest is for the hidden marker. */
export const COMMENT_BYTES = 65_000;
/** GitHub takes 1 MiB for all of a step's summaries, and is slow to show that much. */
export const SUMMARY_BYTES = 400_000;

const LEAD = { atLeast: 4000, atMost: 40_000 };
const SEPARATORS = 200;

export function renderComment(view: View): string {
  return renderRun(view, COMMENT_BYTES);
}

export function renderSummary(view: View): string {
  return renderRun(view, SUMMARY_BYTES);
}

/** For the pull request that a run opened, when the run's own comment is at `url`, on its issue. */
export function renderPointer(view: View, url: string | undefined): string {
  return blocks(headline(view), view.delivery, url && `${link("The issue", url)} has the details, and any next step.`);
}

/** The comment that asks a person for an approval or an answer, if the run waits for one. */
export function renderWaiting(view: View): string | undefined {
  const wait = waitOf(view.state);
  if (!wait) return undefined;
  const checkpoint = link(`\`${shortSha(wait.checkpoint)}\``, view.links.checkpoint?.(wait.checkpoint));
  const where = [commitLink(view), wait.checkpoint && `Checkpoint ${checkpoint}`, "No runner is held while it waits"];
  return blocks(
    headline(view),
    view.state.rehearsal && `> 🎭 ${describeRehearsal(view.state)}`,
    leadSection(view, leadFor(view), LEAD.atMost),
    concernList(view, concernsIn(view)),
    nextStep(view),
    where.filter(Boolean).join(" · "),
  );
}

/**
 * The short sections have bounds of their own. Then the table takes its room, the lead handoff next, the folds last.
 * How a run went matters while it goes on and when it has stopped, so only a completed one folds that away.
 */
function renderRun(view: View, maxBytes: number): string {
  const steps = stepsOf(view.state);
  const concerns = concernsIn(view);
  const lead = leadFor(view);
  const account = reviewersAccount(view, lead);
  const top = blocks(
    headline(view),
    facts(view, steps, concerns.length),
    account?.opening,
    account?.opening && verdictLine(view),
    nextStep(view),
    view.review && findingList(view, view.review),
    postList(view),
  );
  const attention = concernList(view, concerns);
  const past = history(view);
  const links = footer(view);

  let room = maxBytes - sizeOf(top + attention + past + links) - SEPARATORS;
  const table = codonTable(view, steps, room - LEAD.atLeast);
  room -= sizeOf(table);
  const leadRoom = Math.min(LEAD.atMost, Math.floor(room * 0.8));
  const first = account ? account.rest(leadRoom) : leadSection(view, lead, leadRoom);
  room -= sizeOf(first);
  const folds = foldedDetails(view, steps, { lead: first ? lead : undefined, showsWork: !account }, room);
  const course = blocks(table && "### Codons", table, past, folds);
  const isDone = view.state.end?.status === "completed" && view.state.steeredSince.length === 0;
  const details = isDone ? fold("Codons, checkpoints and reuse", course) : course;
  return account ? blocks(top, attention, first, details, links) : blocks(top, first, attention, details, links);
}

function concernsIn({ notes, state, files, review }: View): Concern[] {
  const ofTheReview = missingWorkOf(state, { review }).flatMap(({ kind, message }) =>
    kind === "unreviewed" || kind === "unread-findings" ? message : [],
  );
  return [
    ...[...ofTheReview, ...notes].map((text): Concern => ({ kind: "warning", text })),
    ...concernsOf(state, files),
  ];
}

/** Half-way through a run, the latest handoff is not a result, and showing it first would suggest that it is. */
function leadFor({ state }: View): Lead | undefined {
  const wait = waitOf(state);
  if (wait) return { codon: state.codons.get(wait.codonId) ?? newCodon(wait.codonId), handoff: awaitedHandoff(state) };
  return state.end?.status === "completed" ? leadOf(state) : undefined;
}

function leadSection(view: View, lead: Lead | undefined, maxBytes: number): string {
  if (!lead || (!lead.handoff && !lead.codon.finalMessage?.trim())) return "";
  const { codon, handoff } = lead;
  const what = handoff ? codeInSummary(view, handoff.path) : "Final message";
  const summary = `<b>${what}</b> from ${codeInSummary(view, codon.id)}`;
  const room = maxBytes - sizeOf(fold(summary, "", { open: true }));
  const body = handoff ? handoffBody(view, handoff, room) : messageBody(view, codon, room);
  const section = fold(summary, body, { open: true });
  return sizeOf(section) <= maxBytes ? section : "";
}
