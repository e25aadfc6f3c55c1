import { describe, expect, test } from "vitest";
import { createSecrets } from "../../../src/base/gate/secrets.js";
import { canWrite, connect } from "../../../src/github/client.js";
import { type LogRequest, readFailedLogs } from "../../../src/github/context/ci-logs.js";
import { getIssue, issuesClosedBy } from "../../../src/github/issues.js";
import { startGitHub } from "../../support/github-server.js";

const SECRET = "made-up-secret-31415926";
const secrets = createSecrets([SECRET]);

async function start() {
  const server = await startGitHub();
  server.permissions.set("writer", "write").set("stranger", "read");
  const github = connect({ apiUrl: server.url, repo: { owner: "acme", repo: "demo" } }, server.token);
  return { server, github, vouching: { label: "hank", isWriter: (login: string) => canWrite(github, login) } };
}

describe("an issue's text counts", () => {
  const app = { login: "writer[bot]", type: "Bot" };

  test.each([
    [true, "by a writer", "writer", []],
    [true, "by a writer, who edits it", "writer", [["edit", "writer"]]],
    [
      true,
      "by a stranger, once a writer labels it",
      "stranger",
      [
        ["edit", "stranger"],
        ["label", "writer", "Hank"],
      ],
    ],
    [
      true,
      "when it is labelled again",
      "stranger",
      [
        ["label", "writer"],
        ["edit", "stranger"],
        ["label", "writer"],
      ],
    ],
    [false, "by a stranger", "stranger", []],
    [false, "under a stranger's label", "stranger", [["label", "stranger"]]],
    [false, "under another label", "stranger", [["label", "writer", "bug"]]],
    [
      false,
      "after a stranger's edit",
      "stranger",
      [
        ["label", "writer"],
        ["edit", "stranger"],
        ["edit", "writer"],
      ],
    ],
    [
      false,
      "after a stranger's new title",
      "stranger",
      [
        ["label", "writer"],
        ["rename", "stranger"],
      ],
    ],
    [false, "by an app that shares a writer's name", app, []],
  ])("%s: %s", async (isTakenUp, _, author, acts) => {
    const { server, github, vouching } = await start();
    const issue = server.addIssue(3, author, "Title", "Body");
    for (const [act, who, text = "hank"] of acts) issue[act](who, text);

    expect(await getIssue(github, 3, vouching)).toMatchObject({ number: 3, isTakenUp });
  });

  test("only in this repository", async () => {
    const { server, github, vouching } = await start();
    server.addIssue(3, "writer", "Ours", "");
    server.addIssue(4, "writer", "Another repository's", "", { id: "R_other" });
    server.pulls.set(7, { body: "Closes #3, closes #4" });

    expect(await issuesClosedBy(github, 7, vouching)).toMatchObject({ issues: [{ title: "Ours" }], leftOut: 1 });
  });
});

