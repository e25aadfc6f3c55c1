// The brief's figures come from arithmetic, never from a model.
import { readCsv } from "./csv.mjs";
import { readParts, readSuppliers } from "./inputs.mjs";

export const PLACEHOLDER = "ASSESSMENT GOES HERE";

const dollars = (amount) => Number(amount).toLocaleString("en-US", { style: "currency", currency: "USD" });
const tableRow = (cells) =>
  `| ${cells.map((cell) => cell.replace(/[\\|]/g, "\\$&").replace(/\s+/g, " ")).join(" | ")} |`;

/** For each part, its rows and the eligible one with the lowest total. The shorter lead time breaks a tie. */
export function awards() {
  const rows = readCsv("unified-records.csv");
  return readParts().map(({ part }) => {
    const offers = rows.filter((row) => row.part === part);
    const eligible = offers.filter((row) => row.status === "eligible");
    const [winner] = eligible.sort((a, b) => a.total_usd - b.total_usd || a.lead_days - b.lead_days);
    return { part, offers, winner };
  });
}

export function renderFigures() {
  const names = new Map(readSuppliers().map(({ supplier, name }) => [supplier, name]));
  const results = awards();
  const winners = results.flatMap(({ winner }) => winner ?? []);
  const total = winners.reduce((sum, winner) => sum + Number(winner.total_usd), 0);
  const rows = results.map(({ part, winner }) =>
    winner
      ? [part, names.get(winner.supplier), winner.order_quantity, dollars(winner.total_usd), winner.lead_days]
      : [part, "No eligible offer", "", "", ""],
  );
  return [
    "# Award brief",
    "",
    `The lowest eligible offers cover ${winners.length} of ${results.length} parts, for **${dollars(total)}**.`,
    "",
    "| Part | Supplier | Pieces | Total | Lead days |",
    "|---|---|--:|--:|--:|",
    ...rows.map(tableRow),
    "",
    "## Assessment",
    "",
  ].join("\n");
}
