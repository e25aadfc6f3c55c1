import { expect, test } from "vitest";
import { activityOn } from "../support/activity.js";
import { git } from "../support/files.js";
import { startProject } from "../support/project.js";
import { rehearsedHank, rehearseStep } from "../support/step.js";

/** It finds a fault in the change, and another once a caller exists. */
const REVIEW = `cp pull-request/diff.patch seen.patch
finding() { printf '{"path":"change.txt","line":%s,"severity":"error","message":"%s"}' "$@"; }
echo "[$(finding 1 Wrong.)$(test -e read_only_data_source/caller.txt && printf , && finding 2 'Breaks its caller.')]" > f.json`;
const REVIEWER = {
  ...rehearsedHank({ review: REVIEW }),
  "h/hank.ci.json": { version: 1, context: ["thread"], steps: { review: { findings: "f.json", threads: true } } },
};

test("a merge group goes on from its pull request's run, heeds its dismissals, and leaves only a status", async () => {
  const project = await startProject({ base: REVIEWER, change: { "change.txt": "one\ntwo\n" }, fork: true });
  const { github, origin, pullRequest } = project;
  const { onQueue } = activityOn(project);
  const run = (on, runId?) =>
    rehearseStep(project, { on, runId, from: "review.yml:review", with: { "fail-on": "error" } });

  await run(project.onComment("maintainer", `/hank run ${pullRequest.head.sha}`));
  github.threads[0].resolvedBy = "maintainer";
  await run(project.onComment("maintainer", "/hank retry"));
  const { context } = github.statuses.at(-1);
  github.addComment("maintainer", "/hank restart");
  const [alone, behind] = [onQueue({}), onQueue({ "caller.txt": "calls\n" })];
  const traces = () => JSON.stringify([git(origin.dir, "for-each-ref"), github.comments, github.threads]);
  const before = traces();

  // A job on the pull request may have started later than the queue's.
  const passed = await run(alone, 1);
  expect([passed.code, passed.codons()], passed.log).toEqual([0, { review: "reused" }]);
  expect(github.statuses.at(-1)).toMatchObject({ sha: alone.commit, context, state: "success" });

  const failed = await run(behind);
  expect([failed.code, failed.outputs.findings], failed.log).toEqual([1, '{"error":1,"warning":0,"notice":0}']);
  expect(failed.summary).toContain("Breaks its caller.");
  expect(failed.artifact["workspace/seen.patch"].match(/^diff .*/gm)).toEqual(["diff --git a/change.txt b/change.txt"]);
  expect(github.statuses.at(-1)).toMatchObject({ sha: behind.commit, context, state: "failure" });
  expect(traces()).toBe(before);
});
