// Stands in for the second opinion, which here changes nothing.
import { readFileSync, writeFileSync } from "node:fs";

const points = JSON.parse(readFileSync("points.json", "utf8"));
const verdicts = points.map(({ id }) => ({ id, message: "This is a rehearsal, so no model has looked at it." }));
writeFileSync("opinion.json", `${JSON.stringify(verdicts, null, 2)}\n`);
console.log(`Points: ${points.length}.`);
