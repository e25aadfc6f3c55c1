export type Child = Node | string | false | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined>;

/** Builds an element. A string is always a text node. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Attributes = {}, ...children: Child[]): SVGElement {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  append(element, children);
  return element;
}

export function append(parent: Element, child: Child): void {
  if (Array.isArray(child)) for (const each of child) append(parent, each);
  else if (child) parent.append(child);
}

export function replace(parent: Element, child: Child): void {
  parent.replaceChildren();
  append(parent, child);
}

/** The content policy forbids `style` attributes, but not this. */
export function styled<E extends HTMLElement | SVGElement>(element: E, style: Record<string, string>): E {
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  return element;
}

/** A fold whose body is built when it first opens. */
export function lazyFold(attributes: Attributes, summary: Child, body: () => Child): HTMLDetailsElement {
  const details = h("details", attributes, h("summary", {}, summary));
  if (details.open) append(details, body());
  else details.addEventListener("toggle", () => append(details, body()), { once: true });
  return details;
}

/** Puts the first `size` items in `parent`, and returns the button that adds more, if there are more. */
export function paged<T>(parent: Element, items: T[], size: number, render: (item: T, index: number) => Child): Child {
  let shown = 0;
  const button = h("button", { type: "button", class: "more" });
  const showMore = (count: number): void => {
    append(
      parent,
      items.slice(shown, shown + count).map((item, index) => render(item, shown + index)),
    );
    shown += count;
    button.textContent = `Show more (${items.length - shown} left)`;
    button.hidden = shown >= items.length;
  };
  button.addEventListener("click", () => showMore(Math.max(size, 200)));
  showMore(size);
  return !button.hidden && button;
}

export function card(title: Child, ...body: Child[]): HTMLElement {
  return h("section", { class: "card" }, h("h2", {}, title), body);
}

export function empty(text: string): HTMLElement {
  return h("p", { class: "empty" }, text);
}

/** Wraps the first match in each text node below `root`. */
export function wrapMatches(root: Element, pattern: RegExp, wrap: (text: string) => Element): void {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  for (const node of nodes) {
    const match = pattern.exec(node.data);
    if (match)
      node.replaceWith(node.data.slice(0, match.index), wrap(match[0]), node.data.slice(match.index + match[0].length));
  }
}
