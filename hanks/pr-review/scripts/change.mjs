// The files that the pull request changes: which are left out, and the lines of the others.
import { basename, join } from "node:path";
import { parseDiff } from "./diff.mjs";
import { DATA, readJson, readText, splitLines } from "./files.mjs";
import { matching } from "./git.mjs";

/** A mistake that the person who started the run can mend. */
export class Refusal extends Error {}

/** Where there is no pull request, the data may hold a diff. */
export const SAVED_DIFF = "diff.patch";
/** Of a larger file, only the lines near its changes are known. */
const LARGEST_WHOLE = 2 ** 18;
const LARGEST_DECODED = 2 ** 21;

/** By their whole names, since an author chooses a file's ending. */
const LOCK_FILES =
  `bun.lock bun.lockb Cargo.lock Chart.lock composer.lock conan.lock deno.lock flake.lock Gemfile.lock go.sum
  go.work.sum gradle.lockfile mix.lock npm-shrinkwrap.json package-lock.json Package.resolved packages.lock.json pdm.lock
  Pipfile.lock pixi.lock pnpm-lock.yaml Podfile.lock poetry.lock pubspec.lock pylock.toml renv.lock .terraform.lock.hcl uv.lock
  yarn.lock buf.lock cabal.project.freeze Cartfile.resolved devbox.lock Gopkg.lock mise.lock MODULE.bazel.lock paket.lock
  rebar.lock shard.lock stack.yaml.lock`.split(/\s+/);
/** Any other file that git calls binary may be source with a NUL in it, so it is read, or the review is partial. */
const ASSET =
  /\.(a?png|jpe?g|gif|webp|avif|heic|bmp|ico|icns|tiff?|psd|pdf|(docx?|xlsx?|pptx?|od[tsp])|woff2?|[ot]tf|eot|mp[34]|m4a|mov|webm|avi|wav|ogg|flac|zip|t?gz|bz2|xz|zst|7z|tar|jar|whl|wasm|so|dylib|dll|exe|mo|sqlite3?|parquet|np[yz]|glb)$/i;
const LFS_POINTER = "version https://git-lfs.github.com/spec/";

/**
 * `files` have `{ path, from, status, lines, isWhole }`. `leftOut` says why for each of the others, and `unreadable` names
 * those that should be reviewed and cannot be. `excuse` says why any file of the data is of a kind to leave out.
 */
export function readChange(root, data, ignore) {
  const all = readDiff(root);
  const marked = new Map(Object.entries(readJson(join(root, "pull-request/attributes.json")) ?? {}));
  const names = [...data.paths, ...all.flatMap(({ path, from }) => [path, from ?? path])];
  const ignored = matching(ignore.split(/[\s,]+/).filter(Boolean), names);
  const excuse = (path) => {
    if (ignored.has(path)) return "ignored";
    return LOCK_FILES.includes(basename(path)) ? "lock file" : marked.get(path);
  };

  const [files, leftOut, unreadable] = [[], new Map(), []];
  for (const { notes, isBinary, ...file } of all) {
    const { path, from = path, lines } = file;
    const isAsset = ASSET.test(path) && (isBinary || lines[0]?.text.startsWith(LFS_POINTER));
    // Moving a source file to where nobody looks is a change to review.
    const reason = (excuse(from) && excuse(path)) || (isAsset && "binary");
    const status = [file.status, ...notes].join(", ");
    if (reason) leftOut.set(path, reason);
    else if (file.status === "deleted") files.push({ ...file, isDeleted: true, lines: numbered(textsOf(lines), "-") });
    else if (!isBinary) files.push(withAllLines({ ...file, status }, data));
    else {
      const text = decode(data.read(path, LARGEST_DECODED));
      const whole = `${status}, shown whole since git takes it for binary`;
      if (text === undefined) unreadable.push(path);
      else
        files.push({ ...file, status: whole, isWhole: true, isDecoded: true, lines: numbered(splitLines(text), "+") });
    }
  }
  return { files, leftOut, unreadable, excuse };
}

function readDiff(root) {
  const text = readText(join(root, "pull-request/diff.patch")) ?? readText(join(root, DATA, SAVED_DIFF));
  if (text === undefined) {
    throw new Refusal(
      "There is no diff to review: this run has no pull request, and its data has no diff.patch.\n" +
        "Run on a pull_request event, or in a terminal with --base main.",
    );
  }
  const files = parseDiff(text);
  if (files.length > 0 || text.trim() === "") return files;
  throw new Refusal('diff.patch has no "diff --git" line. Make it with git diff --no-color, and save it as UTF-8.');
}

const textsOf = (lines) => lines.map(({ text }) => text);
const numbered = (texts, mark) => texts.map((text, index) => ({ mark, text, number: index + 1 }));

/** Fills in the lines between the changes, if the data has the file that the diff is of. */
export function withAllLines(file, data) {
  const content = data.read(file.path, LARGEST_WHOLE);
  if (!content || content.includes(0)) return file;
  const texts = splitLines(content.toString());
  if (file.lines.some(({ mark, text, number }) => mark !== "-" && texts[number - 1] !== text)) return file;

  const lines = [];
  let next = 1;
  const fillUpTo = (end) => {
    for (; next < end && next <= texts.length; next++) lines.push({ mark: " ", text: texts[next - 1], number: next });
  };
  for (const line of file.lines) {
    fillUpTo(line.number);
    lines.push(line);
    if (line.mark !== "-") next++;
  }
  fillUpTo(Number.POSITIVE_INFINITY);
  return { ...file, lines, isWhole: true };
}

/** The text of a file in UTF-16, or in UTF-8 with a few stray bytes. */
export function decode(content) {
  if (!content) return undefined;
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[content.toString("hex", 0, 2)];
  const text = new TextDecoder(encoding).decode(content);
  const strays = text.replace(/[^\p{Cc}\uFFFD]+|\s+/gu, "").length;
  return strays <= 2 + text.length / 20 ? text : undefined;
}
