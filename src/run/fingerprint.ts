import { createHash, scryptSync } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Fingerprint } from "../checkpoint/state.js";
import type { InputHashes } from "../checkpoint/store.js";
import { digest } from "../digest.js";
import { compilePatterns } from "../files/patterns.js";
import { walk } from "../files/select.js";
import { type Codon, codonsOf, type Hank, type Loop } from "../hank/hank.js";
import { DATA_DIR_NAME } from "../layout.js";
import { copyFilter } from "../workspace/copy-filter.js";

/** Keeps the hank's own files apart from the data in `InputHashes`. No path in `agentRoot` starts so. */
export const HANK_FILE_PREFIX = "../hank/";

export interface FingerprintSources {
  hank: Hank;
  rehearse: boolean;
  workspace: "empty" | "repo";
  inputs: InputHashes;
  /** The passed variables, other than credentials and base URLs. */
  environment: Record<string, string>;
}

export interface Fingerprints {
  /** By codon id, as written. */
  codons: Record<string, Fingerprint>;
  /** The inputs and the hank's own files, so that a later run can name the one that changed. */
  files: InputHashes;
}

export function fingerprintsOf(sources: FingerprintSources): Fingerprints {
  const { hank, rehearse, workspace, inputs, environment } = sources;
  const own = new OwnFiles(hank);
  const inputsFor = memoized((reads: string[] | undefined) => digest(inputsRead(inputs, reads)));
  const shared = {
    compat: hank.compat,
    mode: rehearse ? "rehearsal" : "live",
    workspace,
    environment: slowDigest(environment),
  };

  const codons = hank.steps.flatMap((step, index) => {
    const loop = step.type === "loop" ? loopParts(step, hank.steps[index - 1]?.id, inputs) : undefined;
    return (step.type === "loop" ? step.codons : [step]).map((codon): [string, Fingerprint] => {
      own.hash(codon.promptFiles);
      const parts = {
        ...shared,
        ...definitionParts(codon, hank),
        ...loop,
        rigSources: own.hash(rigSourcesOf(codon)),
        rehearsal: rehearse ? own.hash(own.rehearsalFilesOf(codon)) : undefined,
        inputs: inputsFor(codon.ci.reads),
      };
      const present = Object.entries(parts).filter(([, value]) => !isEmpty(value));
      return [codon.id, Object.fromEntries(present.map(([name, value]) => [name, digest(value)]))];
    });
  });
  return { codons: Object.fromEntries(codons), files: { ...inputs, ...own.hashes } };
}

/** `reads` names a file as the agent sees it, or as it is in the data. */
export function inputsRead(inputs: InputHashes, reads: string[] | undefined): InputHashes {
  const { matches } = compilePatterns([reads ?? ["**"]]);
  const inData = `${DATA_DIR_NAME}/`;
  const isRead = (path: string): boolean =>
    matches(path) || (path.startsWith(inData) && matches(path.slice(inData.length)));
  const read = Object.entries(inputs).filter(([path]) => !path.startsWith(HANK_FILE_PREFIX) && isRead(path));
  return Object.fromEntries(read);
}

export function rigSourcesOf({ rigSetup }: Codon): string[] {
  return rigSetup.flatMap((operation) => (operation.type === "copy" ? [operation.from] : []));
}

export function ownKey(hank: Hank, file: string): string {
  return HANK_FILE_PREFIX + relative(hank.dir, file);
}

/** A part for each field, so that a mismatch can name it. Nothing here depends on the machine. */
function definitionParts(codon: Codon, hank: Hank): Record<string, unknown> {
  const { type: _, id: __, promptFiles, rehearsalScript, shimIdleTimeout, model, rigSetup, ci, ...fields } = codon;
  const { name, description, promptMetadata, onFailure, retryConfig, maxExtensions, autoCompact, ...named } = fields;
  return {
    ...named,
    model: [model.harness, model.provider, model.id],
    rigSetup: rigSetup.map((step) => (step.type === "copy" ? { ...step, from: relative(hank.dir, step.from) } : step)),
    sidecar: ci,
    definition: { name, description, promptMetadata, onFailure, retryConfig, maxExtensions, autoCompact },
  };
}

/**
 * An `each` loop with no items leaves no commit, so only its fingerprint can vouch for where it stood. What decides
 * its list of items is a part of its own, since that says nothing about any one iteration.
 */
function loopParts({ codons, ...fields }: Loop, follows: string | undefined, inputs: InputHashes): object {
  const loop = { ...fields, body: codons.map(({ id }) => id) };
  if (loop.ci.each === undefined) return { loop };
  const { terminateOn, ...unlimited } = loop;
  return { loop: unlimited, itemList: { follows, terminateOn }, items: inputsRead(inputs, [loop.ci.each]) };
}

/** Hashes each of the hank's own files once. */
class OwnFiles {
  readonly hashes: InputHashes = {};
  private readonly scripts: Set<string | undefined>;

  constructor(private readonly hank: Hank) {
    this.scripts = new Set(codonsOf(hank).map((codon) => codon.rehearsalScript));
  }

  /** A directory stands for its files. */
  hash(paths: string[]): InputHashes {
    const keyed = paths.flatMap(this.filesAt).map((file) => {
      const key = ownKey(this.hank, file);
      const isExecutable = (statSync(file).mode & 0o100) !== 0;
      this.hashes[key] ??= digest([isExecutable, createHash("sha256").update(readFileSync(file)).digest("hex")]);
      return [key, this.hashes[key]];
    });
    return Object.fromEntries(keyed);
  }

  /** Its script, and whatever lies beside the scripts for them to call. */
  rehearsalFilesOf({ rehearsalScript }: Codon): string[] {
    if (!rehearsalScript) return [];
    return [rehearsalScript, ...this.filesAt(dirname(rehearsalScript)).filter((file) => !this.scripts.has(file))];
  }

  private readonly filesAt = memoized((path: string): string[] => {
    if (!existsSync(path)) return [];
    if (!statSync(path).isDirectory()) return [path];
    const isLeftOut = copyFilter(this.hank);
    const found = walk(path, (inner, entry) => {
      const named = relative(this.hank.dir, join(path, inner)) + (entry.isDirectory() ? "/" : "");
      return entry.name !== ".git" && !isLeftOut(named);
    });
    return found.flatMap((entry) => (entry.kind === "file" ? [join(path, entry.path)] : []));
  });
}

function memoized<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<string | undefined, Value>();
  return (key) => {
    const text = JSON.stringify(key);
    if (!known.has(text)) known.set(text, compute(key));
    return known.get(text) as Value;
  };
}

/** Empty parts are left out, so that a field which a later release adds voids nothing until it is used. */
function isEmpty(value: unknown): boolean {
  if (value === undefined) return true;
  return typeof value === "object" && value !== null && Object.values(value).every((item) => item === undefined);
}

/** These values may be passwords, and the branch may be public, so guessing at them must be costly. */
function slowDigest(environment: Record<string, string>): string | undefined {
  return isEmpty(environment) ? undefined : scryptSync(digest(environment), "hank-action", 16).toString("hex");
}
