import { lstatSync } from "node:fs";
import { dirname, posix } from "node:path";
import { grouped } from "../base/format.js";
import * as validators from "../base/generated/validators.cjs";
import { memoized } from "../base/memoized.js";
import type { Finding } from "./diagnostic.js";
import { type Field, readJson, type Text } from "./document.js";
import {
  type Draft,
  type DraftCodon,
  type DraftLoop,
  type DraftSentinel,
  type DraftStep,
  declaredProviders,
  type LoadOptions,
  type SentinelConfig,
} from "./draft.js";
import { HankFiles, type Target } from "./files.js";
import { versionOf } from "./format-version.js";
import type { ModelDefinition } from "./hank.js";
import { LIMITS } from "./limits.js";
import { resolveModel } from "./models.js";
import type { CodonFile, HankFile, LoopFile } from "./schema/hank.js";
import type { SentinelFile } from "./schema/sentinel.js";
import type { SidecarFile } from "./schema/sidecar.js";
import { readSettingsFile, readSettingsVariables } from "./settings.js";
import { checkFile, checkShape } from "./shape.js";
import { readSkills } from "./toolkit.js";
import { quote } from "./wording.js";

export const sidecarOf = (file: string): string => `${file.replace(/\.json$/i, "")}.ci.json`;

/** Reads a hank and all that it names. A file that cannot be read as a hank at all gives just the one finding. */
export function readDraft(file: string, options: LoadOptions): Draft | Finding {
  const json = readJson(file);
  if ("fault" in json) return { ...json.fault, rule: "hank-unreadable" };
  const { document } = json;
  const start = document.source.at(document.source.text.search(/\S/), 1);
  const written = codonsWritten(document.value);
  if (written > LIMITS.codons) {
    const message = `the hank has ${grouped(written)} codons, more than the limit of ${grouped(LIMITS.codons)}`;
    return { rule: "hank-unreadable", at: start, message, hint: "repeat work with a loop, or split the hank" };
  }

  const findings = json.duplicates.concat(checkShape(document.root(), validators.hank()));
  const root = document.root<HankFile>();
  const version = options.compat ?? versionOf(root.get("$schema").value);
  const files = new HankFiles(dirname(file), options, version);
  const settingsFile = readSettingsFile(options.settingsDir ?? options.cwd, findings);
  const settingsVariables = readSettingsVariables(options.env, start, findings);
  const [overridden, configured] = [root.get("overrides").get("model"), settingsFile?.get("model")];
  const globalModels = [
    { name: options.model, origin: "the model option", at: start },
    { name: settingsVariables.model, origin: "HANKWEAVE_RUNTIME_MODEL", at: start },
    { name: overridden.value, origin: "overrides", at: overridden },
    { name: configured?.value, origin: "hankweave.json", at: configured ?? start },
  ].flatMap(({ name, ...rest }) => (name === undefined ? [] : [{ name, ...rest }]));
  const definitions = [...root.get("models").items(), ...(settingsFile?.get("models").items() ?? [])];

  const draft: Draft = {
    file,
    root,
    start,
    options,
    compat: version === "0.9" ? "0.11" : version,
    files,
    steps: [],
    codons: [],
    loops: [],
    globalPrompts: files.read(root.get("globalSystemPromptFile").strings()),
    sidecar: readSidecar(sidecarOf(file), findings),
    settingsFile,
    settingsVariables,
    models: definitions.filter(({ value }) => value?.id).map(({ valid }): ModelDefinition => valid),
    globalModels,
    findings,
  };
  new StepReader(draft).readAll();
  return draft;
}

function codonsWritten(value: unknown): number {
  const listOf = (owner: unknown, key: string): unknown[] | undefined => {
    const list: unknown = Object(owner)[key];
    return Array.isArray(list) ? list : undefined;
  };
  return (listOf(value, "hank") ?? []).reduce<number>((sum, step) => sum + (listOf(step, "codons")?.length || 1), 0);
}

function readSidecar(path: string, findings: Finding[]): Field<SidecarFile> | undefined {
  if (!lstatSync(path, { throwIfNoEntry: false })) return undefined;
  return checkFile(readJson(path), validators.sidecar(), "sidecar-invalid", findings);
}

