// Stands in for the synthesis: sorts the candidates and writes them up.
import { readFileSync, writeFileSync } from "node:fs";

const SEVERITIES = ["error", "warning", "notice"];
const VERDICTS = { error: "Mend before merging", warning: "Worth a look", notice: "Worth a look" };
const SHOWN = 10;

/** A code span that no file name can close. */
const code = (text) => `\`${JSON.stringify(text).slice(1, -1).replaceAll("`", "\\u0060")}\``;

const { changedFiles, findings, uncovered, unread } = JSON.parse(readFileSync("candidates.json", "utf8"));
findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));

const verdict = VERDICTS[findings[0]?.severity] ?? "Nothing found";
const summary = `**${verdict}.** Findings: ${findings.length}. Changed files: ${changedFiles}.`;
const bullets = findings.slice(0, SHOWN).map((f) => `- ${code(`${f.path}:${f.line}`)} (${f.severity}) ${f.message}`);
if (findings.length > SHOWN) bullets.push(`- ${findings.length - SHOWN} more are in findings.json.`);
const skipped = [...uncovered, ...unread].map(({ path, reason }) => `- ${code(path)}: ${reason}`);

const sections = [summary, bullets.join("\n"), skipped.length > 0 && `## Not reviewed\n\n${skipped.join("\n")}`];
writeFileSync("review.md", `${sections.filter(Boolean).join("\n\n")}\n`);
writeFileSync("findings.json", `${JSON.stringify(findings, null, 2)}\n`);
console.log(summary);
