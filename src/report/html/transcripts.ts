import { open } from "node:fs/promises";
import { EVENTS, type HankEvent } from "../../base/events.js";
import { clip, counted, someOf, subjectOfCall } from "../../base/format.js";
import type { Secrets } from "../../base/gate/secrets.js";
import { parseObject } from "../../base/json.js";
import { linesOf } from "../../base/lines.js";
import { codeOf } from "../../base/user-error.js";
import type { CodonState } from "../codon-state.js";
import { REPORT_LIMITS, type TranscriptEntry } from "./model.js";

const EVENTS_READ = [
  "run.started",
  "rig.output",
  "task.started",
  "task.ended",
  "codon.retrying",
  "codon.extended",
  "token.usage",
  "codon.prompted",
  "context.reset",
  "tool.result",
  "assistant.action",
] as const;
type JournalEvent = Extract<HankEvent, { type: (typeof EVENTS_READ)[number] }>;
type CodonEvent = Exclude<JournalEvent, { type: "run.started" }>;

/** Redacts a text, and then cuts it to length. */
type Fit = (text: string, length?: number, cut?: typeof clip) => string;

const UNANSWERED_CALLS_KEPT = 10;
const FOLLOW_UP = "Follow-up";

/** Past its room, a transcript keeps its first half and a moving last half: how it ended matters most. */
interface KeptTranscript {
  head: TranscriptEntry[];
  tail: TranscriptEntry[];
  headLength: number;
  tailLength: number;
  dropped: number;
  droppedPrompts: string[];
  /** What the next prompt is called, and any that come after it. */
  titles: [next: string, later: string];
  /** The ids of the tasks that it has begun. */
  tasks: Set<string>;
  calls: Map<string, TranscriptEntry>;
}

/** By runtime id. The journal has transcripts only for the codons that ran on this machine. */
export async function readTranscripts(
  journalFile: string,
  codons: CodonState[],
  secrets: Secrets,
): Promise<Map<string, TranscriptEntry[]>> {
  const begun = codons.filter((codon) => codon.startedAt !== undefined);
  const room = Math.min(REPORT_LIMITS.transcriptLength, REPORT_LIMITS.transcriptLengthInAll / begun.length);
  const fit: Fit = (text, length = REPORT_LIMITS.entryLength, cut = clip) =>
    cut(secrets.redact(text), Math.min(length, room / 4));
  const ids = new Map(begun.map(({ id, origin }) => [`${origin.run}:${origin.codonId}`, id]));
  const transcripts = new Map<string, KeptTranscript>();

  let run = 0;
  for await (const event of eventsIn(journalFile)) {
    if (event.type === "run.started") {
      run = event.data.run;
      continue;
    }
    const id = ids.get(`${run}:${event.data.codonId}`);
    if (id === undefined || (event.type === "token.usage" && event.data.paidBecause === undefined)) continue;
    const transcript = transcripts.get(id) ?? emptyTranscript();
    transcripts.set(id, transcript);
    const entry = entryFor(event, transcript, fit);
    if (entry?.kind === "paid") markAnswer(transcript, entry);
    else if (entry) append(transcript, entry, room);
  }
  return new Map(
    begun.flatMap((codon) => {
      const transcript = transcripts.get(codon.id);
      return transcript ? [[codon.id, [...earlierTasks(codon, transcript), ...entriesOf(transcript)]]] : [];
    }),
  );
}

/** A transcript is one run's, but a codon's tasks may be spread over several. */
function earlierTasks({ tasks }: CodonState, transcript: KeptTranscript): TranscriptEntry[] {
  const ids = [...tasks.values()]
    .filter(({ id, status }) => status === "done" && !transcript.tasks.has(id))
    .map(({ id }) => id);
  const text = `${counted(ids.length, "task")} from an earlier run left out: ${someOf(ids, 10)}`;
  return ids.length > 0 ? [{ kind: "gap", text, forPrompts: text }] : [];
}

/** Why a transcript has nothing from the agent, if it has not. */
export function describeSilence(codon: CodonState, entries: TranscriptEntry[], rehearsal: boolean): string | undefined {
  const { status, startedAt, agentStartedAt, reused, calls, finalMessage } = codon;
  if (entries.some(({ kind }) => kind === "message" || kind === "thinking" || kind === "tool")) return undefined;
  const because = (reason: string): string => `No transcript: ${reason}.`;
  const elsewhere = because("the branch holds none, so only the machine that ran the agent has it");
  if (finalMessage?.trim()) return elsewhere;
  if (codon.noAgent) return because(codon.noAgent === "script" ? "this is a script step" : 'its "if" started no agent');
  if (status === "skipped" && calls.length === 0) return because("this codon was skipped");
  if (startedAt === undefined && !reused) return because("this codon has not run");
  if (agentStartedAt === undefined && status !== "completed" && !reused) return because("its agent was not started");
  if (rehearsal) return because("no rehearsal script printed anything");
  return calls.length === 0 && status !== "completed" && agentStartedAt !== undefined
    ? because("no call to the model was answered")
    : elsewhere;
}

async function* eventsIn(file: string): AsyncGenerator<JournalEvent> {
  const handle = await open(file).catch((error) => {
    if (codeOf(error) !== "ENOENT") throw error;
  });
  for await (const line of handle ? linesOf(handle.createReadStream()) : []) {
    // A kill can tear the journal's last line.
    const event = parseObject(line);
    const type = EVENTS_READ.find((known) => known === event?.type);
    const data = type && EVENTS[type].safeParse(event?.data).data;
    if (data) yield { ...event, data } as JournalEvent;
  }
}

