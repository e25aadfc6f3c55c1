import type { PromptMetadata } from "../base/events.js";
import type { HankOrigin } from "./address.js";
import type { CodonFile, ContainerBudget, LoopFile } from "./schema/hank.js";
import type { SentinelFile } from "./schema/sentinel.js";
import type { SettingsFile } from "./schema/settings.js";
import type { StepOptions } from "./schema/sidecar.js";

/** A hank that passed validation, with defaults filled in, files read and settings merged. Paths are absolute. */
export interface Hank {
  file: string;
  dir: string;
  /** Present if it was fetched from another repository. */
  origin?: HankOrigin;
  /** `meta.name`, or else the name of the hank's directory. */
  name: string;
  description?: string;
  compat: Compat;
  steps: Step[];
  /** `overrides.budget`, lowered to the limits in `hankweave.json`. */
  budget?: ContainerBudget;
  requirements: { env: string[]; tools: string[] };
  /** The hank's `models` and those of `hankweave.json`, which win. */
  models: ModelDefinition[];
  settings: Settings;
  /** What agents are given from GitHub and from the repository's past. */
  context: ContextKind[];
  /** Patterns for the files that a finished run leaves to the next. */
  carry: string[];
  /** The sidecar's parameters, with the values that this run gives them. */
  params: Param[];
  /** The hank file, its sidecar, prompts, rig sources, sentinel files and rehearsal scripts. */
  ownPaths: string[];
  /** Set by `confined`. Its data is only what the commit tracks, and its agents read nothing outside that and the workspace. */
  isConfined?: true;
}

export const CONTEXT_KINDS = ["issue", "thread", "history", "ci-logs", "guides"] as const;

export type ContextKind = (typeof CONTEXT_KINDS)[number];
export type Compat = "0.11" | "0.13";
/** What a user can ask for. 0.9 runs as 0.11, and differs only in where the hank's files may lie. */
export const FORMAT_VERSIONS = ["0.9", "0.11", "0.13"] as const;
export type FormatVersion = (typeof FORMAT_VERSIONS)[number];
export type Step = Codon | Loop;

export interface Param {
  name: string;
  value: string;
  isDefault: boolean;
}

export interface Settings {
  outputDirectory?: string;
  ignoreRigFailures: boolean;
  anthropicBaseUrl?: string;
  unpricedModels: "estimate" | "refuse";
  sentinel: { enablePersistence: boolean };
}

export interface Codon {
  type: "codon";
  id: string;
  name: string;
  description?: string;
  model: Model;
  continuationMode: "fresh" | "continue-previous";
  /** Prompts are joined and free of front matter and comments. `fillPrompt` completes them. */
  prompt: string;
  /** The global system prompt, then the codon's own. */
  systemPrompt?: string;
  exhaustWithPrompt?: string;
  promptMetadata?: PromptMetadata;
  /** The files that `prompt` and `systemPrompt` came from, the global ones included. */
  promptFiles: string[];
  rigSetup: RigOperation[];
  checkpointedFiles: string[];
  env: Record<string, string>;
  outputFiles: OutputGroup[];
  sentinels: Sentinel[];
  archiveOnSuccess: string[];
  onFailure: "abort" | "retry" | "ignore";
  retryConfig: { maxAttempts: number; delayMs: number; maxDelayMs: number };
  maxExtensions: number;
  autoCompact: boolean;
  /** Seconds: the codon's value, or else the settings'. Absent means the harness's default. */
  shimIdleTimeout?: number;
  budget?: CodonBudget;
  /** `rehearsal/<id>.sh`, where it exists. */
  rehearsalScript?: string;
  toolkit?: Toolkit;
  /** By name, the values that its agent and checks get, those that its rig gets, and those that its rehearsal script names. */
  params?: Record<"agent" | "rig" | "rehearsal", Record<string, string>>;
  /** The codon's sidecar entry. `phase` and `reads` fall back on those of its loop, whose last codon asks its `until`. */
  ci: CodonOptions;
}

