// Random hanks go through random histories. After each run that completes, the files equal a fresh run's unless a
// warning says otherwise, and no step has run twice on the same inputs. `npm run oracle` tries many more.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { isFull, usesBundle } from "../../support/cli.js";
import { REMOTE, rehearsals } from "../../support/execution.js";
import { git } from "../../support/files.js";
import { filesOf, hanks, idsOf, isParallel, LISTING, writesUncopied, writesUnsaved } from "./hanks.js";

const HISTORIES = isFull ? 40 : 3;
const which = fc.nat(11);
const action = fc.oneof(
  fc.record({ do: fc.constant("prompt"), which, version: fc.nat(1) }),
  fc.record({ do: fc.constant("data"), file: fc.constantFrom("input.txt", "items/0", "items/2"), version: fc.nat(1) }),
  fc.record({ do: fc.constantFrom("fail", "kill"), which }),
  fc.record({ do: fc.constant("rollback"), which, isRemote: fc.boolean() }),
  fc.record({ do: fc.constant("move"), machine: fc.constantFrom("one", "two", "three") }),
);
const history = fc.array(fc.array(action, { minLength: 1, maxLength: 2 }), { minLength: 5, maxLength: 5 });
const cases = fc.sample(fc.noBias(fc.record({ hank: hanks, history })), { seed: 11, numRuns: HISTORIES });

