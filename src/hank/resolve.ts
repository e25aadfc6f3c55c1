import { basename, join, resolve } from "node:path";
import { type Draft, type DraftCodon, type DraftLoop, ifOf } from "./draft.js";
import type { TextTarget } from "./files.js";
import {
  AGENT_OPTIONS,
  type Codon,
  type CodonOptions,
  DEFAULT_ATTEMPTS,
  type Expects,
  type Hank,
  type Loop,
  type RigOperation,
  type Settings,
} from "./hank.js";
import { assemble, metadataOf, withoutFrontMatter } from "./prompts.js";
import { resolveSentinel } from "./resolve-sentinel.js";
import { sidecarHosts } from "./rules/network.js";
import type { ContainerBudget } from "./schema/hank.js";
import type { StepOptions } from "./schema/sidecar.js";
import { resolveToolkit } from "./toolkit.js";

const REHEARSAL = "rehearsal";

/** Fills in a draft that has no errors. */
export function resolveHank(draft: Draft): Hank {
  const { meta, requirements } = draft.root.valid;
  const trimmed = (names: string[] = []): string[] => names.map((name) => name.trim());
  const scripts = new Set(draft.files.list(REHEARSAL));
  const promptsOf = assembler(draft);
  const codonOf = (codon: DraftCodon): Codon => resolveCodon(codon, draft, scripts, promptsOf);
  return {
    file: draft.file,
    dir: draft.files.dir,
    origin: draft.options.origin,
    name: meta?.name ?? basename(draft.files.dir),
    description: meta?.description,
    compat: draft.compat,
    steps: draft.steps.map((step) =>
      step.kind === "loop" ? resolveLoop(step, step.codons.map(codonOf)) : codonOf(step),
    ),
    budget: hankBudget(draft),
    requirements: { env: trimmed(requirements?.env), tools: trimmed(requirements?.tools) },
    models: [...new Map(draft.models.map((model) => [model.id, model])).values()],
    settings: settingsOf(draft),
    context: draft.sidecar?.valid.context ?? [],
    carry: draft.sidecar?.valid.carry ?? [],
    params: [],
    ownPaths: [...new Set([...ownPaths(draft), ...(scripts.size > 0 ? [join(draft.files.dir, REHEARSAL)] : [])])],
  };
}

function resolveLoop({ field, ci }: DraftLoop, codons: Codon[]): Loop {
  const { archiveOnSuccess = [], ...written } = field.valid;
  return { ...written, codons, archiveOnSuccess, ci: ci?.valid ?? {} };
}

function resolveCodon(codon: DraftCodon, draft: Draft, scripts: Set<string>, promptsOf: Assembler): Codon {
  const written = codon.field.valid;
  const { model, prompts, systemPrompts } = codon;
  if (!model) throw new Error(`the model of ${codon.label} passed validation unresolved`);
  const script = `${written.id}.sh`;
  const hasAgent = ifOf(codon) !== false;
  return {
    type: "codon",
    id: written.id,
    name: written.name,
    description: written.description,
    model,
    continuationMode: written.continuationMode,
    ...promptsOf(codon),
    exhaustWithPrompt: written.exhaustWithPrompt ? assemble([written.exhaustWithPrompt]) : undefined,
    promptFiles: [...prompts, ...systemPrompts, ...draft.globalPrompts].map(({ path }) => path),
    rigSetup: rigOf(codon),
    checkpointedFiles: written.checkpointedFiles ?? [],
    env: written.env ?? {},
    outputFiles: (written.outputFiles ?? []).map(({ beforeCopy = [], copy }) => ({
      beforeCopy: beforeCopy.map(({ command }) => command.run),
      copy,
    })),
    sentinels: hasAgent ? codon.sentinels.map((sentinel) => resolveSentinel(sentinel, draft)) : [],
    archiveOnSuccess: written.archiveOnSuccess ?? [],
    onFailure: written.onFailure ?? "abort",
    retryConfig: { maxAttempts: 3, delayMs: 1000, maxDelayMs: 60_000, ...written.retryConfig },
    maxExtensions: written.maxExtensions ?? 100,
    autoCompact: written.autoCompact ?? false,
    shimIdleTimeout: written.shimIdleTimeout ?? idleTimeoutOf(draft),
    budget: written.budget,
    rehearsalScript: hasAgent && scripts.has(script) ? join(draft.files.dir, REHEARSAL, script) : undefined,
    toolkit: hasAgent ? resolveToolkit(codon.ci, codon.skills, draft.files.dir) : undefined,
    ci: optionsOf(codon, sidecarHosts(codon, draft)),
  };
}

type Assembler = (codon: DraftCodon) => Pick<Codon, "prompt" | "systemPrompt" | "promptMetadata">;

