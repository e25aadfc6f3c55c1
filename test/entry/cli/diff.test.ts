import { execFileSync } from "node:child_process";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hank } from "../../support/cli.js";
import { git, readTree, repoRoot, scratch, writeTree } from "../../support/files.js";
import { codon, loop } from "../../support/hanks.js";
import { standIn } from "../../support/stand-in.js";
import { rehearsed } from "../../support/workbench.js";

const saved = { checkpointedFiles: ["*.*"] };
const finding = (line: number, message: string) => ({ path: "a.js", line, severity: "error", message });
const finds = (...list: object[]) => `echo '${JSON.stringify(list)}' > found.json`;
const differing = ({ json }) => json.codons.flatMap(({ a, b, same }) => (same ? [] : (b ?? a).id));

test("two runs of one execution differ by codon, whatever was rolled back since, and nothing is written", async () => {
  const bench = rehearsed(
    [codon("survey", saved), codon("write", { ...saved, outputFiles: [{ copy: ["advice.md"] }] }), codon("review")],
    {
      sidecar: { review: { findings: "found.json" } },
      scripts: {
        survey: "echo same > survey.md",
        write: String.raw`printf 'one\ntwo\n' > advice.md; printf 'a\0' > a.bin; seq 99999 > big.txt; touch gone.txt`,
        review: finds(finding(1, "Kept"), finding(5, "Old words"), finding(9, "Dropped")),
      },
    },
  );
  const diff = (...args: string[]) => bench.hank("diff", ...args);
  await bench.run();
  writeTree(bench.cwd, {
    "hank/rehearsal/write.sh": String.raw`printf 'one\n\033[2J2\342\200\250::error::x ##[group]\n' > advice.md
      printf 'bb\0' > a.bin; seq 100000 > big.txt; seq 50 > long.txt`,
    "hank/rehearsal/review.sh": finds(finding(1, "Kept"), finding(5, "New words"), finding(20, "Added")),
  });
  await bench.run();
  await bench.hank("rollback", "survey");
  const before = readTree(bench.cwd);

  const [text, result] = [await diff("1", "2"), await diff("run@1", "run@2", "--json")];
  expect(readTree(bench.cwd)).toEqual(before);
  expect([text.code, text.stderr, result.json.same, differing(result)]).toEqual([0, "", false, ["write", "review"]]);
  for (const part of [
    "A: run, run 1, a rehearsal: ",
    "  workspace/advice.md: changed, 8 B → 33 B\n      one\n    - two\n    + 2 ::error::x ## [group]\n",
    "  output/advice.md: changed, 8 B → 33 B, as workspace/advice.md\n",
    "  workspace/a.bin: changed, 2 B → 3 B\n    ! A binary file\n",
    "  workspace/big.txt: changed, 575.1 KiB\n    ! Over 256 KiB, so its lines are not compared\n",
    "  workspace/gone.txt: only in A, 0 B\n",
    "    + 40\n    ! 10 more lines, which --json has\n",
    "    - a.js:5: error: Old words\n    + a.js:5: error: New words\n    + a.js:20: error: Added\n    - a.js:9: error: Dropped\n",
    "No difference in 1 codon.",
  ])
    expect(text.stdout).toContain(part);
  expect(text.stdout).not.toContain("found.json");
  expect(result.json.codons[1].files.find(({ path }) => path === "workspace/long.txt").lines).toHaveLength(50);
  expect(result.json.codons[2].findings.map(({ a, b }) => [a?.line, b?.line])).toEqual([
    [5, 5],
    [undefined, 20],
    [9, undefined],
  ]);
  expect((await diff("2", "2")).stdout).toContain("The results are the same.");
  expect((await diff("2", "run")).stdout).toContain("write: completed → pending");

  // Without its last commits, the second run is one that was killed.
  const stored = (...args: string[]) => git(bench.cwd, "--git-dir", bench.layout.gitDir, ...args);
  stored("update-ref", "HEAD", stored("rev-list", "-1", "--topo-order", "--grep=^archive:write", "HEAD"));
  expect((await diff("1", "2", "--json")).json.codons.map(({ b }) => b.status)).toEqual([
    "completed",
    "completed",
    "pending",
  ]);

  for (const [args, message] of [
    [["1"], "error: diff needs two things to compare\nhint: name two"],
    [["1", "2", "3"], 'error: unexpected argument "3"\nhint: '],
    [["1", "3"], "error: run has no run 3\nhint: name one from 1 to 2"],
    [["run@0", "1"], "error: run has no run 0\n"],
    [["1", "data@1"], "error: data is not an execution directory\nhint: name one in .hank/"],
  ] as const)
    expect(await diff(...args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test("two executions pair iterations by item, and what cannot be read is never called the same or gone", async () => {
  const { cwd } = rehearsed([loop("all", 9, [codon("note", saved)]), codon("review", saved)], {
    sidecar: { all: { each: "read_only_data_source/*" }, review: { findings: "found.json" } },
    scripts: {
      note: 'cp "$HANK_ITEM" .',
      review: `echo "$API_TOKEN" > key.log; ${finds(finding(1, "Found"))}; test -e a.txt || echo broken > found.json`,
    },
    files: { "data/b.txt": "b\n", "less/b.txt": "b\n" },
  });
  const env = { API_TOKEN: "made-up-0123456789abcdef" };
  for (const data of ["data", "less"])
    await hank(["run", "hank", "--rehearse", "--pass-env", "API_TOKEN", "--data", data, "-e", `${data}@1`], {
      cwd,
      env,
    });

  const { json } = await hank(["diff", "data@1", "less@1@1", "--json"], { cwd });
  expect(json.codons).toMatchObject([
    { a: { id: "note#1" }, b: { id: "note#0" }, same: true },
    { b: { id: "review" }, findings: [], same: false },
    { a: { id: "note#0" }, same: false, files: [{ path: "workspace/a.txt" }] },
  ]);
  expect(json.notCompared).toEqual([
    "workspace/key.log was kept out of the checkpoints",
    expect.stringContaining("in B, found.json from review is not JSON"),
  ]);
  expect((await hank(["diff", "data@1", "data@1", "--json"], { cwd })).json.same).toBe(false);
});

test("the older formats open, as a directory or as a branch, with what their codons cost", async () => {
  const cwd = scratch();
  const fixture = (path: string) => join(repoRoot, "test/fixtures", path);
  git(cwd, "clone", "--bare", fixture("version-1/approval/branch.bundle"), "origin.git");
  const unpack = (path: string, name: string) => {
    execFileSync("tar", ["-xzf", fixture(`${path}/execution.tar.gz`)], { cwd });
    renameSync(join(cwd, "run"), join(cwd, name));
  };
  unpack("version-2/approval", "two");
  unpack("version-1/paused", "paused");
  unpack("version-1/failed", "failed");

  const { json } = await hank(["diff", "v1@1", "two", "--remote", "origin.git", "--json"], { cwd });
  expect(json).toMatchObject({ same: true, a: { costUsd: 0.015, durationMs: 6150 }, b: { costUsd: 0.015 } });
  const { stdout, stderr } = await hank(["diff", "paused", "failed"], { cwd });
  expect(stdout, stderr).toContain("pending → failed");
});

test("a reused codon counts at what it cost, and a run from before a new start can still be compared", async () => {
  const hankOn = (model: string) => ({ "h/hank.json": { hank: [codon("survey"), codon("advise", { model })] } });
  const prices = [0.25, 0.5, 0.1, 0.25, 0.1];
  const { cwd, edit, run } = standIn(hankOn("sonnet"), ({ call }) => void call(prices.shift()));
  await run("run");
  edit(hankOn("haiku"));
  await run("run");
  await run("run", { startNew: true });

  const { stdout, stderr } = await hank(["diff", "1", "2"], { cwd: join(cwd, "run") });
  expect(stdout, stderr).toMatch(/^A: \., run 1: Completed; \$0\.75, .*\nB: \., run 2: Completed; \$0\.35, /);
  expect(stdout).toMatch(/\nadvise: completed, sonnet → haiku, \$0\.50 → \$0\.10, .*, same result\n/);
});
