import type { Environment } from "../base/host.js";
import type { HankOrigin } from "./address.js";
import type { Finding } from "./diagnostic.js";
import type { Field, Pruned, Text } from "./document.js";
import type { HankFiles, Target, TextTarget } from "./files.js";
import type { Compat, FormatVersion, Model, ModelDefinition } from "./hank.js";
import type { GivenParams } from "./params.js";
import type { CodonFile, HankFile, LoopFile } from "./schema/hank.js";
import type { SentinelEntry, SentinelFile } from "./schema/sentinel.js";
import type { SettingsFile } from "./schema/settings.js";
import type { SidecarFile, StepOptions } from "./schema/sidecar.js";
import type { Spot } from "./source.js";
import type { DraftSkill } from "./toolkit.js";

export interface LoadOptions {
  /** Paths are resolved from here, and reported relative to here. */
  cwd: string;
  env: Environment;
  /** Stands for the repository, where the hank was exported from a commit. */
  exportRoot?: string;
  /** Where that commit is another repository's. */
  origin?: HankOrigin;
  /** Where `hankweave.json` is, if not in `cwd`. */
  settingsDir?: string;
  /** The running bundle's directory, which the built-in hanks lie beside. */
  bundleDir?: string;
  /** Added to every codon's system prompt. */
  instructions?: string;
  /** Values for the sidecar's parameters. */
  params?: GivenParams;
  /** The hank will not run, so a parameter may have no value. */
  mayLackParams?: boolean;
  /** It is an older version of a hank, so it need not have every parameter and codon that is named. */
  isBaseline?: boolean;
  /** The default follows the hank's `$schema`. */
  compat?: FormatVersion;
  /** Also check variables, programs and credentials, as a live run must. */
  checkEnv?: boolean;
  /** A warning makes the hank invalid. */
  strict?: boolean;
  /** Ids of warnings to leave out. */
  ignore?: readonly string[];
  /** The run has a `--max-cost`, so an unpriced model matters. */
  hasCostCeiling?: boolean;
  model?: string;
  /** By the id of a codon or a loop. These outrank `model`. */
  stepModels?: Map<string, string>;
  shimIdleTimeout?: number;
  ignoreRigFailures?: boolean;
  anthropicBaseUrl?: string;
}

/** A hank as written, with the files that it names. Any part may be missing: the rules judge what is there. */
export interface Draft {
  file: string;
  root: Field<HankFile>;
  /** For faults that stand in no file, such as a flag's. */
  start: Spot;
  options: LoadOptions;
  compat: Compat;
  files: HankFiles;
  steps: DraftStep[];
  codons: DraftCodon[];
  loops: DraftLoop[];
  globalPrompts: TextTarget[];
  sidecar?: Field<SidecarFile>;
  settingsFile?: Field<SettingsFile>;
  settingsVariables: Pruned<SettingsFile>;
  models: ModelDefinition[];
  /** Every model name that is set for the whole hank, strongest first. */
  globalModels: { name: string; origin: string; at: Spot }[];
  /** What reading the files turned up. */
  findings: Finding[];
}

export type DraftStep = DraftCodon | DraftLoop;

interface StepBase {
  id?: string;
  /** How a message names the step. */
  label: string;
  ci?: Field<StepOptions>;
}

export interface DraftCodon extends StepBase {
  kind: "codon";
  field: Field<CodonFile>;
  loop?: DraftLoop;
  /** The step before it, in its loop or at the top level. Absent too when that step is damaged. */
  previous?: DraftStep;
  /** What `stepModels` gives it. */
  chosenModel?: string;
  model?: Model;
  prompts: TextTarget[];
  systemPrompts: TextTarget[];
  /** By index in `rigSetup`. */
  copySources: Map<string | number, Target>;
  sentinels: DraftSentinel[];
  skills: DraftSkill[];
  /** The files that `expects.schemas` names. */
  schemas: TextTarget[];
}

export interface DraftLoop extends StepBase {
  kind: "loop";
  field: Field<LoopFile>;
  previous?: DraftStep;
  codons: DraftCodon[];
  /** Absent for a `contextExceeded` loop, and when damaged. */
  limit?: number;
  endsOnContext: boolean;
}

export interface DraftSentinel {
  entry: Field<SentinelEntry>;
  /** Codons that name the same file share this. */
  config: SentinelConfig;
}

export interface SentinelConfig {
  field: Field<SentinelFile>;
  file?: Target;
  userPrompts: TextTarget[];
  systemPrompts: TextTarget[];
  schemas: TextTarget[];
}

export function lastCodonOf(step: DraftStep | undefined): DraftCodon | undefined {
  if (step?.kind !== "loop") return step;
  const last = step.codons.at(-1);
  return last && last.field.key === (step.field.value?.codons?.length ?? 0) - 1 ? last : undefined;
}

export function beforeCopyOf({ field }: DraftCodon): Text[] {
  const groups = field.get("outputFiles").items();
  const operations = groups.flatMap((group) => group.get("beforeCopy").items());
  return operations.flatMap((operation) => operation.get("command").get("run").strings());
}

export function continues(codon: DraftCodon): boolean {
  return codon.field.value?.continuationMode === "continue-previous";
}

/** Absent where the codon's agent always starts. */
export function ifOf({ ci }: DraftCodon): string | false | undefined {
  return ci?.value?.if === true ? undefined : ci?.value?.if;
}

export function declaredProviders({ models }: Pick<Draft, "models">): string[] {
  return [...new Set(models.map(({ id }) => id.slice(0, id.indexOf("/"))))];
}
