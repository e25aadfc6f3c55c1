import { bytes, counted, date, duration, money, percent, shortSha, someOf } from "../../format.js";
import { type CodonState, fullCost, shownStatus, writtenId } from "../codon-state.js";
import { concernsOf } from "../concerns.js";
import { awaitedHandoff, HANDOFF_LIMITS, type HandoffChange, handoffChanges, leadOf } from "../handoffs.js";
import type { RunState } from "../run-state.js";
import { type Step, savingOf, stepsOf } from "../steps.js";
import * as say from "../wording.js";
import type { Evidence } from "./evidence.js";
import { graphOf } from "./graph.js";
import { type Codon, type FileRef, REPORT_LIMITS, type Report } from "./model.js";

type Refer = (file: { path: string; blob: string; size?: number }) => FileRef;

export function buildReport(state: RunState, evidence: Evidence): Report {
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
  const axis = timeAxis(state, codons);
  const outcome = say.storedOutcomeOf(state);
  const listed = evidence.archive.slice(0, REPORT_LIMITS.archiveFilesListed);

  return {
    name: state.hank.name || "Hank",
    description: state.hank.description,
    outcome: {
      ...outcome,
      remedy: [outcome.remedy?.replace(/\.?$/, "."), say.nextCommandOf(state)].filter(Boolean).join(" "),
      codonId: state.end && "codonId" in state.end ? state.end.codonId : undefined,
    },
    rehearsal: state.rehearsal ? say.REHEARSAL : undefined,
    facts: present(
      `Run ${state.run}`,
      date(state.startedAt),
      state.commit && `commit ${shortSha(state.commit)}`,
      say.describeIsolation(state),
    ),
    figures: figuresOf(state, steps),
    history: present(
      ...state.steeredBefore.map(say.describeSteer),
      say.describeReuse(state),
      say.describeRedo(state),
      describeChanges(changes),
    ),
    concerns: concernsOf(state, evidence.files),
    lead: leadFor(state, refer),
    codons: codons.map((codon) => ({
      ...describeCodon(codon, state),
      ...placeCodon(codon, axis),
      node: nodeIndex.get(writtenId(codon)) ?? 0,
      handoffs: codon.handoffs.map((file) => ({ ...refer(file), change: changeOf.get(`${codon.id}\0${file.path}`) })),
      ...evidence.changes.get(codon.id),
      transcript: evidence.transcripts.get(codon.id) ?? [],
    })),
    nodes,
    span: axis.span,
    archive: { files: listed.map(refer), unlisted: evidence.archive.length - listed.length },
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

function describeChanges(changes: HandoffChange[]): string | undefined {
  if (changes.length === 0) return undefined;
  const paths = new Set(changes.filter(({ change }) => change !== "same").map(({ path }) => path));
  return `Handoffs that differ from the last run: ${someOf([...paths], 8) || "none"}.`;
}

function figuresOf(state: RunState, steps: Step[]): Report["figures"] {
  const codons = steps.flatMap((step) => step.codons);
  const unlisted = steps.reduce((sum, step) => sum + step.unlisted, 0);
  const saving = savingOf(state);
  const fullest = codons.toSorted((a, b) => (b.peakContextShare ?? 0) - (a.peakContextShare ?? 0))[0];
  const figures: Report["figures"] = [
    { label: "Codons", value: String(codons.length + unlisted), note: say.describeStatuses({ codons, unlisted }) },
    { label: "Time", value: duration(state.durationMs), note: "this run" },
    {
      label: "Cost",
      value: money(state.costUsd),
      note: state.rehearsal ? "rehearsal" : (say.describeTotal(state) ?? "this run"),
    },
  ];
  if (saving.codons > 0) {
    const value = saving.costUsd === 0 ? duration(saving.durationMs) : money(saving.costUsd);
    figures.push({ label: "Saved by reuse", value, note: counted(saving.codons, "codon") });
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

type Placed = Pick<Codon, "time" | "calls" | "resets">;

function describeCodon(
  codon: CodonState,
  state: RunState,
): Omit<Codon, keyof Placed | "node" | "handoffs" | "transcript"> {
  const { id, name, description, reused, durationMs, finalMessage, failure, peakContextShare } = codon;
  const hasBegun = codon.startedAt !== undefined;
  const facts: [string, string | false | undefined][] = [
    ["Model", codon.model],
    ["Item", codon.loop?.item],
    ["Time", hasBegun && duration(durationMs)],
    ["Cost", hasBegun && !state.rehearsal && money(fullCost(codon))],
    ["Peak context", peakContextShare !== undefined && percent(peakContextShare)],
    ["Effort", say.describeEffort(codon).join(", ")],
    ["Checkpoint", codon.checkpoint && shortSha(codon.checkpoint)],
    ["Reused from", reused && codon.endedAt !== undefined && `run ${codon.origin.run}, ${date(codon.endedAt)}`],
    ["Outputs", someOf(codon.outputs, 5)],
    ["Archived", codon.archived.length > 0 && counted(codon.archived.length, "file")],
  ];
  const warnings = codon.notices.map(({ message }) => message);
  return {
    id,
    name,
    description,
    status: shownStatus(codon),
    reused,
    facts: facts.flatMap(([label, value]): Codon["facts"] => (value ? [[label, value]] : [])),
    problems: [...present(say.describeFlaw(codon) ?? failure?.message, failure?.remedy), ...warnings],
    durationMs,
    tasks: [...codon.tasks.values()],
    notes: codon.sentinelNotes,
    finalMessage: finalMessage?.trim() ? { text: finalMessage } : undefined,
  };
}

interface Axis {
  span: number;
  now: number;
  /** By run: what to add to a time of that run. */
  shifts: Map<number, number>;
}

/** Reused codons may be days old, so each run's work is moved up to follow the last one's. */
function timeAxis(state: RunState, codons: CodonState[]): Axis {
  const runs = new Map<number, { start: number; end: number }>();
  for (const { origin, startedAt, endedAt, reused } of codons) {
    if (startedAt === undefined) continue;
    const end = Math.max(startedAt, endedAt ?? (reused ? startedAt : state.updatedAt));
    const known = runs.get(origin.run) ?? { start: startedAt, end };
    runs.set(origin.run, { start: Math.min(known.start, startedAt), end: Math.max(known.end, end) });
  }
  const axis: Axis = { span: 0, now: state.updatedAt, shifts: new Map() };
  for (const [run, { start, end }] of [...runs].sort(([a], [b]) => a - b)) {
    axis.shifts.set(run, axis.span - start);
    axis.span += end - start;
  }
  return axis;
}

function placeCodon(codon: CodonState, { shifts, now }: Axis): Placed {
  const { startedAt = 0, agentStartedAt = startedAt, endedAt = codon.reused ? startedAt : now } = codon;
  const shift = shifts.get(codon.origin.run) ?? 0;
  // A reset of an earlier run's task lies before the codon's latest start.
  const place = (at: number): number => Math.max(startedAt, Math.min(at, endedAt)) + shift;
  return {
    time:
      codon.startedAt === undefined
        ? undefined
        : { start: place(startedAt), agent: place(agentStartedAt), end: place(endedAt) },
    calls: [
      ...codon.calls.map(({ at, costUsd, contextTokens, contextShare }) => ({
        at: place(at),
        costUsd,
        tokens: contextTokens,
        share: contextShare,
      })),
      ...(codon.sentinelCostUsd === 0 ? [] : [{ at: place(endedAt), costUsd: codon.sentinelCostUsd }]),
    ],
    resets: codon.resets.map((reset) => ({
      at: place(reset.at),
      text: say.describeReset(reset),
      before: reset.tokensBefore,
      after: reset.tokensAfter,
    })),
  };
}
