import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseCommands } from "../../src/github/command-syntax.js";
import { commandPrefix, pendingFor, writersRequests } from "../../src/github/commands.js";
import type { Comment } from "../../src/github/thread.js";

describe("reading a comment", () => {
  test.each([
    ["/hank approve", [{ verb: "approve" }]],
    ["\uFEFF  /Hank Approve.  \r\n\r\nThanks!", [{ verb: "approve" }]],
    ["\u00a0/hank\u00a0approve\u00a0", [{ verb: "approve" }]],
    ["Looks right.\n/hank approve\nThanks", [{ verb: "approve" }]],
    ["> old text\n\n/hank retry", [{ verb: "retry" }]],
    ["<details>\n\nlog\n\n</details>\n\n/hank retry", [{ verb: "retry" }]],
    ["/hank rollback `edit#0:rig-setup`", [{ verb: "rollback", argument: "edit#0:rig-setup" }]],
    ["/hank skip __init__", [{ verb: "skip", argument: "__init__" }]],
    ["/hank skip 3\r\n/hank retry", [{ verb: "skip", argument: "3" }, { verb: "retry" }]],
    ["- one\n- two\n/hank approve", [{ verb: "approve" }]],
    ['<img src="shot.png" />\n/hank retry', [{ verb: "retry" }]],
    ["<details>\nlog\n</details>\n/hank retry", [{ verb: "retry" }]],
    ["<!-- a template -->\n/hank approve\n---", [{ verb: "approve" }]],
    ["/hank revise, please", [{ verb: "revise", argument: "please" }]],
    ["/hank revise", [{ verb: "revise", argument: "" }]],
    ["1. Shorter\n2. Plainer\n/hank revise", [{ verb: "revise", argument: "1. Shorter\n2. Plainer" }]],
    ["Use UTC.\n\n/hank answer", [{ verb: "answer", argument: "Use UTC." }]],
    [
      "Too long.\n/hank revise As above.",
      [{ verb: "revise", argument: "As above.\n\nWritten above that:\n\nToo long." }],
    ],
    ["/hank ask Why\nnot?", [{ verb: "ask", argument: "Why\nnot?" }]],
    ["/hank dismiss `F12abc`, f00001 and f00002: meant", [{ verb: "dismiss", ids: ["f12abc", "f00001", "f00002"] }]],
    ["/hank dismiss", [{ verb: "dismiss", ids: [] }]],
    ["/hank review approve", [{ verb: "approve", hank: "review" }]],
    ["/hank approve review", [{ verb: "approve", hank: "review" }]],
    ["/hank review answer yes", [{ verb: "answer", argument: "yes", hank: "review" }]],
  ])("%j holds commands", (body, commands) => {
    expect(parseCommands(body)).toEqual(commands);
  });

  test("feedback takes the rest of the comment", () => {
    const argument = "Shorter.\n\n/hank approve";
    expect(parseCommands(`/hank revise: ${argument}`)).toEqual([{ verb: "revise", argument }]);
  });

  test("an answer keeps the rest of the comment as it was typed", () => {
    const text = "Use *UTC*.\n\n```js\nnew Date()\n```\n\n/hank restart";
    expect(parseCommands(`/hank answer ${text}`)).toEqual([{ verb: "answer", argument: text }]);
    expect(parseCommands("/hank answer\n\n- yes")).toEqual([{ verb: "answer", argument: "- yes" }]);
  });

  test.each([
    "> /hank approve",
    "`/hank approve`",
    "`one\n/hank approve`",
    "```\n/hank approve\n```",
    "~~~\n/hank approve",
    "    /hank approve",
    "- /hank approve",
    "- item\n\n  /hank approve",
    "<!--\n/hank approve\n-->",
    "<blockquote>\n\n/hank approve\n\n</blockquote>",
    "<details><summary>Log</summary>\n/hank approve\n</details>",
    '<img alt="\n/hank approve\n">',
    "see <code>\n/hank approve\n</code>",
    "Please do not /hank approve yet",
    "/hankering approve",
  ])("%j holds none", (body) => {
    expect(parseCommands(body)).toEqual([]);
  });

  test("no comment holds a command once it is quoted", () => {
    const pieces = [
      "/hank approve",
      "/hank answer x",
      "\n",
      "\n\n",
      "\r\n",
      "```",
      "`",
      "> ",
      "- ",
      "    ",
      "</blockquote>",
      "x",
    ];
    const comments = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
    const holdsNone = (text: string) => parseCommands(`> ${text.replaceAll("\n", "\n> ")}`).length === 0;
    fc.assert(fc.property(comments, holdsNone), { seed: 7, numRuns: 300 });
  });

  test.each([
    ["/hank", "the command is missing"],
    ["/hank aprove", '"aprove" is not a command; use approve, answer TEXT'],
    ["/hank constructor", "is not a command"],
    ["/hank make it shorter", '"make" is not a command'],
    ["> they said\n/hank approve", "put a blank line before it"],
    ["/hank skip", "/hank skip ID"],
    ["That is wrong.\n/hank remember", "/hank remember TEXT"],
    ["/hank answer ", "/hank answer TEXT"],
    ["/hank approve once CI is green", "on a line of its own"],
  ])("%j is refused with the right form", (body, problem) => {
    expect(parseCommands(body)).toMatchObject([{ verb: "invalid", problem: expect.stringContaining(problem) }]);
  });
});

