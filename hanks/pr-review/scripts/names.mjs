// The names that tie a change to the rest of the repository. The patterns are loose, and for no language in particular:
// a name too many costs a short session after some merge, and a name too few could hide a new caller.
import { posix } from "node:path";

/** A definition's name comes early, and the patterns stay quick on a line of any length. */
const LOOKED_AT = 200;
const WORD = /[\w$\u00c0-\uffff]+/g;
const PROSE = /\.(md|mdx|markdown|txt|rst|adoc)$/i;
const COMMENT = /^\s*(\/[/*]|<!--|(\*\/?|#+|--)(\s|$))/;
const KEYWORDS = new Set(
  `and as assert async await break case catch class const constructor continue def default defer do elif else except export
  false fn for foreach from func function go if import in init __init__ is let match new nil none not null of or private
  public raise return self static super switch synchronized this throw true try typeof using var void when while with
  yield`.split(/\s+/),
);
const BY_KEYWORD =
  /^\s*(?:[\w()]+\s+){0,4}?(?:function\*?|defp?|fn|func|fun|sub|proc|class|interface|trait|struct|enum|union|type|module|record|object|protocol|message|macro_rules!|#define)\s+(?:\([^)]*\)\s*|self\.)?([\w$]+)/;
const VARIABLE =
  /^(?:\s*(?:(?:export|pub|public|protected|static|declare)\S*\s+)+(?:\S+\s+)*?|(?:const|let|var|val)\s+|(?:module\.)?exports\.)?([\w$]+)\s*(?::[^=]*)?=(?!=)/;
const CALL_OR_METHOD = /^\s*((?:[\w$<>[\],.?*&:]+\s+)*)[*&]*(?:\w+::)*([\w$]+)\s*(?:<[^(]*>)?\((.*)/;
const STATEMENT = /^\s*(return|await|new|throw|raise|else|yield|case|if|elif|while|for|with|assert|go|defer|not)\b/;
const IMPORT = /^\s*(?:pub )?(import|from|use|using|mod|source|load|require\w*|#include)\b/;
const ES_MODULE = /\.[cm]?[jt]sx?$/;
const EXPORTS_BY_NAME = /^export\s*(\{|=|type\s*\{|default\b)|\bexports\b/;

export const wordsIn = (text) => text.match(WORD) ?? [];
export const indentOf = (text) => text.search(/\S/);
const isName = (word) => word.length > 1 && word.length < 100 && !/^\d/.test(word) && !KEYWORDS.has(word);

export function definedBy(line) {
  const text = line.slice(0, LOOKED_AT);
  if (COMMENT.test(text)) return undefined;
  const name = (BY_KEYWORD.exec(text) ?? VARIABLE.exec(text))?.[1] ?? methodIn(text);
  return name && isName(name) ? name : undefined;
}

/** Unlike a call, it has a type before it, or a body after it that is no callback's. */
function methodIn(text) {
  const [, before, name, rest] = (!STATEMENT.test(text) && CALL_OR_METHOD.exec(text)) || [];
  if (/^\W|,\s+$/.test(before ?? "")) return undefined;
  return before || (/\)[^(]*\{$/.test(rest ?? "") && !/=>|function|^["'`]/.test(rest)) ? name : undefined;
}

/** For each line, the name that it defines, or else that of the nearest definition around it. */
export function ownersOf(lines) {
  const open = [];
  return lines.map(({ text }) => {
    const indent = indentOf(text);
    // A line that closes a list of parameters, or opens a body, goes on with its definition.
    const ends = (outer) => outer.indent > indent || (outer.indent === indent && !/^\s*[)\]{]/.test(text));
    while (indent >= 0 && open.length > 0 && ends(open.at(-1))) open.pop();
    const name = definedBy(text);
    if (name) open.push({ indent, name });
    return open.at(-1)?.name;
  });
}

/** What an import calls a file. */
function stemOf(path) {
  const [stem] = posix.basename(path).split(/(?<!^)\./);
  return /^(index|mod|__init__)$/.test(stem) ? posix.basename(posix.dirname(path)) : stem;
}

/** Not a word that prose could have too. */
const isCodeLike = (word) => /.[A-Z_]/.test(word);

/** The keys of the watches that a line answers to. */
export function keysOf(path, text) {
  if (PROSE.test(path) || COMMENT.test(text))
    return wordsIn(text).flatMap((word) => (isCodeLike(word) ? `name:${word}` : []));
  const paths = (text.match(/[\w./@-]+/g) ?? []).filter((token) => token.includes("/"));
  const stems = paths.length === 0 && IMPORT.test(text) ? (text.match(/[\w-]+/g) ?? []) : paths.map(stemOf);
  const defined = definedBy(text);
  return [
    ...wordsIn(text).map((word) => `name:${word}`),
    ...stems.map((stem) => `file:${stem}`),
    ...(defined ? [`use:${defined}`] : []),
  ];
}

/** The names that no other file can use: those that an ES module defines at its top, and does not export. */
function privateNames({ path, lines, isWhole }) {
  const texts = isWhole && ES_MODULE.test(path) ? lines.map(({ text }) => text) : [];
  const exporting = texts.filter((text) => text.startsWith("export "));
  if (exporting.length === 0 || texts.some((text) => EXPORTS_BY_NAME.test(text))) return new Set();
  const exported = new Set(exporting.flatMap(wordsIn));
  const names = texts.filter((text) => /^(async |function|const |let |class )/.test(text)).map(definedBy);
  return new Set(names.filter((name) => !exported.has(name)));
}

/** The words between backticks, and whole texts there that may be paths. */
export function quotedIn(message) {
  const quotes = message.match(/(?<=`)[^`]+(?=`)/g)?.filter((_, index) => index % 2 === 0) ?? [];
  return { words: quotes.flatMap(wordsIn).filter(isName), paths: quotes.map((text) => text.replace(/:\d+$/, "")) };
}

/**
 * What to look for in the rest of the repository, each with the place in the change that it bears on:
 *
 *   name:X  any mention of a name that the change defines, alters or removes
 *   file:X  an import of a file that it touches
 *   use:X   the definition of a name that it uses
 *   path:X  a file that an open finding names
 */
export function watchesOf(files, findings) {
  const watches = new Map();
  const watch = (key, path, line) => watches.has(key) || watches.set(key, { path, line });
  for (const file of files) {
    const { path, from = path, lines } = file;
    if (PROSE.test(path)) continue;
    for (const name of [path, from]) watch(`file:${stemOf(name)}`, path, 1);
    const [owners, hidden] = [ownersOf(lines), privateNames(file)];
    const staying = new Set(lines.flatMap(({ mark, text }) => (mark === "-" ? [] : wordsIn(text))));
    // A removed line's own number may lie past the end of the file.
    const last = lines.findLast(({ mark }) => mark !== "-")?.number ?? Number.POSITIVE_INFINITY;
    for (const [index, { mark, text, number }] of lines.entries()) {
      if (mark === " " || COMMENT.test(text)) continue;
      const line = Math.min(number, last);
      if (owners[index] && !hidden.has(owners[index])) watch(`name:${owners[index]}`, path, line);
      for (const word of wordsIn(text).filter(isName)) {
        if (hidden.has(word)) continue;
        if (mark === "+") watch(`use:${word}`, path, line);
        // A field, a setting or a key. A plain word would be found everywhere.
        else if (!staying.has(word) && isCodeLike(word)) watch(`name:${word}`, path, line);
      }
    }
  }
  for (const { path, line, message } of findings) {
    const { words, paths } = quotedIn(message);
    for (const word of words) watch(`use:${word}`, path, line);
    for (const other of [path, ...paths]) watch(`path:${other}`, path, line);
  }
  return watches;
}
