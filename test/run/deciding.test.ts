import { rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { hankOf, LOG_CALL, REMOTE, rehearsals, scripts, sidecar } from "../support/execution.js";
import { codon, command, loop } from "../support/hanks.js";
import { standIn } from "../support/stand-in.js";
import { rehearsed, statuses } from "../support/workbench.js";

const rigged = (id: string, rig: string, fields: object = {}) =>
  codon(id, { rigSetup: [command(rig, { allowFailure: false })], checkpointedFiles: ["*.md"], ...fields });

describe("if", () => {
  test("a codon without an agent saves, copies and archives, and leaves the run whole", async () => {
    const delivering = { outputFiles: [{ copy: ["*.md", "none.txt"] }], archiveOnSuccess: ["b.md", "none.txt"] };
    const bench = rehearsed([rigged("a", "echo A > a.md"), rigged("b", "echo B > b.md", delivering), codon("c")], {
      sidecar: {
        a: { if: false, expects: { files: ["a.md"] } },
        b: { if: "test -s todo.md", handoff: "x.md", findings: "f.json", expects: { files: ["x.md"] } },
        c: { if: "test -s a.md" },
      },
      scripts: { a: "echo a >> log", b: "echo b >> log", c: "echo c >> log" },
    });
    const { json } = await bench.run("--fail-on", "error");
    expect(json).toMatchObject({ status: "completed", whole: true, warnings: [], findings: { error: 0 } });
    const expected = [{ noAgent: "script", handoffs: ["a.md"] }, { noAgent: "declined" }, { id: "c" }];
    expect(json.codons).toMatchObject(expected);
    expect([bench.read("log"), bench.outputs(), bench.archive()]).toEqual([
      "c\n",
      { "a.md": "A\n", "b.md": "B\n" },
      { "b/b.md": "B\n" },
    ]);
    const again = await bench.run();
    expect([statuses(again), again.json.codons]).toMatchObject([["a reused", "b reused", "c reused"], expected]);
  });

  test("a script step is held to its contract and its handoff, and takes no feedback", async () => {
    const run = (a: object) => rehearsed([rigged("a", "true")], { sidecar: { a: { if: false, ...a } } });
    expect((await run({ expects: { verify: "exit 3" } }).run()).json).toMatchObject({
      message: expect.stringContaining("exited with code 3"),
      remedy: expect.stringContaining("its rig"),
    });
    expect((await run({ handoff: "a.md" }).run()).json.missing).toMatchObject([{ kind: "handoff" }]);
    const gate = run({ approval: true });
    expect((await gate.run()).json.reason).toBe("approval");
    expect((await gate.hank("revise", "Again.")).stderr).toContain("is a script step");
  });

  test.each([
    ["echo why; exit 2", /"if" gave no answer.*code 2\nwhy/s, "completed"],
    ["no-such-program", /"no-such-program" was not found/, "failed"],
    ["! no-such-program", /"no-such-program" was not found/, "failed"],
    ["no-such-program | grep -q x", /"no-such-program" was not found/, "failed"],
    ["sh -c no-such-program 2> /dev/null", /a command was not found/, "failed"],
    ["test -s a &&", /could not be asked.*syntax error/is, "failed"],
  ])("`%s` is no answer", async (question, cause, status) => {
    const bench = rehearsed([codon("a", { onFailure: "ignore" })], {
      sidecar: { a: { if: question } },
      scripts: { a: "touch ran" },
    });
    const { json } = await bench.run();
    expect([json.status, json.message ?? json.missing[0].message]).toEqual([status, expect.stringMatching(cause)]);
    expect(bench.read("ran")).toBeUndefined();
  });

  test("it sees what the agent would, and a change to that or to the command asks again", async () => {
    const options = (question: string) => sidecar({ a: { if: question, reads: ["seen.txt"] } });
    const project = rehearsals({
      ...hankOf(codon("a")),
      ...options("grep -rq go read_only_data_source"),
      ...scripts({ a: "" }),
      "data/seen.txt": "stop",
      "data/hidden.txt": "go",
    });
    const after = async (edit: object) => {
      project.edit(edit);
      return [...statuses(await project.run("one")), ...project.calls()];
    };
    expect(await after({})).toEqual(["a completed"]);
    expect(await after({ "data/hidden.txt": "go on" })).toEqual(["a reused"]);
    expect(await after({ "data/seen.txt": "go" })).toEqual(["a completed", "a"]);
    expect(await after(options("false"))).toEqual(["a completed"]);
  });

  test("a resume does not drop the tasks that are left, and feedback starts an agent that was not needed", async () => {
    const project = rehearsals({
      ...hankOf(rigged("a", "printf -- '- [ ] one\\n- [ ] two\\n' > tasks.md"), codon("b")),
      ...sidecar({ a: { if: "test ! -e 1.md", tasks: { file: "tasks.md" } }, b: { if: "false", revise: true } }),
      ...scripts({ a: 'touch "$HANK_TASK_ID.md"; [ ! -e "$CALLS.fail-$HANK_TASK_ID" ]', b: "" }),
      "log/calls.fail-2": "",
    });
    expect([(await project.run("one", ...REMOTE)).code, project.calls()]).toEqual([1, ["a", "a"]]);
    rmSync(`${project.CALLS}.fail-2`);
    expect([(await project.run("two", ...REMOTE)).code, project.calls()]).toEqual([0, ["a"]]);
    await project.hank("revise", "Do it anyway.", "-e", "two", ...REMOTE);
    expect([(await project.run("two", ...REMOTE)).code, project.calls()]).toEqual([0, ["b"]]);
  });

  test("a conversation passes through a codon that continues, and a fresh one leaves none", async () => {
    const next = { continuationMode: "continue-previous" };
    const bench = rehearsed([codon("a"), codon("b", next), codon("c", next), codon("d"), codon("e", next)], {
      sidecar: { b: { if: false }, d: { if: "false" } },
    });
    await bench.run();
    const [a, c, e] = bench.events("codon.started");
    expect([c.previousSessionId, e.codonId, e.previousSessionId]).toEqual([a.sessionId, "e", undefined]);
  });

  test('a later codon without an agent does not hide a "Not ready"', async () => {
    const bench = rehearsed([codon("a"), rigged("b", "echo x > todo.md"), codon("c")], {
      sidecar: { b: { if: "false" }, c: { if: false } },
      scripts: { a: "echo Not ready" },
    });
    expect((await bench.run()).json.missing).toMatchObject([{ kind: "not-ready", codon: "a" }]);
  });
});

describe("until", () => {
  const fixing = (limit: number, until: string) => ({
    ...hankOf(
      loop("l", limit, [codon("fix", { checkpointedFiles: ["n"] })], { archiveOnSuccess: ["n"] }),
      codon("after"),
    ),
    ...sidecar({ l: { until } }),
  });

  test("one that never held is missing work, and a higher limit goes on from there on another machine", async () => {
    const until = 'echo "only $(wc -l < n)"; test "$(wc -l < n)" -ge 3';
    const project = rehearsals({ ...fixing(2, until), ...scripts({ fix: "echo x >> n", after: "" }) });
    const missing = [{ kind: "until", codon: "l", message: expect.stringMatching(/in 2 iterations.*only 2/s) }];
    expect((await project.run("one", ...REMOTE)).json).toMatchObject({ whole: false, missing });
    expect((await project.run("two", ...REMOTE, "--fail-on", "partial")).json).toMatchObject({
      reason: "findings",
      missing,
    });
    expect(project.calls()).toEqual(["fix#0", "fix#1", "after"]);

    project.edit(fixing(9, until));
    const { json } = await project.run("three", ...REMOTE);
    expect([json.whole, json.codons.map(({ untilHeld }) => untilHeld)]).toEqual([
      true,
      [false, false, true, undefined],
    ]);
    expect([project.calls(), project.files("three").archive]).toEqual([
      ["fix#2", "after"],
      { "l-loop/n": "x\nx\nx\n" },
    ]);
    expect((await project.plan("four", ...REMOTE)).json.steps.map(({ action }) => action)).toEqual(
      Array(4).fill("reuse"),
    );

    project.edit(fixing(9, "true"));
    expect(statuses(await project.run("three", ...REMOTE))).toEqual(["fix#0 completed", "after completed"]);
  });

  test('a command that is not found is not "not yet"', async () => {
    const project = rehearsals({ ...fixing(5, "no-such-program | grep -q ok"), ...scripts({ fix: "", after: "" }) });
    expect((await project.run("one")).json).toMatchObject({
      status: "failed",
      message: '"until" could not be asked: the command "no-such-program" was not found, or cannot be run',
      remedy: expect.stringContaining("install it"),
    });
    expect(project.calls()).toEqual(["fix#0"]);
  });

  test("it is asked after a last codon that failed or started no agent, and sees what is about to be archived", async () => {
    const body = [codon("a"), codon("b", { onFailure: "ignore", archiveOnSuccess: ["ok"] })];
    const bench = rehearsed([loop("l", 5, body)], {
      sidecar: { l: { until: "test -e ok" }, b: { if: "test ! -e ok" } },
      scripts: { a: "[ $HANK_ITERATION = 0 ] || touch ok", b: "false" },
    });
    const { json } = await bench.run();
    expect(json.codons.map(({ untilHeld }) => untilHeld)).toEqual([undefined, false, undefined, true]);
  });

  const search = {
    ...hankOf(loop("l", 6, [codon("try", { checkpointedFiles: ["*.md"] })])),
    ...sidecar({ l: { parallel: true, until: "test -e 1.md || test -e 2.md" } }),
  };

  test("a parallel loop ends at the first iteration in which it holds, whatever became of later ones", async () => {
    let release: () => void;
    const thirdHasRun = new Promise<void>((resolve) => {
      release = resolve;
    });
    const project = standIn(search, async ({ run, write }) => {
      if (run.id === "try#3") release();
      await thirdHasRun;
      write({ [`${run.loop.iteration}.md`]: "x", ...(run.id === "try#3" && { "QUESTION.md": "Why?" }) });
    });
    const expected = { status: "completed", whole: true, codons: [{ id: "try#0" }, { id: "try#1", untilHeld: true }] };
    expect(await project.run("one")).toMatchObject(expected);
    expect(await project.run("two")).toMatchObject({ ...expected, ran: [] });
  });

  test("a shard stops where it holds, and the join drops what came later", async () => {
    const project = rehearsals({ ...search, "h/rehearsal/try.sh": `${LOG_CALL}touch $HANK_ITERATION.md` });
    await project.run("split", ...REMOTE, "--split", "2");
    for (const shard of ["1", "2"]) await project.run(`shard-${shard}`, ...REMOTE, "--shard", shard, "--jobs", "1");
    expect(statuses(await project.run("join", ...REMOTE, "--join"))).toEqual(["try#0 completed", "try#1 completed"]);
    expect(project.calls()).toEqual(["try#0", "try#2", "try#1"]);
    expect(Object.keys(project.files("join").workspace).filter((path) => path.endsWith(".md"))).toEqual([
      "0.md",
      "1.md",
    ]);
  });
});

describe("attach", () => {
  test("each task gets the files as they then are", async () => {
    const bench = rehearsed([rigged("a", "printf -- '- [ ] one\\n- [ ] two\\n' > tasks.md; echo v0 > n.md")], {
      sidecar: { a: { tasks: { file: "tasks.md" }, attach: ["n.md"] } },
      scripts: { a: "grep -x 'v.' >> log; echo v$HANK_TASK_ID > n.md" },
    });
    expect([(await bench.run()).json.codons[0].attached, bench.read("log")]).toEqual([["n.md"], "v0\nv1\n"]);
  });

  test("what reads hides is not attached: data, a link to it, or another iteration's item", async () => {
    const run = async (attach: string[]) => {
      const rig = "mkdir items; echo one > items/1; echo two > items/2; ln -s read_only_data_source/hidden.txt link";
      const bench = rehearsed([rigged("s", rig), loop("l", 2, [codon("a")])], {
        files: { "data/hidden.txt": "HIDDEN" },
        sidecar: { s: { if: false }, l: { parallel: true, each: "items/*", reads: ["a.txt"] }, a: { attach } },
      });
      return (await bench.run("--jobs", "1")).json;
    };
    expect((await run(["**"])).codons.slice(1).map(({ attached }) => attached)).toEqual([
      ["items/1", "read_only_data_source/a.txt"],
      ["items/2", "read_only_data_source/a.txt"],
    ]);
    expect((await run(["items/2"])).message).toBe('"attach" asks for items/2, which "reads" hides');
    expect((await run(["*/hid*"])).message).toContain('read_only_data_source/hidden.txt, which "reads" hides');
    expect((await run(["*/hid*", "!**/hidden.txt"])).whole).toBe(true);
  });

  test("a cache that a later codon attaches is made again on another machine", async () => {
    const project = rehearsals({
      ...hankOf(rigged("a", "echo cache > .gitignore"), loop("l", 1, [codon("b")])),
      ...sidecar({ b: { attach: ["cache/<%ITERATION%>"] } }),
      ...scripts({ a: "mkdir cache; echo X > cache/0", b: "grep -qx X" }),
    });
    await project.run("one", ...REMOTE, "--until", "a");
    expect([(await project.run("two", ...REMOTE)).code, project.calls()]).toEqual([0, ["a", "a", "b#0"]]);
  });
});
