import { archivePage } from "./archive.js";
import { codonPage } from "./codon.js";
import { report } from "./data.js";
import { type Child, replace } from "./dom.js";
import { graphPage } from "./graph.js";
import { overviewPage } from "./overview.js";
import { codonHref, currentRoute, href, type Route } from "./route.js";
import { highlight, searchPage } from "./search.js";
import { buildShell } from "./shell.js";

const PAGES = new Map<Route["page"], (route: Route) => Child>([
  ["codon", codonPage],
  ["graph", graphPage],
  ["archive", archivePage],
  ["search", searchPage],
]);

const { main, search, select } = buildShell();

function render(): void {
  const route = currentRoute();
  document.title = `${route.id ?? report.outcome.title} · ${report.name}`;
  replace(main, (PAGES.get(route.page) ?? overviewPage)(route));
  select(route);
  scrollTo(0, 0);
  if (document.activeElement !== search) search.value = route.q ?? "";
  if (route.q && route.page !== "search") highlight(main, route.q);
  main.querySelector(".tree [aria-current]")?.scrollIntoView({ block: "nearest" });
}

function stepThroughCodons(step: number): void {
  const { id, page, tab } = currentRoute();
  const index = page === "codon" ? report.codons.findIndex((codon) => codon.id === id) + step : 0;
  const next = report.codons[index];
  if (next) location.hash = codonHref(next.id, { tab: page === "codon" ? tab : undefined });
}

search.addEventListener("input", () => {
  const target = href({ page: "search", q: search.value });
  // One search is one step of the browser's history, however many keys it took.
  if (currentRoute().page === "search") location.replace(target);
  else location.hash = target;
});

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement) return;
  if (event.target === search) {
    if (event.key === "Enter") main.querySelector<HTMLElement>(".hits a")?.focus();
    if (event.key === "Escape") main.focus();
    if (event.key === "Enter" || event.key === "Escape") event.preventDefault();
  } else if (event.key === "/") {
    event.preventDefault();
    search.focus();
    search.select();
  } else if (event.key === "j" || event.key === "k") {
    stepThroughCodons(event.key === "j" ? 1 : -1);
  }
});

addEventListener("hashchange", () => {
  render();
  // The link that led here is gone with the old page. The keyboard goes on from its like in the new one.
  if (document.activeElement !== document.body) return;
  (main.querySelector<HTMLElement>("[aria-current]") ?? main).focus({ preventScroll: true });
});
render();