describe("the commands that a hank has to handle", () => {
  const [REVIEW, DOCS] = ["review-1a2b3c4d", "docs-5e6f7a8b"];
  const thread = (...entries: Partial<Comment>[]): Comment[] =>
    entries.map((entry, index) => ({
      ...{ id: index + 1, url: "", body: "", author: "writer", byBot: false, createdAt: "" },
      ...entry,
    }));
  const statusOf = (slug: string): Partial<Comment> => ({ marker: { kind: "status", slug, order: [1, 1] } });

  test("on a pull request that a hank opened, feedback is for that hank, and the reviewer lets it pass", async () => {
    const comments = thread(
      statusOf(REVIEW),
      { body: "/hank revise Shorter." },
      { body: "/hank docs retry" },
      { body: "/hank retry" },
    );
    const requests = await writersRequests(comments, async () => true);
    const idsFor = (slug: string) => pendingFor(slug, requests, comments, DOCS).map(({ comment }) => comment.id);
    expect([idsFor(DOCS), idsFor(REVIEW)]).toEqual([[2, 3], [4]]);
  });

  async function pending(slug: string, comments: Comment[]) {
    const requests = await writersRequests(comments, async (login) => login !== "stranger");
    return pendingFor(slug, requests, comments).flatMap(({ commands }) => commands);
  }

  test("are the writers' own, in order", async () => {
    const comments = thread(
      { body: "/hank skip 2" },
      { body: "/hank approve", author: "stranger" },
      { body: "/hank approve", author: "helper[bot]", byBot: true },
      { body: "/hank approve", ...statusOf(REVIEW) },
      { body: "/hank retry" },
    );
    expect(await pending(REVIEW, comments)).toEqual([{ verb: "skip", argument: "2" }, { verb: "retry" }]);
  });

  test("leave out one that was refused, even where the branch has no record of it", async () => {
    const comments = thread({ body: "/hank skip x" }, { marker: { kind: "reply", slug: REVIEW, commentId: 1 } });
    expect(await pending(REVIEW, comments)).toEqual([]);
  });

  test("with two hanks, only the one that is named obeys", async () => {
    const comments = thread(statusOf(REVIEW), statusOf(DOCS), { body: "/hank docs approve" });
    expect(await pending(DOCS, comments)).toEqual([{ verb: "approve" }]);
    expect(await pending(REVIEW, comments)).toEqual([]);
    expect(commandPrefix(DOCS, comments)).toBe("/hank docs");
  });

  test("with two hanks, a command without a name is refused with the name to use", async () => {
    const comments = thread(statusOf(REVIEW), statusOf(DOCS), { body: "/hank approve" });
    expect(await pending(REVIEW, comments)).toEqual([
      { verb: "invalid", problem: expect.stringContaining('"/hank review approve"') },
    ]);
  });

  test("two uses of one hank go by their whole slugs", async () => {
    const comments = thread(statusOf(REVIEW), statusOf("review-99999999"), { body: `/hank ${REVIEW} retry` });
    expect(commandPrefix(REVIEW, comments)).toBe(`/hank ${REVIEW}`);
    expect(await pending(REVIEW, comments)).toEqual([{ verb: "retry" }]);
  });

  test("a hank that joins later takes no notice of commands for an earlier one", async () => {
    const comments = thread(statusOf(REVIEW), { body: "/hank restart" }, statusOf(DOCS));
    expect(await pending(DOCS, comments)).toEqual([]);
    expect(await pending(REVIEW, comments)).toEqual([{ verb: "restart" }]);
  });

  test("an unknown name is refused by one hank only", async () => {
    const comments = thread(statusOf(REVIEW), statusOf(DOCS), { body: "/hank dosc approve" });
    const all = [...(await pending(REVIEW, comments)), ...(await pending(DOCS, comments))];
    expect(all).toMatchObject([{ verb: "invalid", problem: expect.stringContaining('no hank here is named "dosc"') }]);
  });

  test("an eval's comment does not make a name necessary", async () => {
    const comments = thread(statusOf(REVIEW), statusOf(`eval:${DOCS}`), { body: "/hank approve" });
    expect(await pending(REVIEW, comments)).toEqual([{ verb: "approve" }]);
  });

  test("a rehearsal beside a live run does not make a name necessary", async () => {
    const rehearsal = `${REVIEW}-rehearsal`;
    const comments = thread(statusOf(REVIEW), statusOf(rehearsal), { body: "/hank approve" });
    expect(await pending(REVIEW, comments)).toEqual([{ verb: "approve" }]);
    expect(await pending(rehearsal, comments)).toEqual([]);
    expect(commandPrefix(rehearsal, comments)).toBe("/hank review-rehearsal");
  });
});
