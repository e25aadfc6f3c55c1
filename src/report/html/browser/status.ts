import { codonsById } from "./data.js";
import { h } from "./dom.js";
import { codonHref } from "./route.js";

const MARKS: Record<string, string> = {
  completed: "✓",
  done: "✓",
  good: "✓",
  reused: "↺",
  truncated: "!",
  mixed: "!",
  failed: "✕",
  bad: "✕",
  waiting: "?",
  paused: "‖",
  cancelled: "■",
  stopped: "■",
  skipped: "–",
  running: "…",
};

/** A status as a shape as well as a colour. */
export function mark(status: string): HTMLElement {
  return h("span", { class: "mark", "data-status": status, role: "img", "aria-label": status }, MARKS[status]);
}

export function codonLink(id: string, path?: string): HTMLElement {
  return codonsById.has(id)
    ? h("a", { class: "id", href: codonHref(id, { path }) }, id)
    : h("span", { class: "id" }, id);
}
