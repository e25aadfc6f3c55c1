// What recorded answers do with time, on a clock that the test hands in.
import { PassThrough, Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { parseRunFlags } from "../../../src/entry/cli/run-flags.js";
import { readRequest } from "../../../src/entry/cli/run-request.js";
import { type Clock, systemClock } from "../../../src/run/engine/clock.js";
import { openExecution } from "../../../src/run/open-execution.js";
import { git, repoRoot } from "../../support/files.js";
import { codon } from "../../support/hanks.js";
import { lacks, tools } from "../../support/tools.js";
import { bench, reader } from "./runs.js";

async function runOn(clock: Clock, { cwd, model, remote }: Awaited<ReturnType<typeof bench>>) {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, HANK_CLAUDE_PATH: tools.claude, ...model.env };
  const streams = { stdin: Readable.from([]), stdout: new PassThrough(), stderr: new PassThrough() };
  const flags = parseRunFlags("run", ["hank", "--data", "data", "--execution", "run", ...remote]);
  const { valid } = await readRequest(flags, { cwd, env, bundleDir: `${repoRoot}/dist`, ...streams }, true);
  if (!valid) throw new Error("the hank is not valid");
  const execution = await openExecution({ ...valid.execution, clock });
  await execution.run({ ...valid.options, signal: new AbortController().signal }).finally(execution.close);
}

describe.skipIf(lacks("claude"))("recorded answers", () => {
  test("reach the branch with their cost while the codon is still running", async () => {
    const project = await bench([codon("survey")], reader);
    const spentOnBranch = () => JSON.parse(git(project.origin, "show", "hank/x:state.json")).totalCostUsd;
    let subject = "";
    project.model.script = async (request) => {
      if (request.step === 2) {
        while (spentOnBranch() < 0.02) await sleep(50);
        subject = git(project.origin, "log", "-1", "--format=%s", "hank/x");
      }
      return reader(request);
    };
    await runOn({ now: Date.now, after: (ms, action) => systemClock.after(ms <= 30_000 ? 100 : ms, action) }, project);
    expect(subject).toMatch(/^answers:/);

    project.push({ "unseen.txt": "new" });
    expect((await project.elsewhere()).json.codons).toMatchObject([{ paidCalls: 0, replayedCalls: 3 }]);
  });

  test("count toward a time budget by what they took when they were recorded", async () => {
    const steps = [codon("survey", { budget: { maxTimeSeconds: 1, onExceeded: "complete" } })];
    const project = await bench(steps, (request) => sleep(request.step === 0 ? 1100 : 0).then(() => reader(request)));
    const standingStill = { now: () => 1e12, after: () => () => undefined };
    await runOn(standingStill, project);
    project.push({ "unseen.txt": "new" });
    await runOn(standingStill, project);
    expect(project.events("codon.completed")).toMatchObject([
      { status: "completed" },
      { status: "truncated", budgetExceeded: { currency: "duration" } },
    ]);
  });
});
