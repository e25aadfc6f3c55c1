import type { Handoff } from "../../base/events.js";
import { bytes, counted, date, duration, grouped, money, percent, shortSha, someOf } from "../../base/format.js";
import { type CodonState, fullCost, shownStatus, writtenId } from "../codon-state.js";
import { concernsOf } from "../concerns.js";
import { awaitedHandoff, HANDOFF_LIMITS, handoffChanges, leadOf } from "../handoffs.js";
import { describePost } from "../posts.js";
import { callCountsOf, describeCalls, describePaying, describeReplay, paidFrom } from "../replay.js";
import type { RunState } from "../run-state.js";
import { type ShownStep, savingOf, stepsOf } from "../steps.js";
import { type VerdictFacts, verdictOf } from "../verdict.js";
import * as say from "../wording.js";
import { placesInArchive } from "./archive.js";
import { type Evidence, earlierHandoff } from "./evidence.js";
import { graphOf } from "./graph.js";
import { type FileRef, type PageCodon, REPORT_LIMITS, type Report } from "./model.js";
import { placeCodon, type TimedCodon, timeAxis } from "./time-axis.js";
import { describeSilence } from "./transcripts.js";

type Refer = (file: { path: string; blob: string; size?: number }) => FileRef;

export function buildReport(state: RunState, evidence: Evidence, facts: VerdictFacts = {}): Report {
  const steps = stepsOf(state);
  const codons = steps.flatMap((step) => step.codons);
  const nodes = graphOf(state, codons, evidence.transcripts);
  const nodeIndex = new Map(nodes.map(({ id }, index) => [id, index]));
  const contentIndex = new Map([...evidence.files.keys()].map((blob, index) => [blob, index]));
  const refer: Refer = ({ path, blob, size }) => ({
    path,
    size: size ?? evidence.files.get(blob)?.size,
    content: contentIndex.get(blob),
  });
  const changes = handoffChanges(state);
  const changeOf = new Map(changes.map(({ codonId, path, change }) => [`${codonId}\0${path}`, change]));
  const referToHandoff = (codonId: string, file: Handoff): FileRef => {
    const change = changeOf.get(`${codonId}\0${file.path}`);
    const before = change === "changed" ? earlierHandoff(state, codonId, file.path) : undefined;
    const isText = (blob = ""): boolean => evidence.files.get(blob)?.text !== undefined;
    return {
      ...refer(file),
      change,
      before: before && [before.blob, file.blob].every(isText) ? refer(before).content : undefined,
    };
  };
  const placeInArchive = placesInArchive(steps);
  const axis = timeAxis(state, codons);
  const { tone, title, cause, remedy, isWhole } = verdictOf(state, { ...facts, files: evidence.files, isStored: true });
  const listed = evidence.archive.slice(0, REPORT_LIMITS.archiveFilesListed);

  return {
    name: state.hank.name || "Hank",
    description: state.hank.description,
    review: facts.review,
    posts: (facts.posts?.list ?? []).map((post) => ({ ...describePost(post, "Asked for"), url: post.url })),
    outcome: {
      ...{ tone, title, cause, isWhole },
      remedy: [remedy?.replace(/\.?$/, "."), say.nextCommandOf(state)].filter(Boolean).join(" "),
      codonId: state.end && "codonId" in state.end ? state.end.codonId : undefined,
    },
    rehearsal: state.rehearsal
      ? { name: state.replay ? "replay" : "rehearsal", text: say.describeRehearsal(state) }
      : undefined,
    facts: present(
      `Run ${state.run}`,
      date(state.startedAt),
      state.commit && `commit ${shortSha(state.commit)}`,
      state.hank.origin && `hank from ${say.describeOrigin(state)}`,
      ...say.describeParams(state, true),
      say.describeIsolation(state),
    ),
    figures: figuresOf(state, steps),
    history: present(
      ...state.steeredBefore.map(say.describeSteer),
      say.describeReuse(state),
      say.describeRedo(state),
      describeReplay(state),
      ...describePaying(state),
    ),
    changes: changes.length > 0 ? changes.filter(({ change }) => change !== "same") : undefined,
    concerns: concernsOf(state, evidence.files),
    lead: leadFor(state, refer),
    codons: codons.map((codon) => ({
      ...describeCodon(codon, state),
      ...placeCodon(codon, axis),
      node: nodeIndex.get(writtenId(codon)) ?? 0,
      handoffs: codon.handoffs.map((file) => referToHandoff(codon.id, file)),
      ...evidence.changes.get(codon.id),
      transcript: evidence.transcripts.get(codon.id) ?? [],
      silence: describeSilence(codon, evidence.transcripts.get(codon.id) ?? [], state.rehearsal && !state.replay),
    })),
    nodes,
    span: axis.span,
    archive: {
      files: listed.map((file) => ({ ...refer(file), ...placeInArchive(file.path) })),
      unlisted: evidence.archive.length - listed.length,
    },
    contents: [...evidence.files.values()].map(({ text, cut }) => ({ text, cut })),
    limits:
      `This page holds the first ${bytes(REPORT_LIMITS.fileBytes)} of each file and diff, and about ` +
      `${bytes(HANDOFF_LIMITS.bytesInAll)} of handoffs, ${bytes(REPORT_LIMITS.archiveBytes)} of archive, ` +
      `${bytes(REPORT_LIMITS.diffBytesInAll)} of diffs and ${bytes(REPORT_LIMITS.transcriptLengthInAll)} of transcripts.`,
  };
}

