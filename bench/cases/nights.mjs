// The calls that hanks/audit pays for from night to night, and on a pull request. The Action runs on a new machine each
// time, with the real Claude Code program.
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { startScriptedModel } from "../../test/support/scripted-model.mjs";

const CLI = resolve("dist/cli.js");
const CLAUDE = resolve(
  `.tools/claude/node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
);
const FILES = 30;
const REPOSITORY = { id: 1, name: "demo", full_name: "octo/demo", owner: { login: "octo" }, default_branch: "main" };

function auditor({ prompt, step }) {
  return step === 0 ? { write: { path: /Write `(.+?)`/.exec(prompt)[1], content: "[]" } } : "Done.";
}

/** Everyone can write, and nobody has commented. The runs post nothing. */
async function startGitHub(pulls) {
  const server = createServer(({ url }, response) => {
    const answer = pulls.get(url.split("/pulls/")[1]) ?? (url.endsWith("/permission") ? { permission: "write" } : []);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

export default async function measure() {
  const root = mkdtempSync(join(tmpdir(), "hank-bench-"));
  const pulls = new Map();
  const [model, github] = await Promise.all([startScriptedModel(auditor), startGitHub(pulls)]);
  const [origin, work] = [join(root, "origin.git"), join(root, "work")];
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"];
  const git = (cwd, ...args) => execFileSync("git", [...identity, ...args], { cwd, encoding: "utf8" }).trim();

  function push(branch, files) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(work, path)), { recursive: true });
      writeFileSync(join(work, path), text);
    }
    git(work, "add", "--all");
    git(work, "commit", "--quiet", "--message", "Change");
    git(work, "push", "--quiet", origin, `HEAD:refs/heads/${branch}`);
    return git(work, "rev-parse", "HEAD");
  }

  let runId = 0;
  async function paidBy(name, branch, payload = {}) {
    const temp = mkdtempSync(join(root, "job-"));
    const cwd = join(temp, "demo");
    git(root, "clone", "--quiet", "--branch", branch, origin, cwd);
    const files = { event: JSON.stringify({ repository: REPOSITORY, ...payload }), output: "", summary: "" };
    for (const [file, text] of Object.entries(files)) writeFileSync(join(temp, file), text);
    const inputs = {
      HANK: "audit",
      REUSE: "true",
      GITHUB_TOKEN: "made-up-token",
      COMMENT: "false",
      COMMIT_STATUS: "false",
    };
    const env = {
      ...{ PATH: process.env.PATH, HOME: process.env.HOME, HANK_CLAUDE_PATH: CLAUDE, ...model.env },
      ...Object.fromEntries(Object.entries(inputs).map(([input, value]) => [`HANK_INPUT_${input}`, value])),
      ...{ GITHUB_ACTIONS: "true", HANK_USES_JOB_TOKEN: "true", RUNNER_TEMP: temp, GITHUB_WORKSPACE: cwd },
      ...{ GITHUB_REPOSITORY: REPOSITORY.full_name, GITHUB_API_URL: `http://127.0.0.1:${github.address().port}` },
      ...{ GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: join(temp, "event"), GITHUB_REF: `refs/heads/${branch}` },
      ...{ GITHUB_SHA: git(cwd, "rev-parse", "HEAD"), GITHUB_RUN_ID: String(++runId), GITHUB_RUN_ATTEMPT: "1" },
      ...{ GITHUB_OUTPUT: join(temp, "output"), GITHUB_STEP_SUMMARY: join(temp, "summary") },
    };
    const before = model.requests.length;
    const { stdout } = await promisify(execFile)(process.execPath, [CLI, "action"], { cwd, env });
    // A run that was skipped pays for nothing either.
    if (!/^whole<<.*\ntrue$/m.test(readFileSync(env.GITHUB_OUTPUT, "utf8"))) throw new Error(stdout);
    return model.requests.length - before;
  }

  try {
    git(root, "init", "--quiet", "--bare", origin);
    git(root, "init", "--quiet", work);
    cpSync("hanks/audit", join(work, "audit"), { recursive: true });
    const pages = Array.from({ length: FILES }, (_, n) => [`docs/${n}.md`, `Page ${n}\n`]);
    const base = push("main", Object.fromEntries(pages));
    const made = await paidBy("schedule", "main");
    const row = (what, measured, atMost) => ({ what, measured, atMost, unit: " paid", detail: `of ${made} calls` });
    const rows = [row(`A second night of ${FILES} files, with no change`, await paidBy("schedule", "main"), 0)];

    function onPullRequest(number, files) {
      const branch = `topic-${number}`;
      const head = { ref: branch, sha: push(branch, files), repo: REPOSITORY };
      const [user, target] = [{ login: "ada" }, { ref: "main", sha: base, repo: REPOSITORY }];
      const pull = {
        number,
        state: "open",
        title: "A change",
        body: "",
        user,
        author_association: "OWNER",
        head,
        base: target,
      };
      pulls.set(String(number), pull);
      return paidBy("pull_request", branch, { action: "opened", number, pull_request: pull, sender: user });
    }
    rows.push(row("A pull request that changes only the README", await onPullRequest(1, { "README.md": "New\n" }), 0));
    rows.push(
      row("One that also changes an audited file", await onPullRequest(2, { "docs/7.md": "New\n" }), made / FILES),
    );
    return rows;
  } finally {
    github.close();
    await model.close();
    rmSync(root, { recursive: true, force: true });
  }
}
