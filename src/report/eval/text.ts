import { duration, money } from "../../base/format.js";
import { oneLine } from "../../base/gate/log.js";
import type { EvalResult, Sample } from "./result.js";
import * as say from "./wording.js";

const REASON_LENGTH = 160;

/** For a terminal or a log. */
export function renderEvalText(result: EvalResult): string {
  const cases = say.shownCases(result).filter(({ isNotable }) => isNotable);
  const rows = [
    ["", ...result.variants.map(({ name }) => name)],
    ...say.measuresOf(result),
    ...(cases.length > 0 ? [[]] : []),
    ...cases.map((one) => {
      const why = [one.change, oneLine(say.firstReason(one), REASON_LENGTH)].filter(Boolean).join(": ");
      return [one.name, ...one.samples.map(say.marksOf), why];
    }),
  ].map((row) => row.map((cell) => oneLine(cell)));
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const table = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("   "));
  const closing = [`${say.headlineOf(result).title}.`, say.describeComparison(result), ...say.caveatsOf(result)];
  const facts = `${say.factsOf(result).join("; ")}. ${say.INTERVALS}`;
  return [
    ...table.map((line) => line.trimEnd()),
    "",
    ...closing.flatMap((line) => (line ? oneLine(line) : [])),
    facts,
  ].join("\n");
}

/** One line of progress. `label` names the case, the repeat and the variant. */
export function describeSample(label: string, { status, reasons, costUsd, durationMs }: Sample): string {
  const spent = status === "not-run" ? [] : [money(costUsd), duration(durationMs)];
  return [`${say.MARKS[status]} ${oneLine(label)}`, ...spent, oneLine(reasons[0] ?? "", REASON_LENGTH)]
    .join("  ")
    .trimEnd();
}
