// What report.html holds, as JSON. The browser code imports this file, so it imports only types.
import type { Review } from "../../github/review/finding.js";

export const REPORT_LIMITS = {
  /** Handoffs and archived files. */
  fileBytes: 256 * 1024,
  archiveFilesRead: 2000,
  archiveFilesListed: 20_000,
  archiveBytes: 8 * 2 ** 20,
  /** Handoffs as the last run left them. */
  earlierBytes: 4 * 2 ** 20,
  diffBytes: 256 * 1024,
  diffBytesInAll: 6 * 2 ** 20,
  diffs: 1000,
  entryLength: 4000,
  promptLength: 100_000,
  transcriptLength: 400_000,
  transcriptLengthInAll: 8 * 2 ** 20,
};

export interface Report {
  name: string;
  description?: string;
  outcome: { tone: string; title: string; cause?: string; remedy?: string; codonId?: string; isWhole: boolean };
  /** In a rehearsal or a replay: which it is, and the sentence that says so. */
  rehearsal?: { name: string; text: string };
  /** Run, date, commit and isolation. */
  facts: string[];
  figures: { label: string; value: string; note?: string }[];
  /** Steering and reuse. */
  history: string[];
  /** The handoffs that differ from the last run's. Absent unless a codon ran again. */
  changes?: { codonId: string; path: string; change: string }[];
  concerns: { kind: string; text: string; codonId?: string; path?: string }[];
  /** Absent unless the hank reports findings. */
  review?: Review;
  /** Labels and issues, and what became of each. */
  posts: { words: string; name: string; url?: string }[];
  lead?: { codonId: string; file?: FileRef; message?: Prose };
  codons: PageCodon[];
  /** The codons as the hank writes them, so a loop's once. */
  nodes: GraphNode[];
  /** The length of the time axis, in milliseconds. Waits between runs are cut out of it. */
  span: number;
  archive: { files: ArchivedFile[]; unlisted: number };
  contents: Content[];
  limits: string;
}

export interface FileRef {
  path: string;
  size?: number;
  /** An index into `contents`; absent if the file was not read. */
  content?: number;
  change?: string;
  /** An index into `contents`: a changed handoff as the last run left it. */
  before?: number;
}

export interface ArchivedFile extends FileRef {
  codonId?: string;
  /** In a loop. `of` is the same for the file of this name in every iteration. */
  version?: { of: string; label: string; isIndependent: boolean };
}

/** Markdown, with the HTML that the output gate made of it. */
export interface Prose {
  text: string;
  html?: string;
}

/** A binary file has no `text`. */
export interface Content extends Partial<Prose> {
  cut: boolean;
}

export interface PageCodon {
  id: string;
  name: string;
  description?: string;
  status: string;
  /** In an `each` loop. */
  item?: string;
  /** An index into `nodes`. */
  node: number;
  reused: boolean;
  facts: [label: string, value: string][];
  /** Why it failed or was cut short, and its warnings. */
  problems: string[];
  /** Places on the time axis. */
  time?: { start: number; agent: number; end: number };
  durationMs: number;
  /** Absent in a rehearsal and before it begins; null when unknown. */
  costUsd?: number | null;
  calls: {
    at: number;
    costUsd: number | null;
    tokens?: number;
    share?: number;
    isReplayed?: boolean;
    paidBecause?: string;
  }[];
  resets: { at: number; text: string; before?: number; after?: number }[];
  tasks: { id: string; title: string; status: string; attempts: number }[];
  notes: (Prose & { sentinelId: string })[];
  notesLeftOut: number;
  finalMessage?: Prose;
  handoffs: FileRef[];
  /** Absent where it is not known, and empty where nothing changed. */
  diff?: Content;
  /** Under `--workspace repo`, where this codon added to it: the whole change so far. */
  patch?: Content;
  transcript: TranscriptEntry[];
  /** Why the transcript has nothing from the agent. */
  silence?: string;
}

export interface TranscriptEntry extends Prose {
  kind: "prompt" | "message" | "thinking" | "tool" | "rig" | "gap" | "paid";
  title?: string;
  subject?: string;
  result?: string;
  isError?: boolean;
  /** On a gap that hides prompts: what the list of prompts says in their place. */
  forPrompts?: string;
}

export interface GraphNode {
  id: string;
  loopId?: string;
  /** Whether it goes on with the conversation of the node before it. */
  continues: boolean;
  writes: string[];
  /** `from` is an index into `nodes`. */
  reads: { from: number; paths: string[] }[];
}
