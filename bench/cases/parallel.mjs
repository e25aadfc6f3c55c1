// How much of its waiting a parallel loop overlaps.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { against, race } from "../timing.mjs";

export default async function measure() {
  const cwd = mkdtempSync(join(tmpdir(), "hank-bench-"));
  const work = {
    id: "work",
    name: "Work",
    model: "haiku",
    continuationMode: "fresh",
    promptText: "Work.",
    checkpointedFiles: ["summary.md"],
    archiveOnSuccess: ["summary.md"],
  };
  const map = {
    type: "loop",
    id: "map",
    name: "Map",
    terminateOn: { type: "iterationLimit", limit: 32 },
    codons: [work],
  };
  writeFileSync(join(cwd, "hank.json"), JSON.stringify({ hank: [map] }));
  writeFileSync(join(cwd, "hank.ci.json"), JSON.stringify({ version: 1, steps: { map: { parallel: true } } }));
  mkdirSync(join(cwd, "rehearsal"));
  writeFileSync(join(cwd, "rehearsal/work.sh"), 'sleep 1; echo "$HANK_ITERATION" > summary.md');

  const withJobs = (jobs) => (round) => {
    const args = [resolve("dist/cli.js"), "run", ".", "--rehearse", "--jobs", jobs, "--key", `${jobs}-${round}`];
    execFileSync(process.execPath, args, { cwd, stdio: "ignore" });
  };
  try {
    const { eight, one } = await race(3, { eight: withJobs("8"), one: withJobs("1") });
    const what = "32 one-second iterations, speed at --jobs 8 against --jobs 1";
    return [{ what, measured: one / eight, atLeast: 6, detail: against(eight, one) }];
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
