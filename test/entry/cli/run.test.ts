import { appendFileSync, cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { layoutAt } from "../../../src/base/layout.js";
import { RUN_OPTIONS } from "../../../src/entry/cli/run-flags.js";
import { RUN_USAGE } from "../../../src/entry/cli/usage.js";
import { hank } from "../../support/cli.js";
import { readTree, scratch, type Tree } from "../../support/files.js";
import { codon, command } from "../../support/hanks.js";

/** A hank that copies its data to an output. */
const project = (files: Tree = {}) =>
  scratch({
    "hank.json": { hank: [codon("a", { outputFiles: [{ copy: ["seen.txt"] }] })] },
    "rehearsal/a.sh": "cat read_only_data_source/*.txt > seen.txt",
    "data/a.txt": "from a file",
    ...files,
  });

describe("bad usage", () => {
  test.each([
    ["runn", 'unknown command "runn"'],
    ["run missing", "missing"],
    ["run . --frobnicate", "--frobnicate"],
    ["run . --max-cost 5$", '--max-cost cannot be "5$"'],
    ["run . --max-cost=0", "above 0"],
    ["run . --max-time", "--max-time"],
    ["run . --jobs 1.5", "whole number"],
    ["run . --isolation yes", "auto, required or off"],
    ["run . --data=", "--data is empty"],
    ["run . --remote somewhere", "--remote and --branch go together"],
    ["run . data more", 'unexpected argument "more"'],
    ["run . --pass-env TOKEN=hunter2", '"TOKEN=..."'],
    ["run . --rehearse --data nowhere", "nowhere"],
    ["run . --rehearse --output hank.json", "output directory"],
    ["run . --anthropic-base-url localhost:8080", "is not a URL"],
    ["--replay logs hank.json", "there is no record at logs"],
    ["--diet-journal hank.json", "--diet-journal is not supported"],
    ["x.hank", "unpack"],
    ["status", "there is no execution"],
    ["skip", "ID is missing"],
  ])("hank %s exits 2, and names the cause and a remedy", async (line, cause) => {
    const { code, stdout, stderr } = await hank(line.split(" "), { cwd: project() });
    expect(stderr).toMatch(/^error: .+\nhint: .+\n$/);
    expect(stderr).toContain(cause);
    expect([code, stdout]).toEqual([2, ""]);
  });
});

describe("bad input", () => {
  test("broken JSON is shown at its line, and leaves no execution behind", async () => {
    const cwd = project({ "hank.json": '{\n  "hank": [,]\n}' });
    const { code, stderr, json } = await hank(["run", ".", "--rehearse", "--json"], { cwd });
    expect([code, json.status, existsSync(join(cwd, ".hank"))]).toEqual([1, "failed", false]);
    expect(stderr).toContain("hank.json:2:");
  });

  test("without git, a run is refused before it begins", async () => {
    const cwd = project();
    const { code, stderr } = await hank(["run", ".", "--rehearse"], { cwd, env: { PATH: cwd } });
    expect([code, existsSync(join(cwd, ".hank"))]).toEqual([1, false]);
    expect(stderr).toBe("error: git is not on the PATH\nhint: install git 2.31 or later\n");
  });

  test("a report that cannot be written is one line of complaint", async () => {
    const cwd = project();
    await hank(["run", ".", "--rehearse"], { cwd });
    const { code, stderr } = await hank(["report", "--output", "data"], { cwd });
    expect(code).toBe(1);
    expect(stderr).toMatch(/^error: EISDIR.*data'\n$/);
  });

  test("a failing rig is reported with its command, exit code and last words, and no stack", async () => {
    const rigSetup = [command("echo no $((1+1)) disks >&2; exit 7")];
    const cwd = project({ "hank.json": { hank: [codon("a", { rigSetup })] } });
    const { code, stdout, stderr } = await hank(["run", ".", "--rehearse"], { cwd });
    expect(code).toBe(1);
    expect(stdout).toMatch(/Failed.*exit 7.*\b7\b.*no 2 disks.*the rig said: no 2 disks/s);
    expect(stdout + stderr).not.toMatch(/^\s+at /m);
  });
});

test("with --json, stdout holds the result alone, whatever rigs and agents print", async () => {
  const noisy = codon("a", { rigSetup: [command("echo rig; echo rig >&2")], checkpointedFiles: ["*.md", "none/*"] });
  const cwd = project({ "hank.json": { hank: [noisy] }, "rehearsal/a.sh": "echo agent; touch '##[error]x.md'" });
  const { stdout, stderr, json } = await hank(["run", ".", "--rehearse", "--json"], { cwd });
  const checkpoint = expect.stringMatching(/^[0-9a-f]{40}$/);
  expect(json).toMatchObject({ version: 1, status: "completed", rehearsal: true, costUsd: 0 });
  expect(json.codons).toEqual([
    {
      id: "a",
      model: "haiku",
      status: "completed",
      costUsd: 0,
      paidCalls: 0,
      replayedCalls: 0,
      checkpoint,
      handoffs: ["##[error]x.md"],
    },
  ]);
  expect(stdout + stderr).not.toContain("##[");
  expect(stderr).toContain("a | rig");
  expect((await hank(["status", "--json"], { cwd })).json).toEqual(json);
});

test("outputs in the current directory do not count as data, so a second run reuses the first", async () => {
  const cwd = project({ "b.txt": "b" });
  const run = () => hank(["run", ".", "--rehearse", "--json", "--output", "out"], { cwd });
  await run();
  expect((await run()).json.codons[0].status).toBe("reused");
  expect(readTree(join(cwd, "out"))).toEqual({ "seen.txt": "b" });
});

test("retry repeats data that came from stdin, and never starts new", async () => {
  const cwd = project();
  await hank(["run", ".", "--rehearse", "--start-new", "--data", "-"], { cwd, input: "piped" });
  expect((await hank(["retry", "--json"], { cwd })).json.codons[0].status).toBe("reused");
});

test("in a copy of the project, neither retry nor a run without --data goes back to the original", async () => {
  const [original, cwd] = [project(), scratch()];
  const run = ["run", ".", "--rehearse", "-e", "run"];
  await hank([...run, "--data", "data"], { cwd: original });
  cpSync(original, cwd, { recursive: true });

  for (const args of [["retry", "-e", "run"], run]) {
    const { code, stderr } = await hank(args, { cwd });
    expect([code, stderr]).toEqual([1, expect.stringContaining(`moved or copied from ${join(original, "run")}`)]);
  }
  await hank([...run, "--data", "data"], { cwd });
  expect((await hank(["retry", "-e", "run"], { cwd })).code).toBe(0);
});

test("a run that names its execution need not name its data again, and gets past half a journal line", async () => {
  const cwd = project();
  const run = (...flags: string[]) => hank(["run", ".", "--rehearse", "--json", "-e", "run", ...flags], { cwd });
  await run("--data", "data");
  const { journalFile } = layoutAt(join(cwd, "run"));
  appendFileSync(journalFile, '{"id":"cut');
  expect((await run()).json.codons[0].status).toBe("reused");
  expect(readFileSync(journalFile, "utf8")).toMatch(/^\{"id":"cut\n\{.*"run\.started"/m);
});

describe("Hankweave's spellings", () => {
  test.each([
    ["--headless -y hank.json data", "from a file"],
    ["data --force --copy", "from a file"],
    ["--config=hank.json --data data --new -m haiku", "from a file"],
    ["hank.json data --input typed", "typed"],
    ["hank.json -", "piped"],
  ])("hank %s runs", async (line, seen) => {
    const cwd = project();
    const { code } = await hank([...line.split(" "), "--rehearse", "-e", "run", "-o", "out"], { cwd, input: "piped" });
    expect([code, readTree(join(cwd, "out"))]).toEqual([0, { "seen.txt": seen }]);
  });

  test("--overwrite-output replaces a file that would otherwise be kept", async () => {
    const cwd = project({ "out/seen.txt": "mine" });
    await hank(["hank.json", "data", "--rehearse", "-o", "out", "--overwrite-output"], { cwd });
    expect(readTree(join(cwd, "out"))).toEqual({ "seen.txt": "from a file" });
  });

  test.each(["--validate", "hank.json data -v", "run . --validate"])("hank %s only validates", async (line) => {
    const cwd = project();
    const { code, json } = await hank([...line.split(" "), "--json"], { cwd });
    expect([code, json.valid, existsSync(join(cwd, ".hank"))]).toEqual([0, true, false]);
  });
});

test("every flag that the help names exists", () => {
  const named = [...RUN_USAGE.matchAll(/^ +(?:-\w, )?--([\w-]+)/gm)].map(([, name]) => name);
  expect(named.length).toBeGreaterThan(10);
  expect(Object.keys(RUN_OPTIONS)).toEqual(expect.arrayContaining(named));
});
