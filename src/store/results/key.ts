/** A key holds what can change a step's result, and nothing else. */

import { relative } from "node:path";
import { digest, slowDigest } from "../../base/digest.js";
import type { Secrets } from "../../base/gate/secrets.js";
import { HISTORY_FILE, isDiscussion } from "../../base/layout.js";
import { definitionOf, splitEffort } from "../../hank/catalogue.js";
import {
  type Codon,
  type CodonOptions,
  codonsOf,
  type Hank,
  type Loop,
  type Model,
  type ModelDefinition,
} from "../../hank/hank.js";
import { rigCommandsOf } from "../../hank/plan/place.js";
import { promptsVariable } from "../../hank/prompts-hash.js";
import { type AllowList, policyOf } from "../../sandbox/network/policy.js";
import { inputsSeen, limitOn, widestReader } from "../../workspace/input-view.js";
import type { InputHashes, Inputs } from "../../workspace/inputs.js";
import type { KeyParts } from "../checkpoint/state.js";
import { ITERATION_VARIABLE, OwnFiles } from "./own-files.js";
import { toolkitFiles } from "./toolkit-files.js";

const COUNTS = true;

/** Each parameter is a part of its own, so that a run can name the one that changed. */
export const PARAM_PART = "params.";

/** Every field is listed, so that a new one is a decision. */
const CODON_FIELDS: Record<keyof Codon, boolean> = {
  // What the agent is told, and who it is.
  prompt: COUNTS,
  systemPrompt: COUNTS,
  exhaustWithPrompt: COUNTS,
  model: COUNTS,
  continuationMode: COUNTS,
  // What it finds around it.
  rigSetup: COUNTS,
  env: COUNTS,
  sentinels: COUNTS,
  // How far it gets.
  budget: COUNTS,
  maxExtensions: COUNTS,
  autoCompact: COUNTS,
  // What is kept of its work.
  checkpointedFiles: COUNTS,
  outputFiles: COUNTS,
  archiveOnSuccess: COUNTS,
  // These count in other ways: as the step's name, by their content, or option by option.
  id: false,
  promptFiles: false,
  rehearsalScript: false,
  toolkit: false,
  params: false,
  ci: false,
  // Labels.
  type: false,
  name: false,
  description: false,
  promptMetadata: false,
  // They decide whether there is a result, and not what it is.
  onFailure: false,
  retryConfig: false,
  shimIdleTimeout: false,
};

const SIDECAR_FIELDS: Record<keyof CodonOptions, boolean> = {
  // What the agent can do, and what it is held to.
  tools: COUNTS,
  mcpServers: COUNTS,
  skills: COUNTS,
  tasks: COUNTS,
  expects: COUNTS,
  posts: COUNTS,
  // Whether it starts, what it is handed, and whether its loop goes on.
  if: COUNTS,
  attach: COUNTS,
  until: COUNTS,
  // The files that they let it see count instead.
  reads: false,
  trackReads: false,
  // It counts together with the workflow's list.
  network: false,
  // What people are shown and asked.
  phase: false,
  approval: false,
  revise: false,
  handoff: false,
  findings: false,
  threads: false,
  unreviewed: false,
  // They decide whether a result is used.
  replayRig: false,
  reuse: false,
};

export interface KeySources {
  hank: Hank;
  rehearse: boolean;
  replay?: { digest: string };
  workspace: "empty" | "repo";
  network?: AllowList;
  inputs: Inputs;
  /** The passed variables, other than credentials. */
  environment: Record<string, string>;
}

/** The parts of the keys that are known before a run. `Cursor` adds those that earlier steps decide. */
export interface Definitions {
  /** By codon id, as written. */
  codons: Record<string, KeyParts>;
  /** The inputs and the hank's own files, so that a later run can name the one that changed. */
  files: InputHashes;
  /** A hash of all the inputs and parameters that a rig can see. */
  inputs: string;
  /** By codon id, a hash of what its rig sees beyond the key: data that `reads` hides, and parameters that its agent lacks. */
  rigs: Map<string, string | undefined>;
  /** The part `inputs`, for a codon whose `reads` may differ between iterations. */
  inputsOf(codon: Codon): string;
  /** Whether anything of the hank's names the variable that holds an iteration's number. */
  usesIteration: boolean;
}

