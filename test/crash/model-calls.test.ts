// Kills a live run at seeded points, resumes it in the same directory, and counts the model calls that are paid twice.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bundle, isFull } from "../support/cli.js";
import { readTree, repoRoot } from "../support/files.js";
import { codon } from "../support/hanks.js";
import type { ModelRequest } from "../support/model-server.js";
import { lacks, tools } from "../support/tools.js";
import { costing, live } from "../support/workbench.js";

const POINTS = isFull ? 60 : 2;
const KINDS = ["answer", "checkpoint"];
const CALLS = 4;
const STEPS = [codon("draft"), codon("polish", { continuationMode: "continue-previous", checkpointedFiles: ["*.md"] })];

/** It appends, so a tool that runs twice on the same files changes the result. */
const agent = ({ prompt, step }: ModelRequest) => ({
  ...(step < CALLS - 1 ? { bash: `echo "${prompt} ${step}" >> log.md` } : { text: "Done." }),
  usage: costing(0.01),
});

async function killed(env: Record<string, string>) {
  const project = await live(STEPS, agent);
  const args = ["run", "hank", "--data", "data", "--execution", "run"];
  const child = spawn(process.execPath, ["--require", join(repoRoot, "test/crash/killer.cjs"), bundle, ...args], {
    cwd: project.cwd,
    env: {
      PATH: process.env.PATH,
      HOME: process.env.HOME,
      HANK_CLAUDE_PATH: tools.claude,
      ...project.model.env,
      ...env,
    },
    stdio: "ignore",
    detached: true,
  });
  await once(child, "close");
  return project;
}

test.skipIf(lacks("claude"))(
  `${POINTS} kills repeat no answered model call`,
  { timeout: 60_000 + POINTS * 30_000 },
  async () => {
    const undisturbed = await killed({ KILL_REPORT: "counts.json" });
    const counts = JSON.parse(readFileSync(join(undisturbed.cwd, "counts.json"), "utf8"));
    const faults: object[] = [];
    let [repeated, underWay] = [0, 0];

    for (const [index, at] of fc.sample(fc.noBias(fc.nat(1e6)), { seed: 12, numRuns: POINTS }).entries()) {
      const kind = KINDS[index % KINDS.length];
      const point = { kind, nth: 1 + (at % counts[kind]), wholeGroup: true };
      const project = await killed({ KILL_AT: JSON.stringify(point) });
      const { json } = await project.run();

      // The one answer that was being written had not reached the agent, so it may be asked for again.
      const twice = project.model.requests.length - STEPS.length * CALLS;
      const excused = Math.min(twice, kind === "answer" ? 1 : 0);
      repeated += twice - excused;
      underWay += excused;
      const isWhole = project.read("log.md") === readTree(undisturbed.layout.agentRoot)["log.md"];
      if (twice > excused || !isWhole || json.totalCostUsd !== 0.08) faults.push({ point, twice, isWhole, json });
    }
    console.log(`${POINTS} kills of a live run: ${repeated} model calls repeated, and ${underWay} that were under way`);
    expect(faults).toEqual([]);
  },
);
