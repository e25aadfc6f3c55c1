// Stands in for the survey: counts the changed files by what happened to them.
import { readFileSync, writeFileSync } from "node:fs";

const [summary, ...rows] = readFileSync("changed-files.txt", "utf8").trimEnd().split("\n");
const counts = new Map();
for (const row of rows) {
  const [, status] = /^"(?:[^"\\]|\\.)*" (\w+)/.exec(row);
  counts.set(status, (counts.get(status) ?? 0) + 1);
}

const shape = [...counts].map(([status, count]) => `- ${count} ${status}\n`).join("");
writeFileSync("overview.md", `# Overview\n\n${summary}\n\n${shape}`);
console.log(summary);
