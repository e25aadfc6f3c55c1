import { existsSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { LOG_CALL, REMOTE, rehearsals, sidecar, statuses } from "../support/execution.js";
import { git, type Tree } from "../support/files.js";
import { codon, command, copy } from "../support/hanks.js";

const CONTINUES = { continuationMode: "continue-previous" };
/** The codon fails, or hangs, for as long as the test leaves a file of that name beside the log. */
const OBEY = `[ ! -e "$CALLS.fail-$HANK_CODON_ID" ] || { echo half > "$HANK_CODON_ID.md"; exit 1; }
[ ! -e "$CALLS.hang-$HANK_CODON_ID" ] || { touch "$CALLS.hanging"; sleep 600; }
`;

/** Codons a, b and c, each appending to a file of its own. `fields` go to the codon of that name. */
function abc(fields: Record<string, object> = {}, files: Tree = {}) {
  const hankWith = (more: Record<string, object>) => ({
    "h/hank.json": {
      hank: [..."abc"].map((id) => codon(id, { checkpointedFiles: [`${id}.md`], ...fields[id], ...more[id] })),
    },
  });
  const scripts = [..."abc"].map((id) => [
    `h/rehearsal/${id}.sh`,
    `${LOG_CALL}${OBEY}echo ${id} >> ${id}.md; echo said ${id}`,
  ]);
  const project = rehearsals({ ...hankWith({}), ...Object.fromEntries(scripts), ...files });
  return {
    ...project,
    change: (more: Record<string, object>) => project.edit(hankWith(more)),
    mend: (name: string) => rmSync(join(project.cwd, `log/calls.${name}`)),
    hanging: () => vi.waitUntil(() => existsSync(join(project.cwd, "log/calls.hanging")), { timeout: 60_000 }),
  };
}

describe("resume", () => {
  test.each([
    ["SIGTERM", 143],
    ["SIGKILL", null],
  ] as const)(
    "after %s in the second codon, a new machine repeats neither the first nor its words",
    async (signal, code) => {
      const project = abc({}, { "log/calls.hang-b": "" });
      const { child, done } = project.start("run", "first", REMOTE);
      await project.hanging();
      child.kill(signal);
      expect((await done).code).toBe(code);
      expect((await project.hank("status", ...REMOTE, "--json")).json.codons[0]).toMatchObject({
        status: "completed",
        handoffs: ["a.md"],
      });

      project.mend("hang-b");
      expect(statuses(await project.run("second", ...REMOTE))).toEqual({ a: "reused", b: "completed", c: "completed" });
      expect(project.calls()).toEqual(["a", "b", "b", "c"]);
      expect(git(project.cwd, "--git-dir=origin.git", "show", "hank/test:events.jsonl")).toContain(
        '"finalMessage":"said a"',
      );
    },
  );

  test.each(["first", "second"])(
    "a failed codon starts again from clean files (on the %s machine)",
    async (machine) => {
      const project = abc({ a: { rigSetup: [command("echo rig >> tool")] } }, { "log/calls.fail-b": "" });
      await project.run("first", ...REMOTE);
      project.mend("fail-b");
      await project.run(machine, ...REMOTE);
      expect(project.files(machine).workspace).toMatchObject({ tool: "rig\n", "a.md": "a\n", "b.md": "b\n" });
    },
  );

  test("a rig is replayed on the files that it first saw, but not with replayRig false or nothing left to run", async () => {
    const rig = (id: string) => ({ rigSetup: [command(`echo rig-${id} >> "$CALLS"; ls *.md > saw-${id} || true`)] });
    const project = abc(
      { a: rig("a"), b: rig("b") },
      { "log/calls.fail-c": "", ...sidecar({ a: { replayRig: false } }) },
    );
    await project.run("first", ...REMOTE);
    project.calls();
    project.mend("fail-c");

    await project.run("second", ...REMOTE);
    expect(project.calls()).toEqual(["rig-b", "c"]);
    expect(project.files("second").workspace["saw-b"]).toBe("a.md\n");
    await project.run("third", ...REMOTE);
    expect(project.calls()).toEqual([]);
  });

  test.each([
    ["first", ["b", "c"]],
    ["second", ["a", "b", "c"]],
  ])("a chain is one unit, unless its conversation is here (on the %s machine)", async (machine, calls) => {
    const project = abc({ b: CONTINUES }, { "log/calls.fail-b": "" });
    await project.run("first", ...REMOTE);
    project.calls();
    project.mend("fail-b");
    await project.run(machine, ...REMOTE);
    expect(project.calls()).toEqual(calls);
  });

  test.each([
    ["first", ["b", "c"], undefined],
    ["second", ["a", "b", "c"], /it wrote notes.txt, which no checkpoint holds.* checkpointedFiles/],
  ])(
    "a file outside every pattern is there on the %s machine, though no prompt names it",
    async (machine, calls, reason) => {
      const project = abc(
        {},
        { "log/calls.fail-b": "", "h/rehearsal/a.sh": `${LOG_CALL}echo a > a.md; echo n > notes.txt` },
      );
      const first = await project.run("first", ...REMOTE);
      expect(first.json.warnings).toContainEqual(expect.stringContaining('add "notes.txt" to its checkpointedFiles'));
      project.calls();
      project.mend("fail-b");
      const { json } = await project.run(machine, ...REMOTE);
      expect([project.calls(), project.files(machine).workspace["notes.txt"]]).toEqual([calls, "n\n"]);
      expect(json.redo?.reason).toEqual(reason && expect.stringMatching(reason));
    },
  );

  test("an archived file that is too large for the branch survives a resume on the same machine", async () => {
    const large = { "h/rehearsal/a.sh": "touch a.md; head -c 52500000 /dev/zero > large.bin" };
    const project = abc({ a: { archiveOnSuccess: ["large.bin"] } }, { "log/calls.fail-b": "", ...large });
    await project.run("first");
    project.mend("fail-b");
    expect((await project.run("first")).code).toBe(0);
    expect(existsSync(join(project.cwd, "first/rigArchive/a/large.bin"))).toBe(true);
  });

  test("a second run in one directory is refused, and of two on one branch the older stops", async () => {
    const project = abc(
      {},
      {
        "log/calls.hang-b": "",
        "h/rehearsal/b.sh": `${LOG_CALL}touch b.md "$CALLS.hanging"; while [ -e "$CALLS.hang-b" ]; do sleep 0.05; done`,
      },
    );
    const older = project.start("run", "older", REMOTE).done;
    await project.hanging();
    expect(await project.run("older", ...REMOTE)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("another run"),
    });

    project.mend("hanging");
    const newer = project.start("run", "newer", REMOTE).done;
    await project.hanging();
    project.mend("hang-b");
    expect((await newer).json.status).toBe("completed");
    const { json } = await older;
    expect(json.status).toBe("cancelled");
    expect(project.calls().filter((id) => id === "c")).toHaveLength(1);
    const all = git(project.cwd, "--git-dir=origin.git", "rev-list", "hank/test");
    expect(all).toContain(json.codons[1].checkpoint);
  });
});

