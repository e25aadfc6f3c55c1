// Stands in for a reviewer: searches the added lines of batch.txt for a few well-known slips.
import { readFileSync, writeFileSync } from "node:fs";

const SLIPS = [
  [/^(<{7}|>{7}) /, "error", "A merge conflict marker was committed. Resolve the conflict."],
  [/\beval\(/, "error", "eval runs its argument as code. Parse the value instead."],
  [/\b(it|test|describe)\.only\(/, "warning", "A focused test switches the others off. Remove .only."],
  [/\bconsole\.log\(|\bdebugger\b/, "notice", "This looks like leftover debugging."],
  [/\b(TODO|FIXME)\b/, "notice", "This marks unfinished work. Finish it or track it."],
];

const covered = [];
const findings = [];
for (const line of readFileSync("batch.txt", "utf8").split("\n")) {
  const file = /^FILE ("(?:[^"\\]|\\.)*")/.exec(line);
  if (file) covered.push(JSON.parse(file[1]));
  const added = /^ *(\d+) \+(.*)/s.exec(line);
  if (!added) continue;
  for (const [pattern, severity, message] of SLIPS) {
    if (pattern.test(added[2])) findings.push({ path: covered.at(-1), line: Number(added[1]), severity, message });
  }
}

writeFileSync("batch-review.json", `${JSON.stringify({ covered, findings }, null, 2)}\n`);
console.log(`Files: ${covered.length}. Findings: ${findings.length}.`);
