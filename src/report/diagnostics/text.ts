import { counted } from "../../base/format.js";
import { disarm, oneLine } from "../../base/gate/log.js";
import type { Diagnostic, HankResult, Location } from "../../hank/diagnostic.js";
import type { LoadedHank } from "../../hank/load.js";
import { type Paint, painter, type TextOptions } from "./style.js";
import { countsLine, describeDifference, tally, UNDER_HANKWEAVE } from "./totals.js";
import { renderTree } from "./tree.js";

const where = ({ file, line, column }: Location): string => `${oneLine(file)}:${line}:${column}`;

/** Each diagnostic with its source line underlined, and a blank line after it. */
export function renderDiagnostics(diagnostics: readonly Diagnostic[], options: TextOptions = {}): string {
  const paint = painter(options);
  return diagnostics.map((diagnostic) => `${diagnosticLines(diagnostic, paint).join("\n")}\n\n`).join("");
}

function diagnosticLines(diagnostic: Diagnostic, paint: Paint): string[] {
  const { severity, rule, message, hint, related, excerpt, line } = diagnostic;
  const colour = severity === "error" ? "red" : "yellow";
  const gutter = " ".repeat(String(line).length + 2);
  const lines = [`${paint("bold", where(diagnostic))}: ${paint(colour, severity)}: ${oneLine(message)} [${rule}]`];
  const shown = (text: string): string => disarm(text).replace(/[\t\n]/g, " ");
  const [before, marked] = [shown(excerpt.before), shown(excerpt.marked)];
  const source = shown(excerpt.before + excerpt.marked + excerpt.after).trimEnd();
  if (source !== "") {
    const underline = " ".repeat(widthOf(before)) + paint(colour, "^".repeat(Math.max(widthOf(marked), 1)));
    lines.push(`${paint("dim", ` ${line} |`)} ${source}`, `${paint("dim", `${gutter}|`)} ${underline}`);
  }
  if (related) lines.push(`${gutter}${paint("cyan", "note")}: ${where(related)}: ${oneLine(related.message)}`);
  return [...lines, `${gutter}${paint("cyan", "hint")}: ${oneLine(hint)}`];
}

/** Terminal cells: none for a combining mark, two for East Asian scripts and emoji. */
function widthOf(text: string): number {
  const wide = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60]/g;
  // An astral character is two code units already.
  return text.replace(/[\u0300-\u036f]|\u200d|\ufe0f/g, "").replace(wide, "  ").length;
}

/** The whole report. A single valid hank also gets its tree. */
export function renderText(loaded: readonly LoadedHank[], options: TextOptions = {}): string {
  const paint = painter(options);
  const parts = loaded.map(({ hank, result }) => {
    const tree =
      hank && loaded.length === 1 ? `${renderTree(hank, result.handoffs, paint)}\n${differences(result)}` : "";
    return `${renderDiagnostics(result.diagnostics, options)}${tree}${verdict(result, paint)}\n`;
  });
  const invalid = loaded.filter(({ result }) => !result.valid).length;
  if (loaded.length > 1) parts.push(`\n${counted(loaded.length, "hank")} checked, ${invalid || "none"} invalid\n`);
  return parts.join("");
}

function differences({ hankweave }: HankResult): string {
  const lines = hankweave.map((difference) => `  ${oneLine(describeDifference(difference))}\n`);
  return lines.length > 0 ? `${UNDER_HANKWEAVE}\n${lines.join("")}\n` : "";
}

function verdict({ file, valid, counts, diagnostics }: HankResult, paint: Paint): string {
  const found = tally(diagnostics);
  if (valid)
    return `${paint("green", "✓")} ${oneLine(file)} is valid${found && `, with ${found}`}: ${countsLine(counts)}`;
  const strictly = diagnostics.some(({ severity }) => severity === "error") ? "" : " under --strict";
  return `${paint("red", "✗")} ${oneLine(file)} is invalid${strictly}: ${found}`;
}
