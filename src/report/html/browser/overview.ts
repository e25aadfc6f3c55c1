import type { Report } from "../model.js";
import { report } from "./data.js";
import { type Child, card, h, paged } from "./dom.js";
import { fileBody } from "./file.js";
import { markdown } from "./markdown.js";
import { plots } from "./plots.js";
import { codonLink, mark } from "./status.js";
import { timeline } from "./timeline.js";

const CONCERNS_AT_FIRST = 5;

export function overviewPage(): Child {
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
    report.rehearsal && h("p", { class: "callout", "data-status": "reused" }, report.rehearsal),
    nextStep(),
    h("dl", { class: "figures" }, figures.map(figure)),
    history.length > 0 &&
      h(
        "p",
        { class: "history" },
        history.map((line) => h("span", {}, line, " ")),
      ),
    h("div", { class: "pair wide" }, lead(), h("div", { class: "stack" }, concerns(), timeline())),
    plots(),
    h("footer", {}, description && h("p", {}, description), h("p", {}, report.limits)),
  ];
}

function nextStep(): Child {
  const { tone, cause, remedy, codonId } = report.outcome;
  if (!cause && !remedy) return undefined;
  return h(
    "div",
    { class: "callout", "data-status": tone },
    cause && h("p", {}, codonId !== undefined && [codonLink(codonId), ": "], cause),
    remedy &&
      h(
        "p",
        {},
        h("b", {}, "Next step: "),
        remedy.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part)),
      ),
  );
}

function lead(): Child {
  if (!report.lead) return undefined;
  const { codonId, file, message } = report.lead;
  const title = [
    file ? h("span", { class: "path" }, file.path) : "Final message",
    h("span", { class: "aside" }, "from ", codonLink(codonId, file?.path)),
  ];
  const body = h("div", { class: "lead", tabindex: 0 }, file ? fileBody(file) : message && markdown(message));
  return card(title, body);
}

function concerns(): Child {
  if (report.concerns.length === 0) return undefined;
  const list = h("ul", { class: "rows" });
  const more = paged(list, report.concerns, CONCERNS_AT_FIRST, ({ kind, text, codonId, path }) => {
    const source =
      codonId !== undefined &&
      h("small", {}, kind === "uncertain" && "Uncertain, in ", path && `${path} from `, codonLink(codonId, path));
    return h("li", {}, mark(kind === "uncertain" ? "waiting" : "mixed"), h("span", {}, text, source));
  });
  return card(["Needs a look", h("span", { class: "tag" }, String(report.concerns.length))], list, more);
}
