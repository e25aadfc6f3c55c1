import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { REMOTE, rehearsals } from "../support/execution.js";
import { git, readTree, scratch, type Tree, writeTree } from "../support/files.js";
import { codon, command, loop } from "../support/hanks.js";
import { startModelServer, steps } from "../support/model-server.js";
import { lacks, tools } from "../support/tools.js";

const ITEMS = { "data/b.txt": "bee\n", "data/c.txt": "sea\n", "data/input.txt": "dee\n" };

/** A map over the data with a rig, two codons, archives, an output that clashes and files outside every pattern. */
function project(sidecar: object = { parallel: true }, files: Tree = {}) {
  const {
    cwd,
    run,
    calls,
    files: results,
  } = rehearsals({
    ...ITEMS,
    "h/hank.json": {
      hank: [
        codon("prepare", { rigSetup: [command("cp -R read_only_data_source items && echo tool > tool.txt")] }),
        loop("map", 8, [
          codon("read", {
            rigSetup: [
              command('cp "$HANK_ITEM" item.txt && mkdir -p rigs && cp tool.txt "rigs/$(basename "$HANK_ITEM")"'),
            ],
            checkpointedFiles: ["upper.txt"],
            archiveOnSuccess: ["item.txt"],
          }),
          codon("write", {
            checkpointedFiles: ["notes/*"],
            outputFiles: [{ copy: ["upper.txt"] }],
            archiveOnSuccess: ["upper.txt"],
          }),
        ]),
        codon("reduce", { checkpointedFiles: ["all.txt"] }),
      ],
    },
    "h/hank.ci.json": {
      version: 1,
      steps: { map: { each: "items/*", ...sidecar }, read: { reads: [] }, write: { reads: [] } },
    },
    "h/rehearsal/read.sh": `echo "$HANK_ITEM" >> "$CALLS"; ! grep -qx "$HANK_ITEM" "$CALLS.fail" && tr a-z A-Z < item.txt > upper.txt`,
    "h/rehearsal/write.sh": 'mkdir -p notes && cp upper.txt "notes/$(basename "$HANK_ITEM")"',
    "h/rehearsal/reduce.sh": "cat ../rigArchive/*/write-*/upper.txt rigs/* > all.txt",
    "log/calls.fail": "",
    ...files,
  });
  return { cwd, run, results, paidFor: () => calls().sort() };
}

async function inSequence(files: Tree = {}) {
  const sequential = project({}, files);
  expect((await sequential.run("x")).code).toBe(0);
  return sequential.results("x");
}

/** A loop of three iterations that all run this script. */
function loopOf(script: string, fields: object = {}, files: Tree = {}) {
  const cwd = scratch({
    "hank.json": { hank: [loop("each", 3, [codon("work", fields)])] },
    "hank.ci.json": { version: 1, steps: { each: { parallel: true } } },
    "rehearsal/work.sh": script,
    ...files,
  });
  return {
    cwd,
    run: (...args: string[]) => hank(["run", ".", "-e", "x", "--rehearse", "--json", "-i", "", ...args], { cwd }),
  };
}

