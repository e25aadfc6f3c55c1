// How many codons of builtin:pr-review each push of a pull request pays for, with the real Claude Code program.
import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { startScriptedModel } from "../../test/support/scripted-model.mjs";
import { scriptedReviewer } from "../../test/support/scripted-reviewer.mjs";

const run = promisify(execFile);
const CLI = resolve("dist/cli.js");
const CLAUDE = resolve(
  `.tools/claude/node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
);
const FILES = ["a.js", "b.js", "c.js", "d.js", "e.js", "f.js"];

const lines = (count, word) => Array.from({ length: count }, (_, n) => `const ${word}${n} = ${n};\n`).join("");

export default async function measure() {
  const cwd = mkdtempSync(join(tmpdir(), "hank-bench-"));
  const paid = [];
  const model = await startScriptedModel(scriptedReviewer(paid));
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, HANK_CLAUDE_PATH: CLAUDE, ...model.env };
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd, env, encoding: "utf8" });
  const edit = (path, change) => writeFileSync(join(cwd, path), change(readFileSync(join(cwd, path), "utf8")));

  function mergeBase(path, change) {
    git("checkout", "-q", "main");
    edit(path, change);
    git("commit", "-qam", "Move the base");
    git("checkout", "-q", "topic");
    git("merge", "-q", "--no-edit", "main");
  }

  async function push(what, atMost, batches) {
    git("commit", "-qam", what, "--allow-empty");
    writeFileSync(join(cwd, "diff.patch"), git("diff", "main...topic"));
    paid.length = 0;
    await run(process.execPath, [CLI, "run", "builtin:pr-review"], { cwd, env });
    // Paying for too little is a stale review, which no figure excuses.
    if (paid.filter((codon) => codon === "review").length < batches) throw new Error(`${what}: paid only for ${paid}`);
    return { what, measured: paid.length, unit: " codons", atMost, detail: paid.join(", ") || "none" };
  }

  try {
    for (const path of [...FILES, "shared.js", "README.md"]) writeFileSync(join(cwd, path), lines(20, "old"));
    edit("shared.js", (text) => `${text}// BROKEN\n`);
    git("init", "-q", "-b", "main");
    git("add", "-A");
    git("commit", "-qm", "Start");
    git("checkout", "-qb", "topic");
    // Each file fills a batch. Two import shared.js, and one has a fault.
    const firstLines = ['import "./shared.js";', 'import "./shared.js";', "pay(twice); // BUG", "", "", ""];
    for (const [n, path] of FILES.entries()) edit(path, (text) => `${text}${firstLines[n]}\n${lines(800, "fresh")}`);
    const rows = [await push("The first review of six batches", 8, 6)];

    edit("d.js", (text) => text.replace("fresh400", "fersh400"));
    rows.push(await push("A typo in one file", 3, 1));
    mergeBase("e.js", (text) => `// This moves every line below it.\n${text}`);
    rows.push(await push("A merge of the base that leaves the change's own lines alone", 0, 0));
    mergeBase("shared.js", (text) => text.replace("BROKEN", "mended"));
    rows.push(await push("The base changes a file that two reviewers opened", 3, 2));
    return rows;
  } finally {
    await model.close();
    rmSync(cwd, { recursive: true, force: true });
  }
}
