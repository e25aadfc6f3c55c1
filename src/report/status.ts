import { counted, date, duration, money, shortSha } from "../base/format.js";
import { disarm, oneLine } from "../base/gate/log.js";
import type { CodonRecord } from "../hank/plan/codon-record.js";
import type { Checkpoint } from "../store/checkpoint/checkpoint.js";
import type { CodonState } from "./codon-state.js";
import { closing, codonLines, heading } from "./progress-lines.js";
import type { RunState } from "./run-state.js";
import { isLong, notableIn, noticesOf, type ShownStep, stepsOf } from "./steps.js";
import type { VerdictFacts } from "./verdict.js";
import { describeRedo, describeReset, describeStatuses } from "./wording.js";

const WARNINGS_LISTED = 20;
const MAX_ID_WIDTH = 32;

/** The text of `hank status`. */
export function renderStatus(state: RunState, facts: VerdictFacts = { isStored: true }): string {
  if (state.run === 0) return "No run has started here yet.\n";
  const steps = stepsOf(state);
  const idWidth = widthOf(steps.flatMap((step) => step.codons).map(({ id }) => id));
  const warnings = noticesOf(state).map(({ message }) => `warning: ${message}`);
  const blocks = [
    [
      ...heading(state).map(({ text }) => text),
      ...(state.phase ? [`Phase: ${state.phase}`] : []),
      ...[describeRedo(state) ?? []].flat(),
    ],
    steps.flatMap((step) => stepLines(step, state, idWidth)),
    [
      ...warnings.slice(0, WARNINGS_LISTED),
      ...(warnings.length > WARNINGS_LISTED ? [`and ${warnings.length - WARNINGS_LISTED} more`] : []),
    ],
    closing(state, facts).map(({ text }) => text),
  ];
  const text = blocks.flatMap((lines) => (lines.length > 0 ? [lines.join("\n")] : [])).join("\n\n");
  return `${disarm(text)}\n`;
}

function stepLines(step: ShownStep, state: RunState, idWidth: number): string[] {
  const linesOf = (codon: CodonState): string[] => [
    ...codonLines(codon, state, idWidth).map(({ text }) => text),
    ...[...codon.tasks.values()].map(({ id, status, title }) => `    task ${id} ${status}: ${oneLine(title, 100)}`),
    ...codon.resets.map((reset) => `    context ${describeReset(reset)}`),
    ...codon.sentinelNotes.slice(-3).map((note) => `    sentinel ${note.sentinelId}: ${oneLine(note.text, 200)}`),
  ];
  if (!step.loop || !isLong(step)) return step.codons.flatMap(linesOf);
  return [`⟳ ${step.loop.id.padEnd(idWidth)}  ${describeStatuses(step)}`, ...notableIn(step).flatMap(linesOf)];
}

export type ListedCheckpoint = Checkpoint & { task?: { id: string; title: string } };

/** The text of `hank checkpoints`: the live line, oldest first. */
export function renderCheckpoints(line: readonly ListedCheckpoint[]): string {
  if (line.length === 0) return "No checkpoints yet.\n";
  const targets = line.map(({ kind, codonId }) => (codonId ? `${oneLine(codonId)}:${kind}` : kind));
  const width = widthOf(targets);
  const rows = line.map(({ sha, time, record, task }, index) => {
    const at = Date.parse(time);
    const columns = [
      shortSha(sha),
      Number.isNaN(at) ? "" : date(at),
      targets[index]?.padEnd(width),
      record && describeRecord(record),
      task && oneLine(`task ${task.id}: ${task.title}`, 100),
    ];
    return columns.filter(Boolean).join("  ").trimEnd();
  });
  const hint = `${counted(line.length, "checkpoint")}. To go back to one: hank rollback ID, ID:KIND or COMMIT`;
  return `${disarm(rows.join("\n"))}\n\n${hint}\n`;
}

function describeRecord({ status, durationMs, costUsd }: CodonRecord): string {
  const cost = costUsd === null ? "cost unknown" : costUsd > 0 && money(costUsd);
  return [status, duration(durationMs), cost].filter(Boolean).join(", ");
}

function widthOf(names: string[]): number {
  return names.reduce((width, name) => Math.max(width, Math.min(name.length, MAX_ID_WIDTH)), 1);
}
