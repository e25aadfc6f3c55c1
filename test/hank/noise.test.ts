// Warnings that people would turn off: repeated, false, or about what the author chose.
import { expect, test } from "vitest";
import { codon, command, copy, loop } from "../support/hanks.js";
import { sentinel } from "./fixtures/companions.js";
import { beside, diagnosticsOf, hankOf, rulesOf, under } from "./fixtures/fixture.js";

const many = (length, fields) => Array.from({ length }, (_, n) => codon(`c${n}`, fields));
const budget = { maxDollars: 5 };

test("a loop gets one warning of each kind, however many codons it has", () => {
  const body = many(17, { rigSetup: [command("make")] });
  expect(diagnosticsOf(hankOf(loop("l", 2, body, { budget }))).map(({ message }) => message)).toEqual([
    'one failure of "c0", or of 16 other codons, aborts the run, with the remaining iterations of "l"',
    'one failure of this rig command, or of 16 others, ends the loop "l"',
  ]);
});

test.each([
  [2, { onFailure: "abort", rigSetup: [command("make")] }],
  [2, { onFailure: "ignore", rigSetup: [command("make")] }],
  [2, { onFailure: "retry", rigSetup: [command("make", { allowFailure: false }), copy("a.md", "a.md")] }],
  [1, { rigSetup: [command("make")] }],
])("and none with a limit of %i and %j", (limit, fields) => {
  expect(rulesOf(beside(hankOf(loop("l", limit, many(2, fields))), { "a.md": "A" }))).toEqual([]);
});

test("equal warnings are one, and equal errors are not", () => {
  expect(diagnosticsOf(hankOf(...many(3, { promptText: "See <%DATADIR%>." })))).toMatchObject([
    { message: expect.stringMatching(/as written \(and in 2 other places\)$/), pointer: "/hank/0/promptText" },
  ]);
  expect(rulesOf(hankOf(...many(3, { model: "sonet" })))).toHaveLength(3);
});

test.each([1, 2])("a bare directory in the archive of a loop of %i is not also said to be moved", (length) => {
  const body = many(length, { onFailure: "retry", promptText: "Write out/a.md." });
  const steps = [loop("l", 2, body, { archiveOnSuccess: ["out"] })];
  expect(diagnosticsOf(hankOf(...steps, codon("z", { rigSetup: [command("cp -R out kept")] })))).toMatchObject([
    { rule: "archive-bare-directory", hint: 'remove the entry: "out/**" would archive it, but "z" still uses it' },
  ]);
  expect(diagnosticsOf(hankOf(...steps))).toMatchObject([{ hint: 'write "out/**"' }]);
});

test.each([
  { env: { SOURCE: "<%DATA_DIR%>/a" } },
  { checkpointedFiles: ["<%AGENT_ROOT%>/a.md"] },
  { outputFiles: [{ copy: ["a.md"], beforeCopy: [command("cat <%PROJECT_DIR%>/a.md")] }] },
])("a template variable in %j is named", (fields) => {
  expect(rulesOf(hankOf(codon("a", fields)))).toEqual(["variable-not-filled"]);
});

const watched = (fields) => hankOf(codon("a", { sentinels: [{ sentinelConfig: sentinel(fields) }] }));

test.each([
  [{ userPromptText: "<% for (const e of it.events) { %>" }, /syntax error: \w/],
  [{ systemPromptText: "<%= it.codon.id" }, /unclosed tag/],
  [{ structuredOutput: { output: "object", schemaStr: "z.object({ a: z.string() }" } }, /syntax error: \w/],
])("a sentinel with %j will not load", (fields, message) => {
  expect(diagnosticsOf(watched(fields))).toMatchObject([
    { rule: "sentinel-code-invalid", message: expect.stringMatching(message) },
  ]);
});

test("a sentinel's code is parsed, and never run", () => {
  const schemaStr = "globalThis.ran = true";
  const fields = { userPromptText: `<% ${schemaStr}; await 1 %>`, structuredOutput: { output: "object", schemaStr } };
  expect(rulesOf(watched(fields))).toEqual([]);
  expect(globalThis.ran).toBeUndefined();
});

test("an unknown provider is named once, with its variable, and not at all when that is set", () => {
  const item = hankOf(...Array.from({ length: 26 }, (_, n) => codon(`c${n}`, { model: `pi/my-lab/m${n % 3}` })));
  expect(diagnosticsOf(item)).toMatchObject([
    {
      message: 'the provider "my-lab" is not built in (and in 25 other places)',
      hint: expect.stringContaining("MY_LAB_BASE_URL"),
    },
  ]);
  expect(rulesOf(under({ env: { MY_LAB_BASE_URL: "http://localhost:1" } }, item))).toEqual([]);
});

test.each([
  ["claude-sonet", "claude-sonnet"],
  ["anthropic/claude-hiaku-4-5-20251001", "anthropic/claude-haiku-4-5-20251001"],
  ["anthropic/cluade-opus-5-5", "anthropic/claude-opus-5-5"],
  ["openai/gtp-5.6-sol-high", "openai/gpt-5.6-sol-high"],
  ["anthropic/claude-sonnet-5-6", undefined],
  ["anthropic/claude-haiku-9", undefined],
  ["openai/gpt-5.6-ultra", undefined],
  ["openai/in-house", undefined],
])("the model %s is taken for %s, in a codon, a sentinel or the model option", (model, meant) => {
  const items = [hankOf(codon("a", { model })), watched({ model }), under({ model }, hankOf(codon("a")))];
  for (const item of items) {
    expect(diagnosticsOf(item).map(({ hint }) => hint)).toEqual(meant ? [`did you mean "${meant}"?`] : []);
  }
});
