// Stands in for a reviewer: searches the batch's new lines for a few well-known slips.
import { readFileSync, writeFileSync } from "node:fs";

const SLIPS = [
  [/^(<{7}|>{7}) /, "error", "A merge conflict marker was committed. Resolve the conflict."],
  [/\beval\(/, "error", "eval runs its argument as code. Parse the value instead."],
  [/\b(it|test|describe)\.only\(/, "warning", "A focused test switches the others off. Remove .only."],
  [/\bconsole\.log\(|\bdebugger\b/, "notice", "This looks like leftover debugging."],
  [/\b(TODO|FIXME)\b/, "notice", "This marks unfinished work. Finish it or track it."],
];
const QUOTED = /"(?:[^"\\]|\\.)*"/g;

const item = process.env.HANK_ITEM;
const [findings, earlier] = [[], []];
let path;
for (const row of readFileSync(item, "utf8").split("\n")) {
  const [first, second] = (/^[A-Z]/.test(row) ? (row.match(QUOTED) ?? []) : []).map((text) => JSON.parse(text));
  if (row.startsWith("FILE ")) path = first;
  const [, number, text] = /^[* ]*(\d+)\+ (.*)$/s.exec(row) ?? [];
  const slips = SLIPS.filter(([pattern]) => number && pattern.test(text));
  findings.push(...slips.map(([, severity, message]) => ({ path, line: Number(number), severity, message })));

  // An earlier finding follows its line, so its slip is among the last that were found, or is gone.
  const [, label, id] = /^(CHECK|OPEN|WITHDRAWN) (\S+)/.exec(row) ?? [];
  if (!label) continue;
  const line = Number(/ line (\d+)\): "/.exec(row)[1]);
  const again = findings.findIndex((one) => one.path === first && one.line === line && one.message === second);
  if (again >= 0) findings.splice(again, 1);
  const verdict = again >= 0 ? ["open", "The line still has this."] : ["fixed", "The line no longer has this."];
  if (label === "CHECK") earlier.push({ id, status: verdict[0], message: verdict[1] });
}

writeFileSync(`${item}.json`, `${JSON.stringify({ findings, earlier }, null, 2)}\n`);
console.log(`Findings: ${findings.length}.`);
