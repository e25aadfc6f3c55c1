// Libraries that most validations never need. Loading a hank is synchronous, and only `require` defers synchronously.
import { writeFileSync } from "node:fs";

const LIBRARIES = { picomatch: "picomatch", ignore: "ignore", jsonc: "jsonc-parser" };

const lines = (line) => Object.entries(LIBRARIES).map(line).join("");
writeFileSync(
  "src/generated/lazy.cjs",
  lines(([name, id]) => `exports.${name} = () => require("${id}");\n`),
);
writeFileSync(
  "src/generated/lazy.d.cts",
  lines(([name, id]) => `export function ${name}(): typeof import("${id}");\n`),
);
