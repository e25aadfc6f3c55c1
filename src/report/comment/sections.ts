import { counted, duration, shortSha, someOf } from "../../base/format.js";
import type { Concern } from "../concerns.js";
import { type HandoffChange, handoffChanges } from "../handoffs.js";
import { describePaying, describeReplay } from "../replay.js";
import type { ShownStep } from "../steps.js";
import { verdictOf } from "../verdict.js";
import * as say from "../wording.js";
import { blocks, code, linesWithin, link, prose, text, verbatim } from "./markup.js";
import type { View } from "./view.js";

const ICONS = { good: "✅", mixed: "⚠️", bad: "❌", waiting: "✋", paused: "⏸️", stopped: "⏹️", running: "⏳" };
const CONCERNS_LISTED = 15;
const CONCERN_BYTES = 7000;
const CAUSE_BYTES = 3000;
const CHANGES_LISTED = 8;

export function headline(view: View): string {
  const { tone, title } = verdictOf(view.state, view);
  const rehearsal = view.state.rehearsal ? ` (${view.state.replay ? "replay" : "rehearsal"})` : "";
  return `## ${ICONS[tone]} ${text(view, view.state.hank.name || "Hank", 100)}${rehearsal}: ${text(view, title, 200)}`;
}

/** The one line under the headline. */
export function facts(view: View, steps: ShownStep[], concerns: number): string {
  const { state } = view;
  const parts = [
    commitLink(view),
    originLink(view),
    say.describeProgress(steps),
    duration(state.durationMs),
    !state.rehearsal && text(view, say.describeCost(state)),
    ...say.describeParams(state).map((param) => code(view, param)),
    state.phase && state.end?.status !== "completed" && `phase ${code(view, state.phase)}`,
    concerns > 0 && `**${counted(concerns, "note")} to look at below**`,
  ];
  return blocks(parts.filter(Boolean).join(" · "), state.rehearsal && `> 🎭 ${say.describeRehearsal(state)}`);
}

export function commitLink({ state: { commit }, links }: View): string | undefined {
  return commit && `Commit ${link(`\`${shortSha(commit)}\``, links.commit?.(commit))}`;
}

function originLink(view: View): string | undefined {
  const [{ origin }, words] = [view.state.hank, say.describeOrigin(view.state)];
  if (!origin || !words) return undefined;
  const page = /^https:\/\/[\w./:-]+$/.test(origin.repository)
    ? `${origin.repository}/commit/${origin.commit}`
    : undefined;
  return `Hank from ${link(text(view, words), page)}`;
}

/** Why the run stopped, and what a person does next. */
export function nextStep(view: View): string {
  const { status, reason, tone, cause, remedy } = verdictOf(view.state, view);
  const typed = (words: string): string => code(view, `${view.command} ${words}`);
  const wait = say.waitOf(view.state);
  if (wait && !view.command) return "";
  if (wait) {
    const orElse = `To have it reworked instead, comment ${typed("revise TEXT")}.`;
    const step =
      wait.reason === "approval"
        ? `${typed("approve")} to go on. ${orElse}`
        : `${typed("answer TEXT")}, and ${code(view, wait.codonId)} runs again with your answer.`;
    return `**Next step:** someone with write access comments ${step}`;
  }
  if (tone === "running") return cause ? `${text(view, cause)}.` : "";
  if (status === "completed") return view.delivery ?? "";
  if (reason === "superseded") return text(view, [cause, remedy].filter(Boolean).join("; "), 800);
  const mend = remedy ? `${prose(view, remedy, 800).replace(/\.$/, "")}. Then re-run` : "re-run";
  const kept = view.links.checkpoint ? " Finished codons are kept." : "";
  const retry = view.command && !view.isDeaf ? `, or comment ${typed("retry")}` : "";
  return blocks(view.delivery, cause && causeOf(view, cause), `**Next step:** ${mend} the job${retry}.${kept}`);
}

/** A cause of several lines ends with a program's output. */
function causeOf(view: View, cause: string): string {
  const [first = "", ...output] = view.secrets.redact(cause).trim().split("\n");
  const tail = output.slice(-20).join("\n");
  return blocks(`**Cause:** ${prose(view, first, 800)}`, tail && verbatim(view, tail, CAUSE_BYTES).markdown);
}

export function concernList(view: View, concerns: Concern[]): string {
  if (concerns.length === 0) return "";
  // However many doubts the agents have, they do not crowd out a warning of ours.
  const ours = concerns.filter(({ kind }) => kind !== "uncertain");
  const doubts = concerns.filter(({ kind }) => kind === "uncertain");
  const lines = [ours, doubts].flatMap((group) =>
    linesWithin(group.slice(0, CONCERNS_LISTED), CONCERN_BYTES, (concern) => concernLine(view, concern)),
  );
  const left = concerns.length - lines.length;
  return blocks("### Needs a look", lines.join("\n"), left > 0 && `_${left} more in \`report.html\`._`);
}

function concernLine(view: View, { kind, text: message, codonId, path }: Concern): string {
  const said = prose(view, message, 700);
  if (kind === "uncertain") return `- ❓ **Uncertain:** ${said} (${code(view, path ?? "")})`;
  const names = codonId === undefined || (kind === "warning" && message.includes(codonId));
  return `- ⚠️ ${names ? "" : `${code(view, codonId)}: `}${said}`;
}

/** What this run owes to earlier ones, and what it did differently. */
export function history(view: View): string {
  const { state } = view;
  const sentences = [
    ...state.steeredBefore.slice(-3).map(say.describeSteer),
    say.describeReuse(state),
    say.describeRedo(state),
    describeReplay(state),
  ];
  const told = sentences.flatMap((sentence) => (sentence ? [text(view, sentence, 400)] : [])).join(" ");
  const paying = describePaying(state).map((sentence) => prose(view, sentence, 500));
  return blocks([told, ...paying].join(" ").trim(), changeList(view, handoffChanges(state)));
}

function changeList(view: View, changes: HandoffChange[]): string {
  if (changes.length === 0) return "";
  const named = (kind: HandoffChange["change"]): string[] => {
    const paths = [...new Set(changes.filter(({ change }) => change === kind).map(({ path }) => path))];
    const spans = paths.map((path, index) => (index < CHANGES_LISTED ? code(view, path) : ""));
    return paths.length > 0 ? [`${kind} ${someOf(spans, CHANGES_LISTED)}`] : [];
  };
  const same = changes.filter(({ change }) => change === "same").length;
  if (same === changes.length) return "**No handoff changed since the last run.**";
  const parts = [
    ...named("changed"),
    ...named("new"),
    ...named("gone"),
    ...(same > 0 ? [`${same} came out the same`] : []),
  ];
  return `**Handoffs since the last run:** ${parts.join("; ")}.`;
}

export function footer(view: View): string {
  const { state, links } = view;
  const total = say.describeTotal(state);
  const parts = [
    links.artifact && link("Report and files", links.artifact),
    links.checkpoint && state.checkpoint && link("Latest checkpoint", links.checkpoint(state.checkpoint)),
    links.run && link("Log", links.run),
    state.run > 0 && `Run ${state.run}, ${say.describeIsolation(state)}`,
    total && text(view, total),
  ];
  return parts.filter(Boolean).join(" · ");
}
