import { counted } from "../../../format.js";
import type { Codon } from "../model.js";
import { codonsById } from "./data.js";
import { gitDiff } from "./diff.js";
import { type Child, card, empty, h, lazyFold, paged } from "./dom.js";
import { fileBody, fileTitle } from "./file.js";
import { markdown } from "./markdown.js";
import { codonHref, type Route } from "./route.js";
import { mark } from "./status.js";
import { transcript } from "./transcript.js";

const FILES_OPEN = 3;

export function codonPage(route: Route): Child {
  const codon = codonsById.get(route.id ?? "");
  if (!codon) return empty("This report has no such codon.");
  const tab = route.tab === "diff" || route.tab === "transcript" ? route.tab : "handoffs";
  const tabs = { handoffs: "Handoffs", diff: "Diff", transcript: "Transcript" };
  const bodies = {
    handoffs: () => work(codon, route.path),
    diff: () => changes(codon),
    transcript: () => transcript(codon.transcript, route.q),
  };
  return [
    h(
      "header",
      { class: "title" },
      h("h1", {}, mark(codon.status), codon.name),
      h(
        "p",
        { class: "facts" },
        h("span", { class: "id" }, codon.id),
        h("span", {}, codon.status),
        codon.description && h("span", {}, codon.description),
      ),
    ),
    h(
      "dl",
      { class: "fields" },
      codon.facts.map(([label, value]) => h("div", {}, h("dt", {}, label), h("dd", {}, value))),
    ),
    codon.problems.length > 0 &&
      h(
        "div",
        { class: "callout", "data-status": codon.status === "failed" ? "bad" : "mixed" },
        codon.problems.map((text) => h("p", {}, text)),
      ),
    h(
      "nav",
      { class: "tabs", "aria-label": "Views of this codon" },
      Object.entries(tabs).map(([name, label]) =>
        h("a", { href: codonHref(codon.id, { tab: name }), "aria-current": name === tab && "page" }, label),
      ),
    ),
    bodies[tab](),
  ];
}

function changes({ diff, patch }: Codon): Child {
  if (!diff) return empty("This report has no diff for this codon.");
  return [
    (diff.text || !patch) && gitDiff(diff),
    patch && [h("h2", {}, "The whole change to the repository, up to this codon"), gitDiff(patch)],
  ];
}

function work({ handoffs, finalMessage, tasks, resets, notes, status }: Codon, wanted?: string): Child {
  const files = h("div", { class: "stack" });
  const size = Math.max(100, handoffs.findIndex(({ path }) => path === wanted) + 1);
  const more = paged(files, handoffs, size, (file, index) => {
    const open = wanted === undefined ? index < FILES_OPEN : file.path === wanted;
    return lazyFold({ class: "card", open }, fileTitle(file), () => fileBody(file));
  });
  const list = (items: Child[]): HTMLElement =>
    h(
      "ul",
      { class: "rows" },
      items.map((item) => h("li", {}, item)),
    );
  const task = ({ id, title, status, attempts }: Codon["tasks"][number]): Child => [
    mark(status),
    h("span", {}, h("span", { class: "id" }, id), " ", title),
    attempts > 1 && h("span", { class: "aside" }, counted(attempts, "attempt")),
  ];
  return [
    handoffs.length > 0
      ? [files, more]
      : empty(status === "pending" ? "This codon has not run yet." : "This codon handed off no file."),
    finalMessage && card("Final message", markdown(finalMessage)),
    tasks.length > 0 && card("Tasks", list(tasks.map(task))),
    resets.length > 0 && card("Context resets", list(resets.map(({ text }) => `Context ${text}`))),
    notes.length > 0 &&
      card(
        "Sentinels' notes",
        list(
          notes.map(({ sentinelId, text }) => [
            h("span", { class: "tag" }, sentinelId),
            h("span", { class: "lines" }, text),
          ]),
        ),
      ),
  ];
}
