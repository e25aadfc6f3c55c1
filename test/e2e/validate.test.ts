import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { git, readTree, repoRoot, scratch } from "../support/files.js";
import { codon, command, loop } from "../support/hanks.js";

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

  test("names each mistake once, with its remedy", async () => {
    const many = (length, fields) => Array.from({ length }, (_, n) => codon(`c${n}`, fields));
    const looped = (limit, body, fields = {}) => loop("l", limit, body, { budget: { maxDollars: 5 }, ...fields });
    const sentinelConfig = {
      id: "s",
      name: "S",
      model: "openai/gpt-4.1",
      trigger: { type: "event", on: ["codon.completed"] },
      execution: { strategy: "immediate" },
      userPromptText: "<% for (const e of it.events) { %>",
    };
    const archiving = looped(2, many(1, { onFailure: "retry", promptText: "Write out/a.md." }), {
      archiveOnSuccess: ["out"],
    });
    const cases: [object[], RegExp[], object?][] = [
      [[looped(2, many(17, {}))], [/^loop-codon-aborts .*16 other/]],
      [[looped(2, many(2, { onFailure: "abort" }))], []],
      [[looped(1, many(2, {}))], []],
      [many(26, { model: "pi/my-lab/m" }), [/25 other places.*MY_LAB_BASE_URL/]],
      [
        [archiving, codon("z", { rigSetup: [command("cp -R out kept")] })],
        [/^archive-bare-directory .*remove the entry/],
      ],
      [many(1, { model: "anthropic/claude-hiaku-4-5" }), [/did you mean "anthropic\/claude-haiku-4-5"/]],
      [many(1, { model: "claude-sonet" }), [/did you mean "claude-sonnet"/]],
      [many(1, { model: "pi/openai-codex/gpt-5.6-sol" }), [/openai-codex/]],
      [many(1, { sentinels: [{ sentinelConfig }] }), [/^sentinel-code-invalid /]],
      [many(1, { rigSetup: [command("ls <%DATA_DIR%>")] }), [/^variable-not-filled /]],
      [many(1, {}), [/^expects-not-saved /], { files: ["a.md"] }],
      [many(1, { checkpointedFiles: ["*"] }), [/^expects-schema-invalid .*not exist/], { schemas: { a: "none.json" } }],
      [many(1, { checkpointedFiles: ["*"] }), [/\/items\/minItems must be >= 0/], { schemas: { a: "bad.json" } }],
    ];
    const files = cases.flatMap(([steps, , expects], n) => [
      [`${10 + n}/hank.json`, { hank: steps }],
      [`${10 + n}/hank.ci.json`, { version: 1, steps: expects ? { c0: { expects } } : {} }],
      [`${10 + n}/bad.json`, { items: { minItems: -1 } }],
    ]);
    const { json } = await hank(["validate", "--format", "json"], { cwd: scratch(Object.fromEntries(files)) });
    expect(
      json.hanks.map(({ diagnostics }) => diagnostics.map(({ rule, message, hint }) => `${rule} ${message} ${hint}`)),
    ).toEqual(cases.map(([, wanted]) => wanted.map((words) => expect.stringMatching(words))));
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