function present(...parts: (string | undefined)[]): string[] {
  return parts.flatMap((part) => part || []);
}

function figuresOf(state: RunState, steps: ShownStep[]): Report["figures"] {
  const codons = steps.flatMap((step) => step.codons);
  const unlisted = steps.reduce((sum, step) => sum + step.unlisted, 0);
  const saving = savingOf(state);
  const fullest = codons.toSorted((a, b) => (b.peakContextShare ?? 0) - (a.peakContextShare ?? 0))[0];
  const figures: Report["figures"] = [
    { label: "Codons", value: String(codons.length + unlisted), note: say.describeStatuses({ codons, unlisted }) },
    { label: "Time", value: duration(state.durationMs), note: "this run" },
    {
      label: state.costIsEstimate ? "Estimated cost" : "Cost",
      value: money(state.costUsd),
      note: state.rehearsal ? "nothing was spent" : (say.describeTotal(state) ?? "this run"),
    },
  ];
  if (saving.codons > 0) {
    const value = saving.costUsd === 0 ? duration(saving.durationMs) : money(saving.costUsd);
    figures.push({ label: "Saved by reuse", value, note: counted(saving.codons, "codon") });
  }
  const { paidCalls, replayedCalls, savedUsd } = callCountsOf(codons.filter(({ reused }) => !reused));
  if (replayedCalls > 0) {
    const note = `${grouped(replayedCalls)} replayed, ${grouped(paidCalls)} paid`;
    figures.push({ label: "Saved by replay", value: money(savedUsd), note });
  }
  const [dearest, next] = codons.filter(fullCost).sort((a, b) => (fullCost(b) ?? 0) - (fullCost(a) ?? 0));
  if (dearest && next) {
    const caveat = codons.some((codon) => fullCost(codon) === null) ? ", of those with a known cost" : "";
    figures.push({ label: "Dearest codon", value: money(fullCost(dearest)), note: dearest.id + caveat });
  }
  if (fullest?.peakContextShare)
    figures.push({ label: "Peak context", value: percent(fullest.peakContextShare), note: fullest.id });
  return figures;
}

function leadFor(state: RunState, refer: Refer): Report["lead"] {
  const awaited = awaitedHandoff(state);
  if (awaited) return { codonId: awaited.codonId, file: refer(awaited) };
  const lead = state.end?.status === "completed" ? leadOf(state) : undefined;
  if (lead?.handoff) return { codonId: lead.codon.id, file: refer(lead.handoff) };
  return lead?.codon.finalMessage?.trim()
    ? { codonId: lead.codon.id, message: { text: lead.codon.finalMessage } }
    : undefined;
}

function describeCodon(
  codon: CodonState,
  state: RunState,
): Omit<PageCodon, keyof TimedCodon | "node" | "handoffs" | "transcript"> {
  const { id, name, description, reused, durationMs, finalMessage, failure, peakContextShare } = codon;
  const { paidCalls, replayedCalls } = callCountsOf([codon]);
  const hasBegun = codon.startedAt !== undefined;
  const facts: [string, string | false | undefined][] = [
    ["Model", codon.model],
    ["Item", codon.loop?.item],
    ["Time", hasBegun && duration(durationMs)],
    ["Cost", hasBegun && !state.rehearsal && money(fullCost(codon))],
    [
      "Calls",
      !reused && paidCalls + replayedCalls > 0 && `${grouped(paidCalls)} paid, ${grouped(replayedCalls)} replayed`,
    ],
    ["Paid", paidFrom(codon)],
    ["Peak context", peakContextShare !== undefined && percent(peakContextShare)],
    [
      "Effort",
      say
        .describeEffort(codon)
        .filter((part) => part !== describeCalls(codon))
        .join(", "),
    ],
    ["Checkpoint", codon.checkpoint && shortSha(codon.checkpoint)],
    [
      "Reused from",
      reused &&
        codon.endedAt !== undefined &&
        `run ${codon.origin.run}${codon.source ? ` of ${codon.source}` : ""}, ${date(codon.endedAt)}`,
    ],
    ["Attached", someOf(codon.attached, 50)],
    ["Outputs", someOf(codon.outputs, 50)],
    ["Archived", codon.archived.length > 0 && counted(codon.archived.length, "file")],
  ];
  const warnings = codon.notices.map(({ message }) => message);
  return {
    id,
    name,
    description,
    status: shownStatus(codon),
    item: codon.loop?.item,
    reused,
    facts: facts.flatMap(([label, value]): PageCodon["facts"] => (value ? [[label, value]] : [])),
    problems: [...present(say.describeFlaw(codon) ?? failure?.message, failure?.remedy), ...warnings],
    durationMs,
    costUsd: hasBegun && !state.rehearsal ? fullCost(codon) : undefined,
    tasks: [...codon.tasks.values()],
    notes: codon.sentinelNotes.map((note) => ({ ...note })),
    notesLeftOut: codon.sentinelNoteCount - codon.sentinelNotes.length,
    finalMessage: finalMessage?.trim() ? { text: finalMessage } : undefined,
  };
}
