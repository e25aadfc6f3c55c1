// Stands in for the critic: calls the finished library, and holds it to each requirement.
import { pathToFileURL } from "node:url";
import { conversionsIn, read, writeNote } from "./notes.mjs";

const units = await import(pathToFileURL("src/index.js").href);
const results = conversionsIn(read(".hank/notes/requirements.md")).map(({ id, name, factor }) => {
  const result = units[name]?.(10);
  const evidence = result === undefined ? `\`${name}\` is not exported` : `\`${name}(10)\` gives ${result}`;
  return { id, isMet: result === 10 * factor, evidence };
});

const met = results.filter(({ isMet }) => isMet).length;
const verdict = `**${met === results.length ? "Ready" : "Not ready"}.** ${met} of ${results.length} requirements are met.`;
writeNote("review.md", [
  verdict,
  "",
  "| Requirement | Met | Evidence |",
  "|---|---|---|",
  ...results.map(({ id, isMet, evidence }) => `| ${id} | ${isMet ? "yes" : "no"} | ${evidence} |`),
]);
console.log(verdict);