describe("CI logs", () => {
  const failed = (log: string | null) => ({ conclusion: "failure", log });

  async function startLogs() {
    const { server, github } = await start();
    const warnings: string[] = [];
    const read = (of: LogRequest["of"]) =>
      readFailedLogs(github, { of, ownWorkflow: "Ours", secrets, warn: (message) => warnings.push(message) });
    const addRun = (name: string, jobs: object, event = "push") =>
      server.addRun({ name, event, head_sha: "abc" }, jobs);
    return { read, addRun, warnings };
  }

  test("that mark no error are cut to their ends, without times, colours or secrets", async () => {
    const { read, addRun, warnings } = await startLogs();
    const line = (text: string) => `2026-01-02T03:04:05.1234567Z ${text}\r\n`;
    const log = `\uFEFF${line("setting up").repeat(10_000)}${line(`\x1b[31mFAIL\x1b[0m with ${SECRET}`)}`;
    const runId = addRun("CI", { "test (../20)": failed(log), lint: { conclusion: "success" }, old: failed(null) });

    const files = await read({ runId });

    expect(Object.keys(files)).toEqual(["github/ci/1-ci-test-20.log", "github/ci/README.md"]);
    expect(files["github/ci/1-ci-test-20.log"]).toMatch(/^\[Cut here.*\nsetting up\nFAIL with \*\*\*\n$/s);
    expect(files["github/ci/README.md"]).toContain("CI / old: its log has expired");
    expect(warnings).toEqual([expect.stringContaining('"CI / old" has expired')]);
  });

  test("leave out our own workflow, runs for comments, and failures that a later run mended", async () => {
    const { read, addRun } = await startLogs();
    addRun("Ours", { job: failed("our own") });
    addRun("Triage", { job: failed("a stranger's words") }, "issue_comment");
    addRun("CI", { job: failed("mended") });
    addRun("CI", { job: { conclusion: "success" } });

    expect(await read({ commit: "abc" })).toEqual({ "github/ci/README.md": "# Failed jobs\n\nNone.\n" });
  });

  const step = (command: string, ...lines: string[]) =>
    [`##[group]Run ${command}`, command, "shell: /usr/bin/bash -e {0}", "##[endgroup]", ...lines, ""].join("\n");
  const EXIT = "##[error]Process completed with exit code 1.";
  const NOISE = "LOG:  checkpoint complete\n".repeat(3200);
  const FAILURE = step("npm test", "expected 2, got 3", EXIT);

  test.each([
    ["a service's log", `${FAILURE}Print service container logs: postgres\n${NOISE}`],
    ["errors that passing steps marked", step("lint", "##[error]Unused name").repeat(9) + FAILURE],
    ["output that no step announces", FAILURE + NOISE],
    ["a later step that prints logs", FAILURE + step("docker compose logs", NOISE)],
    [
      "an action's failure and its clean-up",
      `${step("acme/test@v1", "##[error]Failed", "expected 2, got 3")}Post job cleanup.\n${NOISE}`,
    ],
    [
      "a timeout",
      `${step("npm test", "expected 2, got 3", "##[error]The operation was canceled.")}Post job cleanup.\n${NOISE}`,
    ],
    [
      "a step that only fails for the one before it",
      step("npm test || true", "expected 2, got 3") + step("exit 1", EXIT) + NOISE,
    ],
  ])("hold the failed step and no noise, with %s", async (_, log) => {
    const { read, addRun } = await startLogs();
    const stamped = (step("npm ci", NOISE) + log).replace(/^/gm, "2026-01-02T03:04:05.1234567Z ");
    const text = (await read({ runId: addRun("CI", { test: failed(stamped) }) }))["github/ci/1-ci-test.log"];
    expect([text.includes("expected 2, got 3"), text.includes("checkpoint")]).toEqual([true, false]);
  });

  test("hold both ends of every failed step, however long", async () => {
    const { read, addRun } = await startLogs();
    const log = step("lint", "first cause", NOISE, EXIT) + step("test", NOISE, "last cause", EXIT);
    const text = (await read({ runId: addRun("CI", { test: failed(log) }) }))["github/ci/1-ci-test.log"];
    expect(text).toMatch(/Run lint.*first cause.*Cut here.*Run test.*Cut here.*last cause/s);
    expect(text.length).toBeLessThan(65_000);
  });

  test.each([
    ["another job", 11, "types"],
    ["another leg of the same matrix", 11, "test (windows)"],
    ["another job, after more legs than are read", 101, "types"],
  ])("put a different failure before repeated ones: %s", async (_, count, other) => {
    const { read, addRun } = await startLogs();
    const leg = (n: number) => [
      `test (${n})`,
      failed(step(`test --node ${n}`, `/tmp/a${n}f: timed out in ${n}.5 s`, EXIT)),
    ];
    const legs = Object.fromEntries(Array.from({ length: count }, (_, n) => leg(n)));
    addRun("CI", { ...legs, [other]: failed(step("check", "no such module", EXIT)) });

    const files = await read({ commit: "abc" });

    expect(Object.keys(files)).toHaveLength(11);
    expect(Object.values(files)[1]).toContain("no such module");
    expect(files["github/ci/README.md"]).toContain("- CI / test (9): left out, much like CI / test (0)");
    expect(files["github/ci/README.md"].includes("2 more failed")).toBe(count > 100);
  });
});
