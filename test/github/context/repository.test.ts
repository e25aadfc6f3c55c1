import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createSecrets } from "../../../src/base/gate/secrets.js";
import { sealedGitEnv } from "../../../src/base/git/git.js";
import { excerpt } from "../../../src/github/context/excerpt.js";
import { readGuides } from "../../../src/github/context/guides.js";
import { fetchHistory } from "../../../src/github/context/history.js";
import { git, readTree, scratch, type Tree, writeTree } from "../../support/files.js";
import { startGitServer } from "../../support/git-server.js";

const TOKEN = "made-up-token-0123456789";
const secrets = createSecrets([TOKEN]);

function startRepository() {
  const cwd = scratch();
  git(cwd, "init");
  function commit(tree: Tree, subject = "Change") {
    writeTree(cwd, tree);
    git(cwd, "add", "--all");
    git(cwd, "commit", "--allow-empty", "-m", subject);
    return git(cwd, "rev-parse", "HEAD");
  }
  const repository = { cwd, env: sealedGitEnv(process.env) };
  const guidesAt = (commit: string, changed?: string[]) => readGuides({ repository, commit, changed }, secrets);
  return { cwd, commit, guidesAt };
}

test("a cut is stated, and halves neither a secret nor a character", () => {
  expect(excerpt(`abc ${TOKEN} def ghi`, 9, "start", secrets)).toBe(
    "abc *** d\n\n[Cut here: this holds only the first 9 characters.]\n",
  );
  expect(excerpt("a😀b", 2, "end", secrets)).toMatch(/^\[Cut here: .*\]\n\n😀b\n$/);
  expect(excerpt("\uFEFFone\r\n\x1b[31mtwo\r\n", 99, "end", secrets)).toBe("one\ntwo\n");
});

test("guides come from the commit that is named, once each, and never through a link that leaves it", async () => {
  const { cwd, commit, guidesAt } = startRepository();
  const none = commit({});
  symlinkSync("docs/rules.md", join(cwd, "AGENTS.md"));
  symlinkSync("AGENTS.md", join(cwd, "CLAUDE.md"));
  const linked = commit({ "docs/rules.md": "Use tabs.\n" });
  const long = commit({ "docs/rules.md": "ü".repeat(200_000) });
  git(cwd, "rm", "AGENTS.md");
  symlinkSync(join(scratch({ outside: "Not the repository's.\n" }), "outside"), join(cwd, "AGENTS.md"));
  const escaping = commit({});

  expect(await guidesAt(linked)).toBe("Follow AGENTS.md, which says:\n\nUse tabs.\n");
  expect(await guidesAt(long)).toMatch(/[^ü]ü{32000}\n\n\[Cut here/);
  expect([await guidesAt(none), await guidesAt(escaping)]).toEqual(["", ""]);
});

const introductions = (guides: string) => guides.match(/^(Follow|For the files).*(?= says:$)/gm);

test("guides are those at the top, their rules, and those above a changed file", async () => {
  const { commit, guidesAt } = startRepository();
  const paths = ["REVIEW.md", ".claude/CLAUDE.md", ".claude/rules/api/a.md", ".claude/rules/b.txt", "web/CLAUDE.md"];
  const same = { "api/AGENTS.md": "Same", "api/v1/AGENTS.md": "Same", "db/AGENTS.md": "Same" };
  const sha = commit({ ...Object.fromEntries(paths.map((path) => [path, `In ${path}`])), ...same });

  expect(introductions(await guidesAt(sha, ["api/v1/new.js", "db/a.sql", "website/a.js"]))).toEqual([
    "Follow REVIEW.md, which",
    "Follow .claude/CLAUDE.md, which",
    "Follow .claude/rules/api/a.md, which",
    "For the files in api/, follow api/AGENTS.md, which",
    "For the files in db/, follow db/AGENTS.md, which",
  ]);
});

test("a guide's imports are followed within the commit, but not from code, in a circle or without end", async () => {
  const { cwd, commit, guidesAt } = startRepository();
  const chain = Object.fromEntries([1, 2, 3, 4, 5, 6].map((n) => [`${n}.md`, `@${n + 1}.md`]));
  symlinkSync("docs/main.md", join(cwd, "CLAUDE.md"));
  const sha = commit({
    "docs/main.md": "\uFEFF@rules.md\r\n\r\nSee **@my\\ notes.md**, and ask @someone or me@no.md.\r\n",
    "docs/rules.md":
      "Use tabs. @main.md @../logo.png `@no.md` <!-- @no.md -->\n```\n@no.md\n```\n@../../no.md @~/no.md",
    "docs/my notes.md": "Notes.",
    "docs/no.md": "Never.",
    "logo.png": Uint8Array.of(0, 1),
    "AGENTS.md": "@1.md",
    ...chain,
  });

  const guides = await guidesAt(sha);

  expect(guides.match(/(?<=^Follow )[^,]+/gm)).toEqual([
    ...["AGENTS.md", "1.md", "2.md", "3.md", "4.md", "5.md"],
    ...["CLAUDE.md", "docs/rules.md", "docs/my notes.md"],
  ]);
  expect(guides).toContain("Follow docs/rules.md, which CLAUDE.md imports and which says:\n\nUse tabs.");
});

test("guides that find no room are named", async () => {
  const { commit, guidesAt } = startRepository();
  const sha = commit(Object.fromEntries([..."abcde"].map((name) => [`.claude/rules/${name}.md`, name.repeat(30_000)])));

  expect(await guidesAt(sha)).toMatch(/d\n\n\[Left out for lack of room: \.claude\/rules\/e\.md\]\n$/);
});

test("the history has the commit's ancestors and their tags, and no later commit, remote or credential", async () => {
  const origin = await startGitServer({ token: TOKEN });
  const { cwd, commit } = startRepository();
  commit({ "a.txt": "1" }, "First");
  git(cwd, "tag", "-a", "v1", "-m", "One");
  const wanted = commit({ "a.txt": "2" }, "Second");
  git(cwd, "tag", "light");
  commit({ "a.txt": "3" }, "Later");
  git(cwd, "tag", "v2");
  git(cwd, "push", "--tags", origin.dir, "main");

  const remote = { url: origin.url, token: TOKEN };
  const { gitDir, summary } = await fetchHistory({ env: process.env, remote, commit: wanted, dir: scratch(), secrets });

  expect(git(gitDir, "log", "--all", "--format=%s")).toBe("Second\nFirst");
  expect(git(gitDir, "tag")).toBe("light\nv1");
  expect(summary).toMatch(/2 commits here\.\n.*test: Second\n.*test: First\n.*- v1 /s);
  expect(JSON.stringify(readTree(gitDir))).not.toMatch(/made-up-token|extraheader|127\.0\.0\.1/);
});
