// Models judge; this checks that no offer was dropped, that the sums are right and that every exclusion is explained.
import { readCsv } from "./csv.mjs";
import { readJson, readParts, readPolicy, readSuppliers } from "./inputs.mjs";

const rows = readCsv("unified-records.csv");
const ledger = readJson("exception-ledger.json");
const { records } = readJson("validated-records.json");
const { usdPer } = readPolicy();
const [suppliers, parts] = [readSuppliers(), readParts()];

function problemWith(supplier, { part, quantity }) {
  const isThisOffer = (entry) => entry.supplier === supplier && entry.part === part;
  const [row, ...repeats] = rows.filter(isThisOffer);
  if (!row) return "has no row";
  if (repeats.length > 0) return "has several rows";
  if (row.status !== "eligible" && !ledger.some(isThisOffer))
    return `is "${row.status}", and the ledger does not say why`;
  if (row.status === "no-bid") return undefined;
  const record = records.find(isThisOffer);
  if (!record?.unitPrice) return "has no validated price";
  const unit = Number((record.unitPrice * usdPer[record.currency]).toFixed(4));
  const pieces = Math.max(Number(quantity), record.minOrder ?? 0);
  // The unit price may have been rounded either way in its last decimal.
  const isRight = Math.abs(Number(row.total_usd) - unit * pieces) <= 0.01 + pieces * 0.0001;
  return isRight ? undefined : `totals "${row.total_usd}", but ${pieces} pieces at $${unit} do not`;
}

const problems = suppliers.flatMap(({ supplier }) =>
  parts.flatMap((part) => {
    const problem = problemWith(supplier, part);
    return problem ? [`${supplier} ${part.part} ${problem}`] : [];
  }),
);
const expected = suppliers.length * parts.length;
if (rows.length !== expected) problems.push(`there are ${rows.length} rows, and there should be ${expected}`);

for (const problem of problems) console.error(`unified-records.csv: ${problem}`);
if (problems.length > 0) process.exitCode = 1;
else console.log(`Checked ${rows.length} rows.`);
