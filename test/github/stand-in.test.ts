import { expect, test } from "vitest";
import { connect } from "../../src/github/client.js";
import { operationAt } from "../support/github/openapi.js";
import { startGitHub } from "../support/github-server.js";

async function setUp() {
  const server = await startGitHub();
  server.pulls.set(7, { number: 7 });
  const { api, repo } = connect({ apiUrl: server.url, repo: { owner: "acme", repo: "demo" } }, server.token);
  return { server, api, repo };
}

test.each([
  ["a wrong value", { state: "passed" }, "request/state must be equal to one of the allowed values"],
  ["a misspelt field", { state: "success", targetUrl: "" }, "request/targetUrl is not a field of the API"],
])("the stand-in objects to a request with %s", async (_, fields, problem) => {
  const { server, api, repo } = await setUp();
  await api.rest.repos.createCommitStatus({ ...repo, sha: "abc", ...fields });
  expect(server.violations.splice(0)).toContain(`POST /statuses/abc: ${problem}`);
});

test("it objects to an answer of its own that GitHub would not give", () => {
  const { completeResponse } = operationAt("GET /repos/{owner}/{repo}/issues/comments/{comment_id}");
  expect(completeResponse(200, { id: 1, user: { login: "ada" } }).problems).toEqual([]);
  expect(completeResponse(200, { id: "1", user: { nick: "ada" } }).problems).toEqual([
    "response/id must be integer",
    "response/user/nick is not a field of the API",
  ]);
  expect(completeResponse(201, {}).problems).toEqual(["the API never answers 201"]);
});

test("it objects to a GraphQL query that GitHub's schema refuses", async () => {
  const { server, api } = await setUp();
  const ask = (field: string) =>
    api.graphql(`query Ask { repository(owner: "acme", name: "demo") { pullRequest(number: 7) { ${field} } } }`);
  expect(await ask("number")).toEqual({ repository: { pullRequest: { number: 7 } } });
  await expect(ask("threads")).rejects.toThrow();
  expect(server.violations.splice(0)).toEqual([expect.stringContaining('Cannot query field "threads"')]);
});

test("a token has only the permissions that its workflow lists", async () => {
  const { server, api, repo } = await setUp();
  const comment = () => api.rest.issues.createComment({ ...repo, issue_number: 7, body: "" });
  server.grant({ "pull-requests": "read", statuses: "write" });
  await expect(comment()).rejects.toMatchObject({ status: 403 });
  expect(server.forbidden).toEqual(["POST /issues/7/comments needs pull-requests: write"]);
  server.grant({ "pull-requests": "write" });
  expect((await comment()).status).toBe(201);
});
