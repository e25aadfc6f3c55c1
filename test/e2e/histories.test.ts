// Random histories of runs, edits, failures, rollbacks and new machines, against a model of what must be paid for.
import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LOG_CALL, REMOTE, rehearsals } from "../support/execution.js";
import { git } from "../support/files.js";
import { codon, command, loop } from "../support/hanks.js";

const RUNS = ["a", "b#0", "b#1", "c"];
const written = (id: string) => id.slice(0, 1);

const hankWith = (versions: Record<string, number>) => {
  const step = (id: string, fields = {}) =>
    codon(id, { promptText: `${id}${versions[id]}`, checkpointedFiles: ["trail.md"], ...fields });
  const body = step("b", { rigSetup: [command("cp trail.md seen")], archiveOnSuccess: ["seen"] });
  return {
    "h/hank.json": {
      hank: [step("a"), loop("twice", 2, [body]), step("c", { outputFiles: [{ copy: ["trail.md"] }] })],
    },
  };
};
const SCRIPT = `${LOG_CALL}cat >> trail.md; echo >> trail.md; [ ! -e "$CALLS.fail-$HANK_CODON_ID" ]`;

const action = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({ do: fc.constant("run"), failAt: fc.option(fc.constantFrom(...RUNS), { freq: 2 }) }),
  },
  { weight: 2, arbitrary: fc.record({ do: fc.constant("edit"), id: fc.constantFrom(..."abc"), version: fc.nat(1) }) },
  {
    weight: 2,
    arbitrary: fc.record({ do: fc.constant("rollback"), id: fc.constantFrom(...RUNS), remote: fc.boolean() }),
  },
  { weight: 2, arbitrary: fc.record({ do: fc.constant("move"), machine: fc.constantFrom("one", "two", "three") }) },
);
const histories = fc.sample(fc.array(action, { minLength: 10, maxLength: 10 }), { seed: 11, numRuns: 4 });

test.each(histories.map((history, index) => ({ history, index })))(
  "history $index pays for exactly what is missing",
  async ({ history }) => {
    const versions: Record<string, number> = { a: 0, b: 0, c: 0 };
    const project = rehearsals({
      ...hankWith(versions),
      ...Object.fromEntries([..."abc"].map((id) => [`h/rehearsal/${id}.sh`, SCRIPT])),
    });
    const branch = () => git(project.cwd, "--git-dir=origin.git", "rev-list", "hank/test").split("\n");
    let machine = "one";
    /** The prompt of each finished codon run. */
    let finished: string[] = [];
    let commits: string[] = [];

    async function run(failAt: string | null) {
      const wanted = RUNS.map((id) => `${written(id)}${versions[written(id)]}`);
      const from = [...wanted, undefined].findIndex((prompt, index) => !prompt || finished[index] !== prompt);
      const failure = RUNS.indexOf(failAt ?? "", from);
      const flag = `log/calls.fail-${failAt}`;
      project.edit({ [flag]: "" });
      const { code } = await project.run(machine, ...REMOTE);
      rmSync(join(project.cwd, flag));

      expect([code, project.calls()]).toEqual([
        failure < 0 ? 0 : 1,
        RUNS.slice(from, failure < 0 ? undefined : failure + 1),
      ]);
      finished = wanted.slice(0, failure < 0 ? undefined : failure);
      if (failure >= 0) return;
      const trail = (count: number) => `${wanted.slice(0, count).join("\n")}\n`;
      expect(project.files(machine)).toMatchObject({ workspace: { "trail.md": trail(4) } });
      expect(project.files(machine).output).toEqual({ "trail.md": trail(4) });
      expect(project.files(machine).archive).toEqual({ "twice-0/b-0/seen": trail(1), "twice-1/b-1/seen": trail(2) });
    }

    await run("c");
    for (const step of history) {
      if (step.do === "run") await run(step.failAt);
      if (step.do === "move") machine = step.machine;
      if (step.do === "edit") project.edit(hankWith(Object.assign(versions, { [step.id]: step.version })));
      if (step.do === "rollback") {
        const { code } = await project.hank("rollback", step.id, ...REMOTE, ...(step.remote ? [] : ["-e", machine]));
        expect(code).toBe(RUNS.indexOf(step.id) < finished.length ? 0 : 1);
        if (code === 0) finished = finished.slice(0, RUNS.indexOf(step.id) + 1);
      }
      expect(branch()).toEqual(expect.arrayContaining(commits));
      commits = branch();
    }
    await run(null);
  },
);
