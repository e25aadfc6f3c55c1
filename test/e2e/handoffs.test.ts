import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { git, readTree, repoRoot, scratch, type Tree } from "../support/files.js";
import { codon, command, copy, loop } from "../support/hanks.js";

const CONTINUES = { continuationMode: "continue-previous" };

/** A directory with `hank/` and empty data, in which the execution is `run/`. */
function project(steps: object[], scripts: Record<string, string> = {}, files: Tree = {}) {
  const rehearsal = Object.entries(scripts).map(([id, script]) => [`hank/rehearsal/${id}.sh`, script]);
  return scratch({
    "hank/hank.json": { hank: steps },
    "data/input.txt": "",
    ...Object.fromEntries(rehearsal),
    ...files,
  });
}

const rehearse = (cwd: string, path = "hank", data = "data") =>
  hank(["run", path, "--rehearse", "--json", "--data", data, "--execution", "run"], { cwd });
const rollBack = (cwd: string, target: string) => hank(["rollback", target, "--execution", "run"], { cwd });
const shipped = (path: string) => join(repoRoot, "hanks", path);
const read = (cwd: string, path: string) => readFileSync(join(cwd, "run", path), "utf8");
const exists = (cwd: string, path: string) => existsSync(join(cwd, "run", path));
const archive = (cwd: string) => readTree(join(cwd, "run/rigArchive"));
const manifest = (cwd: string) => JSON.parse(read(cwd, ".hankweave/archive-manifest.json")).entries;
const checkpoints = (cwd: string, ...args: string[]) => git(cwd, "--git-dir=run/.hankweave/checkpoints.git", ...args);

async function errors(cwd: string) {
  const { code, json } = await hank(["validate", "hank", "--format", "json"], { cwd });
  const found = json.hanks[0].diagnostics.filter(({ severity }) => severity === "error");
  expect(code).toBe(found.length > 0 ? 1 : 0);
  return found.map(({ rule }) => rule);
}

describe("files between codons", () => {
  test("a fresh codon on another model reads a handoff at the same path, and is sent only its own prompt", async () => {
    const cwd = project(
      [
        codon("write", { checkpointedFiles: ["bridge.md"] }),
        codon("read", { model: "sonnet", checkpointedFiles: ["seen.md"] }),
      ],
      { write: "echo decided > bridge.md; echo noise > scratch.txt; echo chatter", read: "cat bridge.md - > seen.md" },
    );

    const { json } = await rehearse(cwd);

    expect(read(cwd, "agentRoot/seen.md").trimEnd()).toBe("decided\nDo read.");
    expect(json.codons.map(({ handoffs }) => handoffs)).toEqual([["bridge.md"], ["seen.md"]]);
    const sealed = checkpoints(cwd, "ls-tree", "--name-only", `${json.codons[0].checkpoint}:workspace`);
    expect(sealed).toBe("bridge.md");
  });

  test("the supplier evaluation's validating codon produces the validated records and the ledger", async () => {
    const cwd = scratch();

    const { json } = await rehearse(cwd, shipped("supplier-eval"), shipped("supplier-eval/data"));

    const { handoffs, checkpoint } = json.codons.find(({ id }) => id === "validate-and-repair");
    const sealed = (path: string) => JSON.parse(checkpoints(cwd, "show", `${checkpoint}:workspace/${path}`));
    expect(handoffs.toSorted()).toEqual(["exception-ledger.json", "validated-records.json"]);
    expect(sealed("envelope-aster.json")).toHaveLength(2);
    expect(sealed("validated-records.json").records).toHaveLength(8 * 5);
    expect(sealed("exception-ledger.json")).toContainEqual(
      expect.objectContaining({ type: "UNKNOWN_TEMPLATE", source: "grn.dat", supplier: null }),
    );
    expect(read(cwd, "output/unified-records.csv").match(/\n/g)).toHaveLength(41);
  });

  test("a copy rig cannot fetch an earlier codon's output: the hank is refused and no rig runs", async () => {
    const cwd = project([
      codon("write", { rigSetup: [command("touch bridge.md")], checkpointedFiles: ["bridge.md"] }),
      codon("read", { rigSetup: [copy("bridge.md", "input.md", { allowFailure: true })] }),
    ]);

    expect(await errors(cwd)).toEqual(["copy-source-missing"]);
    expect((await rehearse(cwd)).code).toBe(1);
    expect(exists(cwd, "agentRoot/bridge.md")).toBe(false);
  });
});

