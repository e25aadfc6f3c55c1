// The reducer sees no report, so a summary that names the wrong one would go unnoticed.
import { readJson } from "./summaries.mjs";

if (readJson("summary.json").source !== process.env.HANK_ITEM) {
  console.error(`The "source" in summary.json must be ${JSON.stringify(process.env.HANK_ITEM)}.`);
  process.exit(1);
}
