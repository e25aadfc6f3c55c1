// Stands in for a reviewer: searches the added lines of batch.txt for a few well-known slips.
import { readFileSync, writeFileSync } from "node:fs";
import { linesOf } from "../scripts/batches.mjs";

const SLIPS = [
  [/^(<{7}|>{7}) /, "error", "A merge conflict marker was committed. Resolve the conflict."],
  [/\beval\(/, "error", "eval runs its argument as code. Parse the value instead."],
  [/\b(it|test|describe)\.only\(/, "warning", "A focused test switches the others off. Remove .only."],
  [/\bconsole\.log\(|\bdebugger\b/, "notice", "This looks like leftover debugging."],
  [/\b(TODO|FIXME)\b/, "notice", "This marks unfinished work. Finish it or track it."],
];

const lines = linesOf(readFileSync("batch.txt", "utf8"));
const covered = [...new Set(lines.map(({ path }) => path))];
const findings = lines.flatMap(({ path, text }, index) => {
  const slips = SLIPS.filter(([pattern]) => text.startsWith("+") && pattern.test(text.slice(1)));
  return slips.map(([, severity, message]) => ({ path, at: index + 1, severity, message }));
});

writeFileSync("batch-review.json", `${JSON.stringify({ covered, findings }, null, 2)}\n`);
console.log(`Files: ${covered.length}. Findings: ${findings.length}.`);
