import type { HankEvent } from "../base/events.js";
import { clip, duration, money, percent } from "../base/format.js";
import { disarm, oneLine } from "../base/gate/log.js";
import type { Secrets } from "../base/gate/secrets.js";
import type { Environment, Output } from "../base/host.js";
import { activityOf, closing, type Line, linesFor } from "./progress-lines.js";
import type { RunState } from "./run-state.js";
import type { VerdictFacts } from "./verdict.js";

export interface Progress {
  /** Prints an event, after the caller has applied it to the state. */
  show(event: HankEvent): void;
  /** Prints the closing summary, if a run was shown. The findings are read only after its last event. */
  conclude(facts: VerdictFacts): void;
  /** Prints a message without disturbing the live display. */
  say(text: string): void;
  close(): void;
}

interface Screen {
  print(lines: Line[]): void;
  activity(codonId: string, text: string): void;
  started(codonId: string): void;
  close(): void;
}

const MAX_LINE_LENGTH = 4000;
const ACTIVITY_LINES_PER_CODON = 500;
const LIVE_ROWS = 8;
const FRAME_MS = 100;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const COLOURS = { good: 32, bad: 31, warn: 33, dim: 2, strong: 1 };

/** Live in a terminal, and plain lines anywhere else. */
export function createProgress(
  output: Output,
  state: RunState,
  { secrets: { redact }, env }: { secrets: Secrets; env: Environment },
): Progress {
  const isLive = output.isTTY && env.TERM !== "dumb" && !env.CI;
  const screen = isLive ? liveScreen(output, state, !env.NO_COLOR) : plainScreen(output);
  const print = (lines: Line[]): void =>
    screen.print(lines.map((line) => ({ ...line, text: disarm(clip(redact(line.text), MAX_LINE_LENGTH)) })));
  let hasStarted = false;

  return {
    show(event) {
      hasStarted ||= event.type === "run.started";
      const activity = activityOf(event);
      if (activity) screen.activity(activity.codonId, redact(activity.text));
      if (event.type === "codon.preparing") screen.started(event.data.codonId);
      const lines = linesFor(event, state);
      if (lines.length > 0) print(lines);
    },
    conclude(facts) {
      if (hasStarted) print([{ text: "" }, ...closing(state, facts)]);
    },
    say: (text) => print([{ text }]),
    close: () => screen.close(),
  };
}

function plainScreen(output: Output): Screen {
  const shown = new Map<string, number>();
  const print = (lines: Line[]): void => void output.write(lines.map(({ text }) => `${text}\n`).join(""));
  return {
    print,
    activity(codonId, text) {
      const count = shown.get(codonId) ?? 0;
      if (count > ACTIVITY_LINES_PER_CODON) return;
      shown.set(codonId, count + 1);
      const line = count < ACTIVITY_LINES_PER_CODON ? clip(text, 500) : "(further output is left out of this log)";
      print([{ text: disarm(`  ${codonId} | ${line.replace(/[\r\n]+/g, " ")}`) }]);
    },
    started: (codonId) => shown.delete(codonId),
    close: () => shown.clear(),
  };
}

/** Finished lines scroll away above one row for each codon at work, which is drawn again and again. */
function liveScreen(output: Output, state: RunState, inColour: boolean): Screen {
  const working = new Map<string, string>();
  let rowsDrawn = 0;
  let frame = 0;
  const paint = ({ text, tone }: Line): string => (inColour && tone ? `\x1b[${COLOURS[tone]}m${text}\x1b[0m` : text);

  function row(codonId: string, activity: string): string {
    const codon = state.codons.get(codonId);
    const task = [...(codon?.tasks.values() ?? [])].find(({ status }) => status === "running");
    const share = codon?.calls.findLast((call) => call.contextShare !== undefined)?.contextShare;
    const facts = [
      duration(Math.max(0, Date.now() - (codon?.startedAt ?? 0))),
      codon?.costUsd ? money(codon.costUsd) : "",
      share === undefined ? "" : `context ${percent(share)}`,
      task ? `task ${task.id}` : "",
      oneLine(activity, 200),
    ];
    const details = paint({ text: disarm(facts.filter(Boolean).join("  ")), tone: "dim" });
    return `${SPINNER[frame % SPINNER.length]} ${oneLine(codonId)}  ${details}`;
  }

  function draw(lines: Line[] = []): void {
    for (const id of working.keys()) if (state.codons.get(id)?.status !== "running") working.delete(id);
    const rows = [...working].slice(0, LIVE_ROWS).map(([id, activity]) => row(id, activity));
    if (working.size > LIVE_ROWS) rows.push(`  and ${working.size - LIVE_ROWS} more`);
    const erase = rowsDrawn > 0 ? `\x1b[${rowsDrawn}F\x1b[J` : "";
    const kept = lines.map((line) => (line.passing ? "" : `${paint(line)}\n`)).join("");
    // With wrapping off, each row takes one line however wide its characters are, so it can be erased.
    const live = rows.length > 0 ? `\x1b[?7l${rows.join("\n")}\n\x1b[?7h` : "";
    rowsDrawn = rows.length;
    if (erase || kept || live) output.write(erase + kept + live);
  }

  const timer = setInterval(() => {
    frame++;
    draw();
  }, FRAME_MS).unref();

  return {
    print: draw,
    activity: (codonId, text) => working.set(codonId, clip(text, 500)),
    started: (codonId) => working.set(codonId, ""),
    close() {
      clearInterval(timer);
      working.clear();
      draw();
    },
  };
}
