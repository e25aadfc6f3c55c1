import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { keySentences } from "./extract.mjs";

const item = process.env.HANK_ITEM;
const summary = `summaries/${item}`;
const bullets = keySentences([item], Number(process.argv[2])).map((sentence) => `- ${sentence}\n`);
mkdirSync(dirname(summary), { recursive: true });
writeFileSync(summary, bullets.join("") || "- There is nothing to report.\n");
console.log(`Wrote ${JSON.stringify(summary)}.`);
