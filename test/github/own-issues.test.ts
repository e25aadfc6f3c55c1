import { expect, test } from "vitest";
import { ownAccount } from "../../src/github/account.js";
import { connect } from "../../src/github/client.js";
import { openOwnIssues } from "../../src/github/own-issues.js";
import { type Account, JOB_BOT, startGitHub } from "../support/github-server.js";

async function setUp(user: Account = JOB_BOT) {
  const server = await startGitHub({ user });
  const github = connect({ apiUrl: server.url, repo: { owner: "acme", repo: "demo" } }, server.token);
  async function look({ run = 1, slug = "audit-1a2b3c4d", key = "report", madeFor = "refs/heads/main" } = {}) {
    const account = ownAccount(github, user === JOB_BOT);
    const write = await openOwnIssues(github, account, { slug, madeFor, order: [run, 1], keys: [key] });
    return (text: string) => write({ key, title: "Report", text, footer: `Run ${run}` });
  }
  const write = async (text: string, options?: object) => (await look(options))(text);
  const standing = () => [...server.issues.values()].map(({ state, body }) => `${state} ${body.split("\n")[1]}`);
  return { server, look, write, standing };
}

test.each([JOB_BOT, { login: "ada", type: "User" }, { login: "our-app[bot]", type: "Bot" }])(
  "as $login, an issue is opened once for a hank's key, and edited when its text changes",
  async (user) => {
    const { server, write, standing } = await setUp(user);
    const { number } = await write("one");
    server.issues.get(number).body += "\r\nA person's note.";

    expect(await write("one", { run: 2 })).toMatchObject({ outcome: "unchanged", number });
    expect(server.issues.get(number).body).toContain("A person's note.");
    expect(await write("two", { run: 3 })).toMatchObject({ outcome: "edited", number });
    await write("another key", { key: "x --> y" });
    await write("another hank", { slug: "other-5e6f7a8b" });
    expect(standing()).toEqual(["open two", "open another key", "open another hank"]);
  },
);

test("neither a pull request nor another branch replaces the base's report", async () => {
  const { write, standing } = await setUp();
  await write("main");
  await write("first push", { run: 2, madeFor: 7 });
  await write("second push", { run: 3, madeFor: 7 });
  await write("a branch", { run: 4, madeFor: "refs/heads/topic" });
  expect(standing()).toEqual(["open main", "open second push", "open a branch"]);
});

test("it is found behind 150 of ours, and neither a copy of its marker nor a pull request passes for it", async () => {
  const { server, write } = await setUp();
  const { number } = await write("one");
  const { body } = server.issues.get(number);
  server.addIssue(1, "stranger", "Forged", body);
  server.addIssue(2, { login: "other-app[bot]", type: "Bot" }, "Forged", body);
  server.addIssue(3, JOB_BOT, "Quoted", `Another workflow quotes us:\n${body}`);
  server.pulls.set(4, { number: 4, title: "A change", body, state: "open", user: JOB_BOT });
  for (let other = 10; other < 160; other++) server.addIssue(other, JOB_BOT, "Other", "");
  for (let other = 200; other < 900; other++) server.addIssue(other, "stranger", "Other", "");
  server.requests.length = 0;

  expect(await write("two")).toMatchObject({ outcome: "edited", number });
  expect(server.requests).toEqual(["GET /issues", "GET /issues", `PATCH /issues/${number}`]);
});

test("with an app's token, a stranger's copy of the marker does not count either", async () => {
  const { server, write } = await setUp({ login: "our-app[bot]", type: "Bot" });
  const { number } = await write("one");
  server.addIssue(1, "stranger", "Forged", server.issues.get(number).body);

  expect(await write("two")).toMatchObject({ outcome: "edited", number });
});

test("a closed issue is edited and stays closed, and an older run leaves a newer one's text", async () => {
  const { server, write, standing } = await setUp();
  server.issues.get((await write("one")).number).state = "closed";

  expect(await write("three", { run: 3 })).toMatchObject({ outcome: "edited", isClosed: true });
  expect(await write("two", { run: 2 })).toMatchObject({ outcome: "not-posted" });
  expect(standing()).toEqual(["closed three"]);
});

test("an answer that is lost opens no second issue, and a request that is lost fails", async () => {
  const { server, write, standing } = await setUp();
  server.faults.push({ on: /^POST \/issues$/, status: 502, times: 1 });
  await expect(write("one")).rejects.toMatchObject({ status: 502 });
  server.faults.push({ on: /^POST \/issues$/, status: 502, times: 1, afterEffect: true });

  expect(await write("one")).toMatchObject({ outcome: "opened" });
  expect(standing()).toEqual(["open one"]);
});

test("of two runs that both found no issue, the second closes its own and edits the first's", async () => {
  const { look, write, standing } = await setUp();
  const [first, second] = [await look(), await look({ run: 2 })];
  await first("one");
  await second("two");
  await write("three", { run: 3 });

  expect(standing()).toEqual(["open three", "closed two"]);
});
