// The first words decide whether the pull request opens as a draft.
import { readFileSync } from "node:fs";

if (!/^\W*(not )?ready\b/i.test(readFileSync(".hank/notes/review.md", "utf8"))) {
  console.error('.hank/notes/review.md must begin with "**Ready.**" or "**Not ready.**", with no heading above it.');
  process.exit(1);
}
