import { inlineCode, inlineText } from "../../base/gate/markdown.js";
import { describePost, type RunPost } from "../posts.js";
import { blocks, code, document, linesWithin, link, text } from "./markup.js";
import type { View } from "./view.js";

const LIST_BYTES = 6000;
/** GitHub takes 65,536 characters. The rest is for the marker, the caveat and the footer. */
const BODY_BYTES = 60_000;

/** The comment's list of what was posted. */
export function postList(view: View): string {
  const { list = [] } = view.posts ?? {};
  const lines = linesWithin(list, LIST_BYTES, (post) => postLine(view, post));
  const left = list.length - lines.length;
  return blocks(lines.join("\n"), left > 0 && `_${left} more in \`report.html\`._`);
}

function postLine(view: View, post: RunPost): string {
  const { words, name } = describePost(post);
  return "label" in post
    ? `- 🏷️ ${words} ${code(view, name)}`
    : `- 📌 ${words} ${link(text(view, name, 200), post.url)}`;
}

/** An agent's text as the body of an issue. `caveat` says what the run lacks. */
export function renderIssueText(view: Pick<View, "secrets">, body: string, caveat?: string): string {
  const { markdown, cut } = document(view, body, BODY_BYTES);
  return blocks(
    caveat && `> ⚠️ **${inlineText(caveat, 500)}.**`,
    markdown,
    cut && "_The rest is in the run's artifact._",
  );
}

export function renderIssueFooter({ secrets }: Pick<View, "secrets">, hankName: string, runUrl: string): string {
  const name = inlineCode(secrets.redact(hankName), 100);
  return `---\n\n_Written by ${name} in ${link("this run", runUrl)}. A later run may replace the title and the text._`;
}
