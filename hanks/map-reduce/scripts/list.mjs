// Lists each report with its first line, for an agent that must not read them all.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";

const INCIDENTS = "read_only_data_source/incidents";

const names = existsSync(INCIDENTS) ? readdirSync(INCIDENTS, { recursive: true }) : [];
const files = names.map((name) => `${INCIDENTS}/${name}`).filter((path) => statSync(path).isFile());
if (files.length === 0) {
  console.error("The data has no files in incidents/. Pass this hank's data directory, or one like it, as --data.");
  process.exit(1);
}

const firstLineOf = (path) => /.{0,200}/.exec(new TextDecoder().decode(readFileSync(path)))[0];
const sources = files.sort().map((source) => ({ source, firstLine: firstLineOf(source) }));
writeFileSync("sources.json", `${JSON.stringify(sources, null, 2)}\n`);
