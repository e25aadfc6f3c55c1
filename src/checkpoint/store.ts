import type { Handoff, HankEvent } from "../events.js";
import type { Layout } from "../layout.js";
import type { Manifest } from "./history.js";
import type { CodonRecord, ExecutionState, Iterations, Lane } from "./state.js";

/** Kinds that save the files as a codon left them. */
export const WORK_KINDS = ["rig-setup", "task", "interim", "completed", "archive", "error", "skipped", "exit"] as const;
/** Kinds that keep their first parent's files and change only the state and the events. */
export const NOTE_KINDS = [
  "start",
  "run",
  "end",
  "approved",
  "answered",
  "skip",
  "noted",
  "rollback",
  "restart",
  /** Keeps the commits of a parallel loop's iteration, or of a matrix's shard, as its second parent. */
  "iteration",
  /** The store's own: it keeps another run's commits on the branch, as its second parent. */
  "merge",
] as const;

export type WorkKind = (typeof WORK_KINDS)[number];
export type NoteKind = (typeof NOTE_KINDS)[number];

export interface Checkpoint {
  sha: string;
  kind: WorkKind | NoteKind;
  codonId?: string;
  /** ISO 8601. */
  time: string;
  record?: CodonRecord;
  /** Paths in `agentRoot` that this step wrote and the commit lacks. A directory that stands for many ends in `/`. */
  leftOut: string[];
}

/** Content hashes by input path, such as `read_only_data_source/a.csv`. They name the file that voided a codon. */
export type InputHashes = Record<string, string>;

/** An execution's history: one git line that only moves forward. Calls are queued, and each is atomic. */
export interface Store {
  /** The live line, oldest first: the tip's first parents. Empty for a new execution. */
  readonly line: readonly Checkpoint[];
  readState(sha: string): Promise<ExecutionState>;
  readInputs(sha: string): Promise<InputHashes>;
  readManifest(sha: string): Promise<Manifest>;
  /** The lasting events of every run, abandoned lines included. */
  readEvents(sha?: string): Promise<HankEvent[]>;
  readIterations(sha: string): Promise<Iterations>;
  /** A finished iteration's commits, oldest first and with its base. */
  readLane(lane: Lane): Promise<Checkpoint[]>;
  /** A file by its path on the branch, such as `workspace/notes.md`. `content` is cut at `maxBytes`. */
  readFile(sha: string, path: string, maxBytes: number): Promise<{ content: Buffer; size: number } | undefined>;
  /** The files below a directory of the branch, such as `rigArchive`, relative to it. */
  listFiles(sha: string, dir: string): Promise<{ path: string; blob: string; size: number }[]>;
  /** The files that were on disk at a commit and are kept off the branch. */
  readWithheld(sha: string): Promise<Withheld[]>;
  /** What differs in `workspace/` between two commits, without deletions. */
  changedFiles(from: string, to: string): Promise<Handoff[]>;
  /** A readable diff of the work in each span, cut at `maxBytes`, or `undefined` where its commits are not here. */
  diffs(spans: readonly Span[], maxBytes: number): AsyncGenerator<string | undefined>;

  /** Queues an event for the next commit's `events.jsonl`. */
  append(event: HankEvent): void;
  /** Commits the workspace, archive, outputs and manifest as they are on disk. */
  save(request: SaveRequest): Promise<Saved>;
  /** Commits what the last save missed in the archive and the outputs by trusting `touched`, if anything. */
  saveStrays(codonId: string, title: string): Promise<Saved | undefined>;
  /** Commits only state and events. With `from`, the line goes on from that commit, and the old tip is the second parent. */
  note(request: NoteRequest): Promise<Checkpoint>;
  /** Goes on from an earlier commit, and brings back what was archived after it. It changes no file on disk. */
  rollBack(request: RollbackRequest): Promise<RolledBack>;
  /**
   * Makes the files on disk match a commit: the archive, outputs and manifest exactly, and in `agentRoot` whatever the
   * commit holds or `patterns` cover. Files that the commit withheld are left as they are. After a kill, repeat it.
   */
  checkOut(sha: string, patterns: string[][]): Promise<void>;

  /** Writes below `root` what differs in a directory of the branch between two commits, and deletes what went. */
  writeChanges(from: string, to: string, dir: string, root: string): Promise<Changes>;
  /** A line that goes on from the tip, over other directories. Its commits last only if a note `merges` them. */
  fork(layout: Layout): Store;
  /** The tip of a matrix shard's own branch, where it has commits that this one lacks. */
  fetchShard(shard: number): Promise<string | undefined>;

  /** Starts to push the tip in the background. Pushes are coalesced. */
  push(): void;
  /** Waits for pushes, and says whether the remote has the tip. Without a remote there is nothing to fail. */
  flush(): Promise<PushFault | undefined>;
  /** For a run that was cancelled: from now on, all waiting for the remote ends within a few seconds. */
  hurry(): void;
  /** Aborted, with a `PushFault` as the reason, once a newer run has taken the branch. */
  readonly superseded: AbortSignal;
  /** Writes a git bundle from which `restoreCommand` brings the remote branch up to date. */
  writeBundle(file: string): Promise<void>;
  close(): Promise<void>;
}

/** From one commit to another. */
export interface Span {
  from: string;
  to: string;
}

/** By path: git's id and mode for the new content, or `null` for a deletion. */
export type Changes = Map<string, string | null>;

export interface SaveRequest {
  kind: WorkKind;
  codonId: string;
  /** The rest of the subject: the codon's name, or the task. */
  title: string;
  /** The `checkpointedFiles` of each codon so far. A negation acts within its own list. */
  patterns: string[][];
  /** Paths to save whatever the patterns and ignore files say. */
  always: string[];
  /** Name as left out the unsaved files written at or after this reading of `fileClock`. */
  writtenSince?: number;
  /** Names them outright, for work that was done elsewhere. */
  leftOut?: string[];
  /** Called once the commit has its id and before the branch moves, for what must exist as soon as it counts. */
  beforeMove?(checkpoint: Checkpoint): void;
  /**
   * What changed in the archive and the outputs since the last save, as files or directories on the branch, such as
   * `rigArchive/revise-3`. With it, the cost of a save does not grow with them. Default: anything may have.
   */
  touched?: string[];
  /** The whole change under `--workspace repo`. Default: the parent's. */
  patch?: Buffer;
  /** The same change with nothing encoded. The patch is withheld if this holds a secret. */
  patchText?(): Promise<Buffer>;
  state: ExecutionState;
  record?: CodonRecord;
}

export interface Saved extends Checkpoint {
  /** What differs in `workspace/` from the parent, without deletions. */
  changed: Handoff[];
  /** Paths on the branch that this commit newly keeps off it. */
  withheld: Withheld[];
}

export interface Withheld {
  /** Its path on the branch, such as `workspace/.env`. */
  path: string;
  reason: "secret" | "size";
}

export interface NoteRequest {
  kind: NoteKind;
  codonId?: string;
  title: string;
  state: ExecutionState;
  /** Default: the first parent's. */
  inputs?: InputHashes;
  iterations?: Iterations;
  from?: string;
  merges?: string;
}

export interface RollbackRequest {
  /** A commit on the live line, from `resolveTarget`. */
  target: string;
  title: string;
  state: ExecutionState;
}

export interface RolledBack extends Checkpoint {
  /** Paths in `agentRoot` that came back from the archive. */
  restored: string[];
}

export interface PushFault {
  kind: "superseded" | "refused" | "unreachable";
  message: string;
  remedy: string;
}
