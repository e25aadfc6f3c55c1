import { describe, expect, test } from "vitest";
import { codon, command, copy, loop } from "../support/hanks.js";
import { sentinel } from "./fixtures/companions.js";
import { beside, diagnosticsOf, hankOf, rulesOf, withTop } from "./fixtures/fixture.js";

const CONTINUE = { continuationMode: "continue-previous" };
const retrying = (id: string, fields = {}) => codon(id, { onFailure: "retry", ...fields });
const one = (fields: object) => hankOf(codon("a", fields));

test("faults of every stage are reported in one pass, in reading order", () => {
  const item = hankOf(
    codon("a", { colour: "red", promptText: undefined, promptFile: "nope.md", maxExtensions: 0 }),
    codon("a", { name: "B", model: "opus", ...CONTINUE, rigSetup: [copy("/etc", "x")] }),
  );
  expect(rulesOf(item)).toEqual([
    "unknown-field",
    "prompt-file-missing",
    "invalid-field",
    "duplicate-id",
    "continue-model-mismatch",
    "path-not-portable",
  ]);
});

describe("one mistake gives one diagnostic", () => {
  const shared = { overrides: { budget: { maxDollars: 1, allocation: "proportional", shares: { a: 0.5, b: 0.5 } } } };
  test.each([
    [
      "a misspelt required field",
      one({ continuationMode: undefined, continuationmode: "fresh" }),
      '"continuationMode"',
    ],
    ["an old name for the prompt", one({ promptText: undefined, prompt: "Go." }), '"promptFile" or "promptText"'],
    ["a misspelt model field", one({ model: undefined, modle: "haiku" }), '"model"'],
    ["a prompt of the wrong type", one({ promptText: ["Go."] }), "a string"],
    ["a limit outside its budget", one({ maxCost: 1 }), '"budget.maxDollars"'],
    ["a sidecar option in the hank", one({ approval: true }), "hank.ci.json"],
    ["null for absent", one({ description: null }), "leave it out"],
    ["a bad onFailure beside retryConfig", one({ onFailure: "retyr", retryConfig: {} }), '"retry"'],
    ["a rig of unknown type", one({ rigSetup: [{ type: "comand", command: { run: "x" } }] }), '"command"'],
    ["a command outside its object", one({ rigSetup: [{ type: "command", run: "x" }] }), '"command.run"'],
    [
      "a misspelt field of a copy",
      one({ rigSetup: [{ type: "copy", copy: { form: "hank.json", to: "x" } }] }),
      '"from"',
    ],
    [
      "a condition with a bad operator",
      one({
        sentinels: [
          {
            sentinelConfig: sentinel({
              trigger: { type: "event", on: ["info"], conditions: [{ operator: "equal", path: [] }] },
            }),
          },
        ],
      }),
      '"equals"',
    ],
    ["a string for a list", one({ checkpointedFiles: "notes.md" }), "square brackets"],
    ["a number in env", one({ env: { "A/~": 1 } }), 'write "1"'],
    ["a short form of continue", one({ continuationMode: "continue" }), '"continue-previous"'],
    ["an iteration's id", hankOf(loop("l", 2, [retrying("a")]), codon("a#1")), "rename"],
    ["an id that no object can hold", hankOf(codon("__proto__")), "rename"],
    ["a loop with no type", hankOf(loop("l", 2, [retrying("a")], { type: undefined })), '"loop"'],
    ["a loop whose body is misnamed", hankOf(loop("l", 2, undefined, { steps: [retrying("a")] })), '"codons"'],
    ["a codon field at the top", withTop({ rigSetup: [] }, codon("a")), "into a codon"],
    ["a bad model for the whole hank", withTop({ overrides: { model: "sonet" } }, codon("a"), codon("b")), '"sonnet"'],
    [
      "a bad model that is continued",
      hankOf(codon("a", { model: "hiaku", checkpointedFiles: ["x"] }), codon("b", CONTINUE)),
      '"haiku"',
    ],
    ["a junk step that has a share", withTop(shared, codon("a"), 7 as never), "an object"],
    ["a bare array", { files: { "hank.json": [codon("a")] } }, '"hank"'],
    ...["codons", "phases", "strand"].map((key) => [
      `top-level ${key}`,
      { files: { "hank.json": { [key]: [codon("a")] } } },
      '"hank"',
    ]),
    [
      "a fault in a sentinel file that two codons share",
      beside(hankOf(...["a", "b"].map((id) => codon(id, { sentinels: [{ sentinelConfig: "w.json" }] }))), {
        "w.json": sentinel({ id: "Watch" }),
      }),
      "lower-case",
    ],
  ])("%s", (_, item, hint) => {
    expect(diagnosticsOf(item)).toMatchObject([{ severity: "error", hint: expect.stringContaining(hint) }]);
  });
});

