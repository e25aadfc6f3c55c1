import { describe, expect, test } from "vitest";
import { descendants, parseMarkdown } from "../../../src/base/gate/markdown-tree.js";
import { readCode } from "../../../src/github/review/code.js";
import { placeShown } from "../../../src/github/review/shown.js";
import { JOB_BOT } from "../../support/github-server.js";
import { at, lines, numbered, SECRET, setUp } from "./pull-request.js";

describe("a finding", () => {
  test("is posted once, in one review with the others, and follows its lines and its wording", async () => {
    const { server, run, push, texts, writes } = await setUp({ "a.js": lines("one", "two", "three") });
    const range = at(2, { endLine: 3, severity: "error", suggestion: "2\n3" });

    const first = await run([range, at(1)]);
    await run([range, at(1)]);

    expect(writes()).toEqual(["POST /pulls/7/reviews"]);
    expect(server.reviews[0].comments).toMatchObject([{ start_line: 2, line: 3 }, { line: 1 }]);
    expect(texts()[0]).toBe("❌ **Error:** Look.\n\n```suggestion\n2\n3\n```");
    expect(first.findings.map(({ threadUrl }) => threadUrl)).toEqual(server.threads.map((t) => t.comments[0].html_url));

    push({ "a.js": lines("zero", "\tone", "two", "three") });
    await run([at(3, { severity: "error", message: "Reworded `x`." }), at(2)]);

    expect(server.reviews).toHaveLength(1);
    expect(texts()).toEqual(["❌ **Error:** Reworded `x`.", expect.stringMatching(/Look.*now at `a.js:2`/s)]);
  });

  test("has a thread of its own beside another on its line, and each keeps its own", async () => {
    const { run, texts } = await setUp({ "a.js": lines("one", "two") });
    await run([at(1, { message: "Not awaited." })]);
    await run([at(1, { message: "Open to injection." }), at(1, { message: "This is not awaited." })]);
    expect(texts()).toEqual(["⚠️ **Warning:** This is not awaited.", "⚠️ **Warning:** Open to injection."]);
  });

  test.each([
    ["one line, with an empty suggestion", at(2, { suggestion: "" }), "```suggestion\n```"],
    ["a range, with only a line break", at(1, { endLine: 2, suggestion: "\r\n" }), "```suggestion\n```"],
    ["no line, with null", at(2, { suggestion: null }), "Look."],
    ["no line, where its range does not fit", at(2, { endLine: 9, suggestion: "" }), "Look."],
  ])("offers to delete %s", async (_, finding, end) => {
    const { run, texts } = await setUp({ "a.js": lines("one", "two") });
    await run([finding]);
    expect(texts()[0].endsWith(end)).toBe(true);
  });

  test("on a deleted or a renamed file has a thread, and no link that is dead", async () => {
    const old = { "gone.js": lines("a", "b", "c"), "old.js": lines(...numbered(20)) };
    const { server, run, push, states, head, base } = await setUp({}, { base: old, remembers: true });
    push({ "new.js": lines("first", ...numbered(20)) }, "gone.js", "old.js");
    const onDeleted = at(2, { path: "gone.js", endLine: 3, suggestion: "x" });

    const review = await run([onDeleted, at(1, { path: "old.js" }), at(1, { path: "never.js" })]);

    expect(server.reviews[0].comments).toMatchObject([
      { path: "gone.js", side: "LEFT", start_side: "LEFT", start_line: 2, line: 3 },
      { path: "new.js", side: "RIGHT", line: 1 },
    ]);
    expect(server.threads[0].comments[0].body).not.toContain("```suggestion");
    const commits = { gitDir: `${server.diffs.dir}/.git`, mergeBase: base, headSha: head() };
    const code = await readCode(commits, process.env, ["gone.js", "new.js", "never.js"]);
    expect(placeShown(review, code, base).findings.map(({ foundIn }) => foundIn)).toEqual([base, undefined, null]);

    push({ "other.js": "x\n" });
    expect((await run([])).findings).toHaveLength(3);
    push({ "gone.js": old["gone.js"] });
    await run([]);
    expect(states()).toEqual([JOB_BOT.login, "open"]);
  });

  test.each([JOB_BOT, { login: "maintainer", type: "User" }, { login: "our-app[bot]", type: "Bot" }])(
    "is resolved when it is gone and reopened when it returns, under the token of $login",
    async (user) => {
      const { run, states, texts } = await setUp({ "a.js": lines("one") }, { user });
      await run([at(1)]);
      await run([], { wasReviewed: () => false });
      expect(states()).toEqual(["open"]);
      await run([]);
      expect([states(), texts()]).toEqual([[user.login], [expect.stringContaining("No longer found here")]]);

      expect((await run([at(1)])).findings).toHaveLength(1);
      expect([states(), texts()]).toEqual([["open"], ["⚠️ **Warning:** Look."]]);
    },
  );

  test("that a person has reopened is not resolved again", async () => {
    const { server, run, states } = await setUp({ "a.js": lines("one") });
    await run([at(1)]);
    await run([]);
    server.threads[0].resolvedBy = undefined;
    await run([]);
    expect(states()).toEqual(["open"]);
  });

  test("gets no thread outside the diff or past the cap, and is still in the review", async () => {
    const old = numbered(20);
    const change = { "a.js": lines(...numbered(40)), "b.js": lines("new", ...old) };
    const { server, run } = await setUp(change, { base: { "b.js": lines(...old) } });
    const outside = [at(15, { path: "b.js" }), at(1, { path: "c.js" })];
    const all = [
      ...outside,
      at(2, { path: "b.js", endLine: 9, suggestion: "x" }),
      ...numbered(40).map((_, n) => at(n + 1)),
    ];

    await run(all);
    const { findings } = await run(all);

    expect([findings.length, findings.filter(({ threadUrl }) => threadUrl).length]).toEqual([43, 30]);
    expect(server.threads).toHaveLength(30);
    expect(server.threads[0]).toMatchObject({ path: "b.js", startLine: 2, line: 2 });
    expect(server.threads[0].comments[0].body).not.toContain("```suggestion");
  });
});