describe("a parallel loop", () => {
  test("leaves the same files and the same commits as a run in sequence", async () => {
    const [parallel, sequential] = [project(), project({})];
    const [{ code, stderr }] = await Promise.all([parallel.run("x"), sequential.run("x")]);
    expect(code, stderr).toBe(0);
    expect(parallel.results("x")).toEqual(sequential.results("x"));
    expect(parallel.results("x").output).toEqual({
      "upper.txt": "BEE\n",
      "upper_1.txt": "SEA\n",
      "upper_2.txt": "DEE\n",
    });

    const line = async ({ cwd }: { cwd: string }) =>
      (await hank(["checkpoints", "-e", "x", "--json"], { cwd })).json.checkpoints
        .filter(({ kind }: { kind: string }) => kind !== "iteration" && kind !== "steps")
        .map(({ kind, codon }: { kind: string; codon?: string }) => `${kind}:${codon}`);
    expect(await line(parallel)).toEqual(await line(sequential));
  });

  test("has its iterations at work at the same time, each seeing only its own files", async () => {
    const meet = `touch "mine-$HANK_ITERATION" "$HOME/here-$HANK_ITERATION"
      until [ -e "$HOME/here-0" ] && [ -e "$HOME/here-1" ] && [ -e "$HOME/here-2" ]; do sleep 0.05; done
      ls mine-* > "saw-$HANK_ITERATION"`;
    const { cwd, run } = loopOf(meet);
    expect((await run("--jobs", "3", "--max-time", "60")).code).toBe(0);
    expect(readTree(join(cwd, "x/agentRoot"))).toMatchObject({
      "saw-0": "mine-0\n",
      "saw-1": "mine-1\n",
      "saw-2": "mine-2\n",
    });
  });

  test("shows each iteration the archive as it was when the loop began", async () => {
    const { cwd, run } = loopOf("ls ../rigArchive > seen.txt", { archiveOnSuccess: ["seen.txt"] });
    await run("--jobs", "1");
    expect(Object.values(readTree(join(cwd, "x/rigArchive")))).toEqual(["", "", ""]);
  });

  test.each([{ checkpointedFiles: ["shared.txt"] }, {}])(
    "names a file that two iterations change differently (%j)",
    async (fields) => {
      const { code, json } = await loopOf('echo "$HANK_ITERATION" >> shared.txt', fields).run();
      expect([code, json.message]).toEqual([1, 'iterations 0 and 1 of "each" changed shared.txt differently']);
    },
  );

  test("accepts the same change from several iterations, and any change to an ignored file", async () => {
    const { cwd, run } = loopOf(
      'echo cache > .gitignore; echo "$HANK_ITERATION" > cache; ln -s cache link; mkdir empty',
    );
    expect((await run()).code).toBe(0);
    expect(readFileSync(join(cwd, "x/agentRoot/link"), "utf8")).toBe("2\n");
  });

  test("refuses more items than the loop's limit, and passes over a loop with none", async () => {
    const many = project(undefined, Object.fromEntries([..."defghj"].map((name) => [`data/${name}.txt`, name])));
    expect((await many.run("x")).json.message).toBe(
      '"items/*" matches 9 files, but the loop "map" allows only 8 iterations',
    );

    const none = project({ parallel: true, each: "items/*.md" }, { "h/rehearsal/reduce.sh": "touch all.txt" });
    expect((await none.run("x")).json.codons.map(({ id }: { id: string }) => id)).toEqual(["prepare", "reduce"]);
    expect((await none.run("x")).json.codons.map(({ status }: { status: string }) => status)).toEqual([
      "reused",
      "reused",
    ]);
  });

  test("fails on a question, since the others cannot wait", async () => {
    const { code, json } = await loopOf("echo 'Which one?' > QUESTION.md").run();
    expect([code, json.message]).toEqual([1, "an iteration of a parallel loop asked: Which one?"]);
  });
});

describe("reuse in a parallel loop", () => {
  test("pays only for a changed and a new item, on a new machine and under new numbers", async () => {
    const { cwd, run, paidFor, results } = project();
    await run("first", ...REMOTE);
    paidFor();
    const change = { "data/a.txt": "ay\n", "data/c.txt": "see\n" };
    writeTree(cwd, change);

    const { json } = await run("second", ...REMOTE);
    expect(paidFor()).toEqual(["items/a.txt", "items/c.txt"]);
    // "write" runs again, since it sees the archive of "read", whose folder has the iteration's number.
    expect(json.codons.filter(({ status }: { status: string }) => status === "reused")).toMatchObject(
      ["read#1", "read#3"].map((id) => ({ id })),
    );
    expect(results("second")).toEqual(await inSequence(change));
  });

  test("keeps the iterations that finished beside a failed one", async () => {
    const { cwd, run, paidFor, results } = project(undefined, { "log/calls.fail": "items/c.txt\n" });
    expect((await run("first", ...REMOTE)).json).toMatchObject({ status: "failed", codon: "read#1" });
    expect(results("first").archive).toHaveProperty(["map-0/write-0/upper.txt"]);
    paidFor();

    writeTree(cwd, { "log/calls.fail": "" });
    expect((await run("second", ...REMOTE)).code).toBe(0);
    expect(paidFor()).toEqual(["items/c.txt"]);
    expect(results("second")).toEqual(await inSequence());
  });

  test("fetches a large file of a reused iteration", async () => {
    const large = { "data/b.txt": "b".repeat(1_200_000) };
    const { cwd, run, results } = project(undefined, large);
    git(join(cwd, "origin.git"), "config", "uploadpack.allowFilter", "true");
    git(join(cwd, "origin.git"), "config", "uploadpack.allowAnySHA1InWant", "true");
    const remote = ["--remote", `file://${cwd}/origin.git`, "--branch", "hank/map"];
    writeTree(cwd, { "log/calls.fail": "items/a.txt\n", "data/a.txt": "ay\n" });
    await run("first", ...remote);
    rmSync(join(cwd, "data/a.txt"));
    expect((await run("second", ...remote)).code).toBe(0);
    expect(results("second")).toEqual(await inSequence(large));
  });

  test("runs again what a rollback or a new start gave up", async () => {
    const { cwd, run, paidFor } = project();
    await run("x");
    paidFor();
    await hank(["rollback", "write#0", "-e", "x"], { cwd });
    await run("x");
    expect(paidFor()).toEqual(["items/c.txt", "items/input.txt"]);
    await run("x", "--start-new");
    expect(paidFor()).toHaveLength(3);
  });
});

