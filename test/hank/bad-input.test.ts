import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { loadHank } from "../../src/hank/load.js";
import { renderSarif } from "../../src/report/diagnostics/sarif.js";
import { renderText } from "../../src/report/diagnostics/text.js";
import { scratch, writeTree } from "../support/files.js";
import { codon, command, copy, loop } from "../support/hanks.js";
import { sentinel } from "./fixtures/companions.js";
import { diagnosticsOf, hankOf, load, rulesOf } from "./fixtures/fixture.js";

const many = (count: number, fields = {}) => ({
  hank: Array.from({ length: count }, (_, n) => codon(`c${n}`, fields)),
});

test.each([
  ["an empty file", " \n", "is empty"],
  ["binary junk", Uint8Array.of(0xff, 0xd8, 0, 1), "not UTF-8"],
  ["UTF-16", Buffer.from('\ufeff{"hank": []}', "utf16le"), "not UTF-8"],
  ["a comment", '{ // note\n "hank": [] }', "no comments"],
  ["curly quotes", "{ “hank”: [] }", "is not JSON"],
  ["a no-break space", '{\u00a0"hank": [] }', "\\u00a0"],
  ["a Windows path", '{ "hank": "C:\\prompts" }', "invalid escape"],
  ["a missing comma", '{ "a": 1 "b": 2 }', "needs a comma"],
  ["a file cut short", '{ "hank": [', "the file ends"],
  ["nesting past the limit", "[".repeat(65) + "]".repeat(65), "64 levels"],
  ["nesting without end", "[".repeat(1_000_000), "64 levels"],
  ["a file past the size limit", " ".repeat(5 * 2 ** 20 + 1), "5 MiB"],
  ["too many values", `[${"0,".repeat(300_000)}0]`, "300,000 values"],
  [
    "faults without end",
    JSON.stringify({ hank: [codon("a", { checkpointedFiles: Array(50_001).fill(0) })] }),
    "50,000",
  ],
  ["too many codons", many(10_001), "10,001 codons"],
])("%s is unreadable, and the cause is named", (_, body, cause) => {
  expect(diagnosticsOf({ files: { "hank.json": body } })).toMatchObject([
    { rule: "hank-unreadable", message: expect.stringContaining(cause) },
  ]);
});

test("a directory in the hank file's place is reported", () => {
  expect(diagnosticsOf({ files: { "hank.json/x": "" } })).toMatchObject([
    { message: expect.stringContaining("is a directory") },
  ]);
});

test.each([
  ["hank.json", "hank-unreadable"],
  ["hank.ci.json", "sidecar-invalid"],
  ["hankweave.json", "settings-invalid"],
  ["p.md", "prompt-file-missing"],
  ["w.json", "sentinel-config-unloadable"],
  ["kit/pipe", "copy-tree-unsafe"],
])("a FIFO as %s is reported, not waited for", (path, rule) => {
  const fields = {
    promptText: undefined,
    promptFile: "p.md",
    rigSetup: [copy("kit", "kit")],
    sentinels: [{ sentinelConfig: "w.json" }],
  };
  const files = { "hank.json": { hank: [codon("a", fields)] }, "p.md": "P", "w.json": sentinel(), "kit/x": "" };
  const cwd = scratch(Object.fromEntries(Object.entries(files).filter(([name]) => name !== path)));
  execFileSync("mkfifo", [join(cwd, path)]);
  expect(loadHank(".", { cwd, env: {} }).result.diagnostics).toMatchObject([
    { rule, message: expect.stringContaining("a FIFO") },
  ]);
});

test("a hank at the limit loads", () => {
  expect(load({ files: { "hank.json": many(10_000) } }).hank.steps).toHaveLength(10_000);
});

test("a flood of one fault is cut short, and hides no other", () => {
  const flood = many(2100, { colour: "red" });
  const rules = rulesOf(hankOf(...flood.hank, codon("last", { autoCompact: 1 })));
  expect(rules).toEqual([...Array(200).fill("unknown-field"), "invalid-field"]);
});

test("names that every object inherits are ordinary names", () => {
  const steps = JSON.stringify(["constructor", "toString"].map((id) => codon(id)));
  const files = {
    "hank.json": `{"hank": ${steps}}`,
    "hank.ci.json": '{"version": 1, "steps": {"toString": {"reuse": false}}}',
  };
  expect(load({ files }).hank.steps.map(({ ci }) => ci)).toEqual([{}, { reuse: false }]);
  expect(rulesOf({ files: { "hank.json": `{"__proto__": {}, "hank": ${steps}}` } })).toEqual(["unknown-field"]);
});

