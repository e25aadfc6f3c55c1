import { duration } from "../../../base/format.js";
import type { PageCodon } from "../model.js";
import { report } from "./data.js";
import { h } from "./dom.js";
import { codonHref, href, type Route } from "./route.js";
import { costOf, mark } from "./status.js";
import { restoreTheme, switchTheme } from "./theme.js";

/** What stays the same from page to page. */
export interface Shell {
  main: HTMLElement;
  search: HTMLInputElement;
  /** Marks the page in the side bar, and on a phone puts the side bar away. */
  select(route: Route): void;
}

export function buildShell(): Shell {
  restoreTheme();
  const main = h("main", { tabindex: -1 });
  const search = h("input", { type: "search", placeholder: "Search  /", "aria-label": "Search the report" });
  const archived = h("span", { class: "aside" }, String(report.archive.files.length));
  const pages = [
    h("a", { href: href({}) }, "Overview"),
    h("a", { href: href({ page: "graph" }) }, "Handoff graph"),
    h("a", { href: href({ page: "archive" }) }, "Archive", archived),
  ];
  const codons = report.codons.map(codonItem);
  const links = new Map([...pages, ...codons].map((link) => [link.getAttribute("href"), link]));
  const side = h(
    "nav",
    { id: "side", "aria-label": "Report" },
    pages,
    h("h2", {}, "Codons", h("span", { class: "aside" }, h("kbd", {}, "j"), " ", h("kbd", {}, "k"))),
    h("div", { class: "codons" }, codons),
  );

  const menu = button("Menu", { class: "menu", "aria-controls": "side", "aria-expanded": "false" }, () =>
    showMenu(menu.ariaExpanded !== "true"),
  );
  const showMenu = (open: boolean): void => {
    menu.ariaExpanded = String(open);
    side.classList.toggle("open", open);
    // The menu covers the page, which Tab must then pass over.
    main.inert = open;
  };
  matchMedia("(width < 820px)").addEventListener("change", () => showMenu(false));
  side.addEventListener("click", () => showMenu(false));
  addEventListener("keydown", ({ key }) => {
    if (key !== "Escape" || menu.ariaExpanded !== "true") return;
    showMenu(false);
    menu.focus();
  });
  const bar = h(
    "header",
    { class: "bar" },
    menu,
    h("a", { class: "name", href: href({}) }, report.name),
    report.rehearsal && h("span", { class: "tag" }, report.rehearsal.name),
    search,
    button("◐", { "aria-label": "Switch between light and dark" }, switchTheme),
  );
  document.body.append(
    button("Skip to the content", { class: "skip" }, () => {
      showMenu(false);
      main.focus();
    }),
    bar,
    side,
    main,
  );

  let current: HTMLElement | undefined;
  return {
    main,
    search,
    select({ page, id = "" }) {
      current?.removeAttribute("aria-current");
      current = links.get(page === "codon" ? codonHref(id) : href({ page }));
      current?.setAttribute("aria-current", "page");
      if (page === "codon") current?.scrollIntoView({ block: "nearest" });
      showMenu(false);
    },
  };
}

function codonItem(codon: PageCodon): HTMLElement {
  const { id, name, status, time, durationMs } = codon;
  return h(
    "a",
    { href: codonHref(id), title: name },
    mark(status),
    h("span", { class: "id" }, id),
    costOf([codon]) ?? (time && h("span", { class: "aside" }, duration(durationMs))),
  );
}

function button(label: string, attributes: Record<string, string>, onClick: () => void): HTMLButtonElement {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", onClick);
  return element;
}
