// Stands in for the reducer: ranks the categories by minutes lost, from the archive alone.
import { readFileSync, writeFileSync } from "node:fs";
import { archivedSummaries } from "../scripts/summaries.mjs";

const summaries = archivedSummaries();
const ranking = [...new Set(summaries.map(({ category }) => category))]
  .map((category) => {
    const incidents = summaries.filter((summary) => summary.category === category);
    return { category, count: incidents.length, minutes: incidents.reduce((sum, { minutes }) => sum + minutes, 0) };
  })
  .sort((a, b) => b.minutes - a.minutes);

const [worst] = ranking;
const headline = worst
  ? `The costliest cause is ${worst.category}: ${worst.minutes} minutes.`
  : "There are no summaries.";
const report = `# Incident review

${headline} ${readFileSync("../rigArchive/scope/scope.md", "utf8")}
| Category | Incidents | Minutes |
|---|--:|--:|
${ranking.map(({ category, count, minutes }) => `| ${category} | ${count} | ${minutes} |`).join("\n")}

${summaries.flatMap(({ openQuestions }) => openQuestions.map((question) => `- ${question}\n`)).join("")}`;
writeFileSync("report.md", report);
console.log(headline);
