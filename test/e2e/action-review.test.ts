import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { scratch } from "../support/files.js";
import { startProject } from "../support/project.js";
import { rehearsedHank, rehearseStep } from "../support/step.js";

const FINDINGS = [
  { path: "change.txt", line: 1, severity: "error", message: "Wrong." },
  { path: "other.txt", line: 9, severity: "warning", message: "Outside the diff." },
];
const REVIEWER = {
  ...rehearsedHank({ review: `echo '${JSON.stringify(FINDINGS)}' > findings.json` }),
  "h/hank.ci.json": { version: 1, steps: { review: { findings: "findings.json" } } },
};

test("findings head the comment and the status, and only fail-on and threads do more with them", async () => {
  const project = await startProject({ base: REVIEWER });
  const { github } = project;
  const shown = () => [github.posted()[0].body.split("\n")[1], github.statuses.at(-1)?.state];

  const plain = await rehearseStep(project);
  expect([plain.code, plain.outputs.findings], plain.log).toEqual([0, '{"error":1,"warning":1,"notice":0}']);
  expect(shown()).toEqual(["## ❌ Demo (rehearsal): 1 error, 1 warning", "success"]);
  expect(github.statuses.at(-1)?.description).toBe("1 error, 1 warning");
  expect([plain.annotations("error"), github.threads]).toEqual([["::error file=change.txt,line=1::Wrong."], []]);
  expect(github.posted()[0].body).toContain(`/blob/${project.pullRequest.head.sha}/other.txt#L9) Outside the diff.`);

  const gated = () => rehearseStep(project, { with: { "fail-on": "error", threads: "true" } });
  const failed = await gated();
  expect([failed.code, failed.outputs.status, failed.outputs.reason]).toEqual([1, "completed", "findings"]);
  expect(failed.annotations("error")).toEqual([expect.stringContaining('"fail-on" is error')]);
  expect([shown()[1], github.threads.length]).toEqual(["failure", 1]);

  github.threads[0].resolvedBy = "maintainer";
  const passed = await gated();
  expect([passed.code, passed.outputs.findings]).toEqual([0, '{"error":0,"warning":1,"notice":0}']);
  expect(shown()).toEqual(["## ⚠️ Demo (rehearsal): 1 warning", "success"]);
});

test("a review that GitHub delays and refuses costs neither the comment nor the annotation, nor shows a tick", async () => {
  const project = await startProject({ base: REVIEWER });
  const { faults, comments } = project.github;
  // Longer than the pause between two edits of the comment.
  faults.push({ on: /reviews$/, status: 429, headers: { "retry-after": "3" }, times: 1 });
  faults.push({ on: /reviews$/, status: 403 });
  const icons = new Set();
  const watching = setInterval(() => icons.add(/^## (\S+)/m.exec(comments[0]?.body)?.[1]), 10);

  const step = await rehearseStep(project, { with: { threads: "true" } }).finally(() => clearInterval(watching));

  expect([icons.has("⏳"), icons.has("✅")]).toEqual([true, false]);
  expect([step.code, step.annotations("error").length]).toEqual([0, 1]);
  expect(project.github.posted()[0].body).toMatch(/Wrong\..*could not post the review.*pull-requests: write/s);
});

test("--fail-on sets the exit code, and is refused for a hank that reports no findings", async () => {
  const run = (tree: object, failOn: string) =>
    hank(["run", "h", "--rehearse", "--json", "--fail-on", failOn], { cwd: scratch(tree) });

  const gated = await run(REVIEWER, "warning");
  expect([gated.code, gated.json.status, gated.json.findings]).toEqual([
    1,
    "completed",
    { error: 1, warning: 1, notice: 0 },
  ]);
  expect(gated.stderr).toContain("change.txt:1: error: Wrong.");

  const refused = await run(rehearsedHank({ one: "" }), "error");
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("the hank reports no findings")]);
});
