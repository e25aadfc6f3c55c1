// Random hanks go through random histories. After each run, the files equal a fresh run's, and nothing was done twice on
// the same inputs: no script in a rehearsal, and no model call in a live run. `npm run oracle` tries many more.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, vi } from "vitest";
import { usesBundle } from "../../support/cli.js";
import { REMOTE, rehearsals } from "../../support/execution.js";
import { git } from "../../support/files.js";
import { type Script, startModelServer } from "../../support/model-server.js";
import { tools } from "../../support/tools.js";
import { agentOf, filesOf, type Generated, hanks, idsOf, listing, writesCaches, writesUnsaved } from "./hanks.js";

const which = fc.nat(11);
const action = fc.oneof(
  fc.record({ do: fc.constant("prompt"), which, version: fc.nat(1) }),
  fc.record({
    do: fc.constant("data"),
    file: fc.constantFrom("input.txt", "other.md", "items/0", "items/2"),
    version: fc.nat(1),
  }),
  fc.record({ do: fc.constant("value"), version: fc.nat(1) }),
  fc.record({ do: fc.constantFrom("fail", "retry", "kill", "kill"), which }),
  fc.record({ do: fc.constant("rollback"), which, isRemote: fc.boolean() }),
  fc.record({ do: fc.constant("move"), machine: fc.constantFrom("one", "two", "three") }),
);

export function casesOf(seed: number, numRuns: number, rounds: number, wanted = (_: Generated) => true) {
  const history = fc.array(fc.array(action, { minLength: 1, maxLength: 2 }), { minLength: rounds, maxLength: rounds });
  const cases = fc.sample(fc.noBias(fc.record({ hank: hanks.filter(wanted), history })), { seed, numRuns });
  return cases.map((one, index) => ({ ...one, index }));
}

/** A model that acts on what its agent saw, so that a recorded answer from other inputs would show in the files. */
function modelOf(hank: Generated, flag: (name: string) => string, paid: string[]): Script {
  return ({ isCompaction, prompt, step, toolResults: [seen] }) => {
    if (isCompaction) return "The tasks so far are done.";
    const [opening, id] = /Do (\w), version.*/.exec(prompt) ?? [];
    const { look, act } = agentOf(hank, id);
    if (step === 0) return { bash: look };
    if (step === 1) paid.push(`${id} ${opening} ${seen} ${/Do only task \d/.exec(prompt)}`);
    if (step === 1) return { bash: `seen="${opening} ${seen.trim()}"\n${act.replace(/^if rm .*/m, "")}` };
    if (existsSync(flag(`fail-${id}`))) return { error: { status: 400 } };
    if (!existsSync(flag(`retry-${id}`))) return "Done.";
    rmSync(flag(`retry-${id}`));
    return { error: { status: 529 } };
  };
}

