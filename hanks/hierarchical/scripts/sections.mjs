// Makes the second layer's items: one file for each section, with the summaries of its reports.
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";

const SUMMARIES = "summaries/read_only_data_source/reports";

if (!existsSync(SUMMARIES)) {
  console.error("The data has no files in reports/. Pass this hank's data directory, or one like it, as --data.");
  process.exit(1);
}
rmSync("sections", { recursive: true, force: true });
mkdirSync("sections");
for (const report of readdirSync(SUMMARIES, { recursive: true }).sort()) {
  if (!statSync(`${SUMMARIES}/${report}`).isFile()) continue;
  // A section is a directory at the top. Files that lie beside those make a section of their own.
  const section = report.includes("/") ? report.split("/")[0] : "general";
  appendFileSync(
    `sections/${section}.md`,
    `# ${report}\n\n${readFileSync(`${SUMMARIES}/${report}`, "utf8").trim()}\n\n`,
  );
}
