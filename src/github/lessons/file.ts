/** The lessons in `REVIEW.md`: a list under a heading of its own, in a file that people edit too. */
import { fromMarkdown } from "mdast-util-from-markdown";

export const LESSONS_FILE = "REVIEW.md";

const HEADING = /^[#\s]*Lessons(?:[#\s=-]*)$/i;

/** Compares words alone, since a person or a formatter may have wrapped the lines anew. */
export function hasLesson(file: string, lesson: string): boolean {
  const wordsOf = (text: string): string =>
    text
      .replace(/^\uFEFF?\s*([-*+]|\d+[.)])\s/, "")
      .replace(/\s+/g, " ")
      .trim();
  const text = file.replace(/^\uFEFF/, "");
  const entries = fromMarkdown(text).children.flatMap((node) => (node.type === "list" ? node.children : [node]));
  return entries.some(
    ({ position }) => wordsOf(text.slice(position?.start.offset, position?.end.offset)) === wordsOf(lesson),
  );
}

/** Changes no other byte. At the end of the file, a lesson could fall under a heading such as "Do not report". */
export function withLesson(file: string, lesson: string): string {
  const [, bom = "", text = ""] = /^(\uFEFF?)(.*)$/s.exec(file) ?? [];
  const blocks = fromMarkdown(text).children.map(({ type, position }) => {
    const [start = 0, end = 0] = [position?.start.offset, position?.end.offset];
    return { type, start, end, source: text.slice(start, end) };
  });
  const heading = blocks.findLastIndex(({ type, source }) => type === "heading" && HEADING.test(source));
  const next = blocks.findIndex(({ type }, index) => index > heading && type === "heading");
  const last = heading >= 0 && next >= 0 ? blocks[next - 1] : blocks.at(-1);

  const mark = heading >= 0 && last?.type === "list" ? /^\s*([-*+])/.exec(last.source)?.[1] : undefined;
  const item = `${mark ?? "-"} ${lesson.replace(/\n(?=.)/g, "\n  ")}`;
  const gap = mark ? "\n" : last ? "\n\n" : "";
  const [before, after] = [text.slice(0, last?.end ?? 0), text.slice(last?.end ?? text.length)];
  const added = `${gap}${heading < 0 ? "## Lessons\n\n" : ""}${item}${after ? "" : "\n"}`;
  return bom + before + added.replaceAll("\n", text.includes("\r\n") ? "\r\n" : "\n") + after;
}
