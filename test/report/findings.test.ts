import { expect, test } from "vitest";
import { gatherFindings } from "../../src/report/findings.js";
import { git, scratch, writeTree } from "../support/files.js";
import { codon, Journal } from "./journal.js";

function realDiff() {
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
  return `${git(root, "diff", "--cached", "-M")}\n`;
}

function gather(content: unknown, diff?: string) {
  const files =
    content === undefined
      ? undefined
      : { "findings.json": typeof content === "string" ? content : JSON.stringify(content) };
  const journal = new Journal([codon("review", { findings: "findings.json" })]).start().run("review", { files });
  return gatherFindings({ store: journal.store, state: journal.state, diff });
}

const at = (path: string, line: unknown, severity = "warning") => ({ path, line, severity, message: "look" });

test("findings on changed lines become annotations, the worst first, and the rest are counted", async () => {
  const onChanged = [
    at("src/a.ts", 2, "nit"),
    at("./naïve file.txt", "1"),
    at("read_only_data_source/src/a.ts", 4, "High"),
    at("new name.txt", 5),
  ];
  const { findings, problems } = await gather(
    [...onChanged, at("src/a.ts", 1), at("gone.txt", 1), at("new name.txt", 5)],
    realDiff(),
  );
  expect(findings).toEqual([
    at("src/a.ts", 4, "error"),
    at("naïve file.txt", 1),
    at("new name.txt", 5),
    at("src/a.ts", 2, "notice"),
  ]);
  expect(problems).toEqual(["2 findings outside the changed lines got no annotation"]);
});

test("without a pull request every finding is kept, from a file with a BOM too", async () => {
  expect(await gather(`\ufeff${JSON.stringify([at("a", 9)])}`)).toEqual({ findings: [at("a", 9)], problems: [] });
});

test("a diff that an agent damaged costs no finding", async () => {
  const { findings, problems } = await gather([at("a", 9)], "--- a/a\n+++ b/a\n@@ -1,3 +1,3 @@\nnonsense\n");
  expect(findings).toHaveLength(1);
  expect(problems).toEqual([expect.stringContaining("the diff could not be read")]);
});

test("a bad item is named, and does not cost the good ones", async () => {
  const { findings, problems } = await gather([at("a", 1), at("a", 0), null]);
  expect(findings).toHaveLength(1);
  expect(problems).toEqual([expect.stringMatching(/findings.json from review has 2 items without .* item 2$/)]);
});

test.each([
  [undefined, "is not in its checkpoint"],
  ["[{", "is not JSON"],
  [{ findings: [] }, "must be a list"],
  [`[${" ".repeat(2 ** 20)}]`, "is over 1 MiB"],
])("a file that cannot be used says why (%#)", async (content, reason) => {
  expect(await gather(content)).toEqual({ findings: [], problems: [expect.stringContaining(reason)] });
});
