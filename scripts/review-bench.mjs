// Turns your own copy of ReviewBench into cases for `hank eval`. evals/pr-review/README.md says how, and whose work it is.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

const USAGE = "Usage: node scripts/review-bench.mjs COPY CASES [--full] [--mirrors URL]";
const OPTIONS = {
  full: { type: "boolean" },
  mirrors: { type: "string", default: "https://github.com/review-bench" },
};
const CREDIT = "From ReviewBench, by GitHub. A model labelled its findings, and its team audited and corrected them.";

function readJson(file) {
  try {
    return JSON.parse(readFileSync(file, "utf8").replace(/^\ufeff/, ""));
  } catch (error) {
    throw new Error(`${file} cannot be read (${error.code ?? error.message}): is this a whole copy of ReviewBench?`);
  }
}

/** ReviewBench's own name for a pull request. Its parts become paths and arguments of git. */
function keyOf({ nwo, pr_number: number, base, head }) {
  if (!/^\w[\w.-]*\/[\w.-]+ \d+ [0-9a-f]{40} [0-9a-f]{40}$/.test(`${nwo} ${number} ${base} ${head}`))
    throw new Error('its entry needs "nwo", "pr_number", and whole commit ids as "base" and "head"');
  return `${nwo.replace("/", "_")}_${number}-${head.slice(0, 8)}`;
}

/** Writes `data/` and `before/`, and returns the files that the change adds. */
function writeFiles({ nwo, base, head }, mirrors, dir) {
  const gitDir = join(dir, "git");
  const git = (args, input) =>
    execFileSync("git", [`--git-dir=${gitDir}`, ...args], {
      input,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 2 ** 28,
    });
  git(["init", "--quiet", "--bare", "--template="]);
  mkdirSync(join(gitDir, "info"));
  // The bytes as they were committed, with no other line ends and no download from LFS.
  writeFileSync(join(gitDir, "info/attributes"), "* -text -filter -ident -working-tree-encoding\n");
  git(["fetch", "--quiet", "--no-tags", "--", `${mirrors}/${nwo.replace("/", "_")}.git`, base, head]);

  // The base may have moved on since the branch left it, and that is no part of the change.
  const start = git(["merge-base", base, head]).trim();
  const changed = (kinds) =>
    git(["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules", `--diff-filter=${kinds}`, start, head]);
  const checkOut = (commit, name, flags, paths) => {
    const tree = `--work-tree=${join(dir, name)}`;
    mkdirSync(join(dir, name));
    git([tree, "read-tree", commit]);
    git([tree, "-C", join(dir, name), "checkout-index", ...flags], paths);
  };
  const [added, old] = [changed("A"), changed("DMT")];
  if (!added && !old) throw new Error("it changes no file");
  checkOut(head, "data", ["--all"]);
  checkOut(start, "before", ["-z", "--stdin"], old);
  rmSync(gitDir, { recursive: true });
  return added.split("\0").filter(Boolean);
}

/** The true findings. Many are a reviewer's comment word for word, so a case only says where to read each. */
function expectedIn(golden, key, dir) {
  return golden.flatMap(({ file: path, start_line: line, end_line: endLine, tp_fp, severity, category }, index) => {
    const source = `finding ${index + 1} of golden/${key}.json`;
    if (tp_fp !== "tp" && tp_fp !== "fp") throw new Error(`${source} has no "tp_fp" of "tp" or "fp"`);
    if (tp_fp === "fp") return [];
    const file = ["data", "before"].map((top) => join(dir, top, path)).find(existsSync);
    const lines = file ? readFileSync(file, "utf8").replace(/\n$/, "").split("\n").length : 0;
    if (line >= 1 && line <= lines && endLine >= line)
      return { path, line, endLine: Math.min(endLine, lines), message: `${severity}, ${category}: ${source}` };
    console.error(`warning: ${source} is left out, as ${JSON.stringify(path)} has no such lines`);
    return [];
  });
}

/** A case gets its name only once it is whole, so the script can be stopped and run again. */
function convert(entry, copy, cases, mirrors) {
  const key = keyOf(entry);
  if (existsSync(join(cases, key))) return;
  const golden = readJson(join(copy, "golden", `${key}.json`)).findings;
  const draft = resolve(cases, `.${key}`);
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true });
  try {
    const added = writeFiles(entry, mirrors, draft);
    const pullRequest = { title: entry.title ?? "", body: entry.body ?? "", added };
    const file = { description: CREDIT, pullRequest, findings: expectedIn(golden, key, draft) };
    writeFileSync(join(draft, "case.json"), `${JSON.stringify(file, null, 2)}\n`);
    renameSync(draft, join(cases, key));
    console.error(key);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

try {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (positionals.length !== 2) throw new Error("name your copy of ReviewBench, and a directory for the cases");
  const [copy, cases] = positionals;
  const manifest = join(copy, values.full ? "corpus/manifest.json" : "corpus/test/test.json");
  const entries = readJson(manifest);
  if (!Array.isArray(entries)) throw new Error(`${manifest} is not a list of pull requests`);
  let done = 0;
  for (const entry of entries) {
    try {
      convert(entry, copy, cases, values.mirrors);
      done++;
    } catch (error) {
      console.error(`error: ${entry?.nwo}#${entry?.pr_number}: ${error.stderr?.trim() || error.message}`);
      process.exitCode = 1;
    }
  }
  const rest = done < entries.length ? " Run this again to try the others." : "";
  console.log(`${done} of ${entries.length} pull requests are in ${cases}.${rest}`);
} catch (error) {
  console.error(`error: ${error.message}\n${USAGE}`);
  process.exitCode = 2;
}
