import { existsSync } from "node:fs";
import { readJson, readParts, readSuppliers } from "../scripts/inputs.mjs";
import { bridge, writeJson } from "./handoffs.mjs";

const parts = readParts().map(({ part }) => part);
const ledger = [];
const openQuestions = [];
const enter = (type, { supplier = null, source }, part, detail) =>
  ledger.push({ type, supplier, part, source, detail });
const skeleton = (part) => part.toUpperCase().replaceAll("O", "0").replaceAll("I", "1").replace(/\W/g, "");

function latestQuote(supplier) {
  const file = `envelope-${supplier}.json`;
  const [latest, ...older] = (existsSync(file) ? readJson(file) : []).sort((a, b) => b.revision - a.revision);
  for (const old of older) enter("SUPERSEDED", old, null, `Revision ${old.revision} gave way to ${latest.source}.`);
  openQuestions.push(...(latest?.bridge.openQuestions ?? []));
  return latest ?? { supplier, source: null, currency: null, lines: [] };
}

function repair(quote, line) {
  if (parts.includes(line.part)) return line;
  const [part, ...rivals] = parts.filter((ours) => skeleton(ours) === skeleton(line.part));
  if (!part || rivals.length > 0) {
    enter("UNKNOWN_PART", quote, line.part, "Left out: it is not in the bill of materials.");
    return [];
  }
  enter("PART_REPAIRED", quote, part, `Read "${line.part}" as ${part}, the only part that it resembles.`);
  return { ...line, part };
}

const records = readSuppliers().flatMap(({ supplier }) => {
  const quote = latestQuote(supplier);
  const lines = quote.lines.flatMap((line) => repair(quote, line));
  return parts.map((part) => {
    const { unitPrice = null, leadDays = null, minOrder = null } = lines.find((line) => line.part === part) ?? {};
    if (unitPrice === null) enter("NO_BID", quote, part, "No price was offered.");
    else if (leadDays === null) {
      const doubt = `[UNCERTAIN: ${supplier} gave no lead time for ${part}]`;
      enter("MISSING_LEAD_TIME", quote, part, `Priced at ${unitPrice} ${quote.currency}, and kept. ${doubt}`);
    }
    return { supplier, part, currency: quote.currency, unitPrice, leadDays, minOrder, source: quote.source };
  });
});
for (const file of readJson("survey-notes.json").quarantined) enter("UNKNOWN_TEMPLATE", file, null, file.reason);

writeJson("exception-ledger.json", ledger);
writeJson("validated-records.json", {
  records,
  bridge: bridge({
    reader: "reconcile",
    sees: "These records, the ledger, the bill of materials and the policy.",
    doesNotSee: "The envelopes and the quotes.",
    decisions: ledger.filter(({ type }) => ["SUPERSEDED", "PART_REPAIRED"].includes(type)).map(({ detail }) => detail),
    constraints: ["Prices are in each supplier's own currency, and none was changed."],
    openQuestions,
  }),
});
console.log(`Validated ${records.length} records, with ${ledger.length} exceptions.`);
