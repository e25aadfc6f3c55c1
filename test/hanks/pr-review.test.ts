import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { startModelServer } from "../support/model-server.js";
import { scriptedReviewer } from "../support/scripted-reviewer.mjs";
import { lacks, tools } from "../support/tools.js";
import { copyOf } from "./rehearse.js";

/** A new file that is large enough to need a batch of its own. */
function newFile(path: string, firstLine: string) {
  const body = `+${firstLine}\n${"+const filler = 0;\n".repeat(999)}`;
  return `diff --git a/${path} b/${path}\nnew file mode 100644\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,1000 @@\n${body}`;
}

const agentsOf = ({ codons }) => codons.filter(({ noAgent }) => !noAgent).map(({ id }) => id);

test("the sample gets one reviewer and no warning, a mend settles its finding, and an edited prompt reviews it all again", async () => {
  const { rehearse, edit, read, readJson } = copyOf("pr-review");

  const { json } = await rehearse();

  expect([agentsOf(json), json.warnings.filter((text) => !text.includes("isolation"))]).toEqual([["review#0"], []]);
  const [error, ...others] = readJson("run/output/findings.json");
  expect([error, ...others]).toMatchObject([
    { path: "src/discount.js", line: 3, severity: "error" },
    { path: "test/cart.test.js", line: 9, severity: "warning" },
    { path: "src/cart.js", line: 5, severity: "notice" },
  ]);
  expect(read("run/output/review.md")).toMatch(/Left out: `assets\/coupon\.png`.*`src\/discount\.js:3` \(error\)/s);

  for (const path of ["data/diff.patch", "data/src/discount.js"]) edit(path, "eval(rule)", "Number(rule)");
  const batch = async () => read(`run/agentRoot/${(await rehearse()).json.codons[1].item}`);
  expect((await batch()).match(/^FILE/gm)).toHaveLength(1);
  expect(readJson("run/output/findings.json")).toEqual(others);

  edit("hank/prompts/review.md", /$/, "Be brief.\n");
  expect((await batch()).match(/^FILE/gm)).toHaveLength(5);
  expect(readJson("run/output/findings.json")).toEqual(others);
});

test.skipIf(lacks("claude"))(
  "a review whose batches are all declined fails, one that loses a batch is partial, and only that one is reviewed again",
  async () => {
    const sessions: string[] = [];
    const reviewer = scriptedReviewer(sessions);
    const model = await startModelServer(() => ({ declined: true }));
    const { cwd } = copyOf("pr-review", {
      "data/a.js": "a(); // BUG\n",
      "data/diff.patch": newFile("a.js", "a(); // BUG") + newFile("b.js", "b();"),
    });
    const env = { ...model.env, HANK_CLAUDE_PATH: tools.claude };
    const run = () => hank(["run", "hank", "--json", "--data", "data"], { cwd, env });

    const blind = await run();
    expect([blind.code, blind.json.message]).toEqual([1, expect.stringMatching(/every reviewer failed.*declined/)]);

    const error = { status: 400, message: "Output blocked by content filtering policy" };
    model.script = (request) => (request.prompt.includes('FILE "b.js"') ? { error } : reviewer(request));
    const partial = await run();
    expect([partial.code, partial.json.findings.error, partial.json.whole], partial.stderr).toEqual([0, 1, false]);
    expect(partial.json.missing).toContainEqual({ kind: "unreviewed", message: "not reviewed: b.js" });

    model.script = reviewer;
    sessions.length = 0;
    const whole = await run();
    expect([whole.json.findings.error, whole.json.whole, sessions], whole.stderr).toEqual([1, true, ["review"]]);
  },
);
