import { escape } from "./html.mjs";

function avatar({ id, displayName }) {
  return `<img src="/avatars/${Number(id)}.png" width="32" height="32" alt="${escape(displayName)}">`;
}

export function renderComment({ author, text }) {
  return [
    '<article class="comment">',
    `<header>${avatar(author)} ${escape(author.displayName)}</header>`,
    `<p>${escape(text)}</p>`,
    "</article>",
  ].join("\n");
}
