import type { HankResult, Location } from "../../hank/diagnostic.js";
import { RULES } from "../../hank/rules/table.js";
import { toJsonText } from "./json.js";

/** In a SARIF message, brackets make a link and braces a placeholder. */
const message = (text: string): object => ({ text: text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&") });

function physical({ file, line, column, endLine, endColumn }: Location): object {
  return {
    physicalLocation: {
      artifactLocation: { uri: file.split("/").map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" },
      region: { startLine: line, startColumn: column, endLine, endColumn },
    },
  };
}

export function renderSarif(results: readonly HankResult[]): string {
  const diagnostics = results.flatMap((result) => result.diagnostics);
  const ids = [...new Set(diagnostics.map(({ rule }) => rule))].sort();
  const rules = ids.map((id) => ({
    id,
    shortDescription: { text: RULES[id].summary },
    help: { text: `${RULES[id].summary} For an example and its fix, run: hank explain ${id}` },
    defaultConfiguration: { level: RULES[id].severity },
  }));
  const run = {
    tool: { driver: { name: "hank", rules } },
    columnKind: "utf16CodeUnits",
    results: diagnostics.map(({ rule, severity, related, ...diagnostic }) => ({
      ruleId: rule,
      ruleIndex: ids.indexOf(rule),
      level: severity,
      message: message(`${diagnostic.message}\nhint: ${diagnostic.hint}`),
      locations: [physical(diagnostic)],
      relatedLocations: related && [{ id: 0, ...physical(related), message: message(related.message) }],
    })),
  };
  return toJsonText({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] });
}