test("a range covers the value exactly, and a pointer names it", () => {
  const text =
    '{"hank": [{"id": "é😀", "name": "A", "model": "haiku", "promptText": "x",\r\n\t"continuationMode": "old"}]}';
  expect(diagnosticsOf({ files: { "hank.json": `\ufeff${text}` } })).toMatchObject([
    { file: "hank.json", line: 2, column: 22, endLine: 2, endColumn: 27, pointer: "/hank/0/continuationMode" },
  ]);
});

test("a range inside a string allows for its escapes", () => {
  const [{ excerpt }] = diagnosticsOf(one({ rigSetup: [command('echo "a"\n\u0001; rm -rf /tmp')] }));
  expect(excerpt.marked).toBe("rm -rf /");
});

describe("as in Hankweave", () => {
  test("the first codon of a loop is compared with nothing", () => {
    expect(
      rulesOf(
        hankOf(
          codon("a", { exhaustWithPrompt: "More." }),
          loop("l", 2, [retrying("b", { model: "opus", ...CONTINUE })]),
        ),
      ),
    ).toEqual([]);
  });

  test("a codon after a loop continues the loop's last codon", () => {
    const body = [retrying("a"), retrying("b", { model: "opus", exhaustWithPrompt: "More." })];
    expect(rulesOf(hankOf(loop("l", 2, body), codon("c", CONTINUE)))).toEqual([
      "continue-model-mismatch",
      "continue-after-exhaust",
    ]);
  });

  test("a short name, its full name and its Pi spelling are one model", () => {
    const kept = { checkpointedFiles: ["x"] };
    expect(
      rulesOf(hankOf(codon("a", kept), codon("b", { model: "pi/anthropic/claude-haiku-4-5", ...CONTINUE }))),
    ).toEqual([]);
  });

  test("shares are added with no allowance for rounding", () => {
    const budget = { maxDollars: 1, allocation: "proportional", shares: { a: 0.34, b: 0.56, c: 0.1 } };
    expect(rulesOf(withTop({ overrides: { budget } }, codon("a"), codon("b"), codon("c")))).toEqual([
      "shares-over-one",
    ]);
  });

  test.each([
    ["sub/../p.md", []],
    ["C:p.md", ["path-not-portable"]],
    ["sub/../../p.md", ["path-escapes"]],
    ["sub", ["prompt-file-missing"]],
    ["p.md/x", ["prompt-file-missing"]],
  ])("the path %s gives %j", (promptFile, rules) => {
    expect(rulesOf(beside(one({ promptText: undefined, promptFile }), { "p.md": "P", "sub/x": "" }))).toEqual(rules);
  });

  test.each(["/x", ".", "a/..", "rigArchive/x", "READ_ONLY_DATA_SOURCE", "a/.git/hooks", "a/.hankweave.backup-1"])(
    "%s is no copy target",
    (to) => {
      expect(rulesOf(one({ rigSetup: [copy("hank.json", to)] }))).toEqual(["copy-target-invalid"]);
    },
  );

  test("a sentinel file's own paths start from its folder and stay in the hank", () => {
    const watching = (userPromptFile: string) =>
      beside(one({ sentinels: [{ sentinelConfig: "s/w.json" }] }), {
        "s/w.json": sentinel({ userPromptFile }),
        "w.md": "W",
      });
    expect(rulesOf(watching("../w.md"))).toEqual([]);
    expect(diagnosticsOf(watching("../../w.md"))).toMatchObject([{ rule: "path-escapes", file: "s/w.json" }]);
  });

  test("a condition's path must fit one of its events, unless it listens to all", () => {
    const conditions = [{ operator: "equals", path: "exitStatus.code", value: 0 }];
    const rules = (trigger: object) => rulesOf(one({ sentinels: [{ sentinelConfig: sentinel({ trigger }) }] }));
    expect(rules({ type: "event", on: ["info", "codon.completed"], conditions })).toEqual([]);
    expect(rules({ type: "event", on: ["info", "*"], conditions })).toEqual([]);
    expect(rules({ type: "sequence", interestFilter: { on: ["*"] }, pattern: [{ type: "info", conditions }] })).toEqual(
      ["sentinel-condition-path"],
    );
  });
});

