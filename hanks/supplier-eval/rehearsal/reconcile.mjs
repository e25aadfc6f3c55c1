import { writeFileSync } from "node:fs";
import { toCsv } from "../scripts/csv.mjs";
import { readJson, readParts, readPolicy } from "../scripts/inputs.mjs";
import { writeJson } from "./handoffs.mjs";

const HEADER = ["supplier", "part", "unit_usd", "order_quantity", "total_usd", "lead_days", "status", "source"];

const { usdPer, maxLeadDays, outlierFactor } = readPolicy();
const { records, bridge } = readJson("validated-records.json");
const needed = new Map(readParts().map(({ part, quantity }) => [part, Number(quantity)]));
const added = [];
const enter = (type, { supplier, part, source }, detail) => added.push({ type, supplier, part, source, detail });

function unitUsd({ unitPrice, currency, source }) {
  if (!usdPer[currency]) {
    console.error(`${source} is in ${currency}. Add that rate to usdPer in policy.json.`);
    process.exit(1);
  }
  return Number((unitPrice * usdPer[currency]).toFixed(4));
}

function medianPrice(part) {
  const prices = records.filter((record) => record.part === part && record.unitPrice !== null).map(unitUsd);
  prices.sort((a, b) => a - b);
  return (prices[(prices.length - 1) >> 1] + prices[prices.length >> 1]) / 2;
}

function judge(record, price) {
  if (record.leadDays === null) return "held";
  const median = medianPrice(record.part);
  if (Math.max(price / median, median / price) > outlierFactor) {
    const doubt = `[UNCERTAIN: ${record.supplier} may have mistyped its price for ${record.part}]`;
    enter("PRICE_OUTLIER", record, `Held: $${price.toFixed(2)} against a median of $${median.toFixed(2)}. ${doubt}`);
    return "held";
  }
  if (record.leadDays <= maxLeadDays) return "eligible";
  enter("LEAD_TIME_EXCEEDED", record, `It takes ${record.leadDays} days, and the limit is ${maxLeadDays}.`);
  return "late";
}

const rows = records.map((record) => {
  if (record.unitPrice === null) return { ...record, status: "no-bid" };
  const price = unitUsd(record);
  const need = needed.get(record.part);
  const pieces = Math.max(need, record.minOrder ?? 0);
  if (pieces > need) enter("MINIMUM_ORDER", record, `Costed at its minimum of ${pieces} pieces; we need ${need}.`);
  return {
    ...record,
    unit_usd: price.toFixed(4),
    order_quantity: pieces,
    total_usd: (price * pieces).toFixed(2),
    lead_days: record.leadDays,
    status: judge(record, price),
  };
});

const list = (items) => items.map((item) => `- ${item}`).join("\n") || "None.";
const notes = `# Bridge to award-brief

You will see unified-records.csv and exception-ledger.json, and not the quotes, the envelopes or the policy.

## Decisions

${list(added.map(({ supplier, part, detail }) => `${supplier} ${part}: ${detail}`))}

## Constraints

Only an eligible row may win. Compare totals, since minimum orders differ.

## Open questions

${list(bridge.openQuestions)}

Confidence: ${bridge.confidence}.
`;

writeFileSync("unified-records.csv", toCsv(HEADER, rows));
writeJson("exception-ledger.json", [...readJson("exception-ledger.json"), ...added]);
writeFileSync("reconcile-notes.md", notes);
console.log(`${rows.filter((row) => row.status === "eligible").length} of ${rows.length} offers are eligible.`);
