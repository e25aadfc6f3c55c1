// Holds a batch's review against the batch. What it prints goes back to the reviewer.
import { readFileSync } from "node:fs";
import { linesOf } from "./batches.mjs";
import { readJson } from "./json.mjs";

const lines = linesOf(readFileSync("batch.txt", "utf8"));
const { covered, findings } = readJson("batch-review.json");

const missed = [...new Set(lines.map(({ path }) => path))].filter((path) => !covered.includes(path));
const misplaced = findings.filter(
  ({ path, at, to = at }) => to < at || lines[at - 1]?.path !== path || lines[to - 1]?.path !== path,
);
const problems = [
  ...missed.map((path) => `${JSON.stringify(path)} is not in "covered". Review it, then list it.`),
  ...misplaced.map(
    ({ path, at, to = at }) =>
      `Lines ${at} to ${to} of batch.txt are not in ${JSON.stringify(path)}. Use its own numbers.`,
  ),
];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;