function emptyTranscript(): KeptTranscript {
  const empty = { head: [], tail: [], headLength: 0, tailLength: 0, dropped: 0, droppedPrompts: [] };
  return { ...empty, titles: ["Prompt", FOLLOW_UP], tasks: new Set(), calls: new Map() };
}

/** The entry that an event completes. A tool call waits in `calls` for its result. */
function entryFor({ type, data }: CodonEvent, transcript: KeptTranscript, fit: Fit): TranscriptEntry | undefined {
  const { calls, titles } = transcript;
  const nameNext = (next: string, later = FOLLOW_UP): undefined => void titles.splice(0, 2, next, later);
  if (type === "rig.output") return { kind: "rig", text: fit(data.line) };
  if (type === "codon.prompted") {
    const title = data.role === "system" ? "System prompt" : titles[0];
    if (data.role === "user") titles[0] = titles[1];
    return { kind: "prompt", title, text: fit(data.text, REPORT_LIMITS.promptLength, withoutMiddle) };
  }
  if (type === "codon.retrying") return nameNext(`Prompt (attempt ${data.attempt + 1})`);
  if (type === "codon.extended") return nameNext(`Extension ${data.extensionNumber}`);
  if (type === "task.ended") return nameNext(FOLLOW_UP);
  if (type === "token.usage") return { kind: "paid", text: fit(`Paid from here, ${data.paidBecause}`) };
  if (type === "task.started") {
    const task = fit(`Task ${data.taskId}: ${data.title}`, 300);
    const text = data.attempt > 1 ? `${task} (attempt ${data.attempt})` : task;
    transcript.tasks.add(data.taskId);
    nameNext(text, `${task} (continued)`);
    return { kind: "gap", text };
  }
  if (type === "context.reset")
    return { kind: "gap", text: `Context ${data.kind === "clear" ? "cleared" : "compacted"}` };
  if (type === "tool.result") {
    const call = calls.get(data.toolUseId);
    calls.delete(data.toolUseId);
    return { kind: "tool", text: "", ...call, result: fit(data.result), isError: data.isError };
  }
  if (data.action !== "tool_use") return { kind: data.action, text: fit(data.content) };

  const input = data.toolInput ?? {};
  const fields = Object.entries(input).map(
    ([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );
  const subject = clip(fit(subjectOfCall(input)), 300);
  const call: TranscriptEntry = { kind: "tool", title: data.toolName, subject, text: fit(fields.join("\n")) };
  if (data.toolUseId === undefined) return call;
  calls.set(data.toolUseId, call);
  return undefined;
}

/** A prompt's end is what tells it from the others: its task, or the complaint that it brings. */
function withoutMiddle(text: string, length: number): string {
  if (text.length <= length) return text;
  const half = Math.floor(length / 2);
  const end = text.slice(-half).replace(/^[\udc00-\udfff]/, "");
  return `${clip(text, half + 1)}\n\n[${counted(text.length - 2 * half, "character")} left out]\n\n…${end}`;
}

/** A call is counted once its answer is over, by when the agent may have passed on the answer's words. */
function markAnswer({ head, tail }: KeptTranscript, mark: TranscriptEntry): void {
  const entries = tail.length > 0 ? tail : head;
  entries.splice(entries.findLastIndex(({ kind }) => kind !== "message" && kind !== "thinking") + 1, 0, mark);
}

function append(transcript: KeptTranscript, entry: TranscriptEntry, room: number): void {
  const lengthOf = ({ text, title = "", subject = "", result = "" }: TranscriptEntry): number =>
    text.length + title.length + subject.length + result.length + 40;
  if (transcript.headLength < room / 2) {
    transcript.head.push(entry);
    transcript.headLength += lengthOf(entry);
    return;
  }
  transcript.tail.push(entry);
  transcript.tailLength += lengthOf(entry);
  while (transcript.tailLength > room / 2 && transcript.tail.length > 1) {
    const oldest = transcript.tail.shift() ?? entry;
    transcript.tailLength -= lengthOf(oldest);
    if (oldest.kind === "prompt") transcript.droppedPrompts.push(oldest.title ?? "");
    transcript.dropped++;
  }
}

/** Calls that never got a result come last, and a rig's lines become one entry. */
function entriesOf({ head, tail, dropped, droppedPrompts, calls }: KeptTranscript): TranscriptEntry[] {
  const gap = (count: number, noun: string, forPrompts?: string): TranscriptEntry[] =>
    count > 0 ? [{ kind: "gap", text: `${counted(count, noun)} left out`, forPrompts }] : [];
  const unanswered = [...calls.values()].slice(-UNANSWERED_CALLS_KEPT);
  const entries: TranscriptEntry[] = [];
  for (const entry of [
    ...head,
    ...gap(dropped, "step", describeDropped(droppedPrompts)),
    ...tail,
    ...gap(calls.size - unanswered.length, "unfinished call"),
    ...unanswered,
  ]) {
    const last = entries.at(-1);
    if (entry.kind === "rig" && last?.kind === "rig") last.text += `\n${entry.text}`;
    else entries.push(entry);
  }
  return entries;
}

function describeDropped(titles: string[]): string | undefined {
  if (titles.length === 0) return undefined;
  const which = titles.length > 1 ? `from “${titles[0]}” to “${titles.at(-1)}”` : `“${titles[0]}”`;
  return `${counted(titles.length, "prompt")} left out at the report's size limit, ${which}`;
}
