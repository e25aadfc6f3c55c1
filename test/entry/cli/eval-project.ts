import { readFileSync } from "node:fs";
import { join } from "node:path";
import { hank } from "../../support/cli.js";
import { git, scratch, type Tree, writeTree } from "../../support/files.js";
import { codon } from "../../support/hanks.js";

export const caseOf = (name: string, file: object, files: Tree = { "data/input.txt": name }, root = "cases") =>
  Object.fromEntries(
    Object.entries({ "case.json": file, ...files }).map(([path, body]) => [`${root}/${name}/${path}`, body]),
  );

/** A repository with a hank in `h/`, whose codons are these rehearsal scripts. Each logs that it ran. */
export function project(scripts: Record<string, string>, files: Tree, fields: Record<string, object> = {}) {
  const [cwd, log] = [scratch(), scratch({ calls: "" })];
  const script = (id: string, body: string) => ({ [`h/rehearsal/${id}.sh`]: `echo ${id} >> ${log}/calls\n${body}` });
  for (const [id, body] of Object.entries(scripts)) writeTree(cwd, script(id, body));
  const codons = Object.keys(scripts).map((id) => codon(id, { checkpointedFiles: ["*.*"], ...fields[id] }));
  writeTree(cwd, { "h/hank.json": { hank: codons }, ...files });
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Start"]]) git(cwd, ...args);
  const common = ["--rehearse", "--json", "--writable", log];
  return {
    cwd,
    edit: (id: string, body: string) => writeTree(cwd, script(id, body)),
    async eval(...args: string[]) {
      const result = await hank(
        ["eval", ...(args[0]?.[0] === "-" || !args[0] ? ["h"] : []), "--cases", "cases", ...common, ...args],
        { cwd },
      );
      const calls = readFileSync(join(log, "calls"), "utf8").split("\n").filter(Boolean).sort();
      writeTree(log, { calls: "" });
      return Object.assign(result, { calls });
    },
  };
}
