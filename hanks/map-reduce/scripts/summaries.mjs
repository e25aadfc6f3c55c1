import { existsSync, readdirSync, readFileSync } from "node:fs";

const ARCHIVE = "../rigArchive";

export function readJson(path) {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(path)));
  } catch (error) {
    console.error(`${path} cannot be read: ${error.message}`);
    process.exit(1);
  }
}

export function archivedSummaries() {
  const paths = existsSync(ARCHIVE) ? readdirSync(ARCHIVE, { recursive: true }) : [];
  return paths
    .filter((path) => /^map-\d+\/summarise-\d+\/summary\.json$/.test(path))
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }))
    .map((path) => readJson(`${ARCHIVE}/${path}`));
}
