// Stands in for a summariser: keeps the sentences that have the most figures.
import { readFileSync } from "node:fs";

const weight = (sentence) => sentence.match(/\d[\d,.]*|[%$]/g)?.length ?? 0;

export function keySentences(paths, count) {
  return paths
    .flatMap((path) => new TextDecoder().decode(readFileSync(path)).split(/\r?\n|(?<=\.) /))
    .map((sentence) => sentence.replace(/^- /, "").trim())
    .filter((sentence) => sentence !== "" && !sentence.startsWith("#"))
    .sort((a, b) => weight(b) - weight(a))
    .slice(0, count);
}
