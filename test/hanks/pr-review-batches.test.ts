import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { toBatches } from "../../hanks/pr-review/scripts/batches.mjs";
import { parseDiff } from "../../hanks/pr-review/scripts/diff.mjs";
import { git, readTree, repoRoot, scratch, type Tree, writeTree } from "../support/files.js";

const lines = (count: number, word = "line") => Array.from({ length: count }, (_, n) => `${word} ${n + 1}\n`).join("");

/** A repository whose index holds a change to `before`. */
function staged(before: Tree, change: (dir: string) => void) {
  const dir = scratch(before);
  git(dir, "init");
  git(dir, "add", "-A");
  git(dir, "commit", "--allow-empty", "-m", "before");
  change(dir);
  git(dir, "add", "-A");
  return dir;
}

function split(diff: string) {
  const cwd = scratch({ "pull-request/diff.patch": diff });
  const script = join(repoRoot, "hanks/pr-review/scripts/split.mjs");
  const { status, stdout, stderr } = spawnSync(process.execPath, [script], { cwd, encoding: "utf8" });
  return {
    status,
    stdout,
    stderr,
    batches: () => readTree(join(cwd, "batches")),
    inventory: () => JSON.parse(readFileSync(join(cwd, "inventory.json"), "utf8")),
  };
}

const added = (path: string, count: number, word = "line") => ({
  path,
  status: "added",
  header: [],
  lines: Array.from({ length: count }, (_, n) => ({ number: n + 1, text: `+${word} ${n}` })),
});

test.each([[[]], [["--binary"]], [["--no-prefix"]]])(
  "every kind of change and name is found in git diff %j",
  (flags) => {
    const odd = ["a b/c b/d.txt", 'q"uo\\te', "new\nline", "tab\t.txt", "日本😀.txt", "$(touch x).sh", "-rf", "end "];
    const before = { "old name": lines(20), gone: "bye\n", mode: "x\n", link: "file\n" };
    const dir = staged(before, (dir) => {
      writeTree(dir, Object.fromEntries(odd.map((name, n) => [name, `text ${n}\n`])));
      writeTree(dir, { empty: "", "image.png": Uint8Array.of(0, 1, 2), "yarn.lock": "noise\n" });
      renameSync(join(dir, "old name"), join(dir, "new 名"));
      rmSync(join(dir, "gone"));
      chmodSync(join(dir, "mode"), 0o755);
      rmSync(join(dir, "link"));
      symlinkSync("mode", join(dir, "link"));
    });

    for (const quotePath of [true, false]) {
      const result = split(git(dir, "-c", `core.quotePath=${quotePath}`, "diff", "--cached", "-M", ...flags));

      const { batches, unread } = result.inventory();
      const expected = [...odd, "empty", "image.png", "yarn.lock", "new 名", "gone", "mode", "link"];
      expect(batches.flatMap(({ paths }) => paths)).toEqual(expected.sort());
      expect(unread).toEqual([
        { path: "image.png", reason: "binary" },
        { path: "yarn.lock", reason: "generated" },
      ]);
      const text = Object.values(result.batches()).join("");
      expect(text).toContain('FILE "new 名" (renamed from "old name")');
      expect(text).toContain('FILE "gone" (deleted)');
      expect(text).not.toContain("noise");
    }
  },
);

test("lines carry their new numbers, and content that looks like a header stays content", () => {
  const after = lines(30).replace("line 2\n", "").replace("line 25\n", "diff --git a/x b/x\n++ b/y\n");
  const dir = staged({ file: lines(30) }, (dir) => writeTree(dir, { file: after }));

  const [file, ...others] = parseDiff(git(dir, "diff", "--cached"));

  expect(others).toEqual([]);
  expect(file.lines.find(({ text }) => text === "-line 2").number).toBe(2);
  expect(file.lines.filter(({ text }) => text.startsWith("+"))).toEqual([
    { number: 24, text: "+diff --git a/x b/x" },
    { number: 25, text: "+++ b/y" },
  ]);
});

