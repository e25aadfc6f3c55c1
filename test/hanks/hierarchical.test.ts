import { join } from "node:path";
import { expect, test } from "vitest";
import { readTree } from "../support/files.js";
import { copyOf, idsWith } from "./rehearse.js";

test("a fact in one file reaches the executive summary through its section", async () => {
  const { cwd, rehearse, read, edit } = copyOf("hierarchical");
  edit("data/reports/finance/costs.md", "$640,000", "$777,000");
  edit("hank/hank.json", '"limit": 3', '"limit": 4');

  const { json } = await rehearse();

  expect([json.whole, json.codons.at(-2).noAgent]).toEqual([true, "declined"]);
  const summaries = readTree(join(cwd, "run/agentRoot/summaries"));
  expect(Object.keys(summaries)).toHaveLength(6 + 3);
  expect(Object.keys(summaries).filter((path) => summaries[path].includes("$777,000"))).toEqual([
    "files/finance/costs.md",
    "sections/finance.md",
  ]);
  const summary = read("run/output/executive-summary.md");
  expect(summary).toContain("- finance: Fuel cost 12% more than planned, at $777,000.");
  expect(summary).not.toContain("Office spending");
});

test("a file beyond the first loop's limit stops the run before any section is summarised", async () => {
  const { rehearse } = copyOf("hierarchical", { "data/reports/operations/wharf.md": "It needs 2 new fenders." });

  const { code, stderr, json } = await rehearse();

  expect(code).toBe(1);
  expect(stderr).toContain('"summaries/files/operations/wharf.md" was never written');
  expect(stderr).toContain("a limit of at least 7");
  expect(idsWith("completed", json)).not.toContain("summarise-section#0");
});

test("the run fails when a section was missed", async () => {
  const { rehearse, edit } = copyOf("hierarchical");
  edit("hank/hank.json", '"limit": 3', '"limit": 2');

  const { code, stderr } = await rehearse();

  expect(code).toBe(1);
  expect(stderr).toContain('"summaries/sections/operations.md" was never written');
});
