import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readTree } from "../support/files.js";
import { codon, command, loop } from "../support/hanks.js";
import { startModelServer } from "../support/model-server.js";
import { lacks } from "../support/tools.js";
import { live, rehearsed } from "../support/workbench.js";

const copying = (...copy: string[]) => ({ outputFiles: [{ copy }] });

test("hankweave.json sets the output directory and excuses rigs, and a variable outranks it", async () => {
  const bench = rehearsed([codon("a", { rigSetup: [command("false")], ...copying("x") })], {
    scripts: { a: "echo x > x" },
    files: { "hankweave.json": { outputDirectory: "from-file", ignoreRigFailures: true, showCosts: true, port: 1 } },
    env: { HANKWEAVE_RUNTIME_OUTPUT_DIRECTORY: "from-variable" },
  });
  expect((await bench.run()).code).toBe(0);
  expect(readTree(join(bench.cwd, "from-variable"))).toEqual({ x: "x\n" });
  expect(bench.events("rig.setup.failed")).toMatchObject([{ ignored: true, exitCode: 1 }]);
});

test("rigs and agents get mapped, required and passed variables and the codon's own, and no others", async () => {
  const show = 'echo "$MAPPED $NEEDED $PASSED $OWN [$OTHER$GITHUB_TOKEN] $HANK_CODON_ID $HANK_ITERATION" >> seen';
  const bench = rehearsed([loop("l", 1, [codon("a", { rigSetup: [command(show)], env: { OWN: "own" } })])], {
    scripts: { a: show },
    top: { requirements: { env: ["NEEDED"] } },
    env: { HANKWEAVE_MAPPED: "m", HANKWEAVE_OWN: "x", NEEDED: "n", PASSED: "p", OTHER: "o", GITHUB_TOKEN: "t" },
  });
  expect((await bench.run("--pass-env", "PASSED")).code).toBe(0);
  expect(bench.read("seen")).toBe("m n p own [] a#0 0\n".repeat(2));
});

test("prompt files are joined without front matter or comments, and the first one's metadata is reported", async () => {
  const bench = rehearsed([codon("a", { promptText: undefined, promptFile: ["1.md", "2.md"], description: "Why." })], {
    scripts: { a: "cat > prompt" },
    files: {
      "hank/1.md": "---\nname: First\ntags: [x, y]\n---\nRead <%DATA_DIR%>.",
      "hank/2.md": "<!-- for people -->\nWrite.",
    },
  });
  await bench.run();
  expect(bench.read("prompt")).toBe(`Read ${bench.workspacePath()}/read_only_data_source.\n\nWrite.`);
  expect(bench.events("codon.started")).toMatchObject([
    { codonDescription: "Why.", promptMetadata: { name: "First", tags: ["x", "y"] } },
  ]);
});

test.each([
  ["a required variable", { top: { requirements: { env: ["NEEDED"] } } }, "NEEDED"],
  ["a required tool", { top: { requirements: { tools: ["no-such-tool"] } } }, "no-such-tool"],
  ["the key", { env: { ANTHROPIC_API_KEY: "" } }, "ANTHROPIC_API_KEY"],
  ["a valid hankweave.json", { files: { "hankweave.json": { budget: { maxDollars: "5" } } } }, "hankweave.json:"],
  ["a valid setting in the environment", { env: { HANKWEAVE_RUNTIME_MODLE: "haiku" } }, "HANKWEAVE_RUNTIME_MODEL"],
])("a live run without %s is refused before any rig runs", async (_, options, named) => {
  const bench = await live([codon("a", { rigSetup: [command("touch ran")] })], () => "Done.", options);
  const { code, stderr, json } = await bench.run();
  expect([code, json.status, bench.read("ran"), bench.model.requests]).toEqual([1, "failed", undefined, []]);
  expect(stderr).toContain(named);
});

test.each([
  ["0.11", {}, { "l-loop/early.md": "a\n", "l-loop/late.md": "\n" }],
  [
    "0.13",
    { $schema: "https://unpkg.com/hankweave@0.13.1/schemas/hank.schema.json" },
    { "l-loop/early.md": "a\n", "l-loop/late.md": "a\n", "z/notes/n.txt": "n\n" },
  ],
])("%s has its own rules for a loop's archive and for a bare directory name", async (_, top, archive) => {
  const model = "anthropic/claude-haiku-4-5";
  const body = [codon("a", { model }), codon("b", { model })];
  const bench = rehearsed(
    [loop("l", 1, body, { archiveOnSuccess: ["*.md"] }), codon("z", { model, archiveOnSuccess: ["notes"] })],
    {
      top,
      scripts: {
        a: "echo a > early.md",
        b: 'echo "$(cat early.md)" > late.md',
        z: "mkdir notes; echo n > notes/n.txt",
      },
    },
  );
  expect((await bench.run()).code).toBe(0);
  expect(bench.archive()).toEqual(archive);
});

describe.skipIf(lacks("claude"))("with Claude Code", () => {
  test("the model, its price, the base URL, the system prompts and the tools all reach the call", async () => {
    const gateway = await startModelServer();
    const models = [{ id: "anthropic/claude-sonnet-4-5", cost: { input: 100, output: 1000 } }];
    const bench = await live([codon("a", { appendSystemPromptText: "OWN <%DATA_DIR%>" })], () => "Done.", {
      top: { globalSystemPromptText: "GLOBAL", overrides: { model: "anthropic/claude-sonnet-4-5" }, models },
      files: { "hankweave.json": { model: "opus", anthropicBaseUrl: gateway.url } },
      sidecar: { a: { tools: ["Read"] } },
    });
    expect((await bench.run()).json.costUsd).toBe(0.2);
    expect(bench.model.requests).toEqual([]);
    expect(gateway.requests).toMatchObject([{ model: "claude-sonnet-4-5", tools: ["Read"] }]);
    expect(gateway.requests[0].system).toContain(`GLOBAL\n\nOWN ${bench.workspacePath()}/read_only_data_source`);
  });

  test("a model with no known price counts at a high one, so a ceiling stops it", async () => {
    const bench = await live([codon("a")], () => ({ bash: "true" }));
    const { code, json } = await bench.run("--model", "anthropic/company-default", "--max-cost", "0.01");
    expect([code === 0, bench.model.requests.length]).toEqual([false, 1]);
    expect(json).toMatchObject({ costUsd: 0.0225, costIsEstimate: true });
  });
});
