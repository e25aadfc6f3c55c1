import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { git, scratch } from "../support/files.js";
import { codon, command, copy } from "../support/hanks.js";
import { startProject } from "../support/project.js";
import { rehearseStep } from "../support/step.js";
import { lacks } from "../support/tools.js";
import { live, programs } from "../support/workbench.js";

const sharing = { promptText: undefined, promptFile: "../shared/task.md", rigSetup: [copy("../shared", "kit")] };

test.for(programs())(
  "on $title, a 0.9 hank's agent gets what hank prompt prints",
  async ({ model, missing }, { skip }) => {
    skip(Boolean(missing), missing);
    const bench = await live(
      [codon("a", { ...sharing, model, appendSystemPromptFile: "../shared/style.md" })],
      () => "Done.",
      {
        files: { "shared/task.md": "Look in <%DATA_DIR%>.", "shared/style.md": "Be brief." },
      },
    );
    expect(await bench.run()).toMatchObject({ code: 1, stderr: expect.stringContaining("--compat 0.9") });
    expect((await bench.run("--compat", "0.9")).code).toBe(0);
    expect(bench.read("kit/style.md")).toBe("Be brief.");
    const { json } = await bench.hank("prompt", "hank", "a", "--compat", "0.9", "--json");
    expect(bench.model.requests).toMatchObject([{ prompt: json.prompt, system: expect.stringContaining("Be brief.") }]);
  },
);

test("its files cannot lie outside the repository, by path or by link", async () => {
  const hankOf = (appendSystemPromptFile) => ({ hank: [codon("a", { appendSystemPromptFile })] });
  const root = scratch({
    "outside.md": "Not the hank's.",
    "repo/a/hank.json": hankOf("../../outside.md"),
    "repo/b/hank.json": hankOf("../link.md"),
    "repo/c/hank.json": hankOf("link.md"),
  });
  const cwd = join(root, "repo");
  git(cwd, "init");
  symlinkSync("../outside.md", join(cwd, "link.md"));
  symlinkSync("../../outside.md", join(cwd, "c/link.md"));
  const { code, json } = await hank(["validate", "--compat", "0.9", "--format", "json"], { cwd });
  expect(code).toBe(1);
  const message = expect.stringContaining("leads out of the repository");
  expect(json.hanks.map(({ diagnostics }) => diagnostics)).toMatchObject(
    ["path-escapes", "path-escapes", "path-symlink"].map((rule) => [{ rule, message }]),
  );
});

test.each([
  [{ compat: "0.9" }, {}],
  [{}, { $schema: "https://unpkg.com/hankweave@0.8.0/schemas/hank.schema.json" }],
])("on a pull request, its shared files are the head commit's (%j)", async (inputs, top) => {
  const hank = { "h/hank.json": { ...top, hank: [codon("a", sharing)] }, "h/rehearsal/a.sh": "cat - kit/task.md" };
  const project = await startProject({
    base: { ...hank, "shared/task.md": "Old." },
    change: { "shared/task.md": "New." },
  });
  const step = await rehearseStep(project, { on: project.onPullRequest("pull_request_target"), with: inputs });
  expect(step.summary, step.log).toContain("New.New.");
});

test.for(programs())(
  "on $title, the differences from Hankweave are as the manual lists them",
  async ({ title, model, missing }, { skip }) => {
    const lack = missing || lacks("bubblewrap");
    skip(Boolean(lack), lack);
    const sentinelConfig = {
      id: "watch",
      name: "Watch",
      model: "openai/gpt-4.1",
      trigger: { type: "event", on: ["codon.completed"] },
      execution: { strategy: "immediate" },
      userPromptText: "Take a note.",
    };
    const a = codon("a", {
      model,
      promptText: "@note.md Read @note.md now.",
      rigSetup: [command("echo IN-A-FILE | tee note.md AGENTS.md CLAUDE.md")],
      sentinels: [{ sentinelConfig, settings: { outputPaths: { logFile: "notes.md" } } }],
    });
    const notes = ".hankweave/sentinels/outputs/watch/notes.md";
    const look = `{ ls -A read_only_data_source; ls -A ..; cat ../${notes}; echo $TRACE_LANGFUSE; } > seen 2> /dev/null`;
    const script = ({ prompt, step }) => (prompt === "Do b." && step === 0 ? { bash: look } : "Done.");
    const bench = await live([a, codon("b", { model })], script, { env: { HANKWEAVE_TRACE_LANGFUSE: "passed" } });
    git(join(bench.cwd, "data"), "init");

    expect((await bench.run("--isolation", "required")).code).toBe(0);
    const [first] = bench.model.requests;
    expect(first.prompt).toBe(a.promptText);
    expect(bench.model.requests.map(({ text }) => text).join()).not.toContain("IN-A-FILE");
    expect(first.system).toMatch(title === "Pi" ? /coding assistant/ : /software engineering tasks/);
    expect(existsSync(join(bench.layout.root, notes))).toBe(true);
    expect(bench.read("seen").split("\n")).toEqual(["a.txt", ".hankweave", "agentRoot", "rigArchive", "passed", ""]);
  },
);
