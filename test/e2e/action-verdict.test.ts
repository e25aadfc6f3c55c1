import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { activityOn } from "../support/activity.js";
import { git, scratch, type Tree, writeTree } from "../support/files.js";
import { type ProjectOptions, startProject } from "../support/project.js";
import { rehearsedHank, runStep, type StepOptions, startStep } from "../support/step.js";
import { startWebServer } from "../support/web-server.js";

async function projectWith(base: Tree, inputs: Record<string, string> = {}, options: ProjectOptions = {}) {
  const project = await startProject({ base, ...options });
  const withInputs = (step: StepOptions) => ({
    ...step,
    with: { hank: "h", mode: "rehearse", isolation: "off", artifact: "false", ...inputs, ...step.with },
  });
  return {
    ...activityOn(project),
    project,
    github: project.github,
    start: (step: StepOptions = {}) => startStep(project, withInputs(step)),
    run: (step: StepOptions = {}) => runStep(project, withInputs(step)),
  };
}

const COMMITS = { workspace: "repo", deliver: "commit" };
const PROPOSES = { workspace: "repo", deliver: "pull-request" };
const editor = (script: string, fields = {}) =>
  rehearsedHank({ edit: script }, { edit: { checkpointedFiles: [], ...fields } });

/** Does what its instructions say, as a shell command. */
const OBEDIENT = editor('eval "$TASK"');
const task = (command: string, more: StepOptions = {}): StepOptions => ({
  ...more,
  with: { instructions: command, "pass-env": "TASK", ...more.with },
  env: { TASK: command, ...more.env },
});

describe("unfinished work", () => {
  test("that a budget cut short is held back and red, unless the workflow asks for it", async () => {
    const base = editor("echo half > renamed.txt; sleep 60", { budget: { maxTimeSeconds: 1 } });
    const { project, github, run, look } = await projectWith(base, COMMITS);

    const held = await run();
    expect([held.code, look("rev-parse", "topic")], held.log).toEqual([1, project.pullRequest.head.sha]);
    expect(held.outputs).toMatchObject({
      status: "failed",
      reason: "partial",
      whole: "false",
      missing: '["truncated"]',
    });
    expect(github.statuses.at(-1)).toMatchObject({ state: "failure", description: expect.stringMatching(/^Partial/) });
    expect(github.posted()[0].body).toMatch(/❌.*Not delivered.*deliver-partial/s);

    expect((await run({ with: { "deliver-partial": "true" } })).code).toBe(0);
    expect(look("show", "topic:renamed.txt")).toBe("half");
    expect(github.statuses.at(-1)).toMatchObject({ state: "success", description: "Partial, with 1 codon truncated" });
  });

  test("turns an open pull request into a draft before it is added", async () => {
    const base = { ...editor("cp said.txt made.txt; cat said.txt"), "said.txt": "Ready." };
    const { run, onMain, commitTo, opened } = await projectWith(base, PROPOSES);
    expect((await run({ on: onMain("push") })).outputs.whole).toBe("true");
    expect(opened()).toMatchObject([{ draft: false }]);

    commitTo("main", { "said.txt": "Not ready." });
    expect((await run({ on: onMain("push") })).code).toBe(0);
    expect(opened()).toMatchObject([{ draft: true, body: expect.stringContaining("⚠️ **Not ready.**") }]);
  });

  test("of an outsider keeps the gate shut until a writer has had that commit reviewed", async () => {
    const sidecar = { version: 1, steps: { review: { findings: "found.json" } } };
    const base = { ...rehearsedHank({ review: "echo [] > found.json" }), "h/hank.ci.json": sidecar };
    const { project, run } = await projectWith(base, { "fail-on": "error" }, { fork: true });
    const pushed = () => run({ on: project.onPullRequest("pull_request_target") });
    const command = `/hank run ${project.pullRequest.head.sha}`;

    const unreviewed = await pushed();
    expect([unreviewed.code, unreviewed.outputs.reason]).toEqual([1, "fork"]);
    expect(unreviewed.annotations("error").join()).toContain(command);

    const reviewed = await run({ on: project.onComment("maintainer", command) });
    expect([reviewed.code, (await pushed()).code], reviewed.log).toEqual([0, 0]);
    project.push({ "more.txt": "" });
    expect((await pushed()).code).toBe(1);
  });
});

