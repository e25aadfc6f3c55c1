import { readdirSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { keySentences } from "./extract.mjs";

const points = readdirSync("summaries/sections")
  .sort()
  .map((name) => `- ${basename(name, ".md")}: ${keySentences([`summaries/sections/${name}`], 2).join(" ")}\n`);

writeFileSync("executive-summary.md", `# Executive summary\n\n${points.join("")}`);
console.log(`Summarised ${points.length} sections.`);