test.each(cases.map((one, index) => ({ ...one, index })))("history $index", async ({ hank, history }) => {
  const ids = idsOf(hank);
  const prompts: Record<string, number> = {};
  const items = { "data/items/1": "one", "data/items/2": "two" };
  const project = rehearsals({ ...filesOf(hank, prompts), ...items, ".gitignore": "log\norigin.git\ndeps\n" });
  const { cwd } = project;
  const flags = ["--isolation", "off", ...(hank.isRepo ? ["--workspace", "repo"] : [])];
  const at = (name: string) => `.hank/${name}`;
  if (hank.isRepo) git(cwd, "init", "--quiet");
  let machine = "one";
  /** What stands for the key of each step that has finished, and the machine that it ran on. */
  const finished = new Map<string, string>();

  /** A completed run applies its change to the checkout, and that is taken out again. */
  async function run(dir: string, ...more: string[]) {
    if (hank.isRepo) git(cwd, "add", "--all", "--", ".", ":!.hank");
    const result = await project.run(at(dir), ...flags, ...more);
    const patch = hank.isRepo ? git(cwd, "ls-files", "--others", "--exclude-standard", "--exclude=.hank") : "";
    if (hank.isRepo) git(cwd, "clean", "-fdq", "--exclude=.hank");
    return { ...result, patch };
  }
  function filesIn(dir: string, isWhole: boolean) {
    const env = { PATH: process.env.PATH, HOME: join(cwd, at(dir), ".hankweave/home") };
    const listed = execFileSync("sh", ["-c", LISTING], { cwd: join(cwd, at(dir), "agentRoot"), env, encoding: "utf8" });
    const lines = listed
      .split("\n")
      .filter((line) => isWhole || (/\/saved\/|rigArchive/.test(line) && !/README/.test(line)));
    return { lines, output: project.files(at(dir)).output };
  }

  function expectNoRepeats(calls: string[]): void {
    for (const call of calls) {
      const shape = hank.shapes[ids.indexOf(call[0])];
      // A step may have to run again for files that no checkpoint holds.
      const isElsewhere = finished.get(call) !== machine;
      const lacksFiles =
        writesUncopied(shape) || (isElsewhere && writesUnsaved(shape) && (hank.namesUnsaved || isParallel(shape)));
      if (!lacksFiles) expect(finished.has(call), `"${call}" ran again`).toBe(false);
      finished.set(call, machine);
    }
  }

  /** In this process a kill is a cancellation whose commits are then taken off both branches. */
  async function kill(): Promise<void> {
    if (hank.isRepo) git(cwd, "add", "--all", "--", ".", ":!.hank");
    const started = usesBundle ? project.start("run", at(machine), [...flags, ...REMOTE]) : undefined;
    let isOver = false;
    const done = (started?.done ?? project.run(at(machine), ...flags, ...REMOTE)).finally(() => {
      isOver = true;
    });
    await vi.waitUntil(() => isOver || existsSync(join(cwd, "log/calls.hanging")), { timeout: 60_000, interval: 10 });
    const refs = [
      "origin.git/refs/heads/hank/test",
      `${at(machine)}/.hankweave/checkpoints.git/refs/heads/checkpoints`,
    ];
    const tips = refs.map((ref) => readFileSync(join(cwd, ref)));
    if (!isOver) started ? started.child.kill("SIGKILL") : process.emit("SIGHUP", "SIGHUP");
    await done;
    // Scripts outlive a killed runner by a moment, in which one could still log itself as finished.
    const holders = ["-c", 'grep -lsF "$0" /proc/[0-9]*/environ', `CALLS=${join(cwd, "log/calls")}`];
    if (started) await vi.waitUntil(() => spawnSync("sh", holders).stdout.length === 0, { timeout: 60_000 });
    if (!started) for (const [index, ref] of refs.entries()) writeFileSync(join(cwd, ref), tips[index]);
    if (hank.isRepo) git(cwd, "clean", "-fdq", "--exclude=.hank");
  }

  const fresh = new Map<string, { whole: object; saved: object; patch: string }>();
  const data: Record<string, number> = {};
  for (const actions of [[], ...history]) {
    for (const step of actions) {
      const index = (step.which ?? 0) % ids.length;
      if (step.do === "move") machine = step.machine;
      if (step.do === "prompt") project.edit(filesOf(hank, Object.assign(prompts, { [ids[index]]: step.version })));
      if (step.do === "data")
        project.edit({ [`data/${step.file}`]: `${Object.assign(data, { [step.file]: step.version })[step.file]}` });
      if (step.do === "fail" || step.do === "kill") {
        // The step must have something to do.
        project.edit(filesOf(hank, Object.assign(prompts, { [ids[index]]: 1 - (prompts[ids[index]] ?? 0) })));
        const flag = `log/calls.${step.do === "fail" ? "fail" : "hang"}-${ids[index]}`;
        project.edit({ [flag]: "" });
        await (step.do === "fail" ? run(machine, ...REMOTE) : kill());
        for (const file of [flag, "log/calls.hanging"]) rmSync(join(cwd, file), { force: true });
        expectNoRepeats(project.calls());
      }
      // A rollback gives back what later steps archived, which a fresh run would not have.
      const isPlain = ["codon", "tasks", undefined].includes(hank.shapes[index]?.kind);
      if (step.do === "rollback" && isPlain && !hank.shapes.slice(index + 1).some(({ archives }) => archives)) {
        const { code } = await project.hank(
          "rollback",
          ids[index],
          ...REMOTE,
          ...(step.isRemote ? [] : ["-e", at(machine)]),
        );
        for (const call of code === 0 ? finished.keys() : []) if (ids.indexOf(call[0]) > index) finished.delete(call);
      }
    }

    const { code, json, stderr, patch } = await run(machine, ...REMOTE);
    expect(code, stderr).toBe(0);
    const calls = project.calls();
    expectNoRepeats(calls);

    const version = JSON.stringify([ids.map((id) => prompts[id] ?? 0), data]);
    if (!fresh.has(version)) {
      const dir = `fresh-${fresh.size}`;
      const { patch } = await run(dir);
      fresh.set(version, { whole: filesIn(dir, true), saved: filesIn(dir, false), patch });
      project.calls();
    }
    if (json.warnings.some((text) => /this machine lacks|other files than the first|done without/.test(text))) {
      // What a step saw no longer stands for its key, which also covers the files that it lacked.
      for (const call of calls) finished.delete(call);
      continue;
    }
    // With no codon left to run, another machine's rigs are not replayed.
    const isWhole = calls.some((call) => call[0] === "z");
    expect(filesIn(machine, isWhole), stderr).toEqual(fresh.get(version)?.[isWhole ? "whole" : "saved"]);
    expect(patch).toBe(fresh.get(version)?.patch);
  }
});
