// The last check: every report reached the reducer as a summary.
import { archivedSummaries, readJson } from "./summaries.mjs";

const summarised = new Set(archivedSummaries().map((summary) => summary?.source));
const sources = readJson("sources.json").map(({ source }) => source);
const problems = sources
  .filter((source) => !summarised.has(source))
  .map((source) => `${JSON.stringify(source)} has no summary in the archive.`);

if (problems.length > 0) {
  console.error(`${problems.join("\n")}\nIf the loop's budget ran out, raise it in hank.json.`);
  process.exitCode = 1;
} else {
  console.log(`All ${sources.length} reports were summarised.`);
}
