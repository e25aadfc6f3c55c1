// Bundles the report's browser code and styles into strings, which report.html holds inline.
import { writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

function bundle(entry) {
  const { outputFiles } = buildSync({
    entryPoints: [`src/report/html/browser/${entry}`],
    bundle: true,
    minify: true,
    write: false,
  });
  return JSON.stringify(outputFiles[0].text);
}

const entries = { script: "main.ts", style: "styles/index.css", evalStyle: "styles/eval.css" };
writeFileSync(
  "src/base/generated/report-page.ts",
  Object.entries(entries)
    .map(([name, entry]) => `export const ${name}: string = ${bundle(entry)};\n`)
    .join(""),
);