describe("a dismissal", () => {
  test("is read from a marker as it is stored on pull requests", async () => {
    const { server, run } = await setUp({ "a.js": lines("one", "two") });
    const stored =
      "<!-- hank-action:finding review-1a2b3c4d warning open 1.2cc742c093c77ecf.0.7423.7423.49e9.7423.7423.7423 -->";
    server.addThread(JOB_BOT, `${stored}\r\nLook.`, { path: "a.js", line: 2 }).resolvedBy = "maintainer";
    expect(await run([at(2)])).toMatchObject({ findings: [], dismissed: 1 });
  });

  test("takes a writer, holds when the lines move, and never covers a graver finding", async () => {
    const { server, run, push, states, told } = await setUp({ "a.js": lines("one", "two") });
    await run([at(1), at(2, { message: "Other." })]);
    server.threads[0].resolvedBy = "maintainer";
    server.threads[1].resolvedBy = "forker";
    const { dismissed } = await told();
    expect(dismissed).toBe("# Dismissed findings\n\n## `a.js`\n\n```\none\n```\n\n⚠️ **Warning:** Look.\n");

    push({ "a.js": lines("zero", "one", "two") });
    expect(await run([at(2), at(3)])).toMatchObject({ findings: [{ line: 3 }], dismissed: 1 });
    expect([states(), (await told()).dismissed]).toEqual([["maintainer", "open"], dismissed]);

    const graver = await run([at(2, { severity: "error" }), at(2), at(3)]);
    expect(graver).toMatchObject({ findings: [{ line: 2, severity: "error" }, { line: 3 }], dismissed: 1 });
    expect(states()).toEqual(["maintainer", "open", "open"]);
  });

  test("ends when its lines change", async () => {
    const { server, run, push, states, told } = await setUp({ "a.js": lines("one") });
    await run([at(1)]);
    server.threads[0].resolvedBy = "maintainer";
    push({ "a.js": lines("a poor mend") });
    expect((await told()).dismissed).toContain("None.");
    await run([at(1)]);
    expect(states()).toEqual(["maintainer", "open"]);
  });

  test("does not pass to an equal line elsewhere, even once its own line is gone", async () => {
    const block = (name: string, body = "return null;") => [`function ${name}() {`, body, "}", "", "", ""];
    const { server, run, push } = await setUp({ "a.js": lines("", "", ...block("a"), ...block("b")) });
    await run([at(4)]);
    server.threads[0].resolvedBy = "maintainer";
    expect(await run([at(4), at(10)])).toMatchObject({ findings: [{ line: 10 }], dismissed: 1 });

    push({ "a.js": lines("", "", ...block("a", "return 0;"), ...block("b")) });
    expect(await run([at(10)])).toMatchObject({ findings: [{ line: 10 }], dismissed: 0 });
    expect(server.threads).toHaveLength(2);
  });

  test("is found past 100 threads, and cannot be forged or borrowed from another hank", async () => {
    const { server, run } = await setUp({ "a.js": lines("one", "two") });
    while (server.threads.length < 130) server.addThread("ada", "Chat.", { path: "a.js" });
    await run([at(1), at(2)]);
    const [first, second] = server.threads.slice(130);
    first.resolvedBy = "maintainer";
    server.addThread("github-actions", second.comments[0].body, { path: "a.js", line: 2 }).resolvedBy = "maintainer";

    expect(await run([at(1), at(2)])).toMatchObject({ findings: [{ line: 2 }], dismissed: 1 });
    expect(await run([at(1)], { slug: "other-1a2b3c4d" })).toMatchObject({ findings: [{ line: 1 }] });
    expect(second.resolvedBy).toBeUndefined();
  });
});