const budget = { maxDollars: 4, allocation: "proportional", shares: { a: 0.5 } };
const trigger = {
  type: "event",
  on: ["tool.result"],
  conditions: [{ operator: "matches", path: "result", value: "x" }],
};
const SAMPLE = {
  "hank.json": {
    meta: { name: "Sample", version: "1" },
    overrides: { budget },
    requirements: { env: ["A"], tools: ["sh"] },
    models: [{ id: "openai/mine", basedOn: "openai/gpt-5" }],
    globalSystemPromptFile: "p.md",
    hank: [
      codon("a", {
        promptText: undefined,
        promptFile: ["p.md"],
        rigSetup: [copy("kit", "kit"), command("cat kit/x > y.txt")],
        checkpointedFiles: ["*.md"],
        env: { A: "b" },
        sentinels: [{ sentinelConfig: "w.json" }, { sentinelConfig: sentinel({ id: "inline" }) }],
        outputFiles: [{ copy: ["notes.md"], beforeCopy: [command("true")] }],
      }),
      loop("l", 2, [
        codon("b", { promptText: "Read notes.md.", onFailure: "retry", retryConfig: {}, archiveOnSuccess: ["out/**"] }),
      ]),
      codon("c", { promptText: "Read ../rigArchive/l-0/b-0/out/.", budget: { maxDollars: 1 } }),
    ],
  },
  "hank.ci.json": {
    version: 1,
    ignore: ["duplicate-name"],
    steps: { a: { phase: "p", tools: ["Read"], tasks: { file: "t.md" } }, l: { parallel: true } },
  },
  "hankweave.json": { budget: { maxDollars: 9 }, sentinel: { enablePersistence: false } },
  "w.json": sentinel({ trigger, structuredOutput: { output: "enum", enumValues: ["a"] } }),
};

function pathsIn(value: unknown): string[][] {
  const children = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return children.flatMap(([key, child]) => [[key], ...pathsIn(child).map((path) => [key, ...path])]);
}

function sampleDirectory() {
  const cwd = scratch({ ...SAMPLE, "p.md": "Write notes.md.", "kit/x": "" });
  expect(loadHank(".", { cwd, env: {} }).result.diagnostics).toEqual([]);
  return cwd;
}

function expectVerdict(cwd: string) {
  const loaded = loadHank(".", { cwd, env: {} });
  const { valid, diagnostics } = loaded.result;
  expect(valid).toBe(diagnostics.every(({ severity }) => severity === "warning"));
  expect(loaded.hank !== undefined).toBe(valid);
  for (const { file, line, column, endLine, endColumn } of diagnostics.flatMap((item) => [
    item,
    item.related ?? item,
  ])) {
    const lines = readFileSync(join(cwd, file), "utf8").split(/\r\n?|\n/);
    expect(Math.min(line, column, endColumn)).toBeGreaterThanOrEqual(1);
    expect(endLine > line || (endLine === line && endColumn >= column)).toBe(true);
    expect(column).toBeLessThanOrEqual(lines[line - 1].length + 1);
    expect(endColumn).toBeLessThanOrEqual(lines[endLine - 1].length + 1);
  }
  expect(renderText([loaded])).toContain(valid ? "is valid" : "is invalid");
  expect(JSON.parse(renderSarif([loaded.result])).runs[0].results).toHaveLength(diagnostics.length);
}

const RUNS = { seed: 3, numRuns: 200 };

test("any change of values gives a verdict, with every range inside its file", () => {
  const cwd = sampleDirectory();
  const awkward = fc.constantFrom(
    "",
    ".",
    "..",
    "/",
    "!",
    "./",
    "*",
    "[",
    "{a,",
    "\0",
    "\ud800",
    "loop",
    "a",
    "x".repeat(5000),
    1e308,
    [],
    {},
    [[]],
    [null],
    undefined,
  );
  const change = fc.tuple(
    fc.constantFrom(...pathsIn(SAMPLE).filter((path) => path.length > 1)),
    fc.oneof(awkward, fc.jsonValue({ maxDepth: 2 })),
  );
  fc.assert(
    fc.property(fc.array(change, { minLength: 1, maxLength: 4 }), (changes) => {
      const files = structuredClone(SAMPLE);
      for (const [path, value] of changes) {
        const owner = path.slice(0, -1).reduce((object, key) => object?.[key], files);
        if (typeof owner === "object" && owner !== null) owner[path.at(-1)] = structuredClone(value);
      }
      writeTree(cwd, files);
      expectVerdict(cwd);
    }),
    RUNS,
  );
});

test("any change of text gives a verdict, with every range inside its file", () => {
  const cwd = sampleDirectory();
  const text = JSON.stringify(SAMPLE["hank.json"], null, 1);
  const inserted = fc.string({ unit: fc.constantFrom(...'{}[]",:\\\r\n /*ae1😀'), maxLength: 3 });
  fc.assert(
    fc.property(fc.nat(text.length), fc.nat(3), inserted, (at, removed, piece) => {
      writeTree(cwd, { "hank.json": text.slice(0, at) + piece + text.slice(at + removed) });
      expectVerdict(cwd);
    }),
    RUNS,
  );
});
