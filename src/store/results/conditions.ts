/**
 * What a step sees that may differ from one job to the next. In a key it would make every resume start over, and ask for
 * every approval again. So it is compared only in a run that comes after a finished one.
 */
import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { slowDigest } from "../../base/digest.js";
import { hashFile } from "../../base/files/hash.js";
import { findProgram } from "../../base/files/programs.js";
import { unlessUnreadable } from "../../base/files/select.js";
import { DISCUSSION_FILES, FINDINGS_FILE } from "../../base/layout.js";
import { memoized } from "../../base/memoized.js";
import { programsIn } from "../../hank/flow/shell.js";
import type { Codon } from "../../hank/hank.js";
import { checksOf, rigCommandsOf } from "../../hank/plan/place.js";
import { inputsSeen, widestReader } from "../../workspace/input-view.js";
import type { Inputs } from "../../workspace/inputs.js";
import type { KeyParts } from "../checkpoint/state.js";
import { hashParts } from "./key.js";

export type ConditionsOf = (codon: Codon) => Promise<KeyParts>;

interface ConditionSources {
  inputs: Inputs;
  credentials: Record<string, string>;
  /** The `PATH` that commands get, unless a codon sets its own. */
  path: string | undefined;
  hashIgnored(): Promise<string> | undefined;
}

/** Hashing a compiler in every run would take too long. A larger program is known by its size and time. */
const LARGEST_HASHED = 2 ** 22;

export function conditionsFrom({ inputs, credentials, path, hashIgnored }: ConditionSources): ConditionsOf {
  const versionsOf = (paths: string[]): object => Object.fromEntries(paths.map((one) => [one, inputs.hashes[one]]));
  const shared = memoized(async (_: undefined) => ({
    credentials: Object.keys(credentials).length > 0 ? slowDigest(credentials) : undefined,
    ignored: await hashIgnored(),
    // Each step has these in its copy of the repository, but editing a later prompt must not void an approval.
    ownFiles: versionsOf([...inputs.own].filter((one) => inputs.repository.has(one))),
  }));
  return memoized(async (codon: Codon) => {
    const rig = rigCommandsOf(codon);
    const discussion = { ...inputs, hashes: versionsOf([...DISCUSSION_FILES, FINDINGS_FILE]) as Inputs["hashes"] };
    const seen = inputsSeen(discussion, codon, rig.length > 0 ? "rig" : widestReader(codon));
    const servers = codon.toolkit?.servers.map(({ command }) => command) ?? [];
    const names = [...[...rig, ...checksOf(codon)].flatMap(programsIn), ...servers];
    return hashParts({
      ...(await shared(undefined)),
      discussion: versionsOf(seen.includes(FINDINGS_FILE) ? DISCUSSION_FILES : seen),
      programs: versionsOfPrograms(names, codon.env.PATH ?? path),
    });
  });
}

/** A relative path names a file of the workspace, which is in the key. */
export function versionsOfPrograms(names: string[], path: string | undefined): Record<string, string | undefined> {
  const outside = names.filter((name) => isAbsolute(name) || !name.includes("/"));
  return Object.fromEntries(outside.map((name) => [name, versionOfProgram(findProgram(name, path))]));
}

function versionOfProgram(file: string | undefined): string | undefined {
  if (!file) return undefined;
  const { size, mtimeMs } = statSync(file);
  return (size <= LARGEST_HASHED && unlessUnreadable(() => hashFile(file))) || `${size} ${mtimeMs}`;
}
