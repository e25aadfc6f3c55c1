/** The eval's own report.html. It is built as a tree, in which a string can only be text, and it has no script. */

import { toHtml } from "hast-util-to-html";
import { money } from "../../base/format.js";
import { evalStyle } from "../../base/generated/report-page.js";
import { groupBy } from "../../base/group-by.js";
import { type MessageSpan, spansOf } from "../../base/marks.js";
import { pageOf } from "../html/page.js";
import type { EvalResult, Sample, VariantResult } from "./result.js";
import * as say from "./wording.js";

type HtmlNode = Extract<Parameters<typeof toHtml>[0], { type: "element" }>;
type HtmlContent = HtmlNode | string | false | undefined | HtmlContent[];

const TONES = { passed: "good", failed: "bad", "not-run": "stopped" };
const ICONS = { good: "✓", mixed: "!", bad: "✕", stopped: "■" };

/** `result` is free of secrets. */
export function renderEvalPage(result: EvalResult): string {
  const { title, tone } = say.headlineOf(result);
  const notes = [say.describeComparison(result), result.message && sentence(result.message), ...say.caveatsOf(result)];
  const bar = h(
    "header",
    { class: "bar" },
    h("span", { class: "name" }, result.hank),
    h("span", { class: "tag" }, "eval"),
  );
  const main = h(
    "main",
    {},
    h(
      "div",
      {},
      h("h1", {}, h("span", { class: "mark", "data-status": tone, "aria-hidden": "true" }, ICONS[tone]), title),
      h(
        "p",
        { class: "facts" },
        say.factsOf(result).map((fact) => h("span", {}, fact)),
      ),
    ),
    notes.some(Boolean) &&
      h(
        "div",
        { class: "callout", "data-status": tone },
        notes.map((note) => note && h("p", {}, marked(spansOf(note)))),
      ),
    h("div", { class: "pair" }, measures(result), plot(result.variants)),
    cases(result),
  );
  return pageOf({ title: "Hank eval", style: evalStyle, body: toHtml([bar, main]) });
}

function h(
  tagName: string,
  properties: Record<string, string | number | undefined>,
  ...content: HtmlContent[]
): HtmlNode {
  const nodesOf = (part: HtmlContent): HtmlNode["children"] =>
    Array.isArray(part)
      ? part.flatMap(nodesOf)
      : !part
        ? []
        : [typeof part === "string" ? { type: "text", value: part } : part];
  return { type: "element", tagName, properties, children: nodesOf(content) };
}

function marked(spans: MessageSpan[]): HtmlContent {
  return spans.map((span) => {
    if ("children" in span) return h(span.type === "strong" ? "strong" : "em", {}, marked(span.children));
    return span.type === "text" ? span.value : h("code", {}, span.value);
  });
}

const sentence = (clause: string): string => clause.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, ".");

function card(title: string, aside: string, body: HtmlContent): HtmlNode {
  return h("section", { class: "card" }, h("h2", {}, title, h("span", { class: "aside" }, aside)), body);
}

/** The colour that a variant has in the plot: the accent for the last one. */
const seriesOf = (index: number, { length }: unknown[]): string => (index === length - 1 ? "running" : "stopped");

function table(corner: string, variants: VariantResult[], bodies: HtmlContent): HtmlNode {
  const names = variants.map(({ name }) => h("th", { scope: "col" }, name));
  return h("table", {}, h("thead", {}, h("tr", {}, h("th", { scope: "col" }, corner), names)), bodies);
}

function measures(result: EvalResult): HtmlNode {
  const rows = say.measuresOf(result).map(([label, ...values]) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, label),
      values.map((value) => h("td", {}, value)),
    ),
  );
  return card("Scores", say.INTERVALS, table("Measure", result.variants, h("tbody", {}, rows)));
}

