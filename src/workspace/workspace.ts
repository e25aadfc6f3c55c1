import type { CommandSpending } from "../agents/harness/command-tokens.js";
import type { Emit, NoticeCode } from "../base/events.js";
import type { Layout } from "../base/layout.js";
import type { CodonRun } from "../hank/codon-run.js";
import type { Exit } from "../sandbox/launch.js";
import type { StepNetwork } from "../sandbox/network/network.js";

/** The processes of an execution, and single files of it. Nothing here follows a link that a rig or agent made. */
export interface Workspace {
  layout: Layout;
  isolation: "bubblewrap" | "none";
  /** Where it confines less, or passes less, than was asked for. */
  warnings: { message: string; code?: NoticeCode }[];
  /** Lets processes find the packages that the job has fetched, once. It can take a while, and returns warnings. */
  prepare(): Promise<string[]>;
  /** The only way to start a process: each belongs to a step, and gets that step's network. */
  networkOf(run: CodonRun, emit: Emit): StepNetwork;
  /** The allow-listed environment of this codon's rigs, checks and agent. It holds no model key. */
  environment(run: CodonRun): Record<string, string>;

  /** Refuses a copy of the repository in which checks would miss the agent's edits. A rig may mend that, so it comes after one. */
  checkCopy(run: CodonRun): Promise<void>;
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

  /** The same settings and isolation, over other directories of this execution. They must exist. */
  over(layout: Layout): Workspace;
}

export interface CommandOptions {
  emit: Emit;
  signal: AbortSignal;
  /** Counts the command's own model calls toward its codon. Without it, they count toward the run alone. */
  spending?: Omit<CommandSpending, "gateway">;
}

export interface CommandFailure {
  /** Names the command or copy, and how it ended. */
  message: string;
  /** The end of what it printed. */
  outputTail: string;
  /** The part of that which went to stderr. */
  errorTail?: string;
  exit?: Exit;
  /** Present where the cause is known. */
  remedy?: string;
}