describe("a matrix", () => {
  test("gives the same files as one machine, and re-runs only the shard that failed", async () => {
    const { cwd, run, paidFor, results } = project(undefined, { "log/calls.fail": "items/c.txt\n" });
    expect((await run("split", ...REMOTE, "--split", "2")).json).toMatchObject({ status: "paused", reason: "matrix" });
    expect(paidFor()).toEqual([]);

    const shards = await Promise.all(["1", "2"].map((shard) => run(`shard-${shard}`, ...REMOTE, "--shard", shard)));
    expect(shards.map(({ json }) => json.status)).toEqual(["paused", "failed"]);
    expect((await run("early", ...REMOTE, "--join")).json.message).toBe(
      'shard 2 did not finish, so "map" lacks 1 iteration',
    );
    expect(paidFor()).toEqual(["items/b.txt", "items/c.txt", "items/input.txt"]);

    writeTree(cwd, { "log/calls.fail": "" });
    await run("again", ...REMOTE, "--shard", "2");
    expect((await run("join", ...REMOTE, "--join")).code).toBe(0);
    expect(paidFor()).toEqual(["items/c.txt"]);
    expect(results("join")).toEqual(await inSequence());
  });

  test("refuses a shard that would first have to redo the steps before the loop", async () => {
    const { cwd, run } = project();
    await run("split", ...REMOTE, "--split", "2");
    writeTree(cwd, { "data/b.txt": "changed\n" });
    const { json } = await run("shard", ...REMOTE, "--shard", "1");
    expect(json.message).toBe('this shard cannot start at "map", because "prepare" would run first: b.txt changed');
  });
});

describe.skipIf(lacks("claude"))("money in a parallel loop", () => {
  /** Twelve iterations, each one call that costs $0.50. */
  async function priced(fields: object) {
    const model = await startModelServer(steps({ text: "Done.", usage: { input: 100_000, output: 80_000 } }));
    const cwd = scratch({
      "hank.json": { hank: [loop("each", 12, [codon("work")], fields)] },
      "hank.ci.json": { version: 1, steps: { each: { parallel: true } } },
    });
    git(cwd, "init", "--quiet", "--bare", "origin.git");
    const env = { ...model.env, HANK_CLAUDE_PATH: tools.claude };
    const run = (execution: string, ...args: string[]) =>
      hank(["run", ".", "-e", execution, "--json", "-i", "", "--jobs", "2", ...args], { cwd, env });
    return { model, run };
  }

  test("one budget holds across the iterations, within a call for each", async () => {
    const { model, run } = await priced({ budget: { maxDollars: 1.2 } });
    const { json } = await run("x");
    expect(json.status).toBe("completed");
    expect([3, 4]).toContain(model.requests.length);
    expect(json.costUsd).toBe(model.requests.length / 2);
    expect(json.codons.map(({ status }: { status: string }) => status)).toContain("truncated");
  });

  test("a shard keeps to its part of the ceiling, and the join counts what the shards spent", async () => {
    const { model, run } = await priced({});
    const matrix = [...REMOTE, "--max-cost", "3"];
    await run("split", ...matrix, "--split", "3");
    const shard = await run("shard", ...matrix, "--shard", "1", "--jobs", "1");
    expect(shard.json).toMatchObject({ status: "paused", reason: "cost", costUsd: 1 });
    expect((await run("join", ...matrix, "--join")).json).toMatchObject({
      status: "failed",
      costUsd: 1,
      totalCostUsd: 1,
    });
    expect(model.requests).toHaveLength(2);
  });
});