export async function tryHistory({ hank, history }: ReturnType<typeof casesOf>[number], isLive = false): Promise<void> {
  const ids = idsOf(hank);
  const prompts: Record<string, number> = {};
  const data: Record<string, number> = {};
  const paid: string[] = [];
  const flag = (name: string) => `${project.CALLS}.${name}`;
  const model = isLive ? await startModelServer(modelOf(hank, flag, paid)) : undefined;
  const files = {
    ...filesOf(hank, prompts),
    "data/items/1": "one",
    "data/items/2": "two",
    ".gitignore": "/log\norigin.git\ndeps\n",
  };
  const project = rehearsals(files, model && { ...model.env, HANK_CLAUDE_PATH: tools.claude, HANK_MODEL_RETRIES: "0" });
  const { cwd } = project;
  const flags = [
    "--isolation",
    "off",
    "--pass-env",
    "SITE_BASE_URL",
    ...(hank.isRepo ? ["--workspace", "repo", "--deliver-partial"] : []),
  ];
  const env = { SITE_BASE_URL: "0" };
  const at = (name: string) => `.hank/${name}`;
  if (hank.isRepo) git(cwd, "init", "--quiet");
  let machine = "one";
  /** What stands for the inputs of each piece of work that is done, and the machine that did it. */
  const done = new Map<string, string>();
  const forget = (isVoid: (id: string) => boolean) =>
    [...done.keys()].filter((work) => isVoid(work[0])).map((work) => done.delete(work));

  /** A completed run applies its change to the checkout, and that is taken out again. */
  async function inCheckout<T>(work: () => Promise<T>) {
    if (hank.isRepo) git(cwd, "add", "--all", "--", ".", ":!.hank");
    const result = await work();
    const added = hank.isRepo ? git(cwd, "ls-files", "--others", "--exclude-standard", "--exclude=.hank") : "";
    const patch = added
      .split("\n")
      .filter(Boolean)
      .map((path) => spawnSync("cksum", [path], { cwd, encoding: "utf8" }).stdout + path);
    if (hank.isRepo) git(cwd, "clean", "-fdq", "--exclude=.hank");
    return { ...result, patch };
  }
  const run = (dir: string, ...more: string[]) =>
    inCheckout(() => project.command("run", at(dir), [...flags, ...more], env));

  function filesIn(dir: string, isWhole: boolean) {
    const listed = execFileSync("sh", ["-c", listing(hank.namesCaches)], {
      cwd: join(cwd, at(dir), "agentRoot"),
      encoding: "utf8",
    });
    const lines = listed
      .split("\n")
      .filter((line) => isWhole || (/\/saved\/|rigArchive/.test(line) && !/README/.test(line)));
    return { lines, output: project.files(at(dir)).output };
  }

  function expectNoRepeats(): void {
    const [calls, paidFor] = [project.calls(), paid.splice(0)];
    for (const work of isLive ? new Set(paidFor) : calls) {
      const index = ids.indexOf(work[0]);
      // A script runs again for files that no checkpoint holds. Nothing tells whether two caches are the same.
      const lacksFiles = done.get(work) !== machine && writesUnsaved(hank.shapes[index]);
      // A loop's iterations may see the same, and each is paid for.
      const mayRepeat = isLive
        ? /loop|each|parallel/.test(hank.shapes[index]?.kind)
        : lacksFiles || hank.shapes.slice(0, index + 1).some(writesCaches);
      if (!mayRepeat) expect(done.has(work), `"${work}" was done again`).toBe(false);
      done.set(work, machine);
    }
  }

  /** In this process a kill is a cancellation whose commits are then taken off both branches. */
  async function kill(): Promise<object> {
    const args = ["run", at(machine), [...flags, ...REMOTE], env] as const;
    const started = usesBundle ? project.start(...args) : undefined;
    let isOver = false;
    const ended = (started?.done ?? project.command(...args)).finally(() => {
      isOver = true;
    });
    await vi.waitUntil(() => isOver || existsSync(flag("hanging")), { timeout: 60_000, interval: 10 });
    const refs = [
      "origin.git/refs/heads/hank/test",
      `${at(machine)}/.hankweave/checkpoints.git/refs/heads/checkpoints`,
    ];
    const tips = refs.map((ref) => readFileSync(join(cwd, ref)));
    if (!isOver) started ? started.child.kill("SIGKILL") : process.emit("SIGHUP", "SIGHUP");
    await ended;
    // Scripts outlive a killed runner by a moment, in which one could still log itself as finished.
    const holders = ["-c", 'grep -lsF "$0" /proc/[0-9]*/environ', `CALLS=${project.CALLS}`];
    if (started) await vi.waitUntil(() => spawnSync("sh", holders).stdout.length === 0, { timeout: 60_000 });
    if (!started) for (const [index, ref] of refs.entries()) writeFileSync(join(cwd, ref), tips[index]);
    return {};
  }

  const fresh = new Map<string, { whole: object; saved: object; patch: string[] }>();
  for (const actions of [[], ...history]) {
    for (const [order, step] of actions.entries()) {
      const index = (step.which ?? 0) % ids.length;
      // Where there are tasks, that is where a kill falls.
      const id = ids[step.do === "kill" && hank.shapes.some(hasTasks) ? hank.shapes.findIndex(hasTasks) : index];
      if (step.do === "move") machine = step.machine;
      if (step.do === "value") env.SITE_BASE_URL = `${step.version}`;
      if (step.do === "prompt") project.edit(filesOf(hank, Object.assign(prompts, { [id]: step.version })));
      if (step.do === "data")
        project.edit({ [`data/${step.file}`]: `${Object.assign(data, { [step.file]: step.version })[step.file]}` });
      if (step.do === "fail" || step.do === "retry" || step.do === "kill") {
        // The step must have something to do.
        project.edit(filesOf(hank, Object.assign(prompts, { [id]: 1 - (prompts[id] ?? 0) })));
        writeFileSync(flag(`${step.do}-${id}`), "");
        await (step.do === "kill" ? inCheckout(kill) : run(machine, ...REMOTE));
        for (const name of [`${step.do}-${id}`, "hanging"]) rmSync(flag(name), { force: true });
        expectNoRepeats();
        // A failure drops its answers, and those of the last seconds before a kill stay on their machine.
        const isLost = step.do === "fail" || (step.do === "kill" && actions[order + 1]?.do === "move");
        if (isLive && isLost) forget((other) => other === id);
      }
      // A rollback gives back what later steps archived, which a fresh run would not have.
      const isPlain = ["codon", "tasks", undefined].includes(hank.shapes[index]?.kind);
      if (step.do === "rollback" && isPlain && !hank.shapes.slice(index + 1).some(({ archives }) => archives)) {
        const { code } = await project.hank("rollback", id, ...REMOTE, ...(step.isRemote ? [] : ["-e", at(machine)]));
        // It spares only the iterations that are on the line.
        const isVoid = (other: string) =>
          ids.indexOf(other) > index || /each|fan-out/.test(hank.shapes[ids.indexOf(other)]?.kind);
        if (code === 0) forget(isVoid);
      }
    }

    const { code, json, stderr, patch } = await run(machine, ...REMOTE);
    expect(code, stderr).toBe(0);
    expectNoRepeats();

    const version = JSON.stringify([ids.map((id) => prompts[id] ?? 0), data, env]);
    if (!fresh.has(version)) {
      const dir = `fresh-${fresh.size}`;
      const { patch } = await run(dir);
      fresh.set(version, { whole: filesIn(dir, true), saved: filesIn(dir, false), patch });
      project.calls();
      paid.length = 0;
    }
    // With no codon left to run, another machine lays down only what was saved.
    const isWhole = json.codons.at(-1).status === "completed";
    expect(filesIn(machine, isWhole), stderr).toEqual(fresh.get(version)?.[isWhole ? "whole" : "saved"]);
    expect(patch).toEqual(fresh.get(version)?.patch);
  }
}

export const hasTasks = ({ kind }: Generated["shapes"][number]) => kind === "tasks";
