import { writeFileSync } from "node:fs";
import { describe, read, requestedIn, writeNote } from "./notes.mjs";

function ask(question) {
  writeFileSync("QUESTION.md", `${question}\n`);
  console.log(question);
  process.exit(0);
}

// Answers come at the end of the prompt, and count as part of the request.
const factors = requestedIn(`${read(".hank/notes/request.md")}\n${read(0)}`);

const FORM = 'Answer in the form "Convert UNIT to UNIT, by the factor NUMBER".';
const unknown = [...factors.keys()].filter((name) => !factors.get(name));
if (factors.size === 0) ask(`A rehearsal can only add unit conversions. Which do you want? ${FORM}`);
if (unknown.length > 0) ask(`What is the factor for ${unknown.join(" and ")}? ${FORM}`);

const requirements = [...factors].map(([name, factor], index) => describe({ id: `R${index + 1}`, name, factor }));
writeNote("requirements.md", [
  "# Requirements",
  "",
  ...requirements.map((line) => `- ${line}`),
  "",
  "Each refuses anything but a finite number.",
]);
console.log(`Wrote ${requirements.length} requirements.`);
