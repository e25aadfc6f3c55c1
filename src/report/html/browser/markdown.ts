import type { Prose } from "../model.js";
import { h, wrapMatches } from "./dom.js";

interface TrustedTypes {
  createPolicy(name: string, rules: { createHTML(html: string): string }): { createHTML(html: string): string };
}

// The content policy allows this one way to parse HTML. It gets only what the output gate wrote.
const { trustedTypes } = globalThis as { trustedTypes?: TrustedTypes };
const policy = trustedTypes?.createPolicy("gated", { createHTML: (html) => html });

export function markdown({ text, html }: Prose): HTMLElement {
  if (html === undefined) return h("pre", { class: "source" }, text);
  const prose = h("div", { class: "prose" });
  prose.innerHTML = policy?.createHTML(html) ?? html;
  for (const link of prose.querySelectorAll("a")) Object.assign(link, { target: "_blank", title: link.href });
  wrapMatches(prose, /\[UNCERTAIN:[^\]]{0,1000}\]/i, (note) => h("span", { class: "doubt" }, note));
  return prose;
}
