import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { scratch, writeTree } from "../support/files.js";
import { codon, command, loop } from "../support/hanks.js";
import { works } from "../support/tools.js";
import { live, programs, rehearsed } from "../support/workbench.js";

const rig = (run: string) => ({ rigSetup: [command(run, { allowFailure: false })], checkpointedFiles: ["*.md"] });

test("a script plans, agents fix until the check holds, and each gets its files as text", async ({ skip }) => {
  const [claude, pi] = programs();
  skip(Boolean(claude.missing || pi.missing), claude.missing || pi.missing);
  const todo = "<%DATA_DIR%> @read_only_data_source/a.txt\n```\n";
  const steps = [
    codon("plan", { model: "openai/gpt-5", ...rig("cp read_only_data_source/todo todo.md") }),
    loop("rounds", 5, [codon("fix", { model: claude.model, ...rig("touch done.md") })]),
    codon("spare", { model: claude.model }),
    codon("sum", { model: pi.model }),
  ];
  const sidecar = {
    plan: { if: false },
    rounds: { until: 'test "$(wc -l < done.md)" = 2' },
    fix: { if: "test -s todo.md", attach: ["todo.md"] },
    spare: { if: "test -e nothing" },
    sum: { attach: ["t?do.md"] },
  };
  const script = ({ prompt, step }) => (prompt.startsWith("Do fix") && !step ? { bash: "echo >> done.md" } : "Done.");
  const bench = await live(steps, script, {
    sidecar,
    files: { "data/todo": `\ufeff${todo.replaceAll("\n", "\r\n")}` },
  });
  expect((await bench.hank("plan", "hank", "--data", "data")).stdout).toMatch(
    /plan +script step\n.*ends early once `test .*fix: \S+ if `test -s todo.md` passes, attaching todo.md\n/,
  );

  const { json } = await bench.run();
  expect(json).toMatchObject({ status: "completed", whole: true });
  expect(json.codons).toMatchObject([
    { id: "plan", noAgent: "script", paidCalls: 0 },
    { id: "fix#0", attached: ["todo.md"], untilHeld: false },
    { id: "fix#1", untilHeld: true },
    { id: "spare", noAgent: "declined", paidCalls: 0 },
    { id: "sum" },
  ]);
  const asked = bench.model.requests.filter(({ step }) => step === 0).map(({ prompt }) => prompt);
  expect(asked.map((prompt) => prompt.split("\n")[0])).toEqual(["Do fix.", "Do fix.", "Do sum."]);
  for (const prompt of asked) expect(prompt.split('### "todo.md"')[1]).toBe(`\n\n\`\`\`\`\n${todo}\`\`\`\``);
  expect((await bench.hank("status")).stdout).toMatch(
    /plan .*script step.*1 file attached.*"until" did not hold.*"until" held.*its "if" said no/s,
  );
  expect((await bench.hank("report", "--output", "report.html")).code).toBe(0);
  expect(readFileSync(join(bench.cwd, "report.html"), "utf8")).toContain("this is a script step");

  // A misspelt command is refused before anything is spent.
  const paid = bench.model.requests.length;
  writeTree(bench.cwd, { "hank/hank.ci.json": { version: 1, steps: { ...sidecar, rounds: { until: "pytets -q" } } } });
  const refused = await bench.run();
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining('"pytets" of "until" is not found')]);
  expect(bench.model.requests).toHaveLength(paid);
});

test("until an agent is to start, a run needs no key and no agent program", async () => {
  const cwd = scratch({
    "hank.json": { hank: [codon("a", rig("cp read_only_data_source/* a.md")), codon("b", { onFailure: "ignore" })] },
    "hank.ci.json": { version: 1, steps: { a: { if: false }, b: { if: "grep -q work a.md" } } },
  });
  const run = async (input: string, env: object = {}) =>
    (await hank(["run", ".", "--json", "-i", input], { cwd, env: { HANK_CLAUDE_PATH: "/no/claude", ...env } })).json;
  expect(await run("idle")).toMatchObject({ status: "completed", whole: true, costUsd: 0 });
  expect(await run("still idle", { ANTHROPIC_API_KEY: "made-up" })).toMatchObject({ status: "completed" });
  expect(await run("work")).toMatchObject({
    status: "failed",
    codon: "b",
    remedy: expect.stringContaining("ANTHROPIC_API_KEY"),
  });
});

test("parallel iterations each decide in their sandbox, and an until that never held is not green", async () => {
  const sidecar = (attach: string) => ({
    l: { parallel: true, each: "read_only_data_source/*", until: "false" },
    a: { if: 'grep -q work "$HANK_ITEM" && pwd > where.md', attach: [attach] },
  });
  const bench = rehearsed([loop("l", 5, [codon("a", rig("ln -s ../.hankweave/checkpoints.git/HEAD out"))])], {
    sidecar: sidecar("<%ITEM%>"),
    scripts: { a: "grep -x work > got.md" },
    files: { "data/[b].txt": "work\n" },
  });
  expect(await bench.run("--fail-on", "partial")).toMatchObject({
    code: 1,
    json: {
      missing: [{ kind: "until", codon: "l" }],
      codons: [{ attached: ["read_only_data_source/[b].txt"] }, { noAgent: "declined" }],
    },
  });
  expect(bench.read("got.md")).toBe("work\n");
  if (works("bubblewrap")) expect(bench.read("where.md")).toBe(`${bench.workspacePath()}\n`);

  writeTree(bench.cwd, { "hank/hank.ci.json": { version: 1, steps: sidecar("out") } });
  expect((await bench.run()).json.message).toMatch(/^out cannot be attached, because it is a link to nothing in the/);
});
