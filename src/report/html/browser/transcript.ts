import type { Entry } from "../model.js";
import { type Child, empty, h, lazyFold, paged } from "./dom.js";
import { markdown } from "./markdown.js";
import { textOfEntry } from "./search.js";

const ENTRIES_AT_FIRST = 300;

/** With `query`, the entries that hold it start open. */
export function transcript(entries: Entry[], query = ""): Child {
  if (entries.length === 0) {
    return empty("No transcript. The branch holds none, so only the machine that ran a codon's agent has it.");
  }
  const matches = entries.map(
    (entry) => query !== "" && textOfEntry(entry).toLowerCase().includes(query.toLowerCase()),
  );
  const list = h("div", { class: "card transcript" });
  const size = Math.max(ENTRIES_AT_FIRST, matches.indexOf(true) + 1);
  return [list, paged(list, entries, size, (entry, index) => step(entry, matches[index] ?? false))];
}

function step({ kind, title, subject, text, html, result, isError }: Entry, open: boolean): HTMLElement {
  if (kind === "gap") return h("p", { class: "gap" }, text);
  if (kind === "message") return markdown({ text, html });
  const name = { tool: title ?? "Tool", thinking: "Thinking", rig: "Rig output" }[kind];
  const summary = [
    h("b", {}, name),
    h("span", { class: "subject" }, subject ?? text.slice(0, 200)),
    isError && h("span", { class: "tag bad" }, "error"),
  ];
  return lazyFold({ open: open || kind === "rig" }, summary, () => [
    text && h("pre", {}, text),
    result !== undefined && h("pre", { class: "result" }, result || "(no output)"),
  ]);
}
