import { conversionsIn, describe, read, writeNote } from "./notes.mjs";

const conversions = conversionsIn(read(".hank/notes/design.md"));
writeNote("tasks.md", [
  "# Tasks",
  "",
  ...conversions.flatMap((each, index) => [`- [ ] ${index + 1}. Add ${each.name}`, `  ${describe(each)}`]),
  `- [ ] ${conversions.length + 1}. List the conversions in the README`,
  `  _Depends on:_ ${conversions.map((_, index) => index + 1).join(", ")}`,
]);
console.log(`Wrote ${conversions.length + 1} tasks.`);
