// Joins the batch reviews into the one file that the synthesis reads.
import { writeFileSync } from "node:fs";
import { collectReviews } from "./reviews.mjs";

const { changed, ...candidates } = collectReviews();
writeFileSync("candidates.json", `${JSON.stringify({ changedFiles: changed.size, ...candidates }, null, 2)}\n`);
console.log(`Candidate findings: ${candidates.findings.length}.`);
