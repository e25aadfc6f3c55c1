import { writeFileSync } from "node:fs";
import { toCsv } from "./csv.mjs";
import { PLACEHOLDER, renderFigures } from "./figures.mjs";
import { readJson } from "./inputs.mjs";

const ledger = readJson("exception-ledger.json");
writeFileSync("exceptions.csv", toCsv(["type", "supplier", "part", "source", "detail"], ledger));
writeFileSync("award-brief.md", `${renderFigures()}\n${PLACEHOLDER}\n`);
