import { counted } from "../../../format.js";
import type { Entry } from "../model.js";
import { contentOf, report } from "./data.js";
import { type Child, empty, h, paged, wrapMatches } from "./dom.js";
import { codonHref, href, type Route } from "./route.js";

interface Source {
  where: string;
  what: string;
  text: string;
  link(query: string): string;
}

const CONTEXT = 70;

let sources: Source[] | undefined;

export function textOfEntry({ title, text, result }: Entry): string {
  return [title, text, result].join("\n");
}

function everything(): Source[] {
  const inCodons = report.codons.flatMap((codon) => {
    const source = (what: string, text: string, route: Route = {}): Source => ({
      where: codon.id,
      what,
      text,
      link: (q) => codonHref(codon.id, { ...route, q }),
    });
    const notes = [...codon.tasks.map(({ title }) => title), ...codon.notes.map(({ text }) => text)];
    return [
      source("codon", [codon.id, codon.name, ...codon.problems, codon.finalMessage?.text, ...notes].join("\n")),
      ...codon.handoffs.map((file) =>
        source(file.path, `${file.path}\n${contentOf(file)?.text ?? ""}`, { path: file.path }),
      ),
      source("transcript", codon.transcript.map(textOfEntry).join("\n"), { tab: "transcript" }),
      source("diff", codon.diff?.text ?? "", { tab: "diff" }),
    ];
  });
  const inArchive = report.archive.files.map(
    (file): Source => ({
      where: "archive",
      what: file.path,
      text: `${file.path}\n${contentOf(file)?.text ?? ""}`,
      link: (q) => href({ page: "archive", path: file.path, tab: "file", q }),
    }),
  );
  // A diff mostly repeats a handoff, so diffs come last.
  const isDiff = ({ what }: Source): number => Number(what === "diff");
  return [...inCodons, ...inArchive].sort((a, b) => isDiff(a) - isDiff(b));
}

function patternFor(query: string): RegExp {
  return new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
}

export function searchPage({ q = "" }: Route): Child {
  if (q === "")
    return [h("h1", {}, "Search"), empty("Type to search the codons, handoffs, transcripts, diffs and archive.")];
  sources ??= everything();
  const pattern = patternFor(q);
  const hits = sources.map((source) => ({ ...source, at: source.text.search(pattern) })).filter(({ at }) => at >= 0);
  const list = h("div", { class: "card hits" });
  const more = paged(list, hits, 100, ({ where, what, text, link, at }) => {
    const [start, end] = [Math.max(0, at - CONTEXT), at + q.length];
    const excerpt = [
      start > 0 && "…",
      text.slice(start, at),
      h("mark", {}, text.slice(at, end)),
      text.slice(end, end + CONTEXT * 2),
    ];
    return h(
      "a",
      { href: link(q) },
      h("span", { class: "id" }, where),
      h("span", { class: "tag" }, what),
      h("p", {}, excerpt),
    );
  });
  return [
    h("h1", { "aria-live": "polite" }, `${counted(hits.length, "place")} with “${q}”`),
    hits.length > 0 && list,
    more,
  ];
}

/** Marks what was searched for on the page that a result leads to, and scrolls to it. */
export function highlight(root: Element, query: string): void {
  wrapMatches(root, patternFor(query), (text) => h("mark", {}, text));
  root.querySelector("mark")?.scrollIntoView({ block: "center" });
}
