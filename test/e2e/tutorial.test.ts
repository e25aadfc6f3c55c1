import { execFile } from "node:child_process";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { markdownNodes, read } from "../ship/repository.js";
import { ACTION, runAct } from "../support/act.js";
import { bundle } from "../support/cli.js";
import { git, readTree, scratch } from "../support/files.js";
import { startModelServer } from "../support/model-server.js";
import { startProject } from "../support/project.js";
import { lacks, tools } from "../support/tools.js";

/** Its first `advice.json` breaks the contract. */
function agent({ prompt, step }) {
  const write = (path, content) => ({ write: { path, content } });
  const replies = prompt.includes('lacks the field "title"')
    ? [
        { tools: [{ name: "Read", input: { file_path: "advice.json" } }] },
        write("advice.json", '[{ "title": "Test it", "files": ["app.js"] }]'),
      ]
    : prompt.includes("advice.md")
      ? [write("advice.md", "Add a test for app.js."), write("advice.json", '[{ "files": [] }]')]
      : [write("survey.md", "One file, app.js.")];
  return replies[step] ?? "Done.";
}

/** The tutorial's diffs only add lines. */
function applyDiff(cwd, diff) {
  for (const [path, ...lines] of diff
    .split(/^--- /m)
    .slice(1)
    .map((part) => part.trimEnd().split("\n"))) {
    const unmarked = (list) => list.map((line) => line.slice(1)).join("\n");
    const [before, text] = [unmarked(lines.filter((line) => line[0] === " ")), readFileSync(join(cwd, path), "utf8")];
    expect(text).toContain(before);
    writeFileSync(join(cwd, path), text.replace(before, unmarked(lines)));
  }
}

test("the tutorial's commands lead from hank init to a comment on a pull request", { timeout: 300_000 }, async ({
  skip,
}) => {
  skip(Boolean(lacks("act", "claude")), lacks("act", "claude"));
  const model = await startModelServer(agent);
  const [cwd, origin] = [scratch({ "app.js": "console.log(1);\n" }), scratch()];
  git(origin, "init", "--bare");
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Start"], ["remote", "add", "origin", origin]])
    git(cwd, ...args);
  git(cwd, "config", "user.name", "Author");
  git(cwd, "config", "user.email", "author@example.invalid");
  const bin = scratch({ hank: `#!/bin/sh\nexec "${process.execPath}" "${bundle}" "$@"\n` });
  chmodSync(join(bin, "hank"), 0o755);
  const live = { ...model.env, HANK_CLAUDE_PATH: tools.claude };
  const env = { ...live, PATH: `${bin}:${process.env.PATH}`, HOME: process.env.HOME };

  let log = "";
  for (const { lang, value } of markdownNodes(read("docs/tutorial.md")).filter(({ type }) => type === "code")) {
    if (lang === "diff") applyDiff(cwd, value);
    if (lang !== "sh") continue;
    const code = await new Promise((resolve) =>
      execFile("sh", ["-ec", value], { cwd, env }, (error, stdout, stderr) => {
        log += stdout + stderr;
        resolve(error?.code ?? 0);
      }),
    );
    expect(code, `${value}\n${log}`).toBe(Number(/# exits with (\d)/.exec(value)?.[1] ?? 0));
  }
  expect(log).not.toContain("warning");
  expect(log).toContain('[{ "title": "An example", "files": [] }]');
  // One survey, which the second live run reuses, then the advice and its repair.
  const prompts = model.requests.filter(({ step }) => step === 0).map(({ prompt }) => prompt);
  expect(prompts).toEqual(
    [/Write `survey.md`/, /Also write `advice.json`/, /lacks the field/].map((words) => expect.stringMatching(words)),
  );

  const pushed = scratch();
  git(origin, "--work-tree", pushed, "checkout", "first-hank", "--", ".");
  const change = readTree(pushed);
  const project = await startProject({ base: { "app.js": change["app.js"] }, change });
  const job = await runAct(project, {
    on: project.onPullRequest("pull_request", "opened"),
    workflow: change[".github/workflows/hank-starter.yml"].replace("OWNER/hank-action@v2", ACTION),
    secrets: { ANTHROPIC_API_KEY: model.key },
    env: { ANTHROPIC_BASE_URL: model.env.ANTHROPIC_BASE_URL, HANK_CLAUDE_PATH: tools.claude },
  });
  expect([job.code, project.github.forbidden], job.log).toEqual([0, []]);
  expect(project.github.comments).toMatchObject([{ body: expect.stringContaining("Add a test for app.js.") }]);
});