describe("when GitHub", () => {
  test("refuses one position, the rest arrive", async () => {
    const { server, run, warnings } = await setUp({ "a.js": lines("one", "two", "three"), "big.js": lines("x") });
    server.diffs.tooLarge.add("big.js");
    const { findings } = await run([at(1), at(1, { path: "big.js" }), at(2), at(3)]);
    expect(findings.map(({ threadUrl }) => threadUrl !== undefined)).toEqual([true, false, true, true]);
    expect(warnings).toEqual([expect.stringMatching(/could not open 1 thread: GitHub answered 422.*part of the diff/)]);
  });

  test.each([
    ["User can only have one pending review per pull request", "submit or discard the review"],
    ["Variable $commitOID of type GitObjectID was provided invalid value", "re-run"],
    ["The commitOID is not part of the pull request", "re-run"],
    ["was submitted too quickly", "re-run"],
  ])("refuses the whole review with %j, it is asked once", async (reason, remedy) => {
    const { server, run, warnings, writes } = await setUp({ "a.js": lines(...numbered(30)) });
    server.faults.push({ on: /reviews$/, status: 422, body: { message: "Unprocessable Entity", errors: [reason] } });
    expect((await run(numbered(30).map((_, n) => at(n + 1)))).findings).toHaveLength(30);
    expect([writes().length, warnings]).toEqual([1, [expect.stringContaining(remedy)]]);
  });

  test("posts the review but answers 502, it is not posted again", async () => {
    const { server, run } = await setUp({ "a.js": lines("one") });
    server.faults.push({ on: /reviews$/, status: 502, times: 1, afterEffect: true });
    expect((await run([at(1)])).findings[0].threadUrl).toBeDefined();
    expect(server.threads).toHaveLength(1);
  });

  test("does not let us resolve, the warning names the permission and a later run does it", async () => {
    const { server, run, states, warnings } = await setUp({ "a.js": lines("one", "two", "three") });
    await run([at(1), at(2)]);
    server.grant({ "pull-requests": "write", contents: "read" });
    await run([at(3, { message: "Other." })]);
    expect([states(), server.forbidden.length]).toEqual([["open", "open", "open"], 1]);
    expect(warnings).toEqual([expect.stringContaining('add "contents: write"')]);

    server.grant();
    await run([at(3, { message: "Other." })]);
    expect(states()).toEqual([JOB_BOT.login, JOB_BOT.login, "open"]);
  });

  test.each([
    [{ "pull-requests": "read" }, [], 'post the review.*add "pull-requests: write"'],
    [{}, [], 'read the review threads.*add "pull-requests: read"'],
    ["write-all", [{ type: "RATE_LIMITED", message: "API rate limit exceeded" }], "rate limit; re-run"],
    ["write-all", [{ message: "Something went wrong" }], "once GitHub's API is answering"],
  ])("allows %j and answers %j, the finding is kept and one warning says why", async (grants, errors, warning) => {
    const { server, run, warnings } = await setUp({ "a.js": lines("one") });
    server.grant(grants);
    const headers = { "x-ratelimit-reset": "2100000000" };
    if (errors.length > 0) server.faults.push({ on: /graphql/, status: 200, body: { errors }, headers });
    expect((await run([at(1)])).findings).toMatchObject([at(1)]);
    expect(warnings).toEqual([expect.stringMatching(new RegExp(warning, "s"))]);
  });

  test("has a newer head, an older run changes no thread", async () => {
    const { run, push, head, writes } = await setUp({ "a.js": lines("one", "two") });
    await run([at(1)]);
    const sha = head();
    push({ "b.js": "" });
    await run([at(2)], { sha });
    expect(writes()).toHaveLength(1);
  });
});

test("an agent's text stays inert, and only a suggestion that is exact can be committed", async () => {
  const { run, texts } = await setUp({ "a.js": lines(...numbered(5)) });
  const escaping = "```\n@org/team <img src=x>\n````suggestion\n  rm -rf  ";
  const message = `@org/team fixes #1 ![x](https://x.test/x) <img src=x> \`a\`\`<b>\` ${SECRET}\n\`\`\`suggestion\nx\n\`\`\``;
  const altered = [`key = "${SECRET}"`, "/hank approve", "<!-- hank-action:finding x -->", "a\u202eb"];

  await run([at(1, { message, suggestion: escaping }), ...altered.map((suggestion, n) => at(n + 2, { suggestion }))]);

  const [first, ...others] = texts().map((text) => [...descendants(parseMarkdown(text))]);
  expect(first.filter(({ type }) => type === "code")).toMatchObject([{ lang: "suggestion", value: escaping }]);
  for (const nodes of others) expect(nodes.filter(({ type }) => type === "code")).toMatchObject([{ lang: null }]);
  expect(first.filter(({ type }) => type === "html" || type === "image")).toEqual([]);
  expect(first.map((node) => (node.type === "text" ? node.value : "")).join("")).not.toMatch(/@org|#1/);
  expect(texts().join("\n")).not.toMatch(/sk-made-up|^\/hank|<!-- hank|\u202e/m);
});
