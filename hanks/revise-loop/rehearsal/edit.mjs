// Stands in for an editor: makes the first pass that the history does not mention.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";

const PASSES = {
  "cut filler words": { "basically ": "", "really ": "", "actually ": "" },
  "shortened roundabout phrases": {
    "In order to": "To",
    "in order to": "to",
    "due to the fact that": "because",
    "In the event that": "If",
    "prior to": "before",
    utilize: "use",
  },
};

const history = readFileSync("current-project/history.txt", "utf8").trimEnd().split("\n");
const [pass, swaps] = Object.entries(PASSES).find(([name]) => !history.some((line) => line.includes(name))) ?? [
  "found nothing more to mend",
  {},
];

let draft = readFileSync("current-project/draft.md", "utf8");
let edits = 0;
for (const [from, to] of Object.entries(swaps)) {
  const pieces = draft.split(from);
  edits += pieces.length - 1;
  draft = pieces.join(to);
}

const entry = `${history.length}: ${pass} (${edits} edits)`;
writeFileSync("current-project/draft.md", draft);
appendFileSync("current-project/history.txt", `${entry}\n`);
console.log(entry);