export function definitionsOf(sources: KeySources, { redact }: Pick<Secrets, "redact">): Definitions {
  const { hank, rehearse, replay, workspace, network, inputs, environment } = sources;
  const own = new OwnFiles(hank, (text) => redact(text) !== text);
  const hashOf = (paths: string[]): string =>
    digest(paths.map((path) => (isDiscussion(path) ? "" : `${path}\0${inputs.hashes[path]}\0`)).join(""));
  const seen = new Map<string, string>();
  const inputsOf = (codon: Codon): string => {
    const name = JSON.stringify([codon.ci.reads, codon.ci.trackReads, widestReader(codon)]);
    return seen.set(name, seen.get(name) ?? hashOf(inputsSeen(inputs, codon, widestReader(codon)))).get(name) ?? "";
  };
  const shared = {
    compat: hank.compat,
    mode: rehearse ? "rehearsal" : "live",
    replay: replay?.digest,
    workspace,
    carry: hank.carry,
    history: workspace === "repo" ? inputs.hashes[HISTORY_FILE] : undefined,
    environment: isEmpty(environment) ? undefined : slowDigest(environment),
  };
  const guarded = (value: string): string => (redact(value) === value ? value : slowDigest(value));
  const paramParts = (values: Record<string, string> = {}): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [PARAM_PART + name, guarded(value)]));
  const allInputs = hashOf(Object.keys(inputs.hashes).filter((path) => !inputs.own.has(path)));
  const allParams = paramParts(Object.fromEntries(hank.params.map(({ name, value }) => [name, value])));
  const seenByRig = (codon: Codon): string | undefined => {
    const data = limitOn(codon) && rigCommandsOf(codon).length > 0 ? allInputs : undefined;
    const { agent = {}, rig = {} } = codon.params ?? {};
    return Object.keys(rig).length > Object.keys(agent).length ? digest([data, paramParts(rig)]) : data;
  };
  const codons = hank.steps.flatMap((step) =>
    (step.type === "loop" ? step.codons : [step]).map((codon): [string, KeyParts] => {
      own.hash(codon.promptFiles);
      const loop = step.type === "loop" ? step : undefined;
      const parts = {
        ...shared,
        ...pick(portable(codon, hank), CODON_FIELDS),
        modelDefinition: definitionsBehind(codon.model, hank.models),
        sidecar: pick({ ...codon.ci, ...withoutAttempts(codon.ci) }, SIDECAR_FIELDS),
        network: policyOf(network, codon).map(({ entries }) => entries.toSorted()),
        loop: loop && loopFields(loop),
        rigSources: own.hash(rigSourcesOf(codon)),
        toolkit: own.hash(toolkitFiles(codon, hank)),
        rehearsal: rehearse && !replay ? own.hash(own.rehearsalFilesOf(codon)) : undefined,
        inputs: inputsOf(codon),
        ...paramParts({ ...codon.params?.agent, ...(rehearse && !replay && codon.params?.rehearsal) }),
        promptsHash: promptsVariable(codon, hank),
      };
      return [codon.id, hashParts(parts)];
    }),
  );
  return {
    codons: Object.fromEntries(codons),
    files: { ...inputs.hashes, ...own.hashes },
    inputs: isEmpty(allParams) ? allInputs : digest([allInputs, allParams]),
    rigs: new Map(codonsOf(hank).map((codon) => [codon.id, seenByRig(codon)])),
    inputsOf,
    usesIteration:
      own.usesIteration || new RegExp(`${ITERATION_VARIABLE}|<%ITERATION%>`).test(JSON.stringify(hank.steps)),
  };
}

export function isFanOut(loop: Loop | undefined): boolean {
  return loop?.ci.parallel === true && loop.ci.each !== undefined;
}

export function rigSourcesOf({ rigSetup }: Codon): string[] {
  return rigSetup.flatMap((operation) => (operation.type === "copy" ? [operation.from] : []));
}

/** Empty parts are left out, so that a field which a later release adds changes no key until it is used. */
export function hashParts(parts: Record<string, unknown>): KeyParts {
  const present = Object.entries(parts).filter(([, value]) => !isEmpty(value));
  return Object.fromEntries(present.map(([name, value]) => [name, digest(value)]));
}

function pick(fields: object, counted: Record<string, boolean>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => counted[name]));
}

/** Without labels, and without anything that depends on the machine. */
export function portable(codon: Codon, hank: Hank): Record<string, unknown> {
  const modelOf = ({ model }: Pick<Codon, "model">): unknown => [model.harness, model.provider, model.id];
  return {
    ...codon,
    model: modelOf(codon),
    rigSetup: codon.rigSetup.map((step) =>
      step.type === "copy" ? { ...step, from: relative(hank.dir, step.from) } : step,
    ),
    sentinels: codon.sentinels.map(({ name: _, description: __, ...fields }) => ({
      ...fields,
      model: modelOf(fields),
    })),
  };
}

/** What the hank's `models` say of a model and of those that it is based on. A name or a price changes no result. */
function definitionsBehind({ provider, id }: Model, models: ModelDefinition[]): object[] {
  const chain = new Set([definitionOf(provider, splitEffort(provider, id, models).id, models)]);
  for (const known of chain) chain.add(models.find((model) => model.id === known?.basedOn));
  return [...chain]
    .map((known) => ({ ...known, id: undefined, name: undefined, cost: undefined }))
    .filter((facts) => !isEmpty(facts));
}

function withoutAttempts({ tasks, expects }: CodonOptions): object {
  return {
    tasks: tasks && { ...tasks, maxAttempts: undefined },
    expects: expects && { ...expects, maxAttempts: undefined },
  };
}

/** Not its limit: an iteration gives the same result however many follow it. */
function loopFields({ terminateOn, budget, archiveOnSuccess, ci }: Loop): object {
  return { until: terminateOn.type, budget, archiveOnSuccess, parallel: ci.parallel === true };
}

function isEmpty(value: unknown): boolean {
  if (value === undefined) return true;
  return typeof value === "object" && value !== null && Object.values(value).every((item) => item === undefined);
}
