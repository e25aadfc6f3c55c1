// Stands in for the synthesis: writes the candidates up.
import { readFileSync, writeFileSync } from "node:fs";

const VERDICTS = { error: "Mend before merging", warning: "Worth a look", notice: "Worth a look" };
const SHOWN = 10;

/** A code span that no file name can close. */
const code = (text) => `\`${JSON.stringify(text).slice(1, -1).replaceAll("`", "\\u0060")}\``;

const { changedFiles, findings: candidates, unreviewed, unread } = JSON.parse(readFileSync("candidates.json", "utf8"));
const findings = candidates.map(({ code, ...finding }) => finding);

const verdict = VERDICTS[findings[0]?.severity] ?? "Nothing found";
const summary = `**${verdict}.** Findings: ${findings.length}. Changed files: ${changedFiles}.`;
const bullets = findings.slice(0, SHOWN).map((f) => `- ${code(`${f.path}:${f.line}`)} (${f.severity}) ${f.message}`);
if (findings.length > SHOWN) bullets.push(`- ${findings.length - SHOWN} more are in findings.json.`);
const skipped = unread.map(({ path, reason }) => `- ${code(path)}: ${reason}`);
if (unreviewed > 0) skipped.push(`- Files that no reviewer covered: ${unreviewed}.`);

const sections = [summary, bullets.join("\n"), skipped.length > 0 && `## Not reviewed\n\n${skipped.join("\n")}`];
writeFileSync("review.md", `${sections.filter(Boolean).join("\n\n")}\n`);
writeFileSync("findings.json", `${JSON.stringify(findings, null, 2)}\n`);
console.log(summary);
