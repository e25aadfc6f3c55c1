import type { Prose } from "../model.js";
import { h, wrapMatches } from "./dom.js";
import { isSearchedFor } from "./query.js";
import { sideways } from "./sideways.js";

interface TrustedTypes {
  createPolicy(name: string, rules: { createHTML(html: string): string }): { createHTML(html: string): string };
}

// The content policy allows this one way to parse HTML. It gets only what the output gate wrote.
const { trustedTypes } = globalThis as { trustedTypes?: TrustedTypes };
const policy = trustedTypes?.createPolicy("gated", { createHTML: (html) => html });

function parse(html: string): HTMLElement {
  const prose = h("div", { class: "prose" });
  prose.innerHTML = policy?.createHTML(html) ?? html;
  return prose;
}

/** The words without Markdown's marks. */
export function shownText({ text, html }: Prose): string {
  return html === undefined ? text : parse(html).textContent;
}

export function markdown(prose: Prose): HTMLElement {
  const { text, html } = prose;
  if (html === undefined) return h("pre", { class: "source" }, text);
  const element = parse(html);
  for (const link of element.querySelectorAll("a")) Object.assign(link, { target: "_blank", title: link.href });
  for (const table of element.querySelectorAll("table")) table.replaceWith(sideways(table.cloneNode(true) as Element));
  wrapMatches(element, /\[UNCERTAIN:[^\]]{0,1000}\]/gi, () => h("span", { class: "doubt" }));
  return element;
}

/** An agent's message. It is shown as its source if only that has what was searched for. */
export function message(prose: Prose): HTMLElement {
  const needsSource = isSearchedFor(() => prose.text) && !isSearchedFor(() => shownText(prose));
  return markdown(needsSource ? { text: prose.text } : prose);
}
