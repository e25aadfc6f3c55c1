// `npm run bench [NAME...]`. Each file in cases/ measures the built bundle against a baseline in the same run, and
// its default export returns rows of { what, measured, unit, atMost | atLeast, detail }.
import { readdirSync } from "node:fs";
import { cpus } from "node:os";

const available = readdirSync(new URL("cases", import.meta.url)).map((file) => file.replace(/\.mjs$/, ""));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : available;

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}\n`);
console.log("| Work | Measured | Target | | Detail |\n|---|---|---|---|---|");
for (const name of wanted) {
  const { default: measure } = await import(`./cases/${name}.mjs`);
  for (const { what, measured, unit = "x", atMost, atLeast, detail } of await measure()) {
    const holds = atMost === undefined ? measured >= atLeast : measured <= atMost;
    const target = atMost === undefined ? `at least ${atLeast}` : `at most ${atMost}`;
    console.log(
      `| ${what} | ${measured.toFixed(2)}${unit} | ${target}${unit} | ${holds ? "met" : "MISSED"} | ${detail} |`,
    );
    if (!holds) process.exitCode = 1;
  }
}
