import { type Mention, type Passage, workspacePath } from "./mention.js";

const TOKEN = /&&|<<|\|\||\d?>>?&?|[;|&\n<()]|(?:"[^"]*"|'[^']*'|[^\s;|&<>()"'])+/g;
const SEPARATOR = /^(?:&&|\|\||[;|&\n()])$/;
const KEYWORDS = new Set(["if", "then", "else", "elif", "fi", "do", "done", "!", "{", "}"]);
/** What a shell runs without looking at `PATH`. */
const BUILT_IN = new Set(
  `alias case cd command declare echo eval exit export false for function getopts hash kill let local printf pwd read
  readonly return set shift source test trap true type ulimit umask unalias unset wait`.split(/\s+/),
);

const READERS = new Set(["cat", "wc", "diff", "cmp", "ls"]);
const MAKERS = new Set(["mkdir", "touch", "tee"]);
const COPIERS = new Set(["cp", "mv", "ln"]);
/** They make no file, and their arguments need not be files. */
const INERT = new Set([
  "echo",
  "printf",
  "true",
  "false",
  "test",
  "[",
  "[[",
  "grep",
  "head",
  "tail",
  "rm",
  "exit",
  "set",
]);

export interface Script {
  mentions: Mention[];
  /** It runs something that may make any file, after this many of its mentions. */
  opaqueFrom?: number;
}

interface Word {
  text: string;
  offset: number;
  length: number;
}

/** The paths in a shell command. Only a few plain programs are understood; for the rest, paths are just named. */
export function readScript({ text, placeOf }: Passage): Script {
  const isHedged = /\bif\s|\btest\s|\[\s|\|\||2>/.test(text);
  const script: Script = { mentions: [] };
  const note = (word: Word | undefined, verb: Mention["verb"]): void => {
    const path = word && workspacePath(word.text);
    if (word && path) script.mentions.push({ path, at: placeOf(word.offset, word.length), verb, isHedged });
    else if (verb === "writes" && !/^\/dev\//.test(word?.text ?? "")) script.opaqueFrom ??= script.mentions.length;
  };

  for (const command of commandsOf(text)) {
    const words: Word[] = [];
    for (let index = 0; index < command.length; index++) {
      const word = command[index] as Word;
      if (/^\d?>>?&$/.test(word.text)) index++;
      else if (/^\d?>>?$|^<$/.test(word.text)) note(command[++index], word.text === "<" ? "reads" : "writes");
      else if (!word.text.startsWith("-") && !(words.length === 0 && KEYWORDS.has(word.text))) words.push(word);
    }
    const [{ text: program } = { text: "true" }, ...operands] = words;
    // After these, paths start somewhere else, or the text is no longer commands.
    if (program === "cd" || program === "pushd" || command.some((word) => word.text === "<<")) {
      if (program === "cd") note(operands[0], "reads");
      return { ...script, opaqueFrom: script.opaqueFrom ?? script.mentions.length };
    }
    const target = COPIERS.has(program) ? operands.pop() : undefined;
    const verb = MAKERS.has(program) ? "writes" : READERS.has(program) || COPIERS.has(program) ? "reads" : "names";
    if (verb === "names" && !INERT.has(program)) script.opaqueFrom ??= script.mentions.length;
    for (const operand of program === "echo" || program === "printf" || program === "rm" ? [] : operands) {
      if (verb !== "names" || /^\S*[./]\S*$/.test(operand.text)) note(operand, verb);
    }
    if (target) note(target, "writes");
  }
  return script;
}

function commandsOf(text: string): Word[][] {
  const commands: Word[][] = [[]];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if (SEPARATOR.test(token)) commands.push([]);
    else commands.at(-1)?.push({ text: token.replace(/["']/g, ""), offset: index, length: token.length });
  }
  return commands;
}

/** The first word of each command in a script. */
export function programsIn(text: string): string[] {
  const isProgram = ({ text }: Word): boolean =>
    !KEYWORDS.has(text) && !/^\w+=|^(env|exec|time|while|until)$/.test(text);
  return commandsOf(text).flatMap((words) => words.find(isProgram)?.text ?? []);
}

/** The program that a script is sure to look for on `PATH`, and cannot do without. */
export function firstProgramOf(text: string): string | undefined {
  const [first = ""] = programsIn(text);
  return /^\w[\w.+-]*$/.test(first) && !BUILT_IN.has(first) && !/\|\||\(\s*\)|PATH|^\s*if\s/.test(text)
    ? first
    : undefined;
}

/** False only where every command is one of the plain programs above, which read no variable of their own accord. */
export function runsOtherCode(text: string): boolean {
  const isPlain = (program: string): boolean => [READERS, MAKERS, COPIERS, INERT].some((names) => names.has(program));
  return /\$\(|`|\benv\b/.test(text) || !programsIn(text).every(isPlain);
}
