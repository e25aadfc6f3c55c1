// A loop that ran to its limit proves nothing, and nor does a tick. This holds the findings against the data itself.
import { existsSync } from "node:fs";
import { listTickets, readText } from "./tickets.mjs";

const problems = [];
const found = new Set();
for (const [index, line] of readText("findings.jsonl").split("\n").entries()) {
  if (line.trim() === "") continue;
  try {
    found.add(JSON.parse(line).ticket);
  } catch {
    problems.push(`Line ${index + 1} of findings.jsonl is not a JSON object.`);
  }
}

const tickets = listTickets();
const missed = tickets.filter((ticket) => !found.has(ticket));
for (const ticket of missed) problems.push(`${JSON.stringify(ticket)} was never triaged.`);
if (missed.length > 0)
  problems.push("If the loop ran out, raise its limit or budget in hank.json. If not, use --start-new.");
if (!existsSync("report.md")) problems.push("report.md was not written.");

for (const problem of problems) console.error(problem);
if (problems.length > 0) process.exitCode = 1;
else console.log(`All ${tickets.length} tickets were triaged.`);
