import { toHtml } from "hast-util-to-html";
import { toHast } from "mdast-util-to-hast";
import { safeTree } from "./markdown-tree.js";

/** An agent's Markdown as an HTML fragment that runs nothing, loads nothing and closes every element it opens. */
export function markdownToHtml(text: string): string {
  return toHtml(toHast(safeTree(text)), { characterReferences: { useNamedReferences: true } });
}