/** Positions are percentages, so the plot fills any width and its text keeps its size. */
function plot(variants: VariantResult[]): HtmlContent {
  const dearest = Math.max(...variants.map(({ meanCostUsd }) => meanCostUsd ?? 0));
  const at = (share: number): string => `${(share * 100).toFixed(1)}%`;
  const points = variants.map(({ name, pass, meanCostUsd }, index) => {
    if (!pass || meanCostUsd === null) return undefined;
    const x = at(dearest && meanCostUsd / dearest / 1.25);
    // Two that cost the same would hide each other.
    const transform = `translate(${index * 8 - (variants.length - 1) * 4})`;
    return h(
      "g",
      { "data-status": seriesOf(index, variants), transform },
      h("title", {}, `${name}: ${say.describeRate(pass)} at ${money(meanCostUsd)}`),
      h("line", { x1: x, x2: x, y1: at(1 - pass.low), y2: at(1 - pass.high) }),
      h("circle", { cx: x, cy: at(1 - pass.value), r: 6 }),
    );
  });
  if (!points.some(Boolean)) return undefined;
  const labels = (name: string, texts: string[]): HtmlNode =>
    h(
      "div",
      { class: name },
      texts.map((text) => h("span", {}, text)),
    );
  const grid = ["0%", "50%", "100%"].map((y) => h("line", { class: "grid", x1: "0%", x2: "100%", y1: y, y2: y }));
  const body = h(
    "div",
    { class: "plot" },
    labels("scale", ["100%", "50%", "0%"]),
    h("svg", { role: "img", "aria-label": "Each variant's pass rate and its interval, by its cost" }, grid, points),
    h("span", {}),
    labels(
      "ticks",
      (dearest ? [0, 0.625, 1.25] : [0]).map((share) => money(share * dearest)),
    ),
  );
  const keys = variants.map(({ name }, index) =>
    h("span", { class: "key", "data-status": seriesOf(index, variants) }, name),
  );
  return card("Quality against cost", "pass rate, by cost a sample", [body, h("p", { class: "caption" }, keys)]);
}

function cases(result: EvalResult): HtmlNode {
  const bodies = say.shownCases(result).map(({ name, description, isFormer, change, samples }) => {
    const tag = change && h("span", { class: change === "broke" || change === "worsened" ? "tag bad" : "tag" }, change);
    const head = h(
      "th",
      { scope: "row" },
      h("span", { class: "id" }, name),
      " ",
      tag,
      isFormer
        ? h("small", {}, "Edited or removed since, so it is in no rate")
        : description && h("small", {}, description),
    );
    const cells = samples.map((side) => h("td", {}, h("div", { class: "samples" }, side.map(mark))));
    const why = explain(samples, result.variants);
    const below = why.length > 0 && h("tr", { class: "why" }, h("td", { colspan: samples.length + 1 }, why));
    return h("tbody", {}, h("tr", {}, head, cells), below);
  });
  return card("Cases", "each mark opens its run's report", table("Case", result.variants, bodies));
}

function mark({ status, report }: Sample, repeat: number): HtmlNode {
  const label = `Sample ${repeat + 1}: ${status === "not-run" ? "could not run" : status}`;
  const looks = { class: "mark", "data-status": TONES[status], title: label, "aria-label": label };
  return h(report ? "a" : "span", { ...looks, href: report, role: report ? undefined : "img" }, say.MARKS[status]);
}

/** Samples that went the same way share a line. */
function explain(sides: Sample[][], variants: VariantResult[]): HtmlNode[] {
  const textOf = (sample: Sample): string => {
    const { status, reasons } = sample;
    if (status === "not-run") return `could not run: ${reasons.join("\n")}`;
    return [reasons.length > 1 && say.describeFound(sample), ...reasons].filter(Boolean).join("\n");
  };
  const all = sides.flatMap((side, index) =>
    side.map((sample, repeat) => ({
      text: textOf(sample),
      variant: sides.length > 1 ? variants[index]?.name : "",
      repeat: side.length > 1 ? `#${repeat + 1}` : "",
    })),
  );
  const groups = groupBy(all, ({ text }) => text);
  groups.delete("");
  return [...groups].map(([text, group]) => {
    const who = [...groupBy(group, ({ variant }) => variant)].map(([variant, some]) =>
      [variant, ...some.map(({ repeat }) => repeat)].join(" ").trim(),
    );
    const [first = "", ...rest] = text.split("\n");
    const line = h("span", {}, h("b", {}, who.join(", ")), " ", marked(spansOf(first)));
    if (rest.length === 0) return h("p", {}, line);
    return h("details", {}, h("summary", {}, line), h("pre", { class: "output" }, rest.join("\n")));
  });
}
