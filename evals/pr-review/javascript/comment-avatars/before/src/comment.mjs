import { escape } from "./html.mjs";

export function renderComment({ author, text }) {
  return [
    '<article class="comment">',
    `<header>${escape(author.displayName)}</header>`,
    `<p>${escape(text)}</p>`,
    "</article>",
  ].join("\n");
}
