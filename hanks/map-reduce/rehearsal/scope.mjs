import { readFileSync, writeFileSync } from "node:fs";

const sources = JSON.parse(readFileSync("sources.json", "utf8"));
const titles = new Set(sources.map(({ firstLine }) => firstLine));
const scope = `The review covers ${sources.length} reports, with ${titles.size} different titles.`;
writeFileSync("scope.md", `${scope}\n`);
console.log(scope);
