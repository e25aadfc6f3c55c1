import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { repoRoot } from "../support/files.js";
import { copyOf } from "./rehearse.js";

const names = readdirSync(join(repoRoot, "hanks"));

test("every shipped hank validates without a warning", async () => {
  const { code, json } = await hank(["validate", "hanks", "--strict", "--format", "json"], { cwd: repoRoot });

  expect(json.hanks.map(({ file, diagnostics }) => ({ file, diagnostics }))).toEqual(
    names.map((name) => ({ file: `hanks/${name}/hank.json`, diagnostics: [] })),
  );
  expect(code).toBe(0);
});

test.each(names)("every agent of %s has a rehearsal script and says what it reads", (name) => {
  const read = (file: string) => JSON.parse(readFileSync(join(repoRoot, "hanks", name, file), "utf8"));
  const { steps } = read("hank.ci.json");

  for (const { id } of read("hank.json").hank.flatMap((step) => step.codons ?? step)) {
    if (steps[id].if === false) continue;
    expect(existsSync(join(repoRoot, "hanks", name, "rehearsal", `${id}.sh`)), id).toBe(true);
    expect(steps[id].reads, id).toBeInstanceOf(Array);
  }
});

test.each([
  ["supplier-eval", "The data has no bom.csv"],
  ["pr-review", "There is no diff to review"],
  ["chunked", "no files in tickets/"],
  ["map-reduce", "no files in incidents/"],
  ["hierarchical", "no files in reports/"],
  ["work-item", "Run it with --workspace repo"],
])("%s says what is missing from the wrong data, before any codon completes", async (name, message) => {
  const { cwd } = copyOf(name, { "other/notes.txt": "unrelated" });

  const { code, stderr, json } = await hank(["run", "hank", "--rehearse", "--json", "--data", "other"], { cwd });

  expect(code).toBe(1);
  expect(stderr).toContain(message);
  expect(json.codons.find(({ status }) => status !== "pending").status).toBe("failed");
  expect(json.remedy).toContain(message);
});
