import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { copyOf, idsWith, spoiled } from "./rehearse.js";

const FORGETS_A_FILE = spoiled("review", "sed -i.bak '/^ *\"src.legacy.js\",$/d' batch-review.json");

/** A new file that is large enough to need a batch of its own. */
function newFile(path: string, firstLine: string) {
  const body = `+${firstLine}\n${"+const filler = 0;\n".repeat(999)}`;
  return `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,1000 @@\n${body}`;
}

test("the sample diff gets a review, with findings on the right lines", async () => {
  const { rehearse, read, readJson } = copyOf("pr-review");

  const { json, stderr } = await rehearse();

  expect(stderr).not.toMatch(/matched no/);
  expect(idsWith("completed", json)).toEqual(["survey", "review#0", "synthesise"]);
  expect(readJson("run/output/findings.json")).toMatchObject([
    { path: "src/discount.js", line: 3, severity: "error" },
    { path: "test/cart.test.js", line: 9, severity: "warning" },
    { path: "src/cart.js", line: 5, severity: "notice" },
  ]);
  expect(read("run/output/review.md")).toMatch(/^\*\*Mend before merging.*Not reviewed.*assets\/coupon\.png/s);
  expect(readJson("run/rigArchive/batches-0/review-0/batch-review.json").covered).toHaveLength(6);
});

test("a change to one batch, and a new batch ahead of the rest, pay for those two alone", async () => {
  const diff = newFile("b.js", "eval(b);") + newFile("c.js", "fine();") + newFile("d.js", "// TODO");
  const { rehearse, edit, readJson } = copyOf("pr-review", { "data/diff.patch": diff });
  await rehearse();
  edit("data/diff.patch", "fine();", "debugger;");
  edit("data/diff.patch", /^/, newFile("a.js", "fine();"));

  const { json } = await rehearse();

  expect(idsWith("reused", json)).toEqual(["review#1", "review#3"]);
  expect(idsWith("completed", json)).toEqual(["survey", "review#0", "review#2", "synthesise"]);
  expect(readJson("run/output/findings.json").map(({ path }) => path)).toEqual(["b.js", "c.js", "d.js"]);
});

test("an empty diff gets a review without a reviewer being run", async () => {
  const { rehearse, read } = copyOf("pr-review", { "data/diff.patch": "" });

  const { code, json } = await rehearse();

  expect(code).toBe(0);
  expect(idsWith("completed", json)).toEqual(["survey", "synthesise"]);
  expect(read("run/output/review.md")).toContain("Changed files: 0");
});

test("a file that a reviewer left out does not fail the run if the synthesis reviews it", async () => {
  const { rehearse, readJson } = copyOf("pr-review", {
    "hank/rehearsal/review.sh": FORGETS_A_FILE,
    "hank/rehearsal/synthesise.sh": spoiled("synthesise", `echo '["src/legacy.js"]' > caught-up.json`),
  });

  const { code, json } = await rehearse();

  expect(code).toBe(0);
  expect(readJson("run/agentRoot/candidates.json").uncovered).toMatchObject([{ path: "src/legacy.js" }]);
  expect(json.codons.at(-1).handoffs).toContain("caught-up.json");
});

test.each([
  [
    "a reviewer leaves a file out",
    { "hank/rehearsal/review.sh": FORGETS_A_FILE },
    '"src/legacy.js" was never covered: its reviewer did not list it',
  ],
  ["a reviewer writes nothing", { "hank/rehearsal/review.sh": "true" }, "its reviewer wrote no batch-review.json"],
  [
    "a finding has no line",
    { "hank/rehearsal/synthesise.sh": spoiled("synthesise", `echo '[{"path":"a"}]' > findings.json`) },
    "findings.json needs a path, line, severity and message",
  ],
])("the run fails, and delivers nothing, when %s", async (_, changes, message) => {
  const { cwd, rehearse } = copyOf("pr-review", changes);

  const { code, stderr } = await rehearse();

  expect(code).toBe(1);
  expect(stderr).toContain(message);
  expect(existsSync(join(cwd, "run/output/review.md"))).toBe(false);
});
