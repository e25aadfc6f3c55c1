import { readText } from "./csv.mjs";
import { PLACEHOLDER, renderFigures } from "./figures.mjs";

const brief = readText("award-brief.md");
const figures = renderFigures();

if (!brief.startsWith(figures)) {
  console.error("award-brief.md: the figures no longer match unified-records.csv");
  process.exitCode = 1;
} else if (brief.includes(PLACEHOLDER) || brief.slice(figures.length).trim() === "") {
  console.error("award-brief.md: the assessment was not written");
  process.exitCode = 1;
}