test("a diff saved with a BOM and CRLF gives the same batches", () => {
  const diff = readFileSync(join(repoRoot, "hanks/pr-review/data/diff.patch"), "utf8");

  expect(split(`\uFEFF${diff.replaceAll("\n", "\r\n")}`).batches()).toEqual(split(diff).batches());
});

test("a file that is not a diff is refused, and is not taken for an empty change", () => {
  const { status, stderr } = split("Not Found\n");

  expect(status).toBe(1);
  expect(stderr).toContain('has no "diff --git" line');
});

test("a huge file spans batches that a reviewer can read whole, and loses no line", () => {
  const batches = toBatches([added("huge", 30_000), added("wide", 1, "x".repeat(100_000))]);

  for (const { text } of batches) {
    expect(text.length).toBeLessThanOrEqual(40_000);
    expect(text.split("\n").length).toBeLessThan(2000);
  }
  const numbers = batches.flatMap(({ text, numbers }) =>
    (text.match(/^ *\d+(?= \+line)/gm) ?? []).map((at) => numbers[Number(at) - 1]),
  );
  expect(numbers).toEqual(Array.from({ length: 30_000 }, (_, n) => n + 1));
});

const newFiles = (count: number, length: number) =>
  Array.from({ length: count }, (_, n) => {
    const body = lines(length, "+a line of ordinary length, number");
    return `diff --git a/d${n % 30}/f${n} b/d${n % 30}/f${n}\nnew file mode 100644\n@@ -0,0 +1,${length} @@\n${body}`;
  }).join("");

test("1,000 changed files are all in a batch, and what is past the last batch is named at once", () => {
  expect(split(newFiles(1000, 60)).inventory().leftOut).toEqual([]);

  const { stdout, batches, inventory } = split(newFiles(230, 500));

  const { limit } = JSON.parse(readFileSync(join(repoRoot, "hanks/pr-review/hank.json"), "utf8")).hank[1].terminateOn;
  expect([Object.keys(batches()).length, inventory().leftOut.length]).toEqual([limit, 230 - limit]);
  expect(stdout).toContain(`will not be reviewed in full:\n${JSON.stringify(inventory().leftOut[0])}`);
});

test.each([
  [{ covered: ["d0/f0", "d1/f1"], findings: [{ path: "d1/f1", at: 9, to: 10 }] }, ""],
  [{ covered: ["d0/f0"], findings: [] }, '"d1/f1" is not in "covered"'],
  [
    { covered: ["d0/f0", "d1/f1"], findings: [{ path: "d1/f1", at: 2 }] },
    'Lines 2 to 2 of batch.txt are not in "d1/f1"',
  ],
])("the check of %j says %j", (review, message) => {
  const [text] = Object.values(split(newFiles(2, 2)).batches());
  const cwd = scratch({ "batch.txt": text, "batch-review.json": review });
  const script = join(repoRoot, "hanks/pr-review/scripts/check.mjs");

  const { status, stderr } = spawnSync(process.execPath, [script], { cwd, encoding: "utf8" });

  expect([status, stderr]).toEqual([message ? 1 : 0, expect.stringContaining(message)]);
});

test("an edit that keeps a file's size changes one batch, and growth changes only the batch that held the file", () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 600 }), { minLength: 20, maxLength: 40 });
  const property = fc.property(sizes, fc.nat(), fc.nat(600), (counts, pick, growth) => {
    const files = counts.map((count, n) => added(`dir${n % 3}/file${n}`, count));
    const index = pick % files.length;
    const { path } = files[index];
    const before = toBatches(files);
    const lostTo = (file) => {
      const kept = new Set(toBatches(files.with(index, file)).map(({ name }) => name));
      return before.filter(({ name }) => !kept.has(name));
    };

    const holder = before.filter(({ paths }) => paths.includes(path));
    expect(lostTo(added(path, counts[index], "edit"))).toEqual(holder);
    expect(lostTo(added(path, counts[index] + growth + 1))).toEqual(holder);
  });

  fc.assert(property, { seed: 1, numRuns: 20 });
});
