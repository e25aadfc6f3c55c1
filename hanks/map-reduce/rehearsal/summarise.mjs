// Stands in for a summariser: picks the fields out of its report by their headings.

import { readFileSync, writeFileSync } from "node:fs";
import { basename } from "node:path";

const CATEGORIES = { configuration: /configuration/i, capacity: /\bfull\b|out of memory/i, expiry: /expired/i };

const source = process.env.HANK_ITEM;
const text = readFileSync(source, "utf8");
const find = (pattern) => pattern.exec(text)?.[1] ?? null;

const cause = find(/^## Cause\s+(.+)/m);
const facts = {
  service: find(/Service: (.+)/),
  minutes: Number(find(/Duration: (\d+) minutes/)) || null,
  category: Object.keys(CATEGORIES).find((name) => CATEGORIES[name].test(cause)) ?? "other",
  cause,
  followUp: find(/^## Follow-up\s+(.+)/m),
};
const openQuestions = Object.keys(facts)
  .filter((field) => facts[field] === null)
  .map(
    (field) => `[UNCERTAIN: ${JSON.stringify(basename(source))} gives no ${field.replace("followUp", "follow-up")}]`,
  );

writeFileSync("summary.json", `${JSON.stringify({ source, ...facts, openQuestions }, null, 2)}\n`);
console.log(`${JSON.stringify(source)}: ${facts.category}.`);
