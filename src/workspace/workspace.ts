import type { Emit, LoopContext } from "../engine/events.js";
import type { Codon } from "../hank/hank.js";
import type { Exit, Launch } from "./launch.js";
import type { Layout } from "./layout.js";

/** One codon in one iteration. */
export interface CodonRun {
  /** The runtime id: `edit`, or `edit#0` in a loop. */
  id: string;
  codon: Codon;
  loop?: LoopContext;
}

/** The files and processes of an execution. Nothing here follows a link that a rig or agent made. */
export interface Workspace {
  layout: Layout;
  isolation: "bubblewrap" | "none";
  launch: Launch;
  /** The allow-listed environment of this codon's rigs, checks and agent. It holds no model key. */
  environment(run: CodonRun): Record<string, string>;

  /** Empties `agentRoot`, the archive, its manifest and the outputs, then lays the inputs down. */
  reset(): Promise<void>;
  /** Replaces the data snapshot and `pull-request/`, and leaves everything else. */
  refreshInputs(): Promise<void>;

  /** Runs the codon's rig, emitting `rig.output`, `rig.setup.failed` and `info`. Returns the failure that stopped it. */
  runRig(run: CodonRun, options: CommandOptions): Promise<CommandFailure | undefined>;
  /** Runs a `beforeCopy` or `verify` command with `sh` in `agentRoot`. */
  runCommand(run: CodonRun, command: string, options: CommandOptions): Promise<CommandFailure | undefined>;

  /** The regular files in `agentRoot` that checkpoint-style patterns select, sorted. */
  select(patterns: string[]): Promise<string[]>;
  /** A regular file in `agentRoot`, or `undefined`. A file over `maxBytes` is a `UserError`. */
  readFile(path: string, maxBytes: number): Promise<Buffer | undefined>;
  /** Atomic. Keeps the mode of a file that is already there, and creates its parents. */
  writeFile(path: string, content: Uint8Array): Promise<void>;
  removeFiles(paths: string[]): Promise<void>;

  /** Copies into `layout.outputDir`, and returns the paths there. Repeating it with the same files changes nothing. */
  copyOutputs(patterns: string[]): Promise<Selection>;
  /** Moves files to the archive and records them in the manifest. Repeating it after a kill finishes the move. */
  archive(request: ArchiveRequest): Promise<Selection & { failed: { path: string; error: string }[] }>;

  /** Present under `--workspace repo`. */
  repo?: {
    /** The whole change against the base commit, as a binary-safe patch. */
    diff(): Promise<Buffer>;
    /** Makes the repository's files equal to the base commit plus this patch. */
    restore(patch: Buffer): Promise<void>;
    /** Applies the change to the user's work tree, all or nothing. Returns git's complaint if it does not apply. */
    applyToCheckout(): Promise<string | undefined>;
  };
}

export interface CommandOptions {
  emit: Emit;
  signal: AbortSignal;
}

export interface CommandFailure {
  /** Names the command or copy, and how it ended. */
  message: string;
  /** The end of what it printed. */
  outputTail: string;
  exit?: Exit;
}

export interface Selection {
  paths: string[];
  unmatchedPatterns: string[];
}

export interface ArchiveRequest {
  patterns: string[];
  /** The codon's runtime id, or the loop's id for its own archive. */
  owner: { kind: "codon"; id: string; loop?: LoopContext } | { kind: "loop"; id: string };
  checkpointSha: string;
}
