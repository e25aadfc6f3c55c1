// Recorded answers in whole runs, with the real Claude Code program.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { git, writeTree } from "../../support/files.js";
import { codon, loop } from "../../support/hanks.js";
import type { Script } from "../../support/model-server.js";
import { lacks } from "../../support/tools.js";
import { costing, statuses } from "../../support/workbench.js";
import { bench, reader } from "./runs.js";

describe.skipIf(lacks("claude"))("recorded answers", () => {
  test("on a new machine, a chain is paid for only from the first file that reads otherwise", async () => {
    const steps = [
      codon("survey"),
      codon("report", { continuationMode: "continue-previous", checkpointedFiles: ["*.md"] }),
    ];
    const project = await bench(steps, reader);
    const first = await project.elsewhere();
    expect(first.json).toMatchObject({ costUsd: 0.06, codons: [{ paidCalls: 3 }, { paidCalls: 3 }] });
    const files = project.read("report.md");

    project.push({ "unseen.txt": "new" });
    const plan = await project.hank("plan", "hank", "--data", "data", ...project.remote);
    expect(plan.stdout).toMatch(/run +survey +haiku, with recorded answers/);
    const unseen = await project.elsewhere();
    expect(unseen.json).toMatchObject({ costUsd: 0, totalCostUsd: 0.06, savedUsd: 0.06 });
    expect([unseen.paid, project.read("report.md")]).toEqual([0, files]);

    project.push({ "report.txt": "changed" });
    const seen = await project.elsewhere();
    expect(seen.json.codons).toMatchObject([
      { costUsd: 0, paidCalls: 0, replayedCalls: 3 },
      {
        costUsd: 0.02,
        paidCalls: 2,
        replayedCalls: 1,
        paidFrom: "from call 2, after `Read report.txt` gave something else",
      },
    ]);
    expect(seen.stderr).toContain("Replayed 4 of 6 model calls, which saved $0.04.");

    const reused = await project.elsewhere();
    expect([statuses(reused), reused.json.savedUsd]).toEqual([["survey reused", "report reused"], 0.06]);
    const everything = execFileSync("git", ["cat-file", "--batch-all-objects", "--batch"], { cwd: project.origin });
    expect(String(everything)).toContain("hank-answers");
    expect(String(everything)).not.toContain("I will read");
  });

  test("five iterations with one prompt are five samples, and each is replayed as itself", async () => {
    const steps = [loop("all", 5, [codon("draw")])];
    const project = await bench(steps, () => randomUUID(), { sidecar: { all: { parallel: true } } });
    const samples = () => new Map(project.events("codon.completed").map((end) => [end.codonId, end.finalMessage]));
    expect((await project.here()).paid).toBe(5);
    const drawn = samples();
    expect(new Set(drawn.values()).size).toBe(5);

    project.push({ "unseen.txt": "new" });
    expect([(await project.here()).paid, samples()]).toEqual([0, drawn]);
    expect(project.events("codon.completed")).toHaveLength(10);
  });

  test("a rollback voids the answers after its target, and a new start or a restart all of them", async () => {
    const project = await bench([codon("a"), codon("b")], () => "Done.");
    await project.here();
    await project.hank("rollback", "a");
    project.push({ "unseen.txt": "1" });
    expect((await project.here()).json.codons).toMatchObject([
      { replayedCalls: 1 },
      { paidCalls: 1, replayedCalls: 0 },
    ]);
    expect((await project.here("--start-new")).paid).toBe(2);
    await project.hank("restart");
    expect((await project.here()).paid).toBe(2);
  });

  test("a task that failed its check gets new answers, and the tasks before it keep theirs", async () => {
    let word = "wrong";
    const script: Script = ({ isCompaction, prompt, step }) => {
      if (isCompaction) return "A summary.";
      return step === 0 ? { bash: `echo ${prompt.includes("task 2") ? word : "right"} > answer` } : "Done.";
    };
    const steps = [codon("build", { rigSetup: [{ type: "copy", copy: { from: "tasks.md", to: "tasks.md" } }] })];
    const tasks = { file: "tasks.md", verify: "grep -q right answer", maxAttempts: 1 };
    const project = await bench(steps, script, {
      sidecar: { build: { tasks } },
      files: { "hank/tasks.md": "- [ ] 1 One\n- [ ] 2 Two\n" },
    });
    expect((await project.here()).code).toBe(1);

    word = "right";
    project.push({ "unseen.txt": "new" });
    const { code, json } = await project.here();
    expect([code, json.codons[0].replayedCalls, json.codons[0].paidCalls]).toEqual([0, 3, 2]);
  });

  test.each([
    { why: '"reuse": false', sidecar: { reuse: false }, reply: "Done." },
    { why: "a missing handoff", sidecar: { handoff: "never.md" }, reply: "Done." },
    {
      why: "a spent budget",
      fields: { budget: { maxDollars: 0.01, onExceeded: "complete" } },
      reply: { bash: "true", usage: costing(0.02) },
    },
    {
      why: "a failed check",
      fields: { outputFiles: [{ copy: ["*"], beforeCopy: [{ type: "command", command: { run: "false" } }] }] },
      reply: "Done.",
    },
  ])("after $why, the same call is paid for again", async ({ sidecar = {}, fields, reply }) => {
    const project = await bench([codon("a", fields)], () => reply, { sidecar: { a: sidecar } });
    const { paid } = await project.here();
    project.push({ "unseen.txt": "new" });
    expect([paid, (await project.here()).paid]).toEqual([1, 1]);
  });

  test("a provider's fault keeps the answers before it, and they count toward budgets but not toward ceilings", async () => {
    const steps = [codon("a", { budget: { maxDollars: 0.45, onExceeded: "complete" } })];
    const call = { bash: "true", usage: costing(0.1) };
    const project = await bench(steps, ({ step }) => (step < 4 ? call : { error: { status: 500 } }));
    expect((await project.here()).json).toMatchObject({ status: "failed", costUsd: 0.4 });

    project.model.script = () => call;
    const { json } = await project.here("--max-cost", "0.15");
    expect(json).toMatchObject({ status: "completed", costUsd: 0.1, totalCostUsd: 0.5 });
    expect(json.codons).toMatchObject([{ status: "truncated", replayedCalls: 4, paidCalls: 1 }]);
  });

  test("a kill loses no answer and forgets no spend", async () => {
    const project = await bench([codon("a")], reader);
    const { child, done } = project.start();
    project.model.script = (request) =>
      (request.step === 2 ? { stall: child.kill("SIGKILL") && "headers" } : reader(request)) as never;
    await done;

    project.model.script = reader;
    const { json } = await project.here();
    expect(json).toMatchObject({ costUsd: 0.01, totalCostUsd: 0.03 });
    expect(json.codons).toMatchObject([{ replayedCalls: 2, paidFrom: "from call 3, where the record ends" }]);
    expect(readdirSync(project.layout.answersDir)).toEqual([]);
  });

  test("where the provider will not go on from replayed answers, a codon or its chain starts over with clean files", async () => {
    const script: Script = (request) =>
      request.step === 0
        ? { bash: "echo $HANK_CODON_ID >> rows; cat read_only_data_source/$HANK_CODON_ID.txt" }
        : "Done.";
    const project = await bench([codon("a"), codon("b", { continuationMode: "continue-previous" })], script);
    await project.here();
    project.push({ "b.txt": "changed" });
    project.model.script = (request) =>
      request.text.includes(`call_${project.model.port}_0_`)
        ? { error: { status: 400, message: "Bound elsewhere" } }
        : script(request);
    const { json } = await project.here();
    expect(json).toMatchObject({
      status: "completed",
      warnings: expect.arrayContaining([expect.stringContaining('replayed answers of "a", so the run goes back')]),
    });
    expect(project.read("rows")).toBe("a\nb\n");
  });

  test("answers to a conversation with a secret stay on this machine", async () => {
    const script: Script = ({ step }) => ["true", "echo $DEPLOY_TOKEN"].map((bash) => ({ bash }))[step] ?? "Done.";
    const project = await bench([codon("a")], script, { env: { DEPLOY_TOKEN: "made-up-token-8f3a61c2" } });
    const flags = ["--pass-env", "DEPLOY_TOKEN"];
    const { json } = await project.here(...flags, ...project.remote);
    expect(json.warnings).toContainEqual(expect.stringContaining('shown a secret in "a"'));
    expect(readFileSync(project.layout.recordFile, "utf8").match(/sealed/g)).toHaveLength(2);
    project.push({ "unseen.txt": "1" });
    expect((await project.here(...flags, ...project.remote)).paid).toBe(0);
    project.push({ "unseen.txt": "2" });
    expect((await project.elsewhere(...flags)).paid).toBe(1);
  });

  test("a damaged record on the branch is a miss, with a warning", async () => {
    const project = await bench([codon("a")], () => "Done.");
    await project.elsewhere();
    const holder = git(project.origin, "log", "--format=%H", "--grep=Hank-Recordings", "hank/x");
    const blob = git(project.origin, "rev-parse", `${holder}:answers.jsonl`);
    writeTree(project.cwd, {
      "rewrite.sh": `[ -e answers.jsonl ] && echo '{"format":"hank-answers","version":9}' > answers.jsonl; true`,
    });
    const clone = join(project.cwd, "clone");
    git(project.cwd, "clone", "--quiet", "--branch", "hank/x", project.origin, clone);
    execFileSync("git", ["filter-branch", "--tree-filter", "sh ../../../rewrite.sh"], {
      cwd: clone,
      env: { ...process.env, FILTER_BRANCH_SQUELCH_WARNING: "1" },
      stdio: "pipe",
    });
    git(clone, "push", "--quiet", "--force");
    rmSync(clone, { recursive: true });
    expect(git(project.origin, "rev-parse", "hank/x:answers.jsonl")).not.toBe(blob);

    project.push({ "unseen.txt": "new" });
    const { json, paid } = await project.elsewhere();
    expect([json.status, paid]).toEqual(["completed", 1]);
    expect(json.warnings).toContainEqual(expect.stringContaining("has version 9, and this release reads 1"));
  });
});
