import type { Paragraph } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";

export type Command =
  | { verb: "approve" | "retry" | "restart" }
  | { verb: "answer" | "revise" | "skip" | "rollback" | "run"; argument: string }
  | { verb: "invalid"; problem: string };

/** A command, and the hank that it names if it names one. */
export type AddressedCommand = Command & { hank?: string };

const USAGE = {
  approve: "approve",
  answer: "answer TEXT",
  revise: "revise TEXT",
  retry: "retry",
  skip: "skip ID",
  rollback: "rollback TARGET",
  restart: "restart",
  run: "run SHA",
};
type Verb = keyof typeof USAGE;

/** Whoever writes a sentence after `/hank` most likely wants this. */
export const TRY_REVISE = 'To ask for a change in your own words, begin with "/hank revise"';

const COMMAND_LINE = /^[ \t]*\/hank(?=\s|$)(.*)$/gim;

/** A quick test that every comment with a command passes. */
export function mentionsHank(comment: string): boolean {
  return /\/hank(\s|$)/i.test(comment);
}

/**
 * The commands in a comment: lines of its top-level paragraphs that begin `/hank`. Quotes, lists, code and HTML hold
 * none. An answer, or feedback, takes the rest of the comment.
 */
export function parseCommands(comment: string): AddressedCommand[] {
  const body = comment.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const prose = topLevelParagraphs(body).flatMap(plainTextRanges);
  const commands: AddressedCommand[] = [];

  for (const { 0: line, 1: words = "", index } of body.matchAll(COMMAND_LINE)) {
    const slash = index + line.indexOf("/");
    if (!prose.some(([start, end]) => start <= slash && slash < end)) continue;
    const command = parseLine(words.trim(), body.slice(index + line.length));
    commands.push(command);
    if (command.verb === "answer" || command.verb === "revise") break;
  }
  return commands;
}

/** Leaves out those that Markdown sees at the top but a reader sees inside an HTML fold or quote. */
function topLevelParagraphs(body: string): Paragraph[] {
  let depth = 0;
  return fromMarkdown(body).children.filter((node): node is Paragraph => {
    const pieces = node.type === "paragraph" ? node.children : [node];
    const html = pieces.map((piece) => (piece.type === "html" ? piece.value : "")).join("");
    const tags = [...html.matchAll(/<(\/?)(?:blockquote|details|pre|code)\b/gi)];
    const isInside = depth > 0 || tags.length > 0;
    for (const [, closes] of tags) depth = Math.max(0, depth + (closes ? -1 : 1));
    return node.type === "paragraph" && !isInside;
  });
}

function plainTextRanges({ children }: Paragraph): [number, number][] {
  return children
    .filter(({ type }) => type === "text")
    .map(({ position }) => [position?.start.offset ?? 0, position?.end.offset ?? 0]);
}

function parseLine(line: string, restOfComment: string): AddressedCommand {
  const [first, afterFirst] = splitWord(line);
  const [second, afterSecond] = splitWord(afterFirst);
  const verb = asVerb(first);
  if (verb) return parseArguments(verb, afterFirst, restOfComment);
  const verbAfterName = asVerb(second);
  if (verbAfterName) return { ...parseArguments(verbAfterName, afterSecond, restOfComment), hank: unquote(first) };
  const verbs = Object.values(USAGE).join(", ");
  return {
    verb: "invalid",
    problem: `${first ? `"${first}" is not a command` : "the command is missing"}; use ${verbs}. ${TRY_REVISE}`,
  };
}

function parseArguments(verb: Verb, text: string, restOfComment: string): AddressedCommand {
  const invalid: Command = { verb: "invalid", problem: `the form is "/hank ${USAGE[verb]}", on a line of its own` };
  if (verb === "answer" || verb === "revise") {
    const argument = `${text}${restOfComment}`.trim();
    return argument ? { verb, argument } : invalid;
  }
  const [word, extra] = splitWord(text);
  if (extra) return invalid;
  if (verb === "approve" || verb === "retry" || verb === "restart") {
    return word ? { verb, hank: unquote(word) } : { verb };
  }
  return word ? { verb, argument: unquote(word) } : invalid;
}

function splitWord(text: string): [word: string, rest: string] {
  const [word = ""] = text.split(/\s/, 1);
  return [word, text.slice(word.length).trimStart()];
}

function asVerb(word: string): Verb | undefined {
  const verb = word.toLowerCase().replace(/[.!:]$/, "");
  return Object.hasOwn(USAGE, verb) ? (verb as Verb) : undefined;
}

/** People copy ids out of our comments, where they are code. */
function unquote(word: string): string {
  return word.replace(/^`(.+)`$/, "$1");
}
