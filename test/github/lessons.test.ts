import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connect } from "../../src/github/client.js";
import { hasLesson, withLesson } from "../../src/github/lessons/file.js";
import { LESSONS_BRANCH, proposeLesson } from "../../src/github/lessons/propose.js";
import { git, scratch, writeTree } from "../support/files.js";
import { startGitServer } from "../support/git-server.js";
import { startGitHub } from "../support/github-server.js";

test.each([
  ["no file", "", "## Lessons\n\n- New.\n"],
  ["a list under another heading", "# Skip\n\n- Style", "# Skip\n\n- Style\n\n## Lessons\n\n- New.\n"],
  [
    "a section in the middle",
    "## Lessons\n\n* Old.\n\n## Skip\n\n- Style\n",
    "## Lessons\n\n* Old.\n* New.\n\n## Skip\n\n- Style\n",
  ],
  ["a BOM and CRLF", "\uFEFF# Lessons\r\n\r\n- Old.\r\n", "\uFEFF# Lessons\r\n\r\n- Old.\r\n- New.\r\n"],
  ["an empty section", "Lessons\n---\n", "Lessons\n---\n\n- New.\n"],
  ["the heading in code", "```\n## Lessons\n```\n", "```\n## Lessons\n```\n\n## Lessons\n\n- New.\n"],
])("a lesson is added where there is %s", (_, before, after) => {
  expect(withLesson(before, "New.")).toBe(after);
  expect([hasLesson(before, "New."), hasLesson(after, "New.")]).toEqual([false, true]);
});

test("a lesson of several lines stays one item, and part of a lesson is not that lesson", () => {
  const lesson = "Never log:\n\n# Tokens\n```\nlog(token)\n```";
  const file = withLesson(withLesson("", lesson), "Next.");
  expect(file).toBe("## Lessons\n\n- Never log:\n\n  # Tokens\n  ```\n  log(token)\n  ```\n- Next.\n");
  expect([hasLesson(file, lesson), hasLesson(file, "Never log:")]).toEqual([true, false]);
});

async function repository(files = {}) {
  const server = await startGitHub();
  const origin = await startGitServer({ token: server.token });
  const look = (...args) => git(origin.dir, ...args);
  server.diffs.dir = origin.dir;
  server.settings.headOf = (branch) => look("for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`);
  const work = scratch();
  git(work, "init");
  function push(branch, tree, change?) {
    if (look("branch", "--list", branch)) {
      git(work, "fetch", origin.dir, branch);
      git(work, "reset", "--hard", "FETCH_HEAD");
    }
    writeTree(work, tree);
    change?.(work);
    git(work, "add", "--all");
    git(work, "commit", "--allow-empty", "-m", "By a person");
    git(work, "push", origin.dir, `HEAD:refs/heads/${branch}`);
  }
  push("main", { "a.txt": "a\n", ...files });
  const github = connect({ apiUrl: server.url, repo: { owner: "acme", repo: "demo" } }, server.token);
  const where = {
    github,
    env: { PATH: process.env.PATH },
    remote: { url: origin.url, token: server.token },
    into: "main",
  };
  return {
    server,
    look,
    push,
    remember: (lesson) => proposeLesson({ ...where, dir: scratch(), lesson, message: "Remember\n\nAsked.\n" }),
    proposed: (path = "REVIEW.md") => look("show", `${LESSONS_BRANCH}:${path}`),
    close({ number }) {
      const pull = server.pulls.get(number);
      Object.assign(pull, { state: "closed", head: { ...pull.head } });
    },
  };
}

test("lessons share one pull request of signed commits, which keeps a person's edits, until it is merged or closed", async () => {
  const { server, look, push, remember, proposed, close } = await repository();
  const first = await remember("One.");
  push(LESSONS_BRANCH, { "REVIEW.md": "## Lessons\r\n\r\n- One, reworded.\r\n" });
  server.signing.rulesets = /./;
  expect(await remember("Two.")).toEqual(first);
  expect(await remember("Two.")).toEqual(first);
  expect(proposed()).toBe("## Lessons\r\n\r\n- One, reworded.\r\n- Two.");
  expect(look("cat-file", "commit", LESSONS_BRANCH)).toContain("gpgsig");

  push("main", { "REVIEW.md": "## Lessons\n\n- Squashed.\n" });
  close(first);
  expect(await remember("Squashed.")).toEqual({ kind: "merged" });
  const second = await remember("Unwanted.");
  close(second);
  const third = await remember("Three.");
  expect(new Set([first.number, second.number, third.number]).size).toBe(3);
  expect(proposed()).toBe("## Lessons\n\n- Squashed.\n- Three.");
  expect(look("rev-parse", `${LESSONS_BRANCH}^`)).toBe(look("rev-parse", "main"));
});

test("two jobs at once lose no lesson, and open one pull request", async () => {
  const { server, remember, proposed } = await repository();
  const [one, two] = await Promise.all([remember("One."), remember("Two.")]);
  expect([one, server.pulls.size]).toEqual([two, 1]);
  expect(proposed().split("\n").slice(2).sort()).toEqual(["- One.", "- Two."]);
});

test("where no pull request may be opened, lessons gather on the branch", async () => {
  const { server, remember, proposed } = await repository();
  server.settings.actionsMayOpen = false;
  expect(await remember("One.")).toMatchObject({ kind: "branch" });
  server.grant({ contents: "write", "pull-requests": "read" });
  await expect(remember("Two.")).rejects.toMatchObject({
    message: expect.stringContaining(`the lesson is on the branch ${LESSONS_BRANCH}`),
    remedy: expect.stringContaining("pull-requests: write"),
  });
  expect(proposed()).toBe("## Lessons\n\n- One.\n- Two.");
});

test("a link is followed within the repository, and a file that is not UTF-8 is left alone", async () => {
  const { push, remember, proposed } = await repository({ "REVIEW.md": Buffer.from("\uFEFFRules", "utf16le") });
  await expect(remember("One.")).rejects.toThrow("REVIEW.md is not UTF-8");
  const linkTo = (target) => (dir) => {
    rmSync(join(dir, "REVIEW.md"));
    symlinkSync(target, join(dir, "REVIEW.md"));
  };
  push("main", {}, linkTo("../outside.md"));
  await expect(remember("One.")).rejects.toThrow("nor a link to one");
  push("main", { "docs/rules.md": "Rules\n" }, linkTo("docs/rules.md"));
  await remember("One.");
  expect([proposed(), proposed("docs/rules.md")]).toEqual(["docs/rules.md", "Rules\n\n## Lessons\n\n- One."]);
});
