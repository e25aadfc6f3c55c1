import { bytes, counted } from "../../../format.js";
import { isMarkdown, type Table, tablesIn } from "../../table.js";
import type { FileRef } from "../model.js";
import { contentOf } from "./data.js";
import { type Child, empty, h, paged, replace } from "./dom.js";
import { markdown } from "./markdown.js";

const ROWS_AT_FIRST = 100;

export function fileTitle({ path, size, change }: FileRef): Child {
  return [
    h("span", { class: "path" }, path),
    change && change !== "same" && h("span", { class: "tag" }, `${change} since the last run`),
    size !== undefined && h("span", { class: "aside" }, bytes(size)),
  ];
}

/** A file in the form that reads best, with its source one click away. */
export function fileBody(file: FileRef): Child {
  const content = contentOf(file);
  if (!content) return empty("Not in this report: it was withheld from the checkpoint, or is past the size limits.");
  const { text, html, cut } = content;
  if (text === undefined) return empty(`A binary file of ${bytes(file.size ?? 0)}.`);
  if (text.trim() === "") return empty("An empty file.");

  const source = (): HTMLElement => h("pre", { class: "source" }, text);
  const rendered =
    html !== undefined && isMarkdown(file.path) ? [markdown({ text, html })] : tablesIn(file.path, text).map(table);
  const note = cut && empty(`Only the start of this file is here. All of it has ${bytes(file.size ?? 0)}.`);
  if (rendered.length === 0) return [source(), note];

  const body = h("div", {}, rendered);
  const toggle = h("button", { type: "button", class: "toggle", "aria-pressed": "false" }, "Source");
  toggle.addEventListener("click", () => {
    const showsSource = toggle.ariaPressed !== "true";
    toggle.ariaPressed = String(showsSource);
    replace(body, showsSource ? source() : rendered);
  });
  return h("div", { class: "file" }, toggle, body, note);
}

function table({ title, columns, rows }: Table): HTMLElement {
  const isFigure = columns.map((_, index) => rows.every((row) => /^[-+$€£]?[\d.,]*%?$/.test(row[index] ?? "")));
  const line = (tag: "th" | "td", cells: string[]): HTMLElement =>
    h(
      "tr",
      {},
      cells.map((cell, index) => h(tag, { class: isFigure[index] ? "right" : cell.length > 40 && "long" }, cell)),
    );
  const body = h("tbody");
  const more = paged(body, rows, ROWS_AT_FIRST, (row) => line("td", row));
  return h(
    "div",
    { class: "data" },
    h("p", { class: "caption" }, title !== undefined && h("code", {}, title), counted(rows.length, "row")),
    h("div", { class: "scroll", tabindex: 0 }, h("table", {}, h("thead", {}, line("th", columns)), body)),
    more,
  );
}
