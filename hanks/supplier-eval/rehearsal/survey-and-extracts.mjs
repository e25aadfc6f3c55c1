import { readdirSync } from "node:fs";
import { readCsv, readText } from "../scripts/csv.mjs";
import { DATA, readSuppliers } from "../scripts/inputs.mjs";
import { DIALECTS } from "./dialects.mjs";
import { bridge, envelope, writeJson } from "./handoffs.mjs";

const HEADER = "supplier,revision,part,currency,unit_price,lead_days,min_order";
const suppliers = readSuppliers().map(({ supplier }) => supplier);

function extract(source) {
  const path = `${DATA}/quotes/${source}`;
  const rows = readText(path).startsWith(HEADER) ? readCsv(path) : [];
  if (!suppliers.includes(rows[0]?.supplier)) return undefined;
  return envelope(rows[0].supplier, source, {
    revision: Number(rows[0].revision),
    currency: rows[0].currency,
    lines: rows.map((row) => ({
      part: row.part,
      unitPrice: Number(row.unit_price) || null,
      leadDays: row.lead_days === "" ? null : Number(row.lead_days),
      minOrder: Number(row.min_order) || null,
    })),
    decisions: ["Converted nothing, because the quote is on our own template."],
  });
}

const sources = readdirSync(`${DATA}/quotes`).sort();
const normalized = sources.filter((name) => Object.values(DIALECTS).some(({ files }) => files.test(name)));
const others = sources.filter((name) => !normalized.includes(name));
const envelopes = others.flatMap((name) => extract(name) ?? []);
const extracted = envelopes.map(({ source }) => source);
const quarantined = others
  .filter((name) => !extracted.includes(name))
  .map((source) => ({
    source,
    reason: "It fits no known template and supplier. Ask for a quote on our CSV template.",
  }));

for (const supplier of new Set(envelopes.map((each) => each.supplier))) {
  const submissions = envelopes.filter((each) => each.supplier === supplier);
  writeJson(`envelope-${supplier}.json`, submissions);
}
writeJson("survey-notes.json", {
  normalized,
  extracted,
  quarantined,
  bridge: bridge({
    reader: "validate-and-repair",
    sees: "Every envelope, and these lists.",
    doesNotSee: "The quotes themselves.",
    decisions: quarantined.map(({ source }) => `Quarantined ${source}, because its columns could only be guessed.`),
    constraints: ["A quarantined file yields a ledger entry and no records."],
  }),
});
console.log(`Of ${sources.length} files, extracted ${extracted.length} and quarantined ${quarantined.length}.`);
