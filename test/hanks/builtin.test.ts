import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codonsOf } from "../../src/hank/hank.js";
import { loadHank } from "../../src/hank/load.js";
import { hank } from "../support/cli.js";
import { readTree, repoRoot, scratch } from "../support/files.js";
import { startProject } from "../support/project.js";
import { runStep } from "../support/step.js";

const statuses = ({ json }) => json.codons.map(({ status }) => status);

test("a built-in hank keeps its work when it is installed elsewhere, and not when the instructions change", async () => {
  const cwd = scratch({ "notes.txt": "" });
  const elsewhere = scratch();
  for (const path of ["dist", "hanks/task"]) cpSync(join(repoRoot, path), join(elsewhere, path), { recursive: true });
  const run = (instructions: string, bundle?: string) =>
    hank(["run", "builtin:task", "--rehearse", "--json", "--instructions", instructions], { cwd, bundle });

  expect(statuses(await run("Count.\nBe brief."))).toEqual(["completed"]);
  expect(statuses(await run("\uFEFFCount.\r\nBe brief.\r\n", join(elsewhere, "dist/cli.js")))).toEqual(["reused"]);
  expect(statuses(await run("Count twice."))).toEqual(["completed"]);
});

test("instructions end the system prompt of every codon, in a loop too, as they were typed", () => {
  const instructions = "Keep <!-- this --> and $& too.";
  const options = { cwd: scratch(), env: {}, bundleDir: join(repoRoot, "dist"), instructions };
  const prompts = codonsOf(loadHank("builtin:pr-review", options).hank).map(({ systemPrompt }) => systemPrompt);
  expect(prompts.map((text) => text.split("\n\n").slice(-2))).toEqual(
    Array(4).fill(["# Instructions for this run", instructions]),
  );
  for (const text of prompts) expect(text).toMatch(/^You are one step/);
});

test("the answer of builtin:task is the comment, and no part of the change", async () => {
  const project = await startProject({ base: { "a.txt": "a\n" } });
  const inputs = { hank: "builtin:task", mode: "rehearse", workspace: "repo", instructions: "Count." };

  const step = await runStep(project, { with: inputs });

  expect(step.code, step.log).toBe(0);
  expect(project.github.posted()[0].body).toContain("and answer here.");
  expect(step.artifact["output/.hank/answer.md"]).toContain("and answer here.");
  expect(step.artifact["changes.patch"] ?? "").toBe("");
});

test.each([
  [["run", "builtin:task"], "builtin:task has no task"],
  [["run", "builtin:../supplier-eval"], 'use "builtin:pr-review", "builtin:work-item" or "builtin:task"'],
  [["init", "--from", "review"], 'use "pr-review", "work-item" or "task"'],
])("hank %j is refused", async (args, message) => {
  const { code, stderr } = await hank(args, { cwd: scratch() });
  expect([code, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test("a missing key is reported at the built-in hank's name, not at where it is installed", () => {
  const options = { cwd: scratch(), env: {}, bundleDir: join(repoRoot, "dist"), checkEnv: true };
  const { diagnostics } = loadHank("builtin:task", { ...options, instructions: "Count." }).result;
  expect(diagnostics.map(({ file }) => file)).toEqual(["builtin:task/hank.json"]);
});

test.each(["pr-review", "work-item", "task"])(
  "init copies %s without its samples, and the copy is valid",
  async (name) => {
    const cwd = scratch();

    expect((await hank(["init", "ours", "--from", name], { cwd })).code).toBe(0);

    const paths = Object.keys(readTree(join(cwd, "ours")));
    expect(paths.filter((path) => /^data\/|README|\.yml$/.test(path))).toEqual([]);
    expect(readFileSync(join(cwd, ".github/workflows/hank-ours.yml"), "utf8")).toContain('hank: "ours"');
    expect((await hank(["validate", "--strict"], { cwd })).code).toBe(0);
  },
);