class StepReader {
  readonly #model = memoized((name: string | undefined) =>
    name === undefined ? undefined : resolveModel(name, this.draft.compat, declaredProviders(this.draft)).model,
  );
  readonly #sentinelFiles = new Map<string, SentinelConfig | undefined>();

  constructor(private readonly draft: Draft) {}

  readAll(): void {
    const { draft } = this;
    for (const field of draft.root.get("hank").items()) {
      const previous = adjacent(draft.steps, field);
      const isLoop = field.value?.type === "loop" || Object.hasOwn(field.valid, "codons");
      const step = isLoop ? this.#loop(field as Field<LoopFile>) : this.#codon(field as Field<CodonFile>);
      draft.steps.push(Object.assign(step, { previous }));
    }
  }

  #identity(field: Field<CodonFile | LoopFile>, kind: string): Pick<DraftStep, "id" | "label" | "ci"> {
    const id = field.value?.id;
    if (id === undefined) return { label: `${kind} ${Number(field.key) + 1}` };
    const ci = this.draft.sidecar?.get("steps").get(id);
    return { id, label: quote(id), ci: ci?.value && ci };
  }

  #loop(field: Field<LoopFile>): DraftLoop {
    const end = field.value?.terminateOn;
    const loop: DraftLoop = {
      kind: "loop",
      field,
      ...this.#identity(field, "loop"),
      codons: [],
      limit: end?.type === "iterationLimit" ? end.limit : undefined,
      endsOnContext: end?.type === "contextExceeded",
    };
    for (const item of field.get("codons").items()) {
      loop.codons.push(Object.assign(this.#codon(item, loop.id), { loop, previous: adjacent(loop.codons, item) }));
    }
    this.draft.loops.push(loop);
    return loop;
  }

  #codon(field: Field<CodonFile>, loopId?: string): DraftCodon {
    const { files, globalModels, codons, options } = this.draft;
    const copySources = new Map<string | number, Target>();
    for (const operation of field.get("rigSetup").items()) {
      const [from] = operation.value?.type === "copy" ? operation.get("copy").get("from").strings() : [];
      const target = from && files.locate(from);
      if (target) copySources.set(operation.key, target);
    }
    const identity = this.#identity(field, "codon");
    const schemas = identity.ci?.get("expects").get("schemas").entries() ?? [];
    const chosenModel = [identity.id, loopId].map((id) => id && options.stepModels?.get(id)).find(Boolean);
    const codon: DraftCodon = {
      kind: "codon",
      field,
      ...identity,
      skills: readSkills(files, identity.ci?.get("skills").strings() ?? []),
      schemas: files.read(schemas.flatMap((schema) => schema.strings())),
      chosenModel,
      model: this.#model(chosenModel ?? globalModels[0]?.name ?? field.value?.model),
      prompts: files.read(field.get("promptFile").strings()),
      systemPrompts: files.read(field.get("appendSystemPromptFile").strings()),
      copySources,
      sentinels: field
        .get("sentinels")
        .items()
        .flatMap((entry) => this.#sentinel(entry)),
    };
    codons.push(codon);
    return codon;
  }

  #sentinel(entry: DraftSentinel["entry"]): DraftSentinel[] {
    const written = entry.get("sentinelConfig");
    if (written.value === undefined) return [];
    if (typeof written.value !== "string") {
      for (const finding of checkShape(written, validators.sentinel())) this.draft.findings.push(finding);
      const config = entry.get("sentinelConfig") as Field<SentinelFile>;
      return config.value ? [{ entry, config: this.#config(config) }] : [];
    }
    const file = this.draft.files.locate(written as Text);
    if (!file) return [];
    if (!this.#sentinelFiles.has(file.path)) {
      const field = this.#sentinelFile(file);
      this.#sentinelFiles.set(file.path, field && this.#config(field, file));
    }
    const config = this.#sentinelFiles.get(file.path);
    return config ? [{ entry, config }] : [];
  }

  #sentinelFile(file: Target): Field<SentinelFile> | undefined {
    const { findings, files } = this.draft;
    const rule = "sentinel-config-unloadable";
    const json = readJson(file.path);
    if (!("fault" in json && json.isUnopened)) return checkFile(json, validators.sentinel(), rule, findings);
    const message = `the sentinel config ${quote(file.ref.value)} cannot be loaded: ${json.fault.message}`;
    findings.push({ rule, at: file.ref, message, hint: files.hintForMissing(file) });
    return undefined;
  }

  #config(field: Field<SentinelFile>, file?: Target): SentinelConfig {
    const read = (refs: Text[]): SentinelConfig["schemas"] =>
      this.draft.files.read(refs, file && posix.dirname(file.relative));
    return {
      field,
      file,
      userPrompts: read(field.get("userPromptFile").strings()),
      systemPrompts: read(field.get("systemPromptFile").strings()),
      schemas: read(field.get("structuredOutput").get("schemaFile").strings()),
    };
  }
}

/** The last of `steps`, unless a damaged one stood between it and `field`. */
function adjacent(steps: DraftStep[], field: { key: string | number }): DraftStep | undefined {
  const last = steps.at(-1);
  return last?.field.key === Number(field.key) - 1 ? last : undefined;
}
