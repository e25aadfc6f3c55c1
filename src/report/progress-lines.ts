import type { HankEvent } from "../base/events.js";
import { clip, counted, date, duration, shortSha, someOf, subjectOfCall } from "../base/format.js";
import { describeFound } from "../github/review/finding.js";
import { type CodonState, shownStatus } from "./codon-state.js";
import { describeReplay, paidFrom } from "./replay.js";
import type { RunState } from "./run-state.js";
import { noticesOf, stepsOf } from "./steps.js";
import { type VerdictFacts, verdictOf } from "./verdict.js";
import * as say from "./wording.js";

/** Text for a terminal, not yet gated. A `passing` line tells of work under way: a live display need not keep it. */
export interface Line {
  text: string;
  tone?: "good" | "bad" | "warn" | "dim" | "strong";
  passing?: boolean;
}

export const MARKS = {
  completed: "✓",
  reused: "↺",
  truncated: "!",
  failed: "✗",
  cancelled: "■",
  skipped: "-",
  pending: "·",
  running: "▸",
};

const REUSED_LISTED = 12;
const OUTCOME_TONES = { good: "good", bad: "bad", running: "strong" } as Record<string, Line["tone"]>;

/** What to print for an event that `state` already includes. */
export function linesFor(event: HankEvent, state: RunState): Line[] {
  const about = (codonId: string, text: string, tone: Line["tone"] = "dim"): Line[] => [
    { text: `  ${codonId}: ${text}`, tone },
  ];
  switch (event.type) {
    case "run.started":
      return [...heading(state), { text: "" }, ...reuseLines(state)];
    case "phase.changed":
      return [{ text: `Phase: ${event.data.phase}`, tone: "strong" }];
    case "codon.preparing": {
      const { codonId, codonName, model, loop } = event.data;
      const facts = [codonName, loop?.item, !state.rehearsal && model].filter(Boolean).join(" · ");
      return [{ text: `${MARKS.running} ${codonId}  ${facts}`, passing: true }];
    }
    case "codon.completed":
    case "codon.reused": {
      const codon = state.codons.get(event.data.codonId);
      return codon ? codonLines(codon, state) : [];
    }
    case "codon.retrying": {
      const { codonId, failureReason, delayMs } = event.data;
      return about(codonId, `trying again in ${duration(delayMs)}: ${failureReason?.message ?? ""}`, "warn");
    }
    case "codon.extended":
      return about(event.data.codonId, `extension ${event.data.extensionNumber}`);
    case "task.started": {
      const { codonId, taskId, title, attempt } = event.data;
      const again = attempt > 1 ? ` (attempt ${attempt})` : "";
      return [{ text: `  ${codonId}: task ${taskId} started${again}: ${title}`, passing: true }];
    }
    case "task.ended": {
      const { codonId, taskId, title, status } = event.data;
      return about(codonId, `task ${taskId} ${status}: ${title}`, status === "failed" ? "bad" : "dim");
    }
    case "context.reset":
      return about(event.data.codonId, `context ${say.describeReset(event.data)}`);
    case "rig.setup.failed":
      return event.data.ignored ? about(event.data.codonId, "a rig step failed, which the hank allows", "warn") : [];
    case "archive.completed": {
      const { codonId, archivedPaths } = event.data;
      return archivedPaths.length > 0 ? about(codonId, `archived ${counted(archivedPaths.length, "file")}`) : [];
    }
    case "outputs.copied": {
      const { codonId, paths } = event.data;
      return paths.length > 0 ? about(codonId, `output ${someOf(paths, 5)}`) : [];
    }
    case "sentinel.output": {
      const note = state.codons.get(event.data.codonId)?.sentinelNotes.at(-1);
      return note ? about(event.data.codonId, `sentinel ${note.sentinelId}: ${note.text}`) : [];
    }
    case "sentinel.error":
      return about(event.data.codonId, `sentinel ${event.data.sentinelId} failed: ${event.data.message}`, "warn");
    case "info":
      return [{ text: event.data.message, tone: "dim" }];
    case "error":
      return event.data.fatal ? [] : [{ text: `warning: ${event.data.message}`, tone: "warn" }];
    default:
      return [];
  }
}

