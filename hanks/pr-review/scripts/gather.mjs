// Joins the batch reviews into candidates.json for the synthesis, and lists in unreviewed.json what none of them covered.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest, linesOf } from "./batches.mjs";
import { readJson, writeJson } from "./json.mjs";

const ARCHIVE = "../rigArchive";
const SEVERITIES = ["error", "warning", "notice"];

/** A reviewer that was skipped was never checked, and may have left anything or nothing. */
function readReview(batchFile, { numbers }) {
  try {
    const lines = linesOf(readFileSync(batchFile, "utf8"));
    const { covered, findings } = readJson(join(dirname(batchFile), "batch-review.json"));
    const placed = findings.map(({ at, to, severity, message, suggestion }) => {
      const { path, text } = lines[at - 1];
      return { path, line: numbers[at - 1], endLine: to && numbers[to - 1], code: text, severity, message, suggestion };
    });
    return { covered: [...covered], findings: placed };
  } catch {
    return { covered: [], findings: [] };
  }
}

// Each review is archived beside the text that it judged, so it counts only for that very text.
const archived = existsSync(ARCHIVE) ? readdirSync(ARCHIVE, { recursive: true }) : [];
const batchFiles = archived.filter((path) => path.endsWith("/batch.txt")).map((path) => join(ARCHIVE, path));
const byDigest = new Map(batchFiles.map((path) => [digest(readFileSync(path)), path]));

const { batches, leftOut, unread } = readJson("inventory.json");
const findings = [];
const unreviewed = new Set(leftOut);
for (const batch of batches) {
  const review = readReview(byDigest.get(batch.digest), batch);
  findings.push(...review.findings);
  for (const path of batch.paths) if (!review.covered.includes(path)) unreviewed.add(path);
}
findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));

const changedFiles = new Set([...batches.flatMap(({ paths }) => paths), ...leftOut]).size;
writeJson("candidates.json", { changedFiles, unreviewed: unreviewed.size, findings, unread });
writeJson("unreviewed.json", [...unreviewed]);
console.log(`Candidate findings: ${findings.length}. Files not reviewed: ${unreviewed.size}.`);
