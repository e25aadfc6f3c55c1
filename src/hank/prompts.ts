import type { PromptMetadata } from "../base/events.js";
import type { Layout } from "../base/layout.js";

/** Each template variable, and the directory that it stands for. */
const VARIABLE_PLACES = {
  AGENT_ROOT: "agentRoot",
  PROJECT_DIR: "agentRoot",
  EXECUTION_DIR: "agentRoot",
  DATA_DIR: "dataDir",
} as const;
export const VARIABLES = Object.keys(VARIABLE_PLACES);
const VARIABLE = new RegExp(`<%(${VARIABLES.join("|")})%>`, "g");

export function fillVariables(text: string, layout: Layout): string {
  return text.replace(VARIABLE, (_, name: keyof typeof VARIABLE_PLACES) => layout.seen(layout[VARIABLE_PLACES[name]]));
}

export const withUnixLines = (text: string): string => text.replaceAll("\r\n", "\n");

/** Where the closed HTML comments are. A pattern would take quadratic time over many unclosed ones. */
function* commentsIn(text: string): Generator<[start: number, end: number]> {
  for (let start = text.indexOf("<!--"); start >= 0; ) {
    const close = text.indexOf("-->", start + 4);
    if (close < 0) return;
    yield [start, close + 3];
    start = text.indexOf("<!--", close + 3);
  }
}

/** The agent never sees a comment. Blanking one keeps the offsets of the rest. */
export function withCommentsBlank(written: string): string {
  let text = "";
  for (const [start, end] of commentsIn(written)) text += written.slice(text.length, start) + " ".repeat(end - start);
  return text + written.slice(text.length);
}

/** Joins the parts of a prompt with blank lines, and removes each comment with the line ending after it. */
export function assemble(parts: string[]): string {
  const text = withUnixLines(parts.join("\n\n"));
  let [kept, from] = ["", 0];
  for (const [start, end] of commentsIn(text)) {
    kept += text.slice(from, start);
    from = text[end] === "\n" ? end + 1 : end;
  }
  return kept + text.slice(from);
}

interface FrontMatter {
  entries: { key: string; value: string | string[]; offset: number }[];
  /** Where the prompt starts. */
  end: number;
}

/** Hankweave's front matter is not YAML: each line is split at its first colon. */
export function frontMatterOf(text: string): FrontMatter | undefined {
  const close = text.startsWith("---") ? text.indexOf("---", 3) : -1;
  if (close < 0) return undefined;
  const unquote = (value: string): string => value.trim().replace(/^(["'])(.*)\1$/, "$2");
  const entries: FrontMatter["entries"] = [];
  for (const { 0: line, index } of text.slice(3, close).matchAll(/\S.*/g)) {
    const colon = line.indexOf(":");
    const written = line.slice(colon + 1).trim();
    if (line.startsWith("#") || colon < 0 || written === "") continue;
    const isList = written.startsWith("[") && written.endsWith("]");
    const value = isList ? written.slice(1, -1).split(",").map(unquote).filter(Boolean) : unquote(written);
    entries.push({ key: line.slice(0, colon).trim(), value, offset: 3 + index });
  }
  return { entries, end: close + 3 };
}

export function withoutFrontMatter(text: string): string {
  const frontMatter = frontMatterOf(text);
  return frontMatter ? text.slice(frontMatter.end).trim() : text;
}

export function metadataOf(text: string): PromptMetadata | undefined {
  const entries = frontMatterOf(text)?.entries ?? [];
  return entries.length > 0 ? Object.fromEntries(entries.map(({ key, value }) => [key, value])) : undefined;
}
