// Stands in for triage: sorts tickets by their words.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";

const TOPICS = {
  billing: /invoice|refund|charged|payment/i,
  access: /sign in|password|locked out/i,
  bug: /error|crash|wrong/i,
  request: /could you add|would be nice/i,
};
const URGENT = /locked out|\blost\b|charged twice/i;

const chunk = JSON.parse(readFileSync("chunk.json", "utf8"));
for (const { ticket, text } of chunk) {
  const topic = Object.keys(TOPICS).find((name) => TOPICS[name].test(text)) ?? "other";
  const summary = /^(?:Subject: )?(.*)/.exec(text)[1];
  appendFileSync("findings.jsonl", `${JSON.stringify({ ticket, topic, urgent: URGENT.test(text), summary })}\n`);
}

const inventory = JSON.parse(readFileSync("inventory.json", "utf8"));
for (const entry of inventory) entry.done ||= chunk.some(({ ticket }) => ticket === entry.ticket);
writeFileSync("inventory.json", `${JSON.stringify(inventory, null, 2)}\n`);
console.log(`Triaged ${chunk.length} tickets; ${inventory.filter(({ done }) => !done).length} remain.`);
