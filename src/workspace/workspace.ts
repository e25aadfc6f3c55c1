import type { InputHashes } from "../checkpoint/store.js";
import type { Emit, LoopContext } from "../events.js";
import type { CodonRun } from "../hank/codon-run.js";
import type { Layout } from "../layout.js";
import type { Exit, Launch } from "../sandbox/launch.js";

/** The files and processes of an execution. Nothing here follows a link that a rig or agent made. */
export interface Workspace {
  layout: Layout;
  isolation: "bubblewrap" | "none";
  /** Why `auto` reached no isolation, and what would mend it. */
  isolationGap?: string;
  /** Names in `--pass-env` that are never passed, such as `GITHUB_TOKEN`. */
  refusedVariables: string[];
  launch: Launch;
  /** The allow-listed environment of this codon's rigs, checks and agent. It holds no model key. */
  environment(run: CodonRun): Record<string, string>;

  /** Gives the inputs' hashes, and meanwhile makes the copy that the next `reset` or `refreshInputs` lays down. */
  stageInputs(): Promise<InputHashes>;
  /** Empties `agentRoot`, the archive, its manifest, the outputs and HOME, then lays the inputs down. */
  reset(): Promise<void>;
  /** Replaces the data snapshot and `pull-request/`, and leaves everything else. */
  refreshInputs(): Promise<void>;
  /** Moves files or directories of `agentRoot` to where `reset` leaves them alone. They survive a kill there. */
  setAside(paths: string[]): Promise<void>;
  /** Copies them back, over what is there now. Directories are merged. */
  putBack(paths: string[]): Promise<void>;
  dropAside(): Promise<void>;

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
  /** Also removes the directories that this empties. */
  removeFiles(paths: string[]): Promise<void>;

  /** Copies into `layout.outputDir` and `--output`, and returns the paths in the first. A repeat changes nothing. */
  copyOutputs(patterns: string[]): Promise<Selection>;
  /** The same, for the outputs that another workspace gathered in `dir`. */
  adoptOutputs(dir: string): Promise<string[]>;
  /** Copies to `--output` whatever it lacks of `layout.outputDir`, as after a restore. */
  mirrorOutputs(): Promise<void>;
  /** Removes from `--output` the unchanged copies of earlier runs that this run has no more use for. */
  pruneOutputs(): Promise<void>;
  /** Moves files to the archive and records them in the manifest. Repeating it after a kill finishes the move. */
  archive(request: ArchiveRequest): Promise<ArchiveResult>;

  /** The same settings and isolation, over other directories of this execution. They must exist. */
  over(layout: Layout): Workspace;

  /** Present under `--workspace repo`. */
  repo?: {
    /** The whole change against the base commit, as a binary-safe patch. */
    diff(): Promise<Buffer>;
    /** What the last `diff` holds, in a form that can be searched for secrets. */
    changedText(): Promise<Buffer>;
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

export interface ArchiveResult extends Selection {
  failed: { path: string; error: string }[];
}

export interface ArchiveRequest {
  patterns: string[];
  /** What the patterns selected, where that is already known. */
  paths?: string[];
  /** The codon's runtime id, or the loop's id for its own archive. */
  owner: { kind: "codon"; id: string; loop?: LoopContext } | { kind: "loop"; id: string };
  checkpointSha: string;
}
