import { expect, test } from "vitest";
import { git } from "../support/files.js";
import { startProject } from "../support/project.js";
import { rehearsedHank, rehearseStep } from "../support/step.js";

const FINDING = JSON.stringify([{ path: "lower.txt", line: 1, severity: "error", message: "Wrong." }]);
const REVIEWER = {
  ...rehearsedHank({ review: `grep -q lower pull-request/diff.patch && f='${FINDING}'; echo "\${f:-[]}" > f.json` }),
  "h/hank.ci.json": { version: 1, steps: { review: { findings: "f.json" } } },
};

/** A pull request on top of the branch `lower`, which has a fault. */
async function stacked(options = {}) {
  const project = await startProject({ base: REVIEWER, change: { "lower.txt": "lower\n" }, ...options });
  const { pullRequest } = project;
  const main = pullRequest.base;
  git(project.origin.dir, "branch", "lower", pullRequest.head.sha);
  pullRequest.base = { ...main, ref: "lower", sha: pullRequest.head.sha };
  project.push({ "upper.txt": "upper\n" });
  const run = (on) => rehearseStep(project, { on, with: { "fail-on": "error" } });
  function edit(changes) {
    const on = project.onPullRequest("pull_request_target", "edited");
    return run({ ...on, payload: { ...on.payload, changes } });
  }
  return {
    project,
    run,
    retarget() {
      const from = pullRequest.base;
      pullRequest.base = main;
      return () => edit({ base: { ref: { from: from.ref }, sha: { from: from.sha } } });
    },
    retitle() {
      pullRequest.title += "!";
      return edit({ title: { from: pullRequest.title.slice(0, -1) } });
    },
  };
}

test("a new title runs nothing and keeps the check as it is, unless its job took the place of a new base's", async () => {
  const { project, run, retarget, retitle } = await stacked();
  const ending = ({ code, outputs }) => [code, outputs.status, outputs.reason, project.github.statuses.at(-1)?.state];
  await run(project.onPullRequest());
  expect(ending(await retitle())).toEqual([0, "skipped", "edited", "success"]);

  retarget();
  expect(ending(await retitle())).toEqual([1, "completed", "findings", "failure"]);
  expect(ending(await retitle())).toEqual([1, "skipped", "edited", "failure"]);
});

test("the review of a fork's commit does not hold against another base", async () => {
  const { project, run, retarget } = await stacked({ fork: true });
  const allowed = await run(project.onComment("maintainer", `/hank run ${project.pullRequest.head.sha}`));
  expect(allowed.outputs.status, allowed.log).toBe("completed");

  const step = await retarget()();

  expect([step.code, project.github.statuses.at(-1)?.state]).toEqual([1, "pending"]);
  expect(step.log).toContain("/hank run");
});