describe("validation", () => {
  test("a loop that ends on a full context refuses a fresh codon", async () => {
    const cwd = project([loop("bad-loop", "contextExceeded", [codon("step")])]);

    const { code, stdout, stderr } = await hank(["validate", "hank"], { cwd });

    expect(code).toBe(1);
    for (const word of ["fresh-in-context-loop", "bad-loop", "continue-previous"]) {
      expect(stdout + stderr).toContain(word);
    }
  });

  test("the same loop is valid when its codon continues, and its parts are counted", async () => {
    const cwd = project([loop("good-loop", "contextExceeded", [codon("step", CONTINUES)])]);

    const { code, stdout } = await hank(["validate", "hank"], { cwd });

    expect(code).toBe(0);
    expect(stdout).toContain("1 codons • 0 prompts • 0 system prompts • 0 rigs • 0 checkpoints");
  });

  const copying = (from: string) => [codon("a", { rigSetup: [copy(from, "copied")] })];
  const filling = loop("fill", "contextExceeded", [codon("a", CONTINUES)]);

  test.each([
    ["a codon without continuationMode", [codon("a", { continuationMode: undefined })], "invalid-field"],
    [
      "continuing on another model",
      [codon("a"), codon("b", { ...CONTINUES, model: "opus" })],
      "continue-model-mismatch",
    ],
    [
      "continuing after a loop that filled the context",
      [filling, codon("b", CONTINUES)],
      "continue-after-context-loop",
    ],
    [
      "continuing after exhaustWithPrompt",
      [codon("a", { exhaustWithPrompt: "Go on." }), codon("b", CONTINUES)],
      "continue-after-exhaust",
    ],
    ["an absolute copy source", copying("/template"), "path-not-portable"],
    ["a copy source outside the hank", copying("../data"), "path-escapes"],
    ["a copy source that is a link", copying("link"), "path-symlink"],
    ["an absolute archive pattern", [codon("a", { archiveOnSuccess: ["/work/**"] })], "archive-path-unsafe"],
    ["an archive pattern that climbs", [codon("a", { archiveOnSuccess: ["../work/**"] })], "archive-path-unsafe"],
  ])("%s is refused", async (_, steps, rule) => {
    const cwd = project(steps, {}, { "hank/template/a.txt": "" });
    symlinkSync("template", join(cwd, "hank/link"));

    expect(await errors(cwd)).toEqual([rule]);
  });
});

