import type { Report } from "../model.js";
import { report } from "./data.js";
import { card, type DomChild, empty, h, rows } from "./dom.js";
import { fileBody } from "./file.js";
import { findingsCard } from "./findings.js";
import { markdown } from "./markdown.js";
import { plots } from "./plots.js";
import { enoughOf } from "./query.js";
import { codonHref, LAST_RUN } from "./route.js";
import { problem, sentence, wordsOf } from "./sentence.js";
import { codonLink, mark } from "./status.js";
import { timeline } from "./timeline.js";

const ROWS_AT_FIRST = 5;

export function overviewPage(): DomChild {
  const { outcome, facts, figures, history, description } = report;
  const figure = ({ label, value, note }: Report["figures"][number]): HTMLElement =>
    h("div", {}, h("dt", {}, label), h("dd", {}, value, h("small", {}, note)));
  return [
    h(
      "header",
      { class: "title" },
      h("h1", {}, mark(outcome.tone), outcome.title),
      h(
        "p",
        { class: "facts" },
        facts.map((fact) => h("span", {}, fact)),
      ),
    ),
    report.rehearsal && h("p", { class: "callout", "data-status": "reused" }, report.rehearsal.text),
    nextStep(),
    h(
      "div",
      { class: "overview" },
      h("div", { class: "stack" }, concerns()),
      h(
        "div",
        { class: "stack totals" },
        h("dl", { class: "figures" }, figures.map(figure)),
        history.length > 0 && h("p", { class: "history" }, sentence(history.join(" "))),
      ),
      h("div", { class: "stack" }, report.review && findingsCard(report.review), posts(), changes()),
      lead(),
      h("div", { class: "stack" }, timeline(), plots()),
    ),
    h("footer", {}, description && h("p", {}, sentence(description)), h("p", {}, report.limits)),
  ];
}

function nextStep(): DomChild {
  const { tone, cause, remedy, codonId } = report.outcome;
  if (!cause && !remedy) return undefined;
  return h(
    "div",
    { class: "callout", "data-status": tone },
    cause && h("div", {}, codonId !== undefined && [codonLink(codonId), ": "], problem(cause)),
    remedy && h("p", {}, h("b", {}, "Next step: "), sentence(remedy)),
  );
}

function lead(): DomChild {
  if (!report.lead) return undefined;
  const { codonId, file, message } = report.lead;
  const title = [
    file ? h("span", { class: "path" }, file.path) : "Final message",
    h("span", { class: "aside" }, "from ", codonLink(codonId, { path: file?.path })),
  ];
  return h("section", { class: "card lead" }, h("h2", {}, title), file ? fileBody(file) : message && markdown(message));
}

function concerns(): DomChild {
  const { concerns } = report;
  if (concerns.length === 0) return undefined;
  const size = enoughOf(concerns, ROWS_AT_FIRST, ({ text }) => wordsOf(problem(text)));
  const list = rows(concerns, size, ({ kind, text, codonId, path }) => {
    const isNote = kind === "uncertain";
    const link = codonId !== undefined && codonLink(codonId, isNote ? { path, q: text } : {});
    const source = link && h("small", {}, isNote && "Uncertain, in ", path && `${path} from `, link);
    return [mark(isNote ? "waiting" : "mixed"), h("div", {}, problem(text), source)];
  });
  return card(["Needs a look", h("span", { class: "tag" }, String(concerns.length))], list);
}

function posts(): DomChild {
  const { posts } = report;
  if (posts.length === 0) return undefined;
  const size = enoughOf(posts, ROWS_AT_FIRST, ({ words, name }) => `${words} ${name}`);
  const list = rows(posts, size, ({ words, name, url = "" }) =>
    h("span", {}, `${words} `, /^https?:/.test(url) ? h("a", { href: url, target: "_blank" }, name) : h("b", {}, name)),
  );
  return card("Posts", list);
}

function changes(): DomChild {
  const { changes } = report;
  if (!changes) return undefined;
  const list = rows(changes, ROWS_AT_FIRST, ({ codonId, path, change }) => {
    const href = codonHref(codonId, { path, with: change === "changed" ? LAST_RUN : undefined });
    const file = change === "gone" ? h("span", { class: "path" }, path) : h("a", { class: "path", href }, path);
    return [h("span", {}, file, h("small", {}, "from ", codonLink(codonId))), h("span", { class: "aside" }, change)];
  });
  return card(
    "Since the last run",
    changes.length > 0 ? list : empty("The codons that ran again handed off the same files."),
  );
}
