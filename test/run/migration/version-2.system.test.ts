import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { idOf, local, matrix, pullRequest, review, running, workItem } from "../../fixtures/version-2/scenes.js";
import { hank } from "../../support/cli.js";
import { git, readTree, repoRoot, scratch } from "../../support/files.js";
import { type Script, startModelServer, steps } from "../../support/model-server.js";
import { startProject } from "../../support/project.js";
import { scriptedReviewer } from "../../support/scripted-reviewer.mjs";
import { runStep } from "../../support/step.js";
import { lacks, tools } from "../../support/tools.js";

const FIXTURES = join(repoRoot, "test/fixtures/version-2");

async function modelFor(script: Script, nameOf = idOf) {
  const model = await startModelServer(script);
  const { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL } = model.env;
  return {
    env: { ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL, HANK_CLAUDE_PATH: tools.claude },
    /** The steps that reached the model since the last time this was asked. */
    paid: () => [...new Set(model.requests.splice(0).flatMap((one) => (one.isCompaction ? [] : nameOf(one))))],
  };
}

const projectOf = (name: string) => startProject({ stored: join(FIXTURES, name) });

describe.skipIf(lacks("claude"))("what version 2 stored", () => {
  test.each([
    ["branch", ["--remote", "origin.git", "--branch", "v2"]],
    ["execution directory", []],
  ])("a %s goes on after its approval, and its recorded answers can be read", async (_, remote) => {
    const cwd = scratch();
    cpSync(join(FIXTURES, "../version-1/approval/project"), cwd, { recursive: true });
    if (remote.length > 0) git(cwd, "clone", "--bare", join(FIXTURES, "approval/branch.bundle"), "origin.git");
    else execFileSync("tar", ["-xzf", join(FIXTURES, "approval/execution.tar.gz")], { cwd });
    const { env, paid } = await modelFor(steps({ bash: readFileSync(join(cwd, "h/rehearsal/publish.sh"), "utf8") }));
    const options = { cwd, env };

    expect(await hank(["approve", "-e", "run", ...remote], options)).toMatchObject({ code: 0 });
    const { json, stderr } = await hank(["run", "h", "--data", "data", "--json", "-e", "run", ...remote], options);

    expect(
      json.codons.map(({ status }) => status),
      stderr,
    ).toEqual([...Array(5).fill("reused"), "completed"]);
    expect([paid(), json.warnings.filter((text) => !text.includes("isolation"))]).toEqual([["publish"], []]);
    expect(readTree(join(cwd, "run/output"))["final.md"]).toBe("scope\nAY\nBEE\nSEA\nAY\nBEE\nSEA\nay\nbee\nsea\n");
    expect(readFileSync(join(cwd, "run/answers.jsonl"), "utf8").match(/"sealed"/g)).toHaveLength(12);
  });

  test("a pull request that waits goes on waiting, takes its approval and keeps its one comment", async () => {
    const [project, { env, paid }] = [await projectOf("pull-request"), await modelFor(running(pullRequest.scripts))];
    const run = (on?) => runStep(project, { on, with: { hank: "h" }, env });

    const again = await run();
    expect([again.outputs.reason, paid()], again.log).toEqual(["approval", []]);
    const approved = await run(project.onComment("maintainer", "/hank approve"));

    expect([approved.outputs.status, paid()], approved.log).toEqual(["completed", ["build"]]);
    expect(approved.artifact["output/built.md"]).toBe("# Demo\nchanged\n7\n");
    expect([project.github.posted().length, project.github.posted("waiting").length]).toEqual([1, 1]);
    expect(JSON.parse(project.onBranch("state.json")).totalCostUsd).toBeCloseTo(0.009);
  });

  test("a pull request that waits is not given its old design once a file that it read has changed", async () => {
    const [project, { env, paid }] = [await projectOf("pull-request"), await modelFor(running(pullRequest.scripts))];
    project.push({ "README.md": "# Another\n" });

    const step = await runStep(project, { with: { hank: "h" }, env });

    // The agent is not shown what its command wrote, so its recorded answers serve.
    expect([step.outputs.reason, paid()], step.log).toEqual(["approval", []]);
    expect(project.onBranch("workspace/design.md")).toBe("# Another\nchanged");
  });

  test("a work item goes on with its third task, under the approval that it has", async () => {
    const [project, { env, paid }] = [await projectOf("work-item"), await modelFor(workItem.script, workItem.stepOf)];

    const on = project.onComment("maintainer", "/hank retry");
    const step = await runStep(project, { on, with: workItem.inputs, env });

    expect([step.outputs.status, paid()], step.log).toEqual(["completed", ["3", "4", ".hank/notes/review.md"]]);
    expect(git(project.origin.dir, "show", "--format=", "--name-only", "topic").split("\n")).toEqual([
      "WORK_ITEM.md",
      ...[1, 2, 3, 4].map((task) => `src/file${task}.js`),
    ]);
  });

  test("a split matrix needs only its second shard and the join", async () => {
    const [project, { env, paid }] = [await projectOf("matrix"), await modelFor(running(matrix.scripts))];
    const job = (inputs) => runStep(project, { runId: 101, with: { hank: "h", ...inputs }, env });

    const first = await job({ shard: "1" });
    expect([first.outputs.status, paid()], first.log).toEqual(["completed", []]);
    const second = await job({ shard: "2" });
    expect([second.outputs.status, paid()], second.log).toEqual(["completed", ["item"]]);
    const joined = await job({ mode: "join" });

    expect([joined.artifact["output/all.md"], paid()], joined.log).toEqual(["scope\nAY\nBEE\nDEE\nSEA\n", ["reduce"]]);
  });

  test("a finished review keeps its open thread and its dismissal, for nothing", async () => {
    const [project, { env, paid }] = [await projectOf("review"), await modelFor(scriptedReviewer(), () => "a call")];
    const { github } = project;

    const step = await runStep(project, { with: review.inputs, env });

    expect([step.outputs.findings, paid()], step.log).toEqual(['{"error":1,"warning":0,"notice":0}', []]);
    expect(github.threads.map(({ resolvedBy }) => resolvedBy)).toEqual([undefined, "maintainer"]);
    expect([github.reviews.length, github.posted().length]).toEqual([1, 1]);
  });

  test("a review that was killed after its batches is done again whole, in the same comment", async () => {
    const [project, { env }] = [await projectOf("review"), await modelFor(scriptedReviewer())];
    const [{ github, origin }, [ref]] = [project, project.checkpointRefs()];
    git(origin.dir, "update-ref", ref, `${ref}^{/archive:review#0}`);
    github.threads.length = 0;

    const step = await runStep(project, { with: review.inputs, env });

    expect([step.code, step.outputs.whole, github.statuses.at(-1).description], step.log).toEqual([
      0,
      "true",
      "2 errors",
    ]);
    expect([github.threads.length, github.posted().length, project.checkpointRefs()]).toEqual([2, 1, [ref]]);
  });

  test("a failed execution keeps its approval, a person's edit and its unsaved files, and can be rolled back", async () => {
    const cwd = scratch(local.files);
    execFileSync("tar", ["-xzf", join(FIXTURES, "local/execution.tar.gz")], { cwd });
    const { env, paid } = await modelFor(running(local.scripts));
    const command = (...args: string[]) => hank([...args, "-e", "run"], { cwd, env });
    const run = () => command("run", "h", "--data", "data");

    const resumed = await run();
    expect([resumed.code, paid()], resumed.stderr).toEqual([0, ["build"]]);
    expect(readTree(join(cwd, "run/output"))).toEqual({ "built.md": "corrected\nnoted\nbuilt\ntool\n" });

    await command("rollback", "notes");
    expect([(await run()).code, paid()]).toEqual([3, ["design"]]);
  });
});
