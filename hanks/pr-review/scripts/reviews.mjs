// Holds the archived batch reviews against the inventory.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "./batches.mjs";

const ARCHIVE = "../rigArchive";

export const readJson = (path) => JSON.parse(new TextDecoder().decode(readFileSync(path)));

function readReview(path) {
  if (!existsSync(path)) return { problem: "its reviewer wrote no batch-review.json" };
  try {
    const { covered, findings } = readJson(path);
    if (Array.isArray(covered) && Array.isArray(findings)) return { covered, findings };
    return { problem: `${path} needs the lists "covered" and "findings"` };
  } catch (error) {
    return { problem: `${path} cannot be read: ${error.message}` };
  }
}

/** Each review is archived beside the text that it judged, so it counts only for that very text. */
function reviewsByBatch() {
  const archived = existsSync(ARCHIVE) ? readdirSync(ARCHIVE, { recursive: true }) : [];
  const batches = archived.filter((path) => path.endsWith("/batch.txt")).map((path) => join(ARCHIVE, path));
  return new Map(
    batches.map((path) => [digest(readFileSync(path)), readReview(join(dirname(path), "batch-review.json"))]),
  );
}

export function collectReviews() {
  const inventory = readJson("inventory.json");
  const reviews = reviewsByBatch();
  const findings = [];
  const uncovered = new Map();
  for (const batch of inventory.batches) {
    const review = reviews.get(batch.digest) ?? {
      problem: "its batch was not reviewed (if the loop's budget ran out, raise it in hank.json)",
    };
    findings.push(...(review.findings ?? []));
    for (const path of batch.paths) {
      if (review.covered?.includes(path)) continue;
      uncovered.set(path, { path, reason: review.problem ?? "its reviewer did not list it as covered" });
    }
  }
  return {
    changed: new Set(inventory.batches.flatMap((batch) => batch.paths)),
    findings,
    uncovered: [...uncovered.values()],
    unread: inventory.unread,
  };
}
