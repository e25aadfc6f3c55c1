import { conversionsIn, describe, read, requestedIn, writeNote } from "./notes.mjs";

const conversions = conversionsIn(read(".hank/notes/requirements.md"));
// Feedback comes at the end of the prompt.
for (const [name, factor] of requestedIn(read(0))) conversions.push({ id: `R${conversions.length + 1}`, name, factor });
writeNote("design.md", [
  "# Design",
  "",
  "Each conversion is a file that calls `scale`, which already refuses bad input. `src/index.js` exports it,",
  "`test/units.test.js` tests it and the README lists it.",
  "",
  ...conversions.map((conversion) => `- ${describe(conversion)} It goes in \`src/${conversion.name}.js\`.`),
  "",
  `Test command: \`${process.env.TEST_COMMAND || "npm test"}\``,
]);
console.log(`Designed ${conversions.length} conversions.`);
