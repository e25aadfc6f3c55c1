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
  if (side === "from") file.status = `${verb === "copy" ? "copied" : "renamed"} from ${JSON.stringify(unquote(name))}`;
  else if (side === "to") file.path = unquote(name);
  else if (line.startsWith("new file mode")) file.status = "added";
  else if (line.startsWith("deleted file mode")) file.status = "deleted";
  else if (line.startsWith("Binary files ") || line === "GIT binary patch") file.binary = true;
  if (/^(old mode|new mode|new file mode) /.test(line)) file.header.push(line);
}

/**
 * Returns `{ path, status, binary, header, lines }` for each file. A line's `number` is its place after the change; a
 * removed line has that of the line which follows it. Blob ids and the text of hunk headers are dropped, because a merge
 * of the base changes them.
 */
export function parseDiff(text) {
  const files = [];
  let file;
  let next;
  let last;
  for (const line of text.split(/\r?\n/)) {
    if (line.startsWith("diff --git ")) {
      file = { path: pathIn(line.slice(11)), status: "modified", binary: false, header: [], lines: [] };
      files.push(file);
      continue;
    }
    if (!file || file.binary) continue;
    const hunk = /^@@ -\S+ \+(\d+)(?:,(\d+))?/.exec(line);
    if (hunk) {
      next = Math.max(1, Number(hunk[1]));
      last = next + Math.max(1, Number(hunk[2] ?? 1)) - 1;
      file.lines.push({ number: next, text: "@@" });
    } else if (file.lines.length === 0) readHeader(file, line);
    else if (/^[+ ]/.test(line)) file.lines.push({ number: next++, text: line });
    else if (line !== "") file.lines.push({ number: Math.min(next, last), text: line });
  }
  return files;
}
