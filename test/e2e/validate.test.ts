import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { git, readTree, repoRoot, scratch } from "../support/files.js";
import { codon, loop } from "../support/hanks.js";

const contextLoop = (continuationMode: string) => ({
  hank: [loop("refine", "contextExceeded", [codon("step", { continuationMode })])],
});

describe("hank validate", () => {
  test("refuses a fresh codon in a contextExceeded loop, and takes a continuing one", async () => {
    const cwd = scratch({ "bad/hank.json": contextLoop("fresh"), "good/hank.json": contextLoop("continue-previous") });
    const before = readTree(cwd);
    expect(await hank(["validate", "bad"], { cwd })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("[fresh-in-context-loop]"),
    });
    expect(await hank(["--validate", "good/hank.json"], { cwd })).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("1 codons • 0 prompts • 0 system prompts • 0 rigs • 0 checkpoints"),
    });
    expect(readTree(cwd)).toEqual(before);
  });

  test("prints one JSON document for many hanks", async () => {
    const cwd = scratch({ "a/hank.json": { hank: [codon("a")] }, "b/hank.json": "{" });
    const { code, json, stderr } = await hank(["validate", "--format", "json"], { cwd });
    expect({ code, stderr }).toEqual({ code: 1, stderr: "" });
    expect(json).toMatchObject({
      version: 1,
      valid: false,
      hanks: [
        { file: "a/hank.json", valid: true },
        { file: "b/hank.json", diagnostics: [{ rule: "hank-unreadable", line: 1, column: 1 }] },
      ],
    });
  });

  test("fails on warnings under --strict, but not on ignored ones", async () => {
    const cwd = scratch({ "hank.json": contextLoop("continue-previous") });
    const args = ["validate", "--strict", "--format=github"];
    expect(await hank(args, { cwd })).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^::warning file=hank.json,/),
    });
    expect(await hank([...args, "--ignore", "loop-unbudgeted,loop-codon-aborts"], { cwd })).toMatchObject({
      code: 0,
      stdout: "",
    });
  });

  test.each([
    [[], "no hank found"],
    [["--format", "xml"], "text, json, github or sarif"],
    [["--compat", "0.12"], "0.11 or 0.13"],
    [["--ignore", "duplicate-id"], "only warnings"],
    [["--strickt"], "--strickt"],
  ])("%j is bad usage", async (args, message) => {
    expect(await hank(["validate", ...args], { cwd: scratch() })).toMatchObject({
      code: 2,
      stdout: "",
      stderr: expect.stringContaining(message),
    });
  });

  test("passes the shipped hanks under --strict", async () => {
    const { json } = await hank(["validate", "hanks", "--strict", "--format", "json"], { cwd: repoRoot });
    expect(json.hanks.flatMap(({ diagnostics }) => diagnostics)).toEqual([]);
  });
});

describe("hank init", () => {
  test("writes a hank that passes --strict and rehearses", async () => {
    const cwd = scratch({ "app.js": "" });
    expect((await hank(["init"], { cwd })).stdout).toContain("hank run hanks/starter --rehearse");
    expect((await hank(["validate", "--strict"], { cwd })).code).toBe(0);
    expect((await hank(["run", "hanks/starter", "--rehearse", "--output", "out"], { cwd })).code).toBe(0);
    expect(readFileSync(join(cwd, "out/advice.md"), "utf8")).toMatch(/The survey lists [1-9] files/);
  });

  test("puts the workflow at the repository's root", async () => {
    const root = scratch({ "sub/x": "" });
    git(root, "init");
    await hank(["init", "My Hank"], { cwd: join(root, "sub") });
    expect(readFileSync(join(root, ".github/workflows/hank-my-hank.yml"), "utf8")).toContain('hank: "sub/My Hank"');
  });

  test.for([["hanks/starter/prompts/advise.md"], [".github/workflows/hank-starter.yml"], ["hanks"]])(
    "writes nothing when %s is taken",
    async ([path]) => {
      const cwd = scratch({ [path]: "mine" });
      expect(await hank(["init"], { cwd })).toMatchObject({ code: 1, stderr: expect.stringContaining(path) });
      expect(readTree(cwd)).toEqual({ [path]: "mine" });
    },
  );
});

test("hank explain shows a rule's message and fix, and corrects a near miss", async () => {
  const cwd = scratch();
  expect((await hank(["explain", "model-invalid"], { cwd })).stdout).toMatch(
    /^model-invalid\n\nError\..*\^{7}.*\+ +"model": "sonnet"/s,
  );
  expect(await hank(["explain", "model-invalid2"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"model-invalid"'),
  });
});
