/** Why a step that has run before must run again. */

import { someOf } from "../../base/format.js";
import { DATA_DIR_NAME, isDiscussion } from "../../base/layout.js";
import type { Hank } from "../../hank/hank.js";
import type { Place } from "../../hank/plan/place.js";
import { inputsSeen, widestReader } from "../../workspace/input-view.js";
import type { InputHashes } from "../../workspace/inputs.js";
import { type Inputs, inputsOf } from "../../workspace/inputs.js";
import type { KeyParts } from "../checkpoint/state.js";
import { PARAM_PART, rigSourcesOf } from "./key.js";
import { HANK_FILE_PREFIX, ownName } from "./own-files.js";

const NAMED_FILES = 3;

const REASONS: Record<string, string> = {
  compat: "the compat version changed",
  mode: "a rehearsal and a live run share no work",
  replay: "the record that it replays changed",
  workspace: "the workspace facts changed",
  carry: 'the sidecar\'s "carry" changed',
  environment: "a variable that is passed to it changed",
  prompt: "its prompt changed",
  systemPrompt: "its system prompt changed",
  promptsHash: "a prompt or a model changed, and its rig uses HANK_PROMPTS_HASH",
  model: "its model changed",
  modelDefinition: 'its model\'s entry in "models" changed',
  sidecar: "its entry in the sidecar changed",
  network: "the hosts that it may reach changed",
  loop: "its loop changed",
  rigSources: "a file that its rig copies changed",
  toolkit: "one of its MCP servers or skills changed",
  rehearsal: "its rehearsal script changed",
  inputs: "the files that it reads changed",
  files: "the files that earlier codons leave changed",
  conversation: "the conversation that it continues changed",
  history: "the repository's history changed",
  iteration: "its iteration has another number, and the hank uses that",
  credentials: "a credential that is passed to it changed",
  ignored: "the ignored files in the repository changed",
  ownFiles: "the hank's own files changed in its copy of the repository",
  discussion: "the discussion changed",
  programs: "a program that its commands call changed",
};

export interface Versions<T> {
  before: T;
  now: T;
}

export function changedNames({ before, now }: Versions<Record<string, string>>): string[] {
  return [...new Set([...Object.keys(now), ...Object.keys(before)])]
    .filter((name) => before[name] !== now[name])
    .sort();
}

/** Names the files or fields in which two keys differ. */
export function explain(
  parts: Versions<KeyParts>,
  files: Versions<InputHashes>,
  place: Place,
  hank: Hank,
  inputs: Inputs,
): string {
  const { codon, loop } = place;
  const changedFiles = changedNames(files);
  const changedAmong = (paths: string[]): string[] => {
    const names = paths.map((path) => ownName(hank, path));
    return changedFiles.filter((file) => names.some((name) => file === name || file.startsWith(`${name}/`)));
  };
  const culprits = (part: string): string[] => {
    if (part === "prompt" || part === "systemPrompt") return changedAmong(codon.promptFiles);
    if (part === "rigSources") return changedAmong(rigSourcesOf(codon));
    if (part === "toolkit") return changedAmong(codon.toolkit?.sources ?? []);
    if (part === "rehearsal") return changedAmong(codon.rehearsalScript ? [codon.rehearsalScript] : []);
    if (part === "item") return [loop?.item ?? []].flat();
    const hashes = { ...files.before, ...files.now };
    const all = inputsOf(hashes, inputs);
    const seen = new Set(
      part === "inputs" ? inputsSeen(all, codon, widestReader(codon)) : part === "files" ? all.repository : [],
    );
    const isLeftOut = (file: string): boolean =>
      file.startsWith(HANK_FILE_PREFIX) || isDiscussion(file) || (part === "files" && inputs.own.has(file));
    return changedFiles.filter((file) => seen.has(file) && !isLeftOut(file));
  };
  // Where the mode differs, the rest is beside the point.
  if (!parts.before.replay !== !parts.now.replay) return "a replay shares no work with another kind of run";
  const changed = parts.before.mode === parts.now.mode ? changedNames(parts) : ["mode"];
  const reasons = changed.map((part) => listChanged(culprits(part)) ?? reasonFor(part));
  return [...new Set(reasons)].join("; ");
}

export function reasonFor(part: string): string {
  if (part.startsWith(PARAM_PART)) return `the parameter "${part.slice(PARAM_PART.length)}" changed`;
  return REASONS[part] ?? `its "${part}" changed`;
}

export function listChanged(paths: string[]): string | undefined {
  if (paths.length === 0) return undefined;
  const prefixes = [HANK_FILE_PREFIX, `${DATA_DIR_NAME}/`];
  const names = paths.map((path) => path.slice(prefixes.find((prefix) => path.startsWith(prefix))?.length));
  return `${someOf([...new Set(names)], NAMED_FILES)} changed`;
}
