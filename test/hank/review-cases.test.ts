import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { diffArrays } from "diff";
import { expect, test } from "vitest";
import { readCases } from "../../src/hank/cases.js";
import { git, readTree, repoRoot, scratch, type Tree, writeTree } from "../support/files.js";

/** For each line of the new version, whether the change adds it. */
const addedLines = (before: string, after: string) =>
  diffArrays(before.split("\n"), after.split("\n")).flatMap(({ value, added, removed }) =>
    removed ? [] : value.map(() => added),
  );

test("the reviewer's cases have the format, give nothing away, and expect each fault on lines that the change adds", () => {
  const cases = readCases("evals/pr-review", repoRoot);
  for (const { name, dir, pullRequest, findings } of cases) {
    const [data, before] = ["data", "before"].map((top) => readTree(join(dir, top)));
    for (const [path, text] of Object.entries(before)) expect(data[path], `${name}: ${path}`).not.toBe(text);
    expect(JSON.stringify([pullRequest, data, before]), name).not.toMatch(
      /\b(bug|fault|planted|todo|fixme|vulnerab\w+)\b/i,
    );
    for (const { path, line, endLine = line } of findings) {
      const isAdded = addedLines(pullRequest.added?.includes(path) ? "" : (before[path] ?? data[path]), data[path]);
      expect([isAdded[line - 1], isAdded[endLine - 1]], name).toEqual([true, true]);
    }
  }
  const count = (kind: RegExp, faults: number) =>
    cases.filter(({ description, findings }) => kind.test(description) && findings.length === faults).length;
  expect([cases.length, count(/./, 1), count(/unchanged file/, 1), count(/^No fault/, 0)]).toEqual([24, 18, 7, 6]);
});

test("a copy of ReviewBench becomes cases with the change alone, its true findings, and no word of its discussion", () => {
  const cwd = scratch();
  const mirror = join(cwd, "mirrors/acme_shop.git");
  const commit = (tree: Tree) => {
    writeTree(mirror, tree);
    git(mirror, "add", "--all");
    git(mirror, "commit", "--message", "Change");
    return git(mirror, "rev-parse", "HEAD");
  };
  git(cwd, "init", mirror);
  const kept = { "same.txt": "same\n", ".gitattributes": "*.js eol=crlf\n" };
  const start = commit({ ...kept, "a.js": "old\n", "gone.js": "gone\n" });
  const base = commit({ "same.txt": "the base moved on\n" });
  git(mirror, "checkout", "-b", "topic", start);
  rmSync(join(mirror, "gone.js"));
  const change = { "a.js": "one\ntwo\n", "new dir/é.js": "new\n" };
  const head = commit(change);
  commit({ "a.js": "mended after the review\n" });

  const entry = {
    repo: "https://github.com/acme/shop",
    nwo: "acme/shop",
    pr_number: 7,
    base,
    head,
    title: "Two",
    body: null,
  };
  const key = `acme_shop_7-${head.slice(0, 8)}`;
  const found = (file: string, start_line: number, end_line: number, tp_fp = "tp") => ({
    ...{ file, start_line, end_line, tp_fp },
    ...{ message: "DISCUSSION", tp_fp_justification: "DISCUSSION", severity: "high", category: "security" },
  });
  const findings = [found("a.js", 1, 1, "fp"), found("a.js", 2, 9), found("gone.js", 1, 1), found("a.js", 5, 6)];
  writeTree(cwd, {
    "copy/corpus/test/test.json": [{ ...entry, comments: ["DISCUSSION"] }],
    "copy/corpus/manifest.json": [{ ...entry, nwo: "acme/lost" }, { ...entry, head: "main" }, entry],
    [`copy/golden/${key}.json`]: { pr_key: key, findings },
    [`copy/golden/${key.replace("shop", "lost")}.json`]: { findings: [] },
  });
  const convert = (...args: string[]) =>
    spawnSync(process.execPath, [join(repoRoot, "scripts/review-bench.mjs"), ...args, "--mirrors", "mirrors"], {
      cwd,
      encoding: "utf8",
    });

  expect(convert("copy", "cases")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("warning: finding 4 of"),
  });
  const [made] = readCases("cases", cwd);
  expect(made.pullRequest).toEqual({ title: "Two", body: "", added: ["new dir/é.js"] });
  expect(made.findings).toEqual([
    { path: "a.js", line: 2, endLine: 2, message: `high, security: finding 2 of golden/${key}.json` },
    { path: "gone.js", line: 1, endLine: 1, message: expect.stringContaining("finding 3") },
  ]);
  expect(readTree(join(made.dir, "data"))).toEqual({ ...kept, ...change });
  expect(readTree(join(made.dir, "before"))).toEqual({ "a.js": "old\n", "gone.js": "gone\n" });
  expect(readdirSync(made.dir).sort()).toEqual(["before", "case.json", "data"]);
  expect(JSON.stringify(readTree(made.dir))).not.toContain("DISCUSSION");

  rmSync(mirror, { recursive: true });
  const full = convert("copy", "cases", "--full");
  expect([full.status, readdirSync(join(cwd, "cases"))]).toEqual([1, [key]]);
  expect(full.stderr + full.stdout).toMatch(
    /acme\/lost#7: fatal.*acme\/shop#7: its entry needs.*1 of 3 pull requests/s,
  );
  expect(convert("mirrors", "none")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("a whole copy of ReviewBench?"),
  });
  expect(existsSync(join(cwd, "none"))).toBe(false);
});
