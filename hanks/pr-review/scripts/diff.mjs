// Reads the output of `git diff`.

const ESCAPES = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** Git puts an unusual name in quotes, with C escapes that stand for its bytes. */
function unquote(name) {
  if (!name.startsWith('"')) return name;
  const bytes = Buffer.from(name.slice(1, -1))
    .toString("latin1")
    .replace(/\\([0-7]{3}|.)/g, (_, code) =>
      code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPES[code] ?? code),
    );
  return Buffer.from(bytes, "latin1").toString();
}

/** A name may hold spaces. But short of a rename, which has its own lines, the header has the same name twice. */
function pathIn(names) {
  const middle = Math.floor(names.length / 2);
  const [before, after] = [names.slice(0, middle), names.slice(middle + 1)].map(unquote);
  return before === after ? after : after.slice(after.indexOf("/") + 1);
}

function readHeader(file, line) {
  const [, verb, side, name] = /^(rename|copy) (from|to) (.*)$/s.exec(line) ?? [];
  const [, mode] = /^new (?:file )?mode (\d+)$/.exec(line) ?? [];
  if (side === "from") {
    file.status = `${verb === "copy" ? "copied" : "renamed"} from ${JSON.stringify(unquote(name))}`;
    if (verb === "rename") file.from = unquote(name);
  } else if (side === "to") file.path = unquote(name);
  else if (line.startsWith("new file mode")) file.status = "added";
  else if (line.startsWith("deleted file mode")) file.status = "deleted";
  else if (line.startsWith("Binary files ") || line === "GIT binary patch") file.isBinary = true;
  if (mode && (mode !== "100644" || file.status !== "added")) file.notes.add(`mode ${mode}`);
}

/**
 * Returns `{ path, from, status, notes, isBinary, lines }` for each file. A line has a `mark` of "+", "-" or " ", its
 * `text`, and its `number` after the change. A removed line has the number of the one that follows it.
 */
export function parseDiff(text) {
  // Where the diff itself was saved with CRLF, its headers end that way too.
  const lineEnd = /^[^\n]*\r\n/.test(text) ? "\r\n" : "\n";
  const files = [];
  let file;
  let next;
  for (const line of text.split(lineEnd)) {
    if (line.startsWith("diff --git ")) {
      file = { path: pathIn(line.slice(11)), status: "modified", notes: new Set(), lines: [] };
      files.push(file);
      next = undefined;
      continue;
    }
    if (!file || file.isBinary) continue;
    const hunk = /^@@ -\S+ \+(\d+)(,0 )?/.exec(line);
    if (hunk) next = Number(hunk[1]) + (hunk[2] ? 1 : 0);
    else if (next === undefined) readHeader(file, line);
    else if (/^[-+ ]/.test(line)) {
      const [mark, hasCr] = [line[0], line.endsWith("\r")];
      file.lines.push({ mark, text: line.slice(1, hasCr ? -1 : undefined), number: mark === "-" ? next : next++ });
      if (hasCr && mark === "+") file.notes.add("CRLF line ends");
    } else if (line.startsWith("\\") && file.lines.at(-1)?.mark === "+") file.notes.add("no line break at its end");
  }
  return joinReplaced(files);
}

/** A file that becomes a link, or the reverse, comes as a deletion and then an addition. */
function joinReplaced(files) {
  const byPath = new Map();
  for (const file of files) {
    const old = byPath.get(file.path);
    byPath.set(file.path, old ? { ...file, status: "replaced", lines: [...old.lines, ...file.lines] } : file);
  }
  return [...byPath.values()];
}
