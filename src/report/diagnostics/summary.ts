import { counted } from "../../base/format.js";
import { cellCode, codeBlock, inlineCode, inlineText } from "../../base/gate/markdown.js";
import type { Diagnostic } from "../../hank/diagnostic.js";
import type { LoadedHank } from "../../hank/load.js";
import { renderFlowGraph } from "./flow-graph.js";
import { countsLine, describeDifference, errorsFirst, tally, UNDER_HANKWEAVE } from "./totals.js";

/** GitHub drops a job summary past 1 MiB, and a run adds its own part. */
const MOST_BYTES = 500_000;
const MOST_ROWS = 50;

/** Markdown for a job summary: invalid hanks first, each with its diagnostics and, if valid, its flow graph. */
export function renderValidationSummary(loaded: readonly LoadedHank[]): string {
  const invalid = loaded.filter(({ result }) => !result.valid);
  const total = counted(loaded.length, "hank");
  const parts = [invalid.length > 0 ? `## ❌ ${invalid.length} of ${total} invalid` : `## ✅ ${total} valid`];
  let bytes = 0;
  for (const [index, item] of [...invalid, ...loaded.filter(({ result }) => result.valid)].entries()) {
    const part = section(item);
    bytes += Buffer.byteLength(part);
    if (bytes > MOST_BYTES) {
      parts.push(`The log has the other ${counted(loaded.length - index, "hank")}.`);
      break;
    }
    parts.push(part);
  }
  return `${parts.join("\n\n")}\n`;
}

function section({ hank, result }: LoadedHank): string {
  const { file, valid, counts, diagnostics, handoffs, hankweave } = result;
  const graph = hank && renderFlowGraph(hank, handoffs);
  const rows = errorsFirst(diagnostics).slice(0, MOST_ROWS).map(row);
  return [
    `### ${valid ? "✅" : "❌"} ${inlineCode(file, 200)}`,
    [tally(diagnostics), valid && countsLine(counts)].filter(Boolean).join(" • "),
    rows.length > 0 && ["| Severity | Where | Problem | Rule |", "|---|---|---|---|", ...rows].join("\n"),
    diagnostics.length > MOST_ROWS && `The log has the other ${diagnostics.length - MOST_ROWS}.`,
    graph && codeBlock(graph, "mermaid"),
    hankweave.length > 0 && UNDER_HANKWEAVE,
    hankweave.map((difference) => `- ${inlineText(describeDifference(difference), 400)}`).join("\n"),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function row({ severity, file, line, column, message, hint, rule }: Diagnostic): string {
  const problem = `${inlineText(message, 400)}<br>Hint: ${inlineText(hint, 400)}`;
  return `| ${severity} | ${cellCode(`${file}:${line}:${column}`, 200)} | ${problem} | \`${rule}\` |`;
}
