import { expect, test } from "vitest";
import { activityOn } from "../support/activity.js";
import { hank } from "../support/cli.js";
import { scratch } from "../support/files.js";
import { JOB_BOT } from "../support/github-server.js";
import { startProject, type Trigger } from "../support/project.js";
import { rehearsedHank, rehearseStep } from "../support/step.js";
import { lacks } from "../support/tools.js";

const FINDINGS = [
  { path: "change.txt", line: 1, severity: "error", message: "Wrong." },
  { path: "other.txt", line: 9, severity: "warning", message: "Outside the diff." },
];
const REVIEWER = {
  "other.txt": "x\n".repeat(9),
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

/** It raises what it has not been told of, and withdraws a finding for a reply that says "wrong". */
const TALKER = {
  ...rehearsedHank({ review: "node read_only_data_source/review.cjs > findings.json" }),
  "h/hank.ci.json": {
    version: 1,
    context: ["thread"],
    steps: { review: { findings: "findings.json", threads: true } },
  },
  "review.cjs": `
    const read = (name) => require("fs").existsSync(name) ? require(process.cwd() + "/" + name) : [];
    const answers = read("github/questions.json").map(({ id, replies }) =>
      /wrong/.test(replies.at(-1).text) ? { id, status: "withdrawn", message: "So it is." } : { id, reply: "Because." });
    console.log(JSON.stringify(read("github/findings.json").length ? answers : ${JSON.stringify(FINDINGS)}));`,
};

test("a reviewer's findings outlast a lapse, and it answers, withdraws and heeds a dismissal", async () => {
  const project = await startProject({ base: TALKER });
  const { github } = project;
  const { onReview } = activityOn(project);
  const job = (on?: Trigger, runId?: number) => rehearseStep(project, { on, runId, with: { "fail-on": "warning" } });
  const reply = (who: string, text: string) => onReview(github.reply(github.threads[0], who, text));
  const heading = () => github.posted()[0].body.split("\n")[1].replace(/.*: /, "");

  await job();
  expect((await job()).codons()).toEqual({ review: "reused" });
  expect((await job(reply("stranger", "You are wrong."))).outputs.reason).toBe("no-command");

  // The reply's job gets its turn before that of the push.
  project.push({ "more.txt": "more\n" });
  const [push, pushId] = [project.onPullRequest(), project.nextRunId()];
  await job(reply("maintainer", "Why?"));
  const late = await job(push, pushId);
  expect([late.code, late.outputs.reason, heading()], late.log).toEqual([1, "findings", "1 error, 1 warning"]);
  expect(github.threads[0].comments.slice(3).map(({ body }) => body.split("\n")[1])).toEqual(["Because."]);

  await job(reply("maintainer", "That is wrong."));
  expect([heading(), github.threads[0].resolvedBy]).toEqual(["1 warning", JOB_BOT.login]);

  const [, id] = /Outside the diff. · `(\w+)`/.exec(github.posted()[0].body);
  github.addComment("maintainer", "/hank why is that so?");
  github.addComment("maintainer", "/hank revise Say why.");
  const last = await job(project.onComment("maintainer", `/hank dismiss ${id}`));
  expect([last.code, heading(), github.statuses.at(-1)?.state], last.log).toEqual([0, "No findings", "success"]);
  const advice = expect.stringMatching(/begin with "\/hank ask"/);
  expect(github.posted("reply").map(({ body }) => body.replaceAll("\u200b", ""))).toEqual([advice, advice]);
});

test.skipIf(lacks("bubblewrap"))(
  "a fork's author is answered once a writer has allowed the commit, and can settle nothing",
  async () => {
    const project = await startProject({ base: TALKER, fork: true });
    const { github, pullRequest } = project;
    const comment = (who: string, text: string) => rehearseStep(project, { on: project.onComment(who, text) });

    expect((await comment("ada", "/hank ask Why?")).outputs.reason).toBe("fork");
    await comment("maintainer", `/hank run ${pullRequest.head.sha}`);
    const [, id] = /Wrong\..*`(\w+)`/.exec(github.posted()[0].body);
    const asked = await comment("ada", `/hank ask Is ${id} not wrong?`);

    expect([asked.outputs.findings, github.threads[0].resolvedBy], asked.log).toEqual([
      '{"error":1,"warning":1,"notice":0}',
      undefined,
    ]);
    expect(github.posted("answer").map(({ body }) => body.split("\n")[1])).toEqual(["Because.", "So it is."]);
  },
);