/** Codons with the same sources share one copy of the text. */
function assembler({ globalPrompts, root }: Draft): Assembler {
  const assembled = new Map<string, string>();
  const texts = (files: TextTarget[]): string[] => files.map(({ source }) => source?.text ?? "");
  const once = (kind: string, files: TextTarget[], inline: string, parts: () => string[]): string => {
    const key = [kind, ...files.map(({ relative }) => relative), "", inline].join("\0");
    const text = assembled.get(key) ?? assemble(parts());
    assembled.set(key, text);
    return text;
  };
  const global = [...texts(globalPrompts), root.valid.globalSystemPromptText ?? ""];
  return ({ prompts, systemPrompts, field }) => {
    const { promptText = "", appendSystemPromptText: appended = "" } = field.valid;
    const system = (): string[] => [...global, ...texts(systemPrompts), appended].filter(Boolean);
    return {
      prompt:
        prompts.length > 0
          ? once("user", prompts, "", () => texts(prompts).map(withoutFrontMatter))
          : assemble([promptText]),
      systemPrompt: once("system", systemPrompts, appended, system) || undefined,
      promptMetadata: metadataOf(prompts[0]?.source?.text ?? ""),
    };
  };
}

function rigOf({ field, copySources }: DraftCodon): RigOperation[] {
  return (field.valid.rigSetup ?? []).map((operation, index) => {
    const allowFailure = operation.allowFailure ?? false;
    if (operation.type === "copy") {
      return { type: "copy", from: copySources.get(index)?.path ?? "", to: operation.copy.to, allowFailure };
    }
    const { run, workingDirectory = "project" } = operation.command;
    return { type: "command", run, workingDirectory, allowFailure };
  });
}

function optionsOf(codon: DraftCodon, network: string[] | undefined): CodonOptions {
  const { ci, loop, schemas } = codon;
  const written = { ...ci?.valid };
  if (written.if === false) for (const option of AGENT_OPTIONS) delete written[option];
  const { tasks, expects, if: starts = true, network: _asWritten, ...own } = written;
  const { phase, reads, until } = loop?.ci?.valid ?? {};
  return {
    ...(starts !== true && { if: starts }),
    ...(until && codon === loop?.codons.at(-1) && { until }),
    ...(phase && { phase }),
    ...(reads && { reads }),
    ...own,
    ...(network && { network }),
    ...(tasks && { tasks: { maxAttempts: DEFAULT_ATTEMPTS, ...tasks } }),
    ...(expects && { expects: expectsOf(expects, schemas) }),
  };
}

function expectsOf(written: NonNullable<StepOptions["expects"]>, schemaFiles: TextTarget[]): Expects {
  const schemas = Object.fromEntries(schemaFiles.map(({ ref, source }) => [ref.key, JSON.parse(source?.text ?? "{}")]));
  const files = [...new Set([...(written.files ?? []), ...Object.keys(schemas)])];
  return { maxAttempts: DEFAULT_ATTEMPTS, ...written, files, schemas };
}

function idleTimeoutOf({ options, settingsVariables, root, settingsFile }: Draft): number | undefined {
  return (
    options.shimIdleTimeout ??
    settingsVariables.shimIdleTimeout ??
    root.valid.overrides?.shimIdleTimeout ??
    settingsFile?.valid.shimIdleTimeout
  );
}

function hankBudget({ root, settingsFile }: Draft): ContainerBudget | undefined {
  const budget = { ...root.valid.overrides?.budget };
  for (const limit of ["maxDollars", "maxTimeSeconds"] as const) {
    const ceiling = settingsFile?.valid.budget?.[limit];
    if (ceiling !== undefined) budget[limit] = Math.min(ceiling, budget[limit] ?? ceiling);
  }
  return Object.keys(budget).length > 0 ? budget : undefined;
}

function settingsOf({ options, settingsVariables: variables, root, settingsFile }: Draft): Settings {
  const file = settingsFile?.valid ?? {};
  const output = variables.outputDirectory ?? file.outputDirectory;
  const sentinel = { ...file.sentinel, ...root.valid.overrides?.sentinel, ...variables.sentinel };
  return {
    outputDirectory: output ? resolve(options.settingsDir ?? options.cwd, output) : undefined,
    ignoreRigFailures: options.ignoreRigFailures ?? variables.ignoreRigFailures ?? file.ignoreRigFailures ?? false,
    anthropicBaseUrl: options.anthropicBaseUrl ?? variables.anthropicBaseUrl ?? file.anthropicBaseUrl,
    unpricedModels: file.budget?.unpricedModels ?? "estimate",
    sentinel: { enablePersistence: sentinel.enablePersistence ?? true },
  };
}

function* ownPaths({ file, sidecar, globalPrompts, codons }: Draft): Generator<string> {
  yield file;
  if (sidecar) yield sidecar.document.source.path;
  for (const { path } of globalPrompts) yield path;
  for (const { prompts, systemPrompts, schemas, copySources, sentinels } of codons) {
    for (const { path } of [...prompts, ...systemPrompts, ...schemas, ...copySources.values()]) yield path;
    for (const { config } of sentinels) {
      if (config.file) yield config.file.path;
      for (const { path } of [...config.userPrompts, ...config.systemPrompts, ...config.schemas]) yield path;
    }
  }
}
