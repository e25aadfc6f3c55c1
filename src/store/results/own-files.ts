import { createHash } from "node:crypto";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { digest, slowDigest } from "../../base/digest.js";
import { walk } from "../../base/files/select.js";
import { memoized } from "../../base/memoized.js";
import { copyFilter } from "../../hank/copy-ignores.js";
import { type Codon, codonsOf, type Hank } from "../../hank/hank.js";
import type { InputHashes } from "../../workspace/inputs.js";

/** Keeps the hank's own files apart from the inputs in `inputs.json`. No path in `agentRoot` starts so. */
export const HANK_FILE_PREFIX = "../hank/";

export const ITERATION_VARIABLE = "HANK_ITERATION";

/** No file of credentials is larger. */
const MAX_GUESSABLE_BYTES = 2 ** 20;

export function ownName(hank: Hank, file: string): string {
  return HANK_FILE_PREFIX + relative(hank.dir, file);
}

/** Hashes each of the hank's own files once. */
export class OwnFiles {
  readonly hashes: InputHashes = {};
  usesIteration = false;
  private readonly scripts: Set<string | undefined>;

  constructor(
    private readonly hank: Hank,
    private readonly holdsSecret = (_text: string): boolean => false,
  ) {
    this.scripts = new Set(codonsOf(hank).map((codon) => codon.rehearsalScript));
  }

  /** A directory stands for its files. */
  hash(paths: string[]): InputHashes {
    const named = paths.flatMap(this.filesAt).map((file) => {
      const name = ownName(this.hank, file);
      this.hashes[name] ??= this.hashOf(file);
      return [name, this.hashes[name]];
    });
    return Object.fromEntries(named);
  }

  /** Its script, and whatever lies beside the scripts for them to call. */
  rehearsalFilesOf({ rehearsalScript }: Codon): string[] {
    if (!rehearsalScript) return [];
    return [rehearsalScript, ...this.filesAt(dirname(rehearsalScript)).filter((file) => !this.scripts.has(file))];
  }

  /** The hashes go on the branch, where a fast one would confirm a guess at a secret, as in a copied `.env`. */
  private hashOf(file: string): string {
    const content = readFileSync(file);
    this.usesIteration ||= content.includes(ITERATION_VARIABLE);
    const version = [(statSync(file).mode & 0o100) !== 0, createHash("sha256").update(content).digest("hex")];
    const isGuessable = content.length <= MAX_GUESSABLE_BYTES && this.holdsSecret(content.toString());
    return isGuessable ? slowDigest(version) : digest(version);
  }

  private readonly filesAt = memoized((path: string): string[] => {
    if (!existsSync(path)) return [];
    if (!statSync(path).isDirectory()) return [path];
    const isOmitted = copyFilter(this.hank);
    const found = walk(path, (inner, entry) => {
      const named = relative(this.hank.dir, join(path, inner)) + (entry.isDirectory() ? "/" : "");
      return entry.name !== ".git" && !isOmitted(named);
    });
    return found.flatMap((entry) => (entry.kind === "file" ? [join(path, entry.path)] : []));
  });
}
