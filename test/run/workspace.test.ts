import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { git, readTree, scratch } from "../support/files.js";
import { codon, command } from "../support/hanks.js";
import { repositoryWith } from "../workspace/fixture.js";

const rehearse = (cwd, ...flags) => hank(["run", "hank", "--rehearse", "--json", ...flags], { cwd });

test("a rig may copy the data, clone a repository and link to a cache, and of the clone only the agent's file is handed on", async () => {
  const rig = `cp -a read_only_data_source/src/. project/ && git init -q clone && echo x | tee clone/a > clone/b && ln -s ${scratch({ big: "" })} cache`;
  const cwd = repositoryWith({
    "src/a.txt": "1\n",
    "hank/hank.json": { hank: [codon("edit", { rigSetup: [command(rig)], checkpointedFiles: ["**/*"] })] },
    "hank/rehearsal/edit.sh": "echo 2 >> project/a.txt; echo y >> clone/a",
  });
  const { code, json } = await rehearse(cwd);
  expect([code, json.codons[0].handoffs]).toEqual([0, ["clone/a", "project/a.txt"]]);
  expect(git(cwd, "status", "--porcelain")).toBe("");
});

test("under --workspace repo a failed run changes nothing, and its resume applies the whole change", async () => {
  const cwd = repositoryWith({
    "a.txt": "1\n",
    "hank/hank.json": { hank: [codon("edit"), codon("check")] },
    "hank/rehearsal/edit.sh": "echo 2 >> a.txt; echo new > b.txt",
    "hank/rehearsal/check.sh": "echo half-done > c.txt; exit 1",
  });
  expect((await rehearse(cwd, "--workspace", "repo")).code).toBe(1);
  expect(git(cwd, "status", "--porcelain")).toBe("");

  git(cwd, "rm", "hank/rehearsal/check.sh");
  git(cwd, "commit", "-m", "Mend the check");
  const { json } = await rehearse(cwd, "--workspace", "repo");
  expect(json.codons.map(({ status }) => status)).toEqual(["reused", "completed"]);
  expect(git(cwd, "status", "--porcelain")).toBe(" M a.txt\n?? b.txt");
  expect(readFileSync(join(cwd, "a.txt"), "utf8")).toBe("1\n2\n");
});

test("an output directory inside the data neither voids finished work nor fills with copies", async () => {
  const cwd = repositoryWith({
    "hank/hank.json": { hank: [codon("write", { outputFiles: [{ copy: ["report.md"] }] })] },
    "hank/rehearsal/write.sh": "echo done > report.md",
  });
  await rehearse(cwd, "--output", "out");
  expect((await rehearse(cwd, "--output", "out")).json.codons[0].status).toBe("reused");
  expect(readTree(join(cwd, "out"))).toEqual({ "report.md": "done\n" });
});
