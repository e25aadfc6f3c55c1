import { readFileSync, writeFileSync } from "node:fs";

const lines = readFileSync("findings.jsonl", "utf8").split("\n").filter(Boolean);
const findings = lines.map((line) => JSON.parse(line));
const urgent = findings.filter((finding) => finding.urgent);
const counts = new Map();
for (const { topic } of findings) counts.set(topic, (counts.get(topic) ?? 0) + 1);

const headline = `${findings.length} tickets, of which ${urgent.length} are urgent.`;
const report = `# Support tickets

${headline}

${urgent.map(({ ticket, summary }) => `- ${JSON.stringify(ticket)}: ${summary}`).join("\n")}

| Topic | Tickets |
|---|--:|
${[...counts].map(([topic, count]) => `| ${topic} | ${count} |`).join("\n")}
`;
writeFileSync("report.md", report);
console.log(headline);
