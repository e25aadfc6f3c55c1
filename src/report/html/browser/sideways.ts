import { h } from "./dom.js";

/** A frame for what may be wider than the page. It says so, because a phone shows no scroll bar. */
export function sideways(content: Element): HTMLElement {
  const frame = h("div", { class: "scroll" }, content);
  const box = h("div", { class: "sideways" }, h("p", { class: "cue" }, "Scroll sideways for more →"), frame);
  const update = (): void => {
    const hidden = frame.scrollWidth - frame.clientWidth;
    box.classList.toggle("wide", hidden > 1);
    box.classList.toggle("goes-on", hidden - frame.scrollLeft > 1);
    frame.tabIndex = hidden > 1 ? 0 : -1;
  };
  const observer = new ResizeObserver(() => requestAnimationFrame(update));
  observer.observe(frame);
  observer.observe(content);
  frame.addEventListener("scroll", update);
  return box;
}
