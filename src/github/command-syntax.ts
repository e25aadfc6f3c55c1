import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { FINDING_ID } from "./review/record.js";

export type Command =
  | { verb: "approve" | "retry" | "restart" }
  | { verb: "answer" | "revise" | "skip" | "rollback" | "run" | "ask" | "remember"; argument: string }
  /** Without ids, it is for the finding in whose thread it stands. */
  | { verb: "dismiss"; ids: string[] }
  /** `isSentence` where its writer may have meant to say something in their own words. */
  | { verb: "invalid"; problem: string; isSentence?: true };

/** A command, and the hank that it names if it names one. */
export type AddressedCommand = Command & { hank?: string };

const USAGE = {
  approve: "approve",
  answer: "answer TEXT",
  revise: "revise TEXT",
  ask: "ask TEXT",
  dismiss: "dismiss ID",
  retry: "retry",
  skip: "skip ID",
  rollback: "rollback TARGET",
  restart: "restart",
  run: "run SHA",
  remember: "remember TEXT",
};
type Verb = keyof typeof USAGE;

const COMMAND_LINE = /^[ \t\u00a0]*\/hank(?=\s|$)(.*)$/gim;

const HIDING_TAG = /<(\/?)(?:blockquote|details|pre|code|script|style|textarea)\b/gi;

/** A quick test that every comment with a command passes. */
export function mentionsHank(comment: string): boolean {
  return /\/hank(\s|$)/i.test(comment);
}

/**
 * The commands in a comment: its lines that begin `/hank`, outside code, quotes, list items and what HTML hides. An
 * answer, or feedback, takes all the other words of the comment. A lesson or a question takes those up to the next command.
 */
export function parseCommands(comment: string): AddressedCommand[] {
  const body = comment.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
  const tree = fromMarkdown(body);
  const commands: AddressedCommand[] = [];
  let [above, from] = ["", 0];

  const lines = [...body.matchAll(COMMAND_LINE)].flatMap(({ 0: line, 1: words = "", index }) => {
    const slash = index + line.indexOf("/");
    const around = typesAround(tree, slash);
    // Markdown adds a line to the list above it even if it is not indented, but its writer began something new.
    const isListed = around.includes("listItem") && slash > index;
    if (isListed || around.includes("code") || around.includes("inlineCode") || isHidden(tree, slash)) return [];
    return { line, words, index, isQuoted: around.includes("blockquote") };
  });
  for (const [at, { line, words, index, isQuoted }] of lines.entries()) {
    above += body.slice(from, index);
    from = index + line.length;
    const read = (end?: number): AddressedCommand =>
      isQuoted ? QUOTED : parseLine(words.trim(), above.trim(), body.slice(from, end));
    const command = ["remember", "ask"].includes(read().verb) ? read(lines[at + 1]?.index) : read();
    commands.push(command);
    if (command.verb === "answer" || command.verb === "revise") break;
  }
  return commands;
}

/** A comment that holds commands, without their lines. */
export function wordsBesideCommands(comment: string): string {
  return comment.replace(COMMAND_LINE, "").trim();
}

/** It may be the end of what someone else said, so it is not obeyed. */
const QUOTED: Command = {
  verb: "invalid",
  problem: "GitHub shows this command as part of the quote above it; put a blank line before it",
};

function typesAround(node: Nodes, offset: number): Nodes["type"][] {
  const children: Nodes[] = "children" in node ? node.children : [];
  const inner = children.find((child) => startOf(child) <= offset && offset < (child.position?.end.offset ?? 0));
  return [node.type, ...(inner ? typesAround(inner, offset) : [])];
}

/** Whether a reader sees this place inside an HTML fold, quote or code, or does not see it at all. */
function isHidden(tree: Nodes, offset: number): boolean {
  const htmlBefore = (node: Nodes): string => {
    if (startOf(node) >= offset) return "";
    if (node.type === "html") return node.value.slice(0, offset - startOf(node));
    return "children" in node ? node.children.map(htmlBefore).join("") : "";
  };
  const html = htmlBefore(tree).replace(/<!--.*?-->/gs, "");
  let depth = 0;
  for (const [, closes] of html.matchAll(HIDING_TAG)) depth = Math.max(0, depth + (closes ? -1 : 1));
  return depth > 0 || /<!--|<[^>]*$/.test(html);
}

function startOf({ position }: Nodes): number {
  return position?.start.offset ?? 0;
}

function parseLine(line: string, above: string, below: string): AddressedCommand {
  const [first, afterFirst] = splitWord(line);
  const [second, afterSecond] = splitWord(afterFirst);
  const verb = asVerb(first);
  if (verb) return parseArguments(verb, afterFirst, above, below);
  const verbAfterName = asVerb(second);
  if (verbAfterName) return { ...parseArguments(verbAfterName, afterSecond, above, below), hank: unquote(first) };
  const verbs = Object.values(USAGE).join(", ");
  return {
    verb: "invalid",
    problem: `${first ? `"${first}" is not a command` : "the command is missing"}; use ${verbs}`,
    isSentence: true,
  };
}

function parseArguments(verb: Verb, text: string, above: string, below: string): AddressedCommand {
  const invalid: Command = { verb: "invalid", problem: `the form is "/hank ${USAGE[verb]}", on a line of its own` };
  if (verb === "answer" || verb === "revise" || verb === "ask") {
    const argument = [`${text}${below}`.trim(), above].filter(Boolean).join("\n\nWritten above that:\n\n");
    // Feedback may lie wholly in the review.
    return argument || verb === "revise" ? { verb, argument } : invalid;
  }
  if (verb === "remember") return `${text}${below}`.trim() ? { verb, argument: `${text}${below}`.trim() } : invalid;
  if (verb === "dismiss") return { verb, ids: idsAtStart(text) };
  const [word, extra] = splitWord(text);
  if (extra) return invalid;
  if (verb === "approve" || verb === "retry" || verb === "restart") {
    return word ? { verb, hank: unquote(word) } : { verb };
  }
  return word ? { verb, argument: unquote(word) } : invalid;
}

/** The first word counts whatever it looks like, so that a mistyped id is refused. A reason may follow the ids. */
function idsAtStart(text: string): string[] {
  const words = (text.toLowerCase().match(/[^\s,;:.`]+/g) ?? []).filter((word) => word !== "and");
  const end = words.findIndex((word, index) => index > 0 && !word.match(FINDING_ID));
  return end < 0 ? words : words.slice(0, end);
}

function splitWord(text: string): [word: string, rest: string] {
  const [word = ""] = text.split(/\s/, 1);
  return [word, text.slice(word.length).trimStart()];
}

function asVerb(word: string): Verb | undefined {
  const verb = word.toLowerCase().replace(/[.,!:]$/, "");
  return Object.hasOwn(USAGE, verb) ? (verb as Verb) : undefined;
}

/** People copy ids out of our comments, where they are code. */
function unquote(word: string): string {
  return word.replace(/^`(.+)`$/, "$1");
}