describe("a nightly run", () => {
  test("that asks a question is red every night", async () => {
    const { run, onMain, github } = await projectWith(rehearsedHank({ ask: "echo Which? > QUESTION.md" }));
    for (const night of [await run({ on: onMain("schedule") }), await run({ on: onMain("schedule") })]) {
      expect([night.code, night.outputs.reason]).toEqual([1, "question"]);
      expect(night.annotations("error").join()).toContain("hank answer");
    }
    expect(github.statuses.at(-1).state).toBe("failure");
  });

  test("takes nothing from a failed night, which only a re-run of that job goes on with", async () => {
    const world = scratch({ day: "Monday" });
    const scripts = { fetch: `cp ${world}/day day.md`, report: "grep -v Monday day.md" };
    const { run, onMain, project } = await projectWith(rehearsedHank(scripts));
    await run({ on: onMain("schedule"), runId: 10 });
    writeTree(world, { day: "Tuesday" });

    expect((await run({ on: onMain("schedule"), runId: 10, attempt: 2 })).codons().fetch).toBe("reused");
    const tuesday = await run({ on: onMain("schedule"), runId: 11 });
    expect([tuesday.code, project.onBranch("workspace/day.md")]).toEqual([0, "Tuesday"]);
  });
});

describe("the last step", () => {
  async function cancelledUnheard() {
    const world = scratch();
    const hank = await projectWith(editor(`echo $$ > ${world}/pid; exec sleep 60`));
    const main = hank.start();
    await vi.waitUntil(() => existsSync(join(world, "pid")) && hank.github.posted()[0], { timeout: 60_000 });
    const settle = () => hank.run({ runId: 101, part: { name: "settle", temp: main.temp } });
    return { ...hank, main, settle, agent: () => Number(readFileSync(join(world, "pid"), "utf8")) };
  }

  test("stops a run that no signal reached, which then reports for itself", async () => {
    const { main, settle, github } = await cancelledUnheard();
    await settle();
    expect([(await main.done).outputs.status, github.statuses.at(-1).state]).toEqual(["cancelled", "error"]);
    expect(github.posted()[0].body).toMatch(/: Cancelled\n/);
  });

  test("settles the comment and the status of a run that was killed", async () => {
    const { main, settle, github, agent } = await cancelledUnheard();
    main.child.kill("SIGKILL");
    process.kill(agent());
    await settle();
    expect(github.statuses.at(-1).state).toBe("error");
    expect(github.posted().map(({ body }) => body)).toEqual([expect.stringContaining("Cancelled or killed")]);
  });
});

describe("two uses of one hank", () => {
  test("that are dispatched with different instructions open a pull request each", async () => {
    const { run, onMain, opened, look } = await projectWith(OBEDIENT, PROPOSES);
    for (const name of ["a", "b", "a"]) {
      await run(task(`echo done > ${name}`, { on: onMain("workflow_dispatch"), from: "task.yml:task" }));
    }
    expect(opened().map(({ head }) => look("diff", "--name-only", "main", head.ref))).toEqual(["a", "b"]);
  });

  test("that are dispatched with different parameters do too, and the summary names the value", async () => {
    const sidecar = { "h/hank.ci.json": { version: 1, params: { file: { default: "a" } } } };
    const base = { ...editor('echo done > "$HANK_PARAM_FILE"'), ...sidecar };
    const { run, onMain, opened, look } = await projectWith(base, PROPOSES);
    const dispatch = (params: string) =>
      run({ on: onMain("workflow_dispatch"), from: "task.yml:task", with: { params, model: "opus\nedit = sonnet" } });
    const { outputs } = await dispatch("file=\n");
    expect(JSON.parse(readFileSync(outputs["result-file"], "utf8")).codons).toMatchObject([{ model: "sonnet" }]);
    expect((await dispatch("file=b\n")).summary).toContain("`file=b`");
    expect(
      opened().map(({ head, title }) => [look("diff", "--name-only", "main", head.ref), title.endsWith("(file=b)")]),
    ).toEqual([
      ["a", false],
      ["b", true],
    ]);
  });

  test.each(["true", "false"])("that one push starts both answer, with checkpoints: %s", async (checkpoints) => {
    const { run, github } = await projectWith(OBEDIENT, { checkpoints });
    const job = (name: string) => run(task(`echo answer of ${name}`, { from: `${name}.yml:ask` }));

    const steps = await Promise.all([job("a"), job("b")]);
    if (checkpoints === "false") await job("b").then(() => job("a"));

    expect(steps.map(({ outputs }) => outputs.status)).toEqual(["completed", "completed"]);
    expect(
      github
        .posted()
        .map(({ body }) => /answer of (.)/.exec(body)[1])
        .sort(),
    ).toEqual(["a", "b"]);
    expect(new Set(github.statuses.map(({ context }) => context)).size).toBe(2);
  });
});

