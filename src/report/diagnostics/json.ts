import type { HankResult } from "../../hank/diagnostic.js";

/** The Actions runner obeys `##[command]` anywhere in a line, so `#` before a bracket is written as its escape. */
export function toJsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2).replace(/#(?=[^ -~]*#[^ -~]*\[)/g, "\\u0023")}\n`;
}

export function renderJson(results: readonly HankResult[]): string {
  const hanks = results.map((result) => ({
    ...result,
    diagnostics: result.diagnostics.map(({ excerpt: _, ...diagnostic }) => diagnostic),
  }));
  return toJsonText({ version: 1, valid: results.every(({ valid }) => valid), hanks });
}
