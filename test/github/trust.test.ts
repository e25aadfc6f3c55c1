import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readEvent } from "../../src/github/event.js";
import { decideTrust } from "../../src/github/trust.js";
import { scratch } from "../support/files.js";

const HEAD = "a".repeat(40);
const pullRequest = (headRepo: object | null, author = "ada") => ({
  number: 7,
  user: { login: author },
  head: { ref: "topic", sha: HEAD, repo: headRepo },
  base: { ref: "main", sha: "b".repeat(40), repo: { id: 1, full_name: "acme/demo" } },
});

function eventFrom(name: string, payload: object | string) {
  const content = typeof payload === "string" ? payload : { repository: { id: 1 }, ...payload };
  const file = join(scratch({ "event.json": content }), "event.json");
  return readEvent({ GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: file, GITHUB_REPOSITORY: "acme/demo" });
}

async function trustIn(name: string, payload: object, rehearse = false, namedCommits: string[] = []) {
  const event = await eventFrom(name, payload);
  const trust = decideTrust({ event, pullRequest: event.pullRequest, rehearse, namedCommits });
  return trust.level === "refused" ? trust.reason : trust.level;
}

test.each([
  ["pull_request_target", { id: 2 }, "ada", { level: "unasked" }],
  ["pull_request_target", null, "ada", { level: "unasked" }],
  ["pull_request_target", { id: 1 }, "ada", { level: "own" }],
  ["pull_request_target", { id: 1 }, "dependabot[bot]", { level: "refused" }],
  ["pull_request", { id: 2 }, "ada", { remedy: expect.stringContaining("needs the event pull_request_target") }],
  ["pull_request_review", { id: 2 }, "ada", { level: "refused" }],
])('under "outsiders: run", %s from %j by %s is %j', async (name, repo, author, trust) => {
  const event = await eventFrom(name, { pull_request: pullRequest(repo, author) });
  expect(decideTrust({ event, pullRequest: event.pullRequest, rehearse: false, outsiders: "run" })).toMatchObject(
    trust,
  );
});

describe("who may start a run", () => {
  const own = { pull_request: pullRequest({ id: 1 }) };
  const fork = { pull_request: pullRequest({ id: 2 }) };

  test.each([
    ["push", {}, "own"],
    ["schedule", {}, "own"],
    ["pull_request", own, "own"],
    ["pull_request_target", own, "own"],
    ["pull_request", fork, "fork"],
    ["pull_request_target", fork, "fork"],
    ["pull_request_review", fork, "fork"],
    ["workflow_run", { workflow_run: { head_repository: { id: 1 } } }, "own"],
    ["workflow_run", { workflow_run: { head_repository: { id: 2 }, pull_requests: [] } }, "fork"],
    ["workflow_run", { workflow_run: { head_repository: null } }, "fork"],
    ["pull_request", { pull_request: pullRequest({ id: 1 }, "dependabot[bot]") }, "dependabot"],
    ["push", { sender: { login: "dependabot[bot]" } }, "dependabot"],
  ])("a live run under %s (case %#)", async (name, payload, expected) => {
    expect(await trustIn(name, payload)).toBe(expected);
  });

  test("a fork that was deleted, or that bears the repository's name, is still a fork", async () => {
    expect(await trustIn("pull_request", { pull_request: pullRequest(null) })).toBe("fork");
    expect(await trustIn("pull_request", { pull_request: pullRequest({ id: 2, full_name: "acme/demo" }) })).toBe(
      "fork",
    );
  });

  test("a fork is rehearsed only where the job has no secrets", async () => {
    expect(await trustIn("pull_request", fork, true)).toBe("read-only");
    expect(await trustIn("pull_request_target", fork, true)).toBe("fork");
    expect(await trustIn("issue_comment", fork, true)).toBe("fork");
  });

  test.each([
    [{ id: 1 }, "pull_request_review_comment", "named"],
    [{ id: 1 }, "pull_request_review", "named"],
    [{ id: 1 }, "pull_request", "dependabot"],
    [{ id: 2 }, "pull_request_review_comment", "fork"],
  ])("a named commit of Dependabot's in repository %j, under %s, is %s", async (repo, name, expected) => {
    const pull_request = pullRequest(repo, "dependabot[bot]");
    expect(await trustIn(name, { pull_request }, false, [pull_request.head.sha])).toBe(expected);
  });

  test("naming a fork's commit allows that commit and no other", async () => {
    expect(await trustIn("issue_comment", fork, false, [HEAD])).toBe("named");
    expect(await trustIn("issue_comment", fork, false, ["c".repeat(40), HEAD.slice(0, 7)])).toBe("fork");
  });

  test("a refusal says what, why, and how to allow it", async () => {
    const event = await eventFrom("pull_request", fork);
    expect(decideTrust({ event, pullRequest: event.pullRequest, rehearse: false })).toMatchObject({
      message: expect.stringMatching(/not run.*fork/),
      remedy: expect.stringContaining(`/hank run ${HEAD}`),
    });
  });
});

describe("the event", () => {
  test("a comment names its pull request, and a comment on an issue names none", async () => {
    const comment = { id: 9 };
    const onPull = await eventFrom("issue_comment", { comment, issue: { number: 7, pull_request: { url: "x" } } });
    expect(onPull).toMatchObject({ pullNumber: 7, commentId: 9 });
    expect((await eventFrom("issue_comment", { comment, issue: { number: 7 } })).pullNumber).toBeUndefined();
  });

  test("workflow_run passes over pull requests of other repositories", async () => {
    const pull_requests = [2, 1].map((id) => ({ number: id * 10, base: { repo: { id } } }));
    const event = await eventFrom("workflow_run", { workflow_run: { head_repository: { id: 1 }, pull_requests } });
    expect(event.pullNumber).toBe(10);
  });

  test("outside a workflow, or with a broken event file, the error names the cause", async () => {
    await expect(readEvent({})).rejects.toThrow("GITHUB_EVENT_NAME is not set");
    await expect(eventFrom("push", "{")).rejects.toThrow("is not a GitHub event");
  });
});
