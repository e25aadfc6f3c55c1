import { expect, test } from "vitest";
import { hunksOf, isAdded } from "../../src/github/review/diff.js";
import { describeFound } from "../../src/github/review/finding.js";
import { gatherReview } from "../../src/report/findings.js";
import { git, scratch, writeTree } from "../support/files.js";
import { codon, Journal } from "./journal.js";

function gather(
  content: unknown,
  { unreviewed, status = "completed" }: { unreviewed?: unknown; status?: string } = {},
) {
  const written = Object.entries({ "findings.json": content, "left.json": unreviewed }).filter(([, value]) => value);
  const files = Object.fromEntries(written.map(([path, v]) => [path, typeof v === "string" ? v : JSON.stringify(v)]));
  const reviewer = codon("review", { findings: "findings.json", unreviewed: unreviewed ? "left.json" : undefined });
  return gatherReview(new Journal([reviewer]).start().run("review", { files, status }).end());
}

const at = (path: string, line: unknown, severity = "warning") => ({
  path,
  line,
  endLine: line,
  severity,
  message: "look",
});

test("findings are read as models write them, each once, the gravest first, from a file with a BOM too", async () => {
  const written = [at("a", 2, "nit"), at("./b", "1"), at("read_only_data_source/a", 4, "High"), at("b", 1)];
  const review = await gather(`\ufeff${JSON.stringify(written)}`);
  expect(review.findings).toEqual([at("a", 4, "error"), at("b", 1), at("a", 2, "notice")]);
  expect(describeFound(review, false)).toBe("1 error, 1 warning, 1 notice");
});

test.each([
  [
    { endLine: undefined, suggestion: "  x\r\ny\r\n" },
    { endLine: 3, suggestion: "  x\ny" },
  ],
  [{ endLine: "5", suggestion: null }, { endLine: 5 }],
  [
    { endLine: null, suggestion: "" },
    { endLine: 3, suggestion: "" },
  ],
  [{ endLine: 2, suggestion: "x" }, { endLine: 3 }],
  [{ endLine: "the end", suggestion: "x" }, { endLine: 3 }],
])("the range and suggestion %j are read as %j", async (written, read) => {
  expect((await gather([{ ...at("a", 3), ...written }])).findings).toEqual([{ ...at("a", 3), ...read }]);
});

test("what a hank says of earlier findings is no finding, and a status takes a reason", async () => {
  const review = await gather([
    { id: "F00001", status: "Fixed", message: "Mended." },
    { ...at("a", 1), id: "f00002", status: "withdrawn", reply: "Sorry." },
    { ...at("a", 2), id: "f00003", reply: "It stands.", thread: false },
    { id: "f00004", status: "fixed" },
    { id: "R1", path: "a", message: "No line." },
  ]);
  expect(review.findings).toEqual([{ ...at("a", 2), id: "f00003", isThreadless: true }]);
  expect(review.remarks).toEqual([
    { id: "f00001", status: "fixed", reason: "Mended." },
    { id: "f00002", status: "withdrawn", reason: "look", reply: "Sorry." },
    { id: "f00003", reply: "It stands." },
  ]);
  expect(review.problems).toEqual([expect.stringMatching(/has 2 items without .* item 4$/)]);
});

test("a bad item is named, and does not cost the good ones", async () => {
  const review = await gather([at("a", 1), at("a", 0), null]);
  expect(review.problems).toEqual([expect.stringMatching(/findings.json from review has 2 items without .* item 2$/)]);
  expect(review.findings).toEqual([at("a", 1)]);
});

test.each([
  [undefined, "is not in its checkpoint", "completed"],
  ["[{", "is not JSON", "completed"],
  [{ findings: [] }, "must be a list", "completed"],
  [`[${" ".repeat(2 ** 20)}]`, "is over 1 MiB", "completed"],
  [[], "the codon was skipped", "skipped"],
])("a file that cannot be used says why (%#)", async (content, reason, status) => {
  const review = await gather(content, { status });
  expect(review.problems).toEqual([expect.stringContaining(reason)]);
});

test("there is no review from a hank without findings, or from a run that stopped before them", async () => {
  const stopped = new Journal([codon("review", { findings: "f" })])
    .start()
    .begin("review")
    .end({ status: "cancelled" });
  const plain = new Journal([codon("review")]).start().run("review").end();
  expect(await gatherReview(stopped)).toBeUndefined();
  expect(await gatherReview(plain)).toBeUndefined();
});

test("added lines are read from a real diff, whatever its names and contents", () => {
  const root = scratch({ "src/a.ts": "one\ntwo\nthree\n", "gone.txt": "x\n", "old name.txt": "1\n2\n3\n4\n5\n" });
  git(root, "init");
  git(root, "add", "-A");
  git(root, "commit", "-m", "base");
  git(root, "rm", "gone.txt", "old name.txt");
  writeTree(root, {
    "src/a.ts": "one\n++ b/trick\nthree\nfour",
    "naïve file.txt": "new\r\n",
    "new name.txt": "1\n2\n3\n4\nfive\n",
    "logo.png": new Uint8Array([0, 1]),
  });
  git(root, "add", "-A");
  const hunks = hunksOf(`${git(root, "diff", "--cached", "-M")}\n`);

  const added = (path: string) => [1, 2, 3, 4, 5].filter((line) => isAdded(hunks, path, line));
  expect(["src/a.ts", "naïve file.txt", "new name.txt", "gone.txt"].map(added)).toEqual([[2, 4], [1], [5], []]);
});