describe("a change is for the commit that it was made from", () => {
  test("so a push during the run gets its own, and the head is not green until then", async () => {
    let during = () => void commitTo("topic", { "code.txt": "v2" });
    const server = await startWebServer((_, response) => {
      during();
      during = () => undefined;
      response.end();
    });
    const script = `node -e 'fetch("http://127.0.0.1:${server.port}")'; cp code.txt docs.txt`;
    const { run, look, commitTo, github, project } = await projectWith(
      editor(script),
      { ...COMMITS, network: "open" },
      { change: { "code.txt": "v1" } },
    );

    const first = await run();
    expect([first.outputs.reason, look("log", "-1", "--format=%s", "topic")], first.log).toEqual([
      "superseded",
      "By a person",
    ]);
    expect(github.statuses.filter(({ state }) => state === "success")).toEqual([]);

    await run({ on: project.onPullRequest("pull_request_target") });
    expect(look("show", "topic:docs.txt")).toBe("v2");
  });

  test("and neither another run's commit nor an amended one leaves a push without its run", async () => {
    const { run, look, followBranch, project, github } = await projectWith(OBEDIENT, COMMITS);
    const on = project.onPullRequest("pull_request_target");
    await run(task("cp change.txt a", { on, from: "a.yml:job" }));
    followBranch();
    await run(task("cp change.txt b", { on, from: "b.yml:job" }));
    expect(look("diff", "--name-only", "main", "topic").split("\n")).toEqual(["a", "b", "change.txt"]);

    const work = scratch();
    git(work, "clone", "--quiet", "--branch", "topic", project.origin.dir, ".");
    writeTree(work, { "change.txt": "amended" });
    git(work, "commit", "--quiet", "--all", "--amend", "--no-edit");
    git(work, "push", "--quiet", "--force");
    followBranch();
    await run(task("cp change.txt b", { on: project.onPullRequest("pull_request_target"), from: "b.yml:job" }));
    expect([look("show", "topic:b"), github.statuses.at(-1).state]).toEqual(["amended", "success"]);
  });

  test("so an older run on a branch never takes a newer one's pull request back", async () => {
    const base = { ...editor("cp code.txt docs.txt"), "code.txt": "v1" };
    const { run, onMain, commitTo, opened, look } = await projectWith(base, PROPOSES);
    const older = onMain("push");
    commitTo("main", { "code.txt": "v2" });
    await run({ on: onMain("push"), runId: 20 });

    for (const runId of [10, 30]) expect((await run({ on: older, runId })).outputs.reason).toBe("superseded");
    expect(look("show", `${opened()[0].head.ref}:docs.txt`)).toBe("v2");
  });

  test("and is merged into a checkout that has edits nearby, or else the step fails", async () => {
    const lines = (...edits: [string, string][]) =>
      edits.reduce((text, edit) => text.replace(...edit), "1\n2\n3\n4\n5\n6\n7\n");
    const base = { ...editor("sed s/5/five/ list.txt > new; mv new list.txt"), "list.txt": lines() };
    const { run, project } = await projectWith(base, { workspace: "repo" });
    const withBaseEdit = async (edit: [string, string]) => {
      const checkout = project.checkOut(project.onPullRequest().commit);
      writeTree(checkout, { "list.txt": lines(edit) });
      git(checkout, "commit", "--quiet", "--all", "--message", "The base has moved");
      return [(await run({ checkout })).code, readFileSync(join(checkout, "list.txt"), "utf8")];
    };

    expect(await withBaseEdit(["2", "two"])).toEqual([0, lines(["2", "two"], ["5", "five"])]);
    expect(await withBaseEdit(["5", "V"])).toEqual([1, lines(["5", "V"])]);
  });
});