/** What a rig or an agent is doing just now. */
export function activityOf(event: HankEvent): { codonId: string; text: string } | undefined {
  if (event.type === "rig.output") return { codonId: event.data.codonId, text: event.data.line };
  if (event.type !== "assistant.action" || event.data.action !== "tool_use") return undefined;
  const { codonId, toolName = "tool", toolInput = {} } = event.data;
  return { codonId, text: `${toolName} ${subjectOfCall(toolInput)}` };
}

export function heading(state: RunState): Line[] {
  const { hank, run, commit, rehearsal } = state;
  const facts = [
    `run ${run}`,
    ...(commit ? [`commit ${shortSha(commit)}`] : []),
    ...(hank.origin ? [`from ${say.describeOrigin(state)}`] : []),
    say.describeIsolation(state),
  ];
  return [
    { text: `${hank.name} (${facts.join(", ")})`, tone: "strong" },
    ...say.describeParams(state).map((param) => ({ text: `  ${clip(param, 200)}` })),
    ...(rehearsal ? [{ text: say.describeRehearsal(state), tone: "warn" } as const] : []),
  ];
}

function reuseLines(state: RunState): Line[] {
  const reused = [...state.codons.values()];
  const listed: Line[] =
    reused.length > REUSED_LISTED
      ? [{ text: `${MARKS.reused} ${counted(reused.length, "codon")} reused`, tone: "dim" }]
      : reused.flatMap((codon) => codonLines(codon, state));
  const redo = say.describeRedo(state);
  return redo ? [...listed, { text: redo }] : listed;
}

export function codonLines(codon: CodonState, state: RunState, idWidth = 0): Line[] {
  const status = shownStatus(codon);
  const flaw = say.describeFlaw(codon);
  const tones = { completed: "good", failed: "bad", reused: "dim", pending: "dim" } as Record<string, Line["tone"]>;
  const when = codon.reused && codon.endedAt ? `from ${date(codon.endedAt)}` : "";
  const figures =
    codon.startedAt === undefined ? say.describeEffort(codon).join("  ") : say.describeFigures(codon, state.rehearsal);
  const columns = [codon.id.padEnd(idWidth), status.padEnd(idWidth && "completed".length), when || figures];
  return [
    { text: `${MARKS[status]} ${columns.join("  ")}`.trimEnd(), tone: tones[status] ?? "warn" },
    ...(paidFrom(codon) ? [{ text: `  ${codon.id}: paid ${paidFrom(codon)}`, tone: "dim" } as const] : []),
    ...(flaw ? [{ text: `  ${codon.id}: ${flaw}`, tone: "warn" } as const] : []),
  ];
}

export function closing(state: RunState, known?: VerdictFacts): Line[] {
  const { tone, title, outcome = title, cause, remedy, isWhole } = verdictOf(state, known);
  const found = known?.review ? `. Review: ${describeFound(known.review, !isWhole)}` : "";
  const warnings = noticesOf(state).length;
  const total = say.describeTotal(state);
  const facts = [
    say.describeProgress(stepsOf(state)),
    duration(state.durationMs),
    state.rehearsal
      ? `${state.replay ? "replay" : "rehearsal"}, nothing spent`
      : say.describeCost(state) + (total ? ` (${total})` : ""),
    ...(warnings > 0 ? [counted(warnings, "warning")] : []),
  ];
  const rest = [
    cause,
    remedy && `To mend it: ${remedy}`,
    say.describeReuse(state),
    describeReplay(state),
    tone !== "running" && say.nextCommandOf(state),
  ];
  return [
    { text: `${outcome}: ${facts.join(", ")}${found}`, tone: OUTCOME_TONES[tone] ?? "warn" },
    ...rest.flatMap((text) => (text ? [{ text }] : [])),
  ];
}
