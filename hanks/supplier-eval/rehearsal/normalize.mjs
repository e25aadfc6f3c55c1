import { readdirSync } from "node:fs";
import { readText } from "../scripts/csv.mjs";
import { DATA } from "../scripts/inputs.mjs";
import { DIALECTS } from "./dialects.mjs";
import { envelope, writeJson } from "./handoffs.mjs";

const supplier = process.argv[2];
const { files, read } = DIALECTS[supplier];
const envelopes = readdirSync(`${DATA}/quotes`)
  .filter((name) => files.test(name))
  .map((name) => envelope(supplier, name, read(readText(`${DATA}/quotes/${name}`))))
  .sort((a, b) => a.revision - b.revision);

writeJson(`envelope-${supplier}.json`, envelopes);
console.log(`Normalized ${envelopes.map(({ source }) => source).join(" and ") || "nothing"}.`);