export interface Loop extends Omit<LoopFile, "codons"> {
  codons: Codon[];
  archiveOnSuccess: string[];
  ci: Pick<StepOptions, "phase" | "reads" | "parallel" | "each" | "until">;
}

/** `mcpServers` and `skills` are as written, and so the same on every machine. `toolkit` has them ready for use. */
export interface CodonOptions extends Omit<StepOptions, "if" | "expects" | "network" | "tasks" | "parallel" | "each"> {
  /** Absent where its agent always starts. */
  if?: string | false;
  expects?: Expects;
  /** What the sidecar lets the codon reach, from its own entry, its loop's or the top. Absent if that is open. */
  network?: string[];
  tasks?: StepOptions["tasks"] & { maxAttempts: number };
}

/** The options that mean nothing without an agent. A script step is resolved without them. */
export const AGENT_OPTIONS = ["attach", "tools", "mcpServers", "skills", "tasks", "revise"] as const;

/** How often an agent may try to pass a check, unless the sidecar says. */
export const DEFAULT_ATTEMPTS = 2;

/** What a codon must leave in the workspace. Files are named by paths or globs. */
export interface Expects {
  /** Those that have a schema are among them. */
  files: string[];
  /** The JSON Schemas themselves, by the file that must match. */
  schemas: Record<string, JsonSchema>;
  verify?: string;
  maxAttempts: number;
}

export type JsonSchema = object | boolean;

/** The MCP servers and skills that the sidecar gives a codon. */
export interface Toolkit {
  servers: McpServer[];
  skills: { file: string; frontMatter: string }[];
  /** The directories that hold them. */
  sources: string[];
}

/** Its variables are filled in when it starts. */
export interface McpServer {
  name: string;
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface Model {
  /** As the hank or an override spells it. */
  written: string;
  harness: "claude" | "pi";
  provider: string;
  /** The provider's id for the model, with any effort suffix. Two codons have the same model when these are equal. */
  id: string;
}

export type ModelDefinition = NonNullable<SettingsFile["models"]>[number];

export type RigOperation =
  | { type: "copy"; from: string; to: string; allowFailure: boolean }
  | { type: "command"; run: string; workingDirectory: "project" | "lastCopied"; allowFailure: boolean };

interface OutputGroup {
  /** Shell commands. */
  beforeCopy: string[];
  copy: string[];
}

export type CodonBudget = NonNullable<CodonFile["budget"]>;

/** A sentinel's config merged with its entry's `settings`. */
export interface Sentinel extends Pick<SentinelFile, "id" | "name" | "description" | "trigger" | "execution"> {
  /** The config file, relative to the hank directory. Absent for an inline config. */
  sourcePath?: string;
  /** Why it cannot be loaded, such as a missing prompt file. Validation only warns of that. */
  unloadable?: string;
  model: Model;
  /** Eta templates: the files, then the inline text. */
  userPrompt: string;
  systemPrompt?: string;
  conversational?: SentinelFile["conversational"];
  errorHandling: { maxConsecutiveFailures: number; unloadOnFatalError: boolean };
  llmParams: { temperature?: number; maxOutputTokens: number; maxRetries: number };
  structuredOutput?: { schemaName?: string; schemaDescription?: string } & (
    | { output: "object" | "array"; schemaSource: string }
    | { output: "enum"; enumValues: string[] }
  );
  /** With its backslash escapes decoded. */
  joinString?: string;
  output: NonNullable<SentinelFile["output"]>;
  reportToWebsocket: NonNullable<SentinelFile["reportToWebsocket"]>;
  failCodonIfNotLoaded: boolean;
}

export function codonsOf(hank: Pick<Hank, "steps">): Codon[] {
  return hank.steps.flatMap((step) => (step.type === "loop" ? step.codons : [step]));
}

/** Whether these steps start an agent whatever any `if` says. */
export function needAnAgent(steps: Step[]): boolean {
  return codonsOf({ steps }).some(({ ci }) => ci.if === undefined);
}
