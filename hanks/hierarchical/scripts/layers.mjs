// The jobs of each layer, worked out from the data. A job is done when its summary exists.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";

const REPORTS = "read_only_data_source/reports";

const names = existsSync(REPORTS) ? readdirSync(REPORTS, { recursive: true }) : [];
const reports = names.filter((name) => statSync(`${REPORTS}/${name}`).isFile()).sort();

/** A section is a directory at the top. Files that lie beside those make a section of their own. */
const sectionOf = (report) => (report.includes("/") ? report.split("/")[0] : "general");
const summaryOf = (report) => `summaries/files/${report}`;

export const LAYERS = {
  files: reports.map((report) => ({ read: [`${REPORTS}/${report}`], write: summaryOf(report) })),
  sections: [...new Set(reports.map(sectionOf))].map((section) => ({
    read: reports.filter((report) => sectionOf(report) === section).map(summaryOf),
    write: `summaries/sections/${section}.md`,
  })),
};

export const isWritten = (path) => existsSync(path) && readFileSync(path, "utf8").trim() !== "";

/** Stops the run, before anything is built on a layer that has a gap. */
export function requireComplete(layer) {
  const missed = LAYERS[layer].filter(({ write }) => !isWritten(write));
  if (missed.length === 0) return;
  for (const { write } of missed) console.error(`${JSON.stringify(write)} was never written.`);
  console.error(
    `The "${layer}" loop needs a limit of at least ${LAYERS[layer].length} in hank.json, and a budget to match.`,
  );
  process.exit(1);
}
