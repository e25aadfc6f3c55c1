import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hank } from "../support/cli.js";
import { repoRoot, scratch, type Tree, writeTree } from "../support/files.js";

/** A private copy of a shipped hank in `hank/`, with its data in `data/`, and `changes` laid over both. */
export function copyOf(name: string, changes: Tree = {}) {
  const cwd = scratch();
  const source = join(repoRoot, "hanks", name);
  const data = join(source, "data");
  cpSync(source, join(cwd, "hank"), { recursive: true, filter: (path) => path !== data });
  cpSync(data, join(cwd, "data"), { recursive: true });
  writeTree(cwd, changes);

  const read = (path: string) => readFileSync(join(cwd, path), "utf8");
  return {
    cwd,
    read,
    readJson: (path: string) => JSON.parse(read(path)),
    edit: (path: string, from: string | RegExp, to: string) =>
      writeFileSync(join(cwd, path), read(path).replace(from, to)),
    rehearse: (...flags: string[]) =>
      hank(["run", "hank", "--rehearse", "--json", "--data", "data", "--execution", "run", ...flags], { cwd }),
  };
}

/** The ids of the codons that have this status in a `run --json` document. */
export const idsWith = (status: string, result: { codons: { id: string; status: string }[] }) =>
  result.codons.filter((codon) => codon.status === status).map(({ id }) => id);

/** A rehearsal script that runs the shipped one, and then spoils its work. */
export const spoiled = (script: string, command: string) => `node "$(dirname "$0")/${script}.mjs" && ${command}\n`;
