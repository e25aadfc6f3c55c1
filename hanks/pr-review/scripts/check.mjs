// The last check: every changed file was covered, and the review is fit to post.
import { existsSync, readFileSync } from "node:fs";
import { collectReviews, readJson } from "./reviews.mjs";

const isFinding = (entry) =>
  typeof entry?.path === "string" &&
  Number.isInteger(entry.line) &&
  entry.line >= 1 &&
  ["error", "warning", "notice"].includes(entry.severity) &&
  typeof entry.message === "string";

function findingProblems() {
  try {
    const findings = readJson("findings.json");
    if (!Array.isArray(findings)) return ["findings.json is not a list"];
    return findings
      .filter((entry) => !isFinding(entry))
      .map((entry) => `findings.json needs a path, line, severity and message in ${JSON.stringify(entry)}`);
  } catch (error) {
    return [`findings.json cannot be read: ${error.message}`];
  }
}

/** The synthesis may review a few files that a reviewer missed, so that one slip does not waste the other batches. */
function caughtUp() {
  try {
    return new Set(readJson("caught-up.json"));
  } catch {
    return new Set();
  }
}

const { changed, uncovered: missed } = collectReviews();
const late = caughtUp();
const uncovered = missed.filter(({ path }) => !late.has(path));
const hasReview = existsSync("review.md") && readFileSync("review.md", "utf8").trim() !== "";
const problems = [
  ...uncovered.map(({ path, reason }) => `${JSON.stringify(path)} was never covered: ${reason}`),
  ...(hasReview ? [] : ["review.md is missing or empty"]),
  ...findingProblems(),
];

if (problems.length > 0) {
  console.error(`${problems.join("\n")}\nThe review is incomplete. Redo it with "/hank restart" or --start-new.`);
  process.exitCode = 1;
} else {
  console.log(`Covered ${changed.size} of ${changed.size} changed files.`);
}
