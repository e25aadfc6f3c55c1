import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { recipe, startAct } from "../support/act.js";
import { git, readTree, repoRoot } from "../support/files.js";
import { type Script, startModelServer, steps } from "../support/model-server.js";
import { startProject, type Trigger } from "../support/project.js";
import { lacks, tools } from "../support/tools.js";

const SPECS = {
  "Turn the request": { path: ".hank/notes/requirements.md", content: "R1. Three files.\n" },
  "Design the smallest": {
    path: ".hank/notes/design.md",
    content: "One file a task.\n\nTest command: `node test/units.test.js`\n",
  },
  "Break the approved": {
    path: ".hank/notes/tasks.md",
    content: [1, 2, 3].map((n) => `- [ ] ${n}. Add file ${n}\n`).join(""),
  },
  "Review a finished": { path: ".hank/notes/review.md", content: "**Ready.** All three are there.\n" },
};

const taskOf = (prompt: string) =>
  prompt.includes("Implement one task") && [...prompt.matchAll(/Add file (\d)/g)].at(-1)?.[1];

/** The Action's own process, which is a child of act's. */
function mainStepOf(actPid: number): number {
  const threads = readdirSync(`/proc/${actPid}/task`);
  const children = threads.map((id) => readFileSync(`/proc/${actPid}/task/${id}/children`, "utf8")).join("");
  expect(children).toMatch(/^[1-9]\d* $/);
  return Number(children);
}

const skip = process.platform !== "linux" || lacks("act", "claude");

test.skipIf(skip)("under act, a work item outlives an approval and a kill", { timeout: 600_000 }, async () => {
  const begun: string[] = [];
  let stallsInTask3 = true;
  const script: Script = (request) => {
    if (request.isCompaction) return "The tasks so far are done.";
    const task = taskOf(request.prompt);
    if (!task) {
      const [, write] = Object.entries(SPECS).find(([opening]) => request.prompt.includes(opening)) ?? [];
      return steps({ write })(request);
    }
    if (request.step === 0) begun.push(task);
    if (task === "3" && stallsInTask3) return { stall: "headers" };
    return steps({ write: { path: `src/file${task}.js`, content: "export {};\n" } })(request);
  };
  const model = await startModelServer(script);

  const { "WORK_ITEM.md": request, ...sample } = readTree(join(repoRoot, "hanks/work-item/data"));
  const project = await startProject({ base: sample, change: { "WORK_ITEM.md": request } });
  const { github } = project;
  const workflow = recipe("Work item on a pull request").replace(
    /^( +)workspace: repo\n/m,
    "$&$1params: spec-dir=specs/{number}\n",
  );
  const env = { ANTHROPIC_BASE_URL: model.env.ANTHROPIC_BASE_URL, HANK_CLAUDE_PATH: tools.claude };
  const start = (on: Trigger) => startAct(project, { on, workflow, env, secrets: { ANTHROPIC_API_KEY: model.key } });
  const finish = async (on: Trigger) => {
    const run = await (await start(on)).done;
    expect(run.code, run.log).toBe(0);
    return run;
  };
  const standing = () => {
    const commits = project.subjects().filter((subject) => subject.startsWith("task:"));
    const ticks = commits.length > 0 ? project.onBranch("workspace/.hank/notes/tasks.md").match(/\[x\]/g)?.length : 0;
    const { phase } = JSON.parse(project.onBranch("state.json"));
    return {
      labels: [...github.labels],
      phase,
      ticks,
      commits: commits.length,
      status: github.statuses.at(-1)?.description,
    };
  };

  await finish(project.onPullRequest());
  const waiting = { labels: ["hank:design"], phase: "design", ticks: 0, commits: 0, status: "Waiting for approval" };
  expect(standing()).toEqual(waiting);
  expect(github.posted("waiting").map(({ body }) => body)).toEqual([expect.stringContaining("One file a task.")]);

  const before = [model.requests.length, project.subjects()];
  await finish(project.onComment("stranger", "/hank approve"));
  expect([model.requests.length, project.subjects()]).toEqual(before);
  expect(standing()).toEqual(waiting);

  const approved = await start(project.onComment("maintainer", "/hank approve"));
  await vi.waitUntil(() => begun.includes("3") || approved.child.exitCode !== null, { timeout: 300_000 });
  process.kill(mainStepOf(Number(approved.child.pid)), "SIGKILL");
  expect((await approved.done).code).toBe(1);
  const phase = "implementation";
  expect(standing()).toEqual({ labels: [`hank:${phase}`], phase, ticks: 2, commits: 2, status: "Cancelled or killed" });

  stallsInTask3 = false;
  await finish(project.onComment("maintainer", "/hank retry"));
  expect(begun).toEqual(["1", "2", "3", "3"]);
  expect(standing()).toEqual({ labels: ["hank:review"], phase: "review", ticks: 3, commits: 3, status: "Passed" });
  const delivered = git(project.origin.dir, "show", "--format=", "--name-status", "topic");
  const specs = ["design", "requirements", "tasks"].map(
    (name) => `A\tspecs/${project.pullRequest.number}/${name}.md\n`,
  );
  expect(delivered).toBe(`D\tWORK_ITEM.md\n${specs.join("")}A\tsrc/file1.js\nA\tsrc/file2.js\nA\tsrc/file3.js`);
  expect([github.posted().length, github.posted("reply")]).toEqual([1, []]);
});
