import type { Fingerprint } from "../checkpoint/state.js";
import type { InputHashes } from "../checkpoint/store.js";
import type { Place } from "../engine/plan.js";
import { someOf } from "../format.js";
import type { Hank } from "../hank/hank.js";
import { DATA_DIR_NAME } from "../layout.js";
import { HANK_FILE_PREFIX, inputsRead, ownKey, rigSourcesOf } from "./fingerprint.js";

const NAMED_FILES = 3;

const PARTS: Record<string, string> = {
  compat: "the compat version changed",
  mode: "a rehearsal and a live run share no work",
  workspace: "the workspace setting changed",
  environment: "a variable that is passed to it changed",
  prompt: "its prompt changed",
  systemPrompt: "its system prompt changed",
  model: "its model changed",
  sidecar: "its entry in the sidecar changed",
  definition: "its name, description or failure and context settings changed",
  loop: "its loop changed",
  itemList: "its loop's limit or place changed",
  items: "its loop's items changed",
  rigSources: "a file that its rig copies changed",
  rehearsal: "its rehearsal script changed",
  inputs: "the files that it reads changed",
};

interface Versions<T> {
  before: T;
  now: T;
}

/** The parts that differ, the mode first: where that differs, the rest is beside the point. */
export function changedParts({ before, now }: Versions<Fingerprint>): string[] {
  const changed = changedKeys({ before, now });
  return changed.includes("mode") ? ["mode"] : changed;
}

/** Says which file or field voided a codon. */
export function explain(parts: string[], { codon, within }: Place, hank: Hank, files: Versions<InputHashes>): string {
  const changedAmong = (paths: string[]): string[] => {
    const keys = paths.map((path) => ownKey(hank, path));
    return changedKeys(files).filter((file) => keys.some((key) => file === key || file.startsWith(`${key}/`)));
  };
  const culprits = (part: string): string[] => {
    if (part === "prompt" || part === "systemPrompt") return changedAmong(codon.promptFiles);
    if (part === "rigSources") return changedAmong(rigSourcesOf(codon));
    if (part === "rehearsal") return changedAmong(codon.rehearsalScript ? [codon.rehearsalScript] : []);
    if (part !== "inputs" && part !== "items") return [];
    const reads = part === "inputs" ? codon.ci.reads : [within?.ci.each ?? []].flat();
    return changedKeys({ before: inputsRead(files.before, reads), now: inputsRead(files.now, reads) });
  };
  const reasons = parts.map((part) => listFiles(culprits(part)) ?? PARTS[part] ?? `its "${part}" changed`);
  return [...new Set(reasons)].join("; ");
}

export function changedKeys({ before, now }: Versions<Record<string, string>>): string[] {
  return [...new Set([...Object.keys(now), ...Object.keys(before)])].filter((key) => before[key] !== now[key]);
}

function listFiles(keys: string[]): string | undefined {
  if (keys.length === 0) return undefined;
  const prefixes = [HANK_FILE_PREFIX, `${DATA_DIR_NAME}/`];
  const names = keys.map((key) => key.slice(prefixes.find((prefix) => key.startsWith(prefix))?.length));
  return `${someOf(names, NAMED_FILES)} changed`;
}
