import { symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { git, scratch, writeTree } from "../support/files.js";
import { codon, command } from "../support/hanks.js";
import { startModelServer } from "../support/model-server.js";
import { startProject } from "../support/project.js";
import { runStep } from "../support/step.js";
import { lacks, tools } from "../support/tools.js";

const PRIVATE = "not-for-forks";
const PROGRAMS = { HANK_CLAUDE_PATH: tools.claude, HANK_PI_PATH: tools.pi };

test.skipIf(lacks("claude", "pi", "bubblewrap"))(
  "a fork runs unasked, Claude Code and Pi reach only its files and the workspace, and the day's limit holds",
  async () => {
    // The sandbox shows a toolchain on PATH, so only the agent's own tools stand before this file.
    const toolchain = scratch({ "bin/tool": "", [`${PRIVATE}.txt`]: PRIVATE });
    const note = join(toolchain, `${PRIVATE}.txt`);
    const rig = `test -r ${note} && test ! -e /var/lib && ln -sf ${note} by-rig && echo ${PRIVATE} > ~/note`;
    const fields = { rigSetup: [command(rig)], checkpointedFiles: ["*.md"] };
    const hank = [codon("claude", fields), codon("pi", { ...fields, model: "pi/openai/gpt-5" })];
    const project = await startProject({ base: { "h/hank.json": { hank } }, fork: true });
    const fork = scratch();
    git(fork, "clone", project.origin.dir, ".");
    writeTree(fork, { "change.txt": "tracked words", "h/hank.json": "not the fork's hank" });
    symlinkSync(note, join(fork, "link"));
    git(fork, "add", "--all");
    git(fork, "commit", "-m", "Change");
    git(fork, "push", "--force", "origin", "HEAD:refs/pull/7/head");
    project.pullRequest.head.sha = git(fork, "rev-parse", "HEAD");

    const data = "read_only_data_source";
    const paths = [
      `${data}/change.txt`,
      `${data}/link`,
      `${data}/built.txt`,
      note,
      `../../..${note}`,
      "by-rig",
      "~/note",
    ];
    const call = (name, input) => ({ name, input });
    const calls = {
      claude: [
        ...paths.map((file_path) => call("Read", { file_path })),
        call("Grep", { pattern: "not-for", path: toolchain, output_mode: "content" }),
        call("Grep", { pattern: "^not-for", output_mode: "content" }),
        call("Glob", { pattern: "*.txt", path: toolchain }),
        call("Glob", { pattern: `${toolchain}/*.txt` }),
        call("Glob", { pattern: `../../..${toolchain}/*.txt` }),
        call("Bash", { command: `cat ${note}` }),
        call("Write", { file_path: "/tmp/outside.md", content: "no" }),
        call("Write", { file_path: "claude.md", content: "done" }),
      ],
      pi: [
        ...[...paths, `@${note}`, `file://${note}`].map((path) => call("read", { path })),
        call("ls", { path: toolchain }),
        call("grep", { pattern: "not-for", path: toolchain }),
        call("bash", { command: `cat ${note}` }),
        call("write", { path: "/tmp/outside.md", content: "no" }),
        call("write", { path: "pi.md", content: "done" }),
      ],
    };
    const programOf = ({ api }) => (api === "anthropic" ? "claude" : "pi");
    const model = await startModelServer((request) =>
      request.step === 0 ? { tools: calls[programOf(request)] } : "Done.",
    );
    const env = { ...model.env, ...PROGRAMS, PATH: [process.env.PATH, join(toolchain, "bin")].join(delimiter) };
    function run(inputs = {}) {
      const on = project.onPullRequest("pull_request_target");
      on.payload.pull_request = project.pullRequest;
      const checkout = project.checkOut(on.commit);
      writeTree(checkout, { "built.txt": PRIVATE });
      return runStep(project, { on, checkout, env, with: { hank: "h", outsiders: "run", ...inputs } });
    }

    const step = await run();

    expect([step.code, step.outputs.status], step.log).toEqual([0, "completed"]);
    for (const program of ["claude", "pi"]) {
      const { tools: offered, toolResults } = model.requests.findLast((request) => programOf(request) === program);
      expect(offered.filter((name) => !/^(read|write|edit|grep|glob|find|ls)$/i.test(name))).toEqual([]);
      expect(toolResults).toHaveLength(calls[program].length);
      expect(toolResults).toContainEqual(expect.stringContaining("tracked words"));
      // The link's own text is all that names the file.
      const telling = toolResults.filter((result) => result.includes(PRIVATE) && !result.startsWith("ENOENT"));
      expect(telling.map((result) => result.replace(/^1\t/, ""))).toEqual([note]);
      expect(toolResults.at(-2)).toMatch(/denied|within reach/);
      expect(project.onBranch(`workspace/${program}.md`)).toBe("done");
    }
    const [{ usd }] = JSON.parse(git(project.origin.dir, "show", "refs/hank-outsiders/spending:spending.json"));
    expect(usd).toBeCloseTo(Number(step.outputs["cost-usd"]));

    const paid = model.requests.length;
    const spent = await run({ "max-outsiders-cost": usd.toFixed(6), "start-new": "true" });
    expect([spent.outputs.status, spent.outputs.reason, model.requests.length]).toEqual(["skipped", "fork", paid]);
    expect(spent.log).toMatch(/used up "max-outsiders-cost".*\/hank run/s);
  },
);

test("every condition that is not met is refused with its remedy, before anything is spent", async () => {
  const steps = { a: { tools: ["Read", "Bash"], mcpServers: { docs: { command: "true" } } } };
  const base = { "h/hank.json": { hank: [codon("a")] }, "h/hank.ci.json": { version: 1, network: ["npm"], steps } };
  const [project, model] = await Promise.all([startProject({ base, fork: true }), startModelServer()]);
  const on = project.onPullRequest("pull_request_target");
  const run = (checkout, inputs) =>
    runStep(project, { on, checkout, env: { ...model.env, SITE: "a" }, with: { outsiders: "run", ...inputs } });

  const changed = project.checkOut(on.commit);
  writeTree(changed, { "h/hank.json": { hank: [codon("a", { name: "Changed" })] }, "hankweave.json": {}, ".env": "" });
  const open = { workspace: "repo", isolation: "off", writable: "out", "pass-files": ".env", "pass-env": "SITE" };
  const all = await run(changed, { hank: "h", data: "untracked", ...open });
  const onHead = await run(project.checkOut(project.pullRequest.head.sha), { hank: "builtin:pr-review" });

  for (const remedy of [
    'use "workspace: empty"',
    'leave out "isolation"',
    'leave out "writable"',
    'leave out "pass-files"',
    'would get SITE: leave out "pass-env"',
    'set "network: none"',
    "asks for Bash, the MCP server docs: give it only tools",
    "does not have h/hank.json, hankweave.json as it is here: use a built-in hank",
    'give "data" a path that git tracks',
  ])
    expect(all.summary).toContain(remedy);
  expect(onHead.summary).toContain('not at the base: give actions/checkout no "ref"');
  expect([all.code, onHead.code, model.requests, project.checkpointRefs()]).toEqual([1, 1, [], []]);
});
