import { bytes, counted } from "../../base/format.js";
import type { CodonState } from "../codon-state.js";
import { type HandoffAt, handoffsOf, type Lead } from "../handoffs.js";
import { isLong, type ShownStep } from "../steps.js";
import { describeEffort, describeReset } from "../wording.js";
import { handoffBody } from "./handoff-body.js";
import { blocks, code, codeInSummary, document, fold, linesWithin, prose, sizeOf } from "./markup.js";
import type { View } from "./view.js";

/** Something folded away. `weight` is about what it would take in full. */
interface Fold {
  weight: number;
  isInLongLoop?: boolean;
  summary(): string;
  body(maxBytes: number): string;
}

interface AlreadyShown {
  lead?: Lead;
  /** False for a review, whose handoffs and final messages are drafts of the findings that the comment lists. */
  showsWork: boolean;
}

const MIN_BYTES = 1200;
const MAX_BYTES = 16_000;
const MAX_FOLDS = 60;
const SHOWN_UNWRAPPED = 4;
const FRAME_BYTES = sizeOf(fold("", "")) + 2;

/** Every other handoff, and each codon's tasks, resets and sentinels' notes, sharing the room that is left. */
export function foldedDetails(view: View, steps: ShownStep[], shown: AlreadyShown, maxBytes: number): string {
  const all = steps.flatMap((step) =>
    step.codons
      .flatMap((codon) => foldsOf(view, codon, shown))
      .map((item) => ({ ...item, isInLongLoop: isLong(step) })),
  );
  const reset = steps.flatMap((step) => step.codons).filter((codon) => codon.resets.length > 0);
  if (reset.length > 0) all.push({ ...resetFold(view, reset), isInLongLoop: false });
  let room = maxBytes - 300;
  const count = Math.max(0, Math.min(MAX_FOLDS, Math.floor(room / MIN_BYTES)));
  const byWorth = all.toReversed().sort((a, b) => Number(a.isInLongLoop) - Number(b.isInLongLoop));

  // The small ones go first, so that what they do not need passes to the large.
  const rendered = new Map<Fold, string>();
  const chosen = byWorth.slice(0, count).sort((a, b) => a.weight - b.weight);
  for (const [index, item] of chosen.entries()) {
    const share = Math.min(MAX_BYTES, Math.floor(room / (chosen.length - index)));
    const summary = item.summary();
    const markdown = fold(summary, item.body(share - sizeOf(summary) - FRAME_BYTES));
    if (sizeOf(markdown) + 2 > room) continue;
    rendered.set(item, markdown);
    room -= sizeOf(markdown) + 2;
  }

  const left = all.length - rendered.size;
  const body = blocks(...all.map((item) => rendered.get(item)), left > 0 && `_${left} more in \`report.html\`._`);
  return rendered.size > SHOWN_UNWRAPPED ? fold(`<b>Handoffs and notes</b> (${all.length})`, body) : body;
}

function foldsOf(view: View, codon: CodonState, { lead, showsWork }: AlreadyShown): Fold[] {
  const isLead = lead?.codon.id === codon.id;
  const others = handoffsOf(codon).filter(({ path }) => !isLead || path !== lead.handoff?.path);
  const showsMessage = !isLead && codon.handoffs.length === 0 && codon.finalMessage?.trim();
  return [
    ...(showsWork ? others.map((handoff) => handoffFold(view, handoff)) : []),
    ...(showsWork && showsMessage ? [messageFold(view, codon)] : []),
    ...(codon.tasks.size > 0 ? [taskFold(view, codon)] : []),
    ...(codon.sentinelNotes.length > 0 ? [sentinelFold(view, codon)] : []),
  ];
}

function handoffFold(view: View, handoff: HandoffAt): Fold {
  const file = view.files.get(handoff.blob);
  const size = file ? ` (${bytes(file.size)})` : "";
  return {
    weight: file?.text?.length ?? 0,
    summary: () => `${codeInSummary(view, handoff.path)} from ${codeInSummary(view, handoff.codonId)}${size}`,
    body: (maxBytes) => handoffBody(view, handoff, maxBytes),
  };
}

function messageFold(view: View, codon: CodonState): Fold {
  return {
    weight: codon.finalMessage?.length ?? 0,
    summary: () => `Final message of ${codeInSummary(view, codon.id)}`,
    body: (maxBytes) => messageBody(view, codon, maxBytes),
  };
}

export function messageBody(view: View, { finalMessage = "" }: CodonState, maxBytes: number): string {
  const { markdown, cut } = document(view, finalMessage, maxBytes - 20);
  return blocks(markdown, cut && "_Shortened._");
}

function taskFold(view: View, codon: CodonState): Fold {
  const tasks = [...codon.tasks.values()].map(({ id, title, status, attempts }) => () => {
    const notes = [...(status === "done" ? [] : [status]), ...(attempts > 1 ? [counted(attempts, "attempt")] : [])];
    const note = notes.length > 0 ? ` _(${notes.join(", ")})_` : "";
    return `- ${status === "done" ? "✅" : status === "failed" ? "❌" : "▫️"} ${code(view, id)} ${prose(view, title, 120)}${note}`;
  });

  return listFold(() => `${codeInSummary(view, codon.id)}: ${describeEffort(codon)[0]}`, tasks);
}

function resetFold(view: View, codons: CodonState[]): Fold {
  const resets = codons.flatMap(({ id, resets }) =>
    resets.map((reset) => () => `- ${code(view, id)}: ${describeReset(reset)}`),
  );
  return listFold(() => counted(resets.length, "context reset"), resets);
}

function sentinelFold(view: View, { id, sentinelNotes, sentinelNoteCount }: CodonState): Fold {
  const notes = sentinelNotes.map((note) => () => `- ${code(view, note.sentinelId)}: ${prose(view, note.text, 1000)}`);
  const kept = sentinelNoteCount > notes.length ? `, the last ${notes.length} here` : "";
  return listFold(() => `${counted(sentinelNoteCount, "sentinel note")} on ${codeInSummary(view, id)}${kept}`, notes);
}

function listFold(summary: () => string, items: (() => string)[]): Fold {
  return {
    weight: items.length * 100,
    summary,
    body(maxBytes) {
      const lines = linesWithin(items, maxBytes - 30, (item) => item());
      return blocks(lines.join("\n"), lines.length < items.length && `_${items.length - lines.length} more._`);
    },
  };
}
