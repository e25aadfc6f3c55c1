import { writeFileSync } from "node:fs";
import { readText } from "../scripts/csv.mjs";
import { awards, PLACEHOLDER } from "../scripts/figures.mjs";
import { readJson } from "../scripts/inputs.mjs";

const ledger = readJson("exception-ledger.json");

const cheaperLosers = awards().flatMap(({ offers, winner }) =>
  offers.filter((offer) => offer.unit_usd !== "" && Number(offer.unit_usd) < Number(winner?.unit_usd ?? Infinity)),
);
const reasons = cheaperLosers.map(({ supplier, part }) => {
  const entries = ledger.filter((entry) => entry.supplier === supplier && entry.part === part);
  return `${supplier} ${part}: ${entries.map(({ detail }) => detail).join(" ")}`;
});
const [, questions] = readText("reconcile-notes.md").split("## Open questions");
const setAside = ledger.filter(({ part }) => part === null).map(({ source, detail }) => `${source}: ${detail}`);

const assessment = [
  ["Lower unit prices that lost:", reasons],
  ["To ask before signing:", questions.match(/\[UNCERTAIN: .*\]/g) ?? []],
  ["Submissions set aside:", setAside],
]
  .filter(([, items]) => items.length > 0)
  .map(([title, items]) => `${title}\n\n${items.map((item) => `- ${item}`).join("\n")}`)
  .join("\n\n");

const brief = readText("award-brief.md").replace(PLACEHOLDER, () => assessment || "The lowest price won every part.");
writeFileSync("award-brief.md", brief);
console.log(`Wrote the assessment from ${ledger.length} ledger entries.`);
