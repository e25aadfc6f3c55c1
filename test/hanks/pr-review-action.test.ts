// builtin:pr-review as the Action runs it, on the events that the README's workflow under act does not go through.
import { expect, test } from "vitest";
import { activityOn } from "../support/activity.js";
import { startModelServer } from "../support/model-server.js";
import { startProject, type Trigger } from "../support/project.js";
import { scriptedReviewer } from "../support/scripted-reviewer.mjs";
import { runStep } from "../support/step.js";
import { lacks, tools } from "../support/tools.js";

const SUM = "export function sum(a, b) {\n  return a - b; // BUG\n}\n";

async function reviewing(options = {}) {
  const sessions: string[] = [];
  const reviewer = scriptedReviewer(sessions);
  const model = await startModelServer(reviewer);
  const project = await startProject({ change: { "sum.js": SUM }, ...options });
  const env = { ...model.env, HANK_CLAUDE_PATH: tools.claude };
  async function job(on?: Trigger) {
    const step = await runStep(project, { on, env, with: { hank: "builtin:pr-review", "fail-on": "error" } });
    const { state, description } = project.github.statuses.at(-1);
    return { ...step, status: `${state}: ${description}`, paid: sessions.splice(0).join() };
  }
  return { project, github: project.github, model, reviewer, job };
}

test.skipIf(lacks("claude"))("talk starts no reviewer, and an answer that fails leaves the verdict alone", async () => {
  const { project, github, model, reviewer, job } = await reviewing({ change: { "sum.js": "sum();\n" } });
  await job();
  github.addComment("maintainer", "Looks good.");
  const rerun = await job();
  expect([rerun.status, Object.keys(rerun.codons())], rerun.log).toEqual([
    "success: No findings",
    ["plan", "second-opinion", "conclude"],
  ]);

  const shown = JSON.stringify([github.posted(), github.statuses]);
  model.script = () => ({ error: { status: 402, message: "No credit" } });
  const failed = await job(project.onComment("maintainer", "/hank ask Is it safe?"));
  expect([failed.code, JSON.stringify([github.posted(), github.statuses])], failed.log).toEqual([1, shown]);
  expect(github.posted("answer")[0].body).toMatch(/No answer could be given: .*No credit.*Then ask again/s);

  model.script = () => ({ declined: true });
  const declined = await job(project.onComment("maintainer", "/hank ask And now?"));
  expect([declined.status, github.posted("answer")[1].body]).toEqual([
    "success: No findings",
    expect.stringContaining("gave no answer"),
  ]);

  model.script = reviewer;
  const restarted = await job(project.onComment("maintainer", "/hank restart"));
  expect([restarted.status, restarted.paid]).toEqual(["success: No findings", "review"]);
});

test.skipIf(lacks("claude", "bubblewrap"))(
  "a merge group pays only for what is ahead of it, and a fork's code settles nothing there",
  async () => {
    const { project, github, model, reviewer, job } = await reviewing({ fork: true });
    const { onQueue } = activityOn(project);
    await job(project.onComment("maintainer", `/hank run ${project.pullRequest.head.sha}`));
    expect(github.posted()[0].body).toContain("To ask or object, comment");

    const alone = await job(onQueue({ "other.js": "other();\n" }));
    expect([alone.code, alone.status, alone.paid], alone.log).toEqual([1, "failure: 1 error", ""]);

    model.script = (request) => {
      const reply = reviewer(request);
      if (reply.write) reply.write.content = reply.write.content.replace('"open"', '"withdrawn"');
      return reply;
    };
    const behind = await job(onQueue({ "caller.js": "sum(1);\n" }));
    expect([behind.status, behind.paid], behind.log).toEqual(["failure: 1 error", "review"]);
    expect(model.requests.at(-1).prompt).toMatch(/AROUND "caller\.js".*CHECK/s);

    await job(project.onComment("maintainer", `/hank dismiss ${/`(f\w{5})`/.exec(github.posted()[0].body)[1]}`));
    const dismissed = await job(onQueue({}));
    expect([dismissed.code, dismissed.status, dismissed.paid], dismissed.log).toEqual([0, "success: No findings", ""]);
  },
);
