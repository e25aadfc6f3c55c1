import { readFileSync, writeFileSync } from "node:fs";
import { keySentences } from "./extract.mjs";

const job = JSON.parse(readFileSync("job.json", "utf8"));
if (job) {
  const bullets = keySentences(job.read, Number(process.argv[2])).map((sentence) => `- ${sentence}\n`);
  writeFileSync(job.write, bullets.join("") || "- There is nothing to report.\n");
}
console.log(job ? `Wrote ${JSON.stringify(job.write)}.` : "Nothing is left to summarise.");
