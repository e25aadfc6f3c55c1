// Makes an item of each report. The item holds its own name, so its summary stays true wherever it is reused.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";

const INCIDENTS = "read_only_data_source/incidents";

const names = existsSync(INCIDENTS) ? readdirSync(INCIDENTS, { recursive: true }) : [];
const files = names.filter((name) => statSync(`${INCIDENTS}/${name}`).isFile()).sort();
if (files.length === 0) {
  console.error("The data has no files in incidents/. Pass this hank's data directory, or one like it, as --data.");
  process.exit(1);
}

rmSync("items", { recursive: true, force: true });
mkdirSync("items");
const sources = [];
for (const source of files) {
  const text = new TextDecoder().decode(readFileSync(`${INCIDENTS}/${source}`));
  const label = source.replace(/[^A-Za-z0-9]+/g, "_").slice(0, 60);
  const hash = createHash("sha256").update(source).digest("hex").slice(0, 8);
  writeFileSync(`items/${label}-${hash}.txt`, `Source: ${JSON.stringify(source)}\n\n${text}`);
  sources.push({ source, firstLine: /.{0,200}/.exec(text)[0] });
}
writeFileSync("sources.json", `${JSON.stringify(sources, null, 2)}\n`);
