import { counted, shortSha } from "../../base/format.js";
import { cellCode, inlineCode, inlineText } from "../../base/gate/markdown.js";
import { blocks, linesWithin, link, tableRow } from "../comment/markup.js";
import type { EvalResult } from "./result.js";
import * as say from "./wording.js";

const ICONS = { good: "✅", mixed: "⚠️", bad: "❌", stopped: "⏸️" };
/** GitHub takes 65,536 characters. */
const ROOM_FOR_CASES = 40_000;

interface EvalLinks {
  commit?: string;
  runUrl: string;
  artifactUrl?: string;
}

/** The comment and the job summary. `result` is free of secrets. */
export function renderEvalComment(result: EvalResult, { commit, runUrl, artifactUrl }: EvalLinks): string {
  const { title, tone } = say.headlineOf(result);
  const names = result.variants.map(({ name }) => cellCode(name, 120));
  const table = (head: string[], rows: string[]): string =>
    [tableRow(head), tableRow(head.map(() => "---")), ...rows].join("\n");
  const cases = say.shownCases(result).filter(({ isNotable }) => isNotable);
  const rows = linesWithin(cases, ROOM_FOR_CASES, (one) =>
    tableRow([
      `${cellCode(one.name, 120)}${one.change ? ` **${one.change}**` : ""}`,
      ...one.samples.map(say.marksOf),
      inlineText(say.firstReason(one), 200),
    ]),
  );
  const footer = [
    commit && `Commit ${shortSha(commit)}`,
    ...say.factsOf(result),
    artifactUrl && link("Report", artifactUrl),
    link("Log", runUrl),
  ];
  return blocks(
    `### ${ICONS[tone]} Eval of ${inlineCode(result.hank, 120)}: ${title}`,
    [say.describeComparison(result), ...say.caveatsOf(result).map((one) => inlineText(one, 2000))]
      .filter(Boolean)
      .join(" "),
    result.message && `**This step fails:** ${inlineText(result.message, 1000)}`,
    table(["", ...names], say.measuresOf(result).map(tableRow)),
    rows.length > 0 && table(["Case", ...names, "Why"], rows),
    rows.length < cases.length && `The report has ${counted(cases.length - rows.length, "more case")} like these.`,
    `<sub>${footer.filter(Boolean).join(" · ")}. ${say.INTERVALS}</sub>`,
  );
}
