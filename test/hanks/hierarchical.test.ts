import { join } from "node:path";
import { expect, test } from "vitest";
import { readTree } from "../support/files.js";
import { copyOf, idsWith } from "./rehearse.js";

test("a fact in one file reaches the executive summary through its section", async () => {
  const { cwd, rehearse, read, edit } = copyOf("hierarchical");
  edit("data/reports/finance/costs.md", "$640,000", "$777,000");

  const { json } = await rehearse();

  expect([json.whole, json.codons.find(({ id }) => id === "group").noAgent]).toEqual([true, "script"]);
  const summaries = readTree(join(cwd, "run/agentRoot/summaries"));
  expect(Object.keys(summaries)).toHaveLength(6 + 3);
  expect(Object.keys(summaries).filter((path) => summaries[path].includes("$777,000"))).toEqual([
    "read_only_data_source/reports/finance/costs.md",
    "sections/finance.md",
  ]);
  const summary = read("run/output/executive-summary.md");
  expect(summary).toContain("- finance: Fuel cost 12% more than planned, at $777,000.");
  expect(summary).not.toContain("Office spending");
});

test("the run fails before any section is summarised when a report has no summary", async () => {
  const script = 'case "$HANK_ITEM" in */costs.md) ;; *) exec node "$(dirname "$0")/summarise.mjs" 2 ;; esac';
  const { rehearse } = copyOf("hierarchical", { "hank/rehearsal/summarise-file.sh": script });

  const { code, stderr, json } = await rehearse();

  expect(code).toBe(1);
  expect(stderr).toContain("summaries/read_only_data_source/reports/finance/costs.md does not exist");
  expect(idsWith("completed", json)).not.toContain("group");
});