test("--format in a command is not taken for formatting a disk", () => {
  expect(rulesOf(one({ rigSetup: [command("npm run format -- --format json")] }))).toEqual([]);
});

test("an approval at the end of a loop breaks the chain into the next iteration", () => {
  const looped = (limit: number) =>
    beside(hankOf(loop("l", limit, [retrying("a", CONTINUE)])), {
      "hank.ci.json": { version: 1, steps: { a: { approval: true } } },
    });
  expect([rulesOf(looped(1)), rulesOf(looped(2))]).toEqual([[], ["approval-in-chain"]]);
});

test("nothing continues a parallel loop, and its iterations are bounded", () => {
  const parallel = (limit: number, ...after: object[]) =>
    beside(
      hankOf(
        loop(
          "l",
          limit,
          [retrying("a", { checkpointedFiles: ["x"] }), retrying("b", { ...CONTINUE, checkpointedFiles: ["x"] })],
          { budget: { maxDollars: 1 } },
        ),
        ...after,
      ),
      {
        "hank.ci.json": { version: 1, steps: { l: { parallel: true } } },
      },
    );
  expect(rulesOf(parallel(10_000, codon("c")))).toEqual([]);
  expect(rulesOf(parallel(10_001))).toEqual(["loop-needs-limit"]);
  expect(rulesOf(parallel(2, codon("c", CONTINUE)))).toEqual(["parallel-continues"]);
  expect(rulesOf(parallel(2, loop("m", 2, [retrying("c", CONTINUE)])))).toEqual(["parallel-continues"]);
});

test("tasks cannot stand in a loop that waits for a full context", () => {
  const item = hankOf(loop("l", "contextExceeded", [retrying("a", CONTINUE)], { budget: { maxDollars: 1 } }));
  const sidecar = { version: 1, steps: { a: { tasks: { file: "tasks.md" } } } };
  expect(rulesOf(beside(item, { "hank.ci.json": sidecar }))).toEqual(["tasks-with-exhaust"]);
});

test("a huge loop is judged without being expanded", () => {
  const body = Array.from({ length: 17 }, (_, n) => retrying(`c${n}`));
  expect(diagnosticsOf(hankOf(loop("l", 8000, body)))).toMatchObject([
    { message: expect.stringContaining("136,000 codon runs") },
  ]);
});

test.each([{ threads: true }, { unreviewed: "left.json" }])("%j needs findings beside it", (options) => {
  const sidecar = { version: 1, steps: { a: options } };
  expect(rulesOf(beside(one({}), { "hank.ci.json": sidecar }))).toEqual(["sidecar-wrong-step"]);
});
