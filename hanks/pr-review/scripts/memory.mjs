// What one review leaves for the next: the lines that it saw, the passages around them, and the findings.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { asJson, digest, readJson, write } from "./files.mjs";

/** A memory of another version is not read, which costs one whole review. */
const VERSION = 1;
/** `carry` takes 10 MiB. */
const ROOM = 9 * 2 ** 20;
const UNREAD = "?";

const entryOf = ({ isUnread, mark, text }) => `${isUnread ? UNREAD : "="}${mark}${text}`;
const lineOf = (entry) => ({ isUnread: entry[0] === UNREAD, mark: entry[1], text: entry.slice(2) });
const digestOf = (lines) => digest(lines.map(entryOf).join("\n"));

/** `records` are by path. One that had no room holds only a hash, and so has its lines back only if they are the same. */
export function readMemory(root, branch, files) {
  const dir = join(root, "previous/memory");
  const review = readJson(join(dir, "review.json"));
  if (review?.version !== VERSION || review.branch !== branch) return undefined;

  const byPath = new Map(files.map((file) => [file.path, file]));
  const names = existsSync(join(dir, "files")) ? readdirSync(join(dir, "files")) : [];
  const records = names
    .flatMap((name) => readJson(join(dir, "files", name)) ?? [])
    .map(({ hash, lines, ...record }) => {
      const now = hash && byPath.get(record.path)?.lines;
      if (now && digestOf(now) === hash) return { ...record, lines: now };
      return hash ? { path: record.path, lines: [] } : { ...record, lines: lines.map(lineOf) };
    });
  const passages = review.passages.flatMap(([path, ...notes]) =>
    notes.map((note) => ({ path, hash: note.slice(0, note.indexOf(" ")), key: note.slice(note.indexOf(" ") + 1) })),
  );
  return { ...review, passages, records: new Map(records.map((record) => [record.path, record])) };
}

/** Records are spread over files by their path, so that a push adds to the checkpoints only those that it touches. */
export function writeMemory(root, { records, passages, ...rest }) {
  const dir = join(root, "memory");
  rmSync(dir, { recursive: true, force: true });
  const notes = new Map();
  for (const { path, hash, key } of passages)
    notes
      .set(path, notes.get(path) ?? [path])
      .get(path)
      .push(`${hash} ${key}`);
  const review = asJson({ version: VERSION, ...rest, passages: [...notes.values()] });
  write(join(dir, "review.json"), review);

  const sizeOf = (value) => Buffer.byteLength(asJson([value]));
  const forms = records.map(({ path, from, status, isWhole, lines }) => {
    const full = { path, from, status, isWhole, lines: lines.map(entryOf) };
    return { full, short: { ...full, lines: undefined, hash: digestOf(lines) }, size: sizeOf(full) };
  });
  let room = ROOM - Buffer.byteLength(review) - forms.reduce((sum, { short }) => sum + sizeOf(short), 0);
  const shares = new Map();
  for (const { full, short, size } of forms.sort((a, b) => a.size - b.size)) {
    room -= size;
    const name = digest(full.path).slice(0, 2);
    shares.set(name, [...(shares.get(name) ?? []), room >= 0 ? full : short]);
  }
  for (const [name, share] of shares)
    write(join(dir, "files", `${name}.json`), asJson(share.sort((a, b) => (a.path < b.path ? -1 : 1))));
}

/**
 * Release 1.0 left no memory, but the runner hands on its results if they are for this very commit. It did not read binary
 * files, or past a line's first 1,000 characters.
 */
export function readOlderReview(root, files) {
  const [found, unreviewed] = ["findings", "unreviewed"].map((name) => readJson(join(root, `previous/${name}.json`)));
  if (!Array.isArray(found) || !Array.isArray(unreviewed)) return undefined;
  const wasRead = ({ path, isDecoded, lines }) =>
    !unreviewed.includes(path) && !isDecoded && lines.every(({ mark, text }) => mark !== "+" || text.length < 1000);
  const findings = found.map((finding, index) => ({ ...finding, key: `old${index}`, state: "open" }));
  return { isOlder: true, findings, records: new Map(files.filter(wasRead).map((file) => [file.path, file])) };
}