describe("archives", () => {
  test("after two iterations both revisions are in the archive, and the workspace's copy is gone", async () => {
    const cwd = scratch();

    const { json } = await rehearse(cwd, shipped("revise-loop"), ".");

    expect(Object.keys(archive(cwd)).filter((path) => path.endsWith("history.txt"))).toEqual([
      "revise-0/edit-0/current-project/history.txt",
      "revise-1/edit-1/current-project/history.txt",
    ]);
    expect(exists(cwd, "agentRoot/current-project")).toBe(false);
    expect(manifest(cwd)).toContainEqual({
      sourcePath: "current-project/history.txt",
      archivePath: expect.stringMatching(/revise-1\/edit-1\/current-project\/history\.txt$/),
      codonId: "edit#1",
      loopContext: expect.objectContaining({ loopId: "revise", iteration: 1 }),
      checkpointSha: json.codons[1].checkpoint,
      timestamp: expect.any(String),
    });
  });

  test("a codon, a codon in a loop and a loop each archive to a path of their own", async () => {
    const cwd = project(
      [
        codon("first", { archiveOnSuccess: ["a.txt"] }),
        loop("again", 2, [codon("step", { archiveOnSuccess: ["b.txt"] })], { archiveOnSuccess: ["c.txt"] }),
      ],
      { first: "echo a > a.txt", step: 'echo "$HANK_CODON_ID" | tee -a b.txt >> c.txt' },
    );

    await rehearse(cwd);

    expect(archive(cwd)).toEqual({
      "first/a.txt": "a\n",
      "again-0/step-0/b.txt": "step#0\n",
      "again-1/step-1/b.txt": "step#1\n",
      "again-loop/c.txt": "step#0\nstep#1\n",
    });
  });

  test("a loop's own archive takes a file away before the iteration's next codon", async () => {
    const cwd = project([loop("again", 1, [codon("make"), codon("use")], { archiveOnSuccess: ["work.txt"] })], {
      make: "echo made > work.txt",
      use: "test -e work.txt || echo missing > seen.txt",
    });

    await rehearse(cwd);

    expect(read(cwd, "agentRoot/seen.txt")).toBe("missing\n");
    expect(archive(cwd)).toEqual({ "again-loop/work.txt": "made\n" });
  });

  test("a mistyped pattern archives nothing, and the run succeeds with a warning that names it", async () => {
    const cwd = project([codon("a", { archiveOnSuccess: ["wrok/**"] })], { a: "mkdir work; echo x > work/file" });

    const { code, stderr } = await rehearse(cwd);

    expect(code).toBe(0);
    expect(stderr).toMatch(/warning.*wrok\/\*\*/i);
    expect(archive(cwd)).toEqual({});
    expect(exists(cwd, "agentRoot/work/file")).toBe(true);
  });

  test("a codon that fails archives nothing", async () => {
    const cwd = project([codon("a", { archiveOnSuccess: ["work.txt"] })], { a: "echo half > work.txt; exit 1" });

    expect((await rehearse(cwd)).code).toBe(1);

    expect(archive(cwd)).toEqual({});
    expect(read(cwd, "agentRoot/work.txt")).toBe("half\n");
  });
});

describe("rollback", () => {
  test("what was archived after the target comes back and leaves the manifest; earlier archives stay", async () => {
    const cwd = project(
      [
        codon("early", { archiveOnSuccess: ["early.txt"] }),
        codon("target"),
        codon("late", { archiveOnSuccess: ["late.txt"] }),
      ],
      { early: "echo early > early.txt", target: "echo late > late.txt" },
    );
    await rehearse(cwd);

    expect((await rollBack(cwd, "target")).code).toBe(0);

    expect(read(cwd, "agentRoot/late.txt")).toBe("late\n");
    expect(exists(cwd, "agentRoot/early.txt")).toBe(false);
    expect(archive(cwd)).toEqual({ "early/early.txt": "early\n" });
    expect(manifest(cwd).map(({ sourcePath }) => sourcePath)).toEqual(["early.txt"]);
  });

  test("an archived file never overwrites one that the target holds", async () => {
    const cwd = project(
      [codon("target", { checkpointedFiles: ["notes.txt"] }), codon("late", { archiveOnSuccess: ["notes.txt"] })],
      { target: "echo original > notes.txt", late: "echo rewritten > notes.txt" },
    );
    await rehearse(cwd);

    expect((await rollBack(cwd, "target")).code).toBe(0);

    expect(read(cwd, "agentRoot/notes.txt")).toBe("original\n");
  });

  test("a second rollback restores from the line that it abandons, and not from one abandoned before", async () => {
    const steps = [codon("target"), codon("late", { archiveOnSuccess: ["*.txt"] })];
    const cwd = project(steps, {
      late: "if [ -e one.txt ]; then rm one.txt; echo 2 > two.txt; else echo 1 > one.txt; fi",
    });
    await rehearse(cwd);
    await rollBack(cwd, "target");
    await rehearse(cwd);
    expect(archive(cwd)).toEqual({ "late/two.txt": "2\n" });

    await rollBack(cwd, "target");

    expect(read(cwd, "agentRoot/two.txt")).toBe("2\n");
    expect(exists(cwd, "agentRoot/one.txt")).toBe(false);
    expect(manifest(cwd)).toEqual([]);
  });
});