describe("reuse", () => {
  const base = {
    b: { promptText: undefined, promptFile: "b.md", rigSetup: [copy("kit", "kit")] },
  };
  const files = {
    "h/b.md": "Do b.",
    "h/kit/tool.sh": "1",
    "data/docs/x.md": "x",
    ...sidecar({ a: { reads: [] }, b: { reads: ["docs/**"] } }),
  };

  test("names what changed, keeps what comes before it and what finds the same files, and is what the plan said", async () => {
    const project = abc(base, files);
    await project.run("x");
    project.calls();
    const edits: [() => void, string | undefined, string[]][] = [
      [() => utimesSync(join(project.cwd, "data/input.txt"), 0, 0), undefined, []],
      [() => project.edit({ "h/b.md": "\ufeffDo b." }), undefined, []],
      [() => project.edit({ "data/input.txt": "new" }), "input.txt changed", ["c"]],
      [() => project.edit({ "data/docs/y.md": "y" }), "docs/y.md changed", ["b", "c"]],
      [() => project.edit({ "h/b.md": "Do b well." }), "b.md changed", ["b"]],
      [() => project.edit({ "h/kit/tool.sh": "2" }), "kit/tool.sh changed", ["b", "c"]],
      [
        () => project.change({ c: { model: "sonnet", env: { A: "1" } } }),
        'its "env" changed; its model changed',
        ["c"],
      ],
    ];
    for (const [edit, reason, calls] of edits) {
      edit();
      const { json: plan } = await project.plan("x");
      const { json } = await project.run("x");
      expect([json.redo?.reason, project.calls()]).toEqual([reason, calls]);
      expect(plan.redo).toEqual(json.redo);
      expect(plan.steps.find(({ action }) => action === "run")?.id).toBe(calls[0]);
    }
  });

  test("a plan for a new execution writes nothing", async () => {
    const project = abc();
    expect((await project.plan("x", ...REMOTE)).json.steps).toHaveLength(3);
    expect(existsSync(join(project.cwd, "x"))).toBe(false);
  });

  test("a passed setting voids work, and so does a new token after a finished run", async () => {
    const project = abc();
    const run = (env: Record<string, string>) => project.command("run", "x", ["--pass-env", "LEVEL,NPM_TOKEN"], env);
    await run({ LEVEL: "1", NPM_TOKEN: "made-up-token-1" });
    expect((await run({ LEVEL: "1", NPM_TOKEN: "made-up-token-2" })).json.redo.reason).toBe(
      "a credential that is passed to it changed",
    );
    expect((await run({ LEVEL: "2" })).json.redo).toEqual({
      codon: "a",
      reason: "a variable that is passed to it changed",
    });
  });

  test("the run after a finished one tries again what failed, or is marked so; a resume does not", async () => {
    const project = abc({ b: { onFailure: "ignore" } }, { "log/calls.fail-b": "", "log/calls.fail-c": "" });
    await project.run("x");
    project.mend("fail-b");
    project.mend("fail-c");
    await project.run("x");
    expect(project.calls()).toEqual(["a", "b", "c", "c"]);
    expect((await project.run("x")).json.redo).toEqual({ codon: "b", reason: "it failed last time" });

    project.edit(sidecar({ c: { reuse: false } }));
    await project.run("x");
    project.calls();
    await project.run("x");
    expect(project.calls()).toEqual(["c"]);
  });

  test("--start-new reuses nothing, and keeps the old line in the history", async () => {
    const project = abc();
    const { json } = await project.run("first", ...REMOTE);
    expect(statuses(await project.run("second", ...REMOTE, "--start-new"))).toEqual({
      a: "completed",
      b: "completed",
      c: "completed",
    });
    const commits = (...flags: string[]) => git(project.cwd, "--git-dir=origin.git", "rev-list", ...flags, "hank/test");
    expect(commits()).toContain(json.codons[2].checkpoint);
    expect(commits("--first-parent")).not.toContain(json.codons[2].checkpoint);
  });
});
