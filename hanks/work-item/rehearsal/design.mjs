import { conversionsIn, describe, read, writeSpec } from "./spec.mjs";

const conversions = conversionsIn(read("spec/requirements.md"));
writeSpec("design.md", [
  "# Design",
  "",
  "Each conversion is a file that calls `scale`, which already refuses bad input. `src/index.js` exports it,",
  "`test/units.test.js` tests it and the README lists it.",
  "",
  ...conversions.map((conversion) => `- ${describe(conversion)} It goes in \`src/${conversion.name}.js\`.`),
]);
console.log(`Designed ${conversions.length} conversions.`);
