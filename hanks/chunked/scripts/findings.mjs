// Checks one iteration's work, while its agent can still mend it: each tick needs a finding.
import { readFindings, readText } from "./tickets.mjs";

const found = readFindings();
const unfounded = JSON.parse(readText("inventory.json")).filter(({ ticket, done }) => done && !found.has(ticket));
for (const { ticket } of unfounded)
  console.error(`${JSON.stringify(ticket)} is done, but has no line in findings.jsonl.`);
if (unfounded.length > 0) process.exitCode = 1;
