// Kills the runner at seeded points and resumes it. `npm test` runs a slice, and `npm run crash-test` all of them.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bundle, isFull } from "../support/cli.js";
import { readTree, repoRoot, scratch } from "../support/files.js";
import { startGitServer } from "../support/git-server.js";
import { CRASH_HANK, UNITS } from "./hank.js";

const POINTS = isFull ? 500 : 8;
const SEED = 5;
const KINDS = ["checkpoint", "archive", "push", "process", "output", "other"];
const KILLER = join(repoRoot, "test/crash/killer.cjs");

type Server = Awaited<ReturnType<typeof startGitServer>>;

/** One execution, with a branch of its own, that can be run on any number of machines. */
function trial(server: Server, name: string) {
  const cwd = scratch({ ...CRASH_HANK, "log/calls": "" });
  const callsFile = join(cwd, "log/calls");
  const subjects = (gitDir: string, ref: string) =>
    spawnSync("git", ["--git-dir", gitDir, "log", "--first-parent", "--format=%s", ref], { encoding: "utf8" }).stdout;
  return {
    cwd,
    async run(machine: string, env: Record<string, string> = {}) {
      const flags = ["--rehearse", "--data", "data", "--pass-env", "CALLS", "--writable", "log"];
      const args = ["run", "h", "-e", machine, "--remote", server.url, "--branch", name, ...flags];
      const child = spawn(process.execPath, ["--require", KILLER, bundle, ...args], {
        cwd,
        env: { PATH: process.env.PATH, HOME: process.env.HOME, CALLS: callsFile, ...env },
        detached: true,
      });
      const [[code, signal], ...output] = await Promise.all([
        once(child, "close"),
        text(child.stdout),
        text(child.stderr),
      ]);
      return { code, signal, output: output.join("") };
    },
    calls: () => readFileSync(callsFile, "utf8").split("\n").filter(Boolean),
    onBranch: () => subjects(server.dir, `refs/heads/${name}`),
    onMachine: (machine: string) => subjects(join(cwd, machine, ".hankweave/checkpoints.git"), "HEAD"),
    files: (machine: string) => ["agentRoot", "rigArchive", "output"].map((dir) => readTree(join(cwd, machine, dir))),
  };
}

test(`${POINTS} kills lose nothing and repeat nothing`, { timeout: 60_000 + POINTS * 20_000 }, async () => {
  const server = await startGitServer();
  const undisturbed = trial(server, "undisturbed");
  const report = join(undisturbed.cwd, "counts.json");
  expect(await undisturbed.run("first", { KILL_REPORT: report })).toMatchObject({ code: 0 });
  expect(undisturbed.calls().sort()).toEqual(UNITS.flatMap(({ calls }) => calls).sort());
  expect(UNITS.filter(({ endsWith }) => !endsWith.test(undisturbed.onBranch()))).toEqual([]);
  const expected = undisturbed.files("first");
  const counts = JSON.parse(readFileSync(report, "utf8"));

  const shapes = fc.record({ at: fc.nat(1e6), delayMs: fc.nat(40), wholeGroup: fc.boolean(), again: fc.nat(400) });
  const points = fc.sample(fc.noBias(shapes), { seed: SEED, numRuns: POINTS }).map(({ at, ...shape }, index) => {
    const kind = KINDS[Math.floor(index / 2) % KINDS.length];
    return { index, kind, nth: 1 + (at % counts[kind]), isSameMachine: index % 2 === 0, ...shape };
  });

  const lost: object[] = [];
  const repeated: object[] = [];
  const killedIn: Record<string, number> = {};
  let killedTwice = 0;

  async function crashAndResume(point: (typeof points)[number]) {
    const execution = trial(server, `point-${point.index}`);
    const { signal } = await execution.run("first", { KILL_AT: JSON.stringify(point) });
    // Pushes are coalesced, so their number varies a little. A point that this run never reached moves forward.
    if (signal !== "SIGKILL") {
      expect(point.nth).toBeGreaterThan(1);
      return crashAndResume({ ...point, index: point.index + POINTS, nth: Math.floor(point.nth * 0.8) });
    }
    killedIn[point.kind] = (killedIn[point.kind] ?? 0) + 1;

    const machine = point.isSameMachine ? "first" : "second";
    const durable = execution.onBranch() + (point.isSameMachine ? execution.onMachine(machine) : "");
    const before = execution.calls();
    // The next agent starts only when the one before is on the branch.
    const latest = UNITS.findLastIndex(({ calls }) => calls.some((call) => before.includes(call)));
    const due = UNITS.slice(0, Math.max(0, latest)).filter(
      ({ inParallel }) => !inParallel || !UNITS[latest].inParallel,
    );
    const unpushed = due.filter(({ endsWith }) => !endsWith.test(execution.onBranch()));
    if (unpushed.length > 0) lost.push({ point, unpushed });

    // One resume in four is killed too, while it rebuilds the workspace.
    if (point.again < 100) {
      const early = JSON.stringify({ kind: "other", nth: 1 + point.again, delayMs: 0 });
      if ((await execution.run(machine, { KILL_AT: early })).signal === "SIGKILL") killedTwice++;
    }
    const { code, output } = await execution.run(machine);
    const files = code === 0 ? execution.files(machine) : undefined;
    if (!isDeepStrictEqual(files, expected)) lost.push({ point, output, files });

    const after = execution.calls().slice(before.length);
    const again = UNITS.filter(
      ({ calls, endsWith }) => endsWith.test(durable) && calls.some((call) => after.includes(call)),
    );
    if (again.length > 0) repeated.push({ point, again, output });
    rmSync(execution.cwd, { recursive: true, force: true });
  }

  const queue = points.values();
  const workers = Array.from({ length: availableParallelism() + 1 }, async () => {
    for (const point of queue) await crashAndResume(point);
  });
  await Promise.all(workers);

  const places = KINDS.map((kind) => `${killedIn[kind]} ${kind}`).join(", ");
  console.log(
    `${POINTS} kills (${places}), ${killedTwice} more in a resume: ${lost.length} lost, ${repeated.length} repeated`,
  );
  expect({ lost, repeated }).toEqual({ lost: [], repeated: [] });
});
