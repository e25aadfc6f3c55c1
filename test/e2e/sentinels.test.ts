import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { readTree, repoRoot, scratch } from "../support/files.js";
import { codon } from "../support/hanks.js";
import { type Script, startModelServer, steps } from "../support/model-server.js";
import { tools } from "../support/tools.js";

const sentinel = (id: string, on: string, fields: object = {}) => ({
  id,
  name: id,
  model: "openai/gpt-4.1",
  trigger: { type: "event", on: [on] },
  execution: { strategy: "immediate" },
  userPromptText: `${id}: <%= it.codon.id %>`,
  ...fields,
});

async function run(codons: object[], agent: Script, { files = {}, flags = [] as string[] } = {}) {
  const model = await startModelServer((request) =>
    request.tools.length > 0 ? agent(request) : `Saw ${request.prompt}`,
  );
  const cwd = scratch({ "hank/hank.json": { hank: codons }, "data/a.txt": "a", ...files });
  const env = { ...model.env, HANK_CLAUDE_PATH: tools.claude };
  const result = await hank(["run", "hank", "--data", "data", "--execution", "run", "--json", ...flags], { cwd, env });
  const asked = model.requests.filter((request) => request.tools.length === 0).map(({ prompt }) => prompt);
  return { result, asked, model, output: () => readTree(join(cwd, "run/output")) };
}

test("sentinels watch a real agent, cost money, and stop with their codon", async () => {
  const strategies = [
    { strategy: "immediate" },
    { strategy: "count", threshold: 50 },
    { strategy: "debounce", milliseconds: 300_000 },
    { strategy: "timeWindow", milliseconds: 300_000 },
  ];
  const atTheEnd = strategies.map((execution, n) => ({
    sentinelConfig: sentinel(`end-${n}`, "codon.completed", { execution }),
  }));
  const first = codon("first", {
    promptText: "Write the draft.",
    checkpointedFiles: ["draft.md"],
    outputFiles: [{ copy: ["notes/*"] }],
    sentinels: [
      { sentinelConfig: "watch/files.json", settings: { outputPaths: { logFile: "notes/files.md" } } },
      ...atTheEnd,
    ],
  });
  const files = {
    "hank/watch/files.json": sentinel("files", "file.updated", {
      userPromptText: undefined,
      userPromptFile: "files.md",
    }),
    "hank/watch/files.md": "<%= it.events[0].data.path %> holds <%= it.events[0].data.content %>",
  };
  const writer = steps({ write: { path: "draft.md", content: "a draft" } });
  const agent: Script = (request) => (request.prompt.includes("Write the draft.") ? writer(request) : "Done.");

  const watched = await run([first, codon("second")], agent, { files });
  expect(watched.result.json.status).toBe("completed");
  expect(watched.asked.sort()).toEqual(["draft.md holds a draft", ...strategies.map((_, n) => `end-${n}: first`)]);
  expect(watched.output()).toEqual({ "notes/files.md": "\n---\nSaw draft.md holds a draft\n" });
  // Three calls to Haiku at $0.0015, and five to GPT-4.1 at $0.0028.
  expect(watched.result.json.costUsd).toBeCloseTo(0.0185, 5);
});

test("the example in the manual works", async () => {
  const manual = readFileSync(join(repoRoot, "docs/sentinels.md"), "utf8");
  const example = JSON.parse(/```json\n(.*?)```/s.exec(manual)?.[1] ?? "");
  const { result, asked } = await run([example], steps({ bash: "echo hello" }));
  expect(result.code).toBe(0);
  expect(asked).toEqual(["Which of these commands are risky?\n- echo hello"]);
});

test("a required sentinel that cannot load fails the codon before anything is spent", async () => {
  const sentinelConfig = sentinel("needed", "info", { userPromptText: "<% if ( %>" });
  const sentinels = [{ sentinelConfig, settings: { failCodonIfNotLoaded: true } }];
  const { result, model } = await run([codon("only", { sentinels })], steps());
  expect(result.code).toBe(1);
  expect(result.stderr).toContain('Sentinel "needed" could not load');
  expect(model.requests).toEqual([]);
});

test("a rehearsal makes no call", async () => {
  const sentinels = [{ sentinelConfig: sentinel("end", "codon.completed") }];
  const { result, model } = await run([codon("only", { sentinels })], steps(), { flags: ["--rehearse"] });
  expect(result.json.status).toBe("completed");
  expect(model.requests).toEqual([]);
});
