import { createHash } from "node:crypto";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hashContent } from "../../src/base/files/hash.js";
import { hideExecutions } from "../../src/base/files/repository.js";
import { layoutAt } from "../../src/base/layout.js";
import { hashInputs } from "../../src/workspace/inputs.js";
import { exportHank, fetchPullRequest } from "../../src/workspace/pull-request.js";
import { git, readTree, scratch, writeTree } from "../support/files.js";
import { startGitServer } from "../support/git-server.js";
import { openIn, optionsIn, repositoryWith, withoutOwn } from "./fixture.js";

const token = "made-up-job-token";
const host = { env: { PATH: process.env.PATH } };
const meta = { number: 7, title: "Change", body: "", author: "someone", baseRef: "main", headRef: "feat(x)/AB#12+y" };

function commit(dir, tree) {
  writeTree(dir, tree);
  git(dir, "add", "-A");
  git(dir, "commit", "--allow-empty", "-m", "Next");
  return git(dir, "rev-parse", "HEAD");
}

/** A pull request whose base branch has moved on, and a depth-1 checkout of that base branch. */
async function pullRequest({ length = 0 } = {}) {
  const server = await startGitServer({ token });
  const work = repositoryWith({
    "a.txt": "base\n",
    "gone.txt": "",
    "hank/hank.json": "{}",
    "hank/p.md": "old",
    ".gitignore": "*.gen\n",
  });
  const fork = git(work, "rev-parse", "HEAD");
  const baseSha = commit(work, { "later.txt": "only on main\n" });
  git(work, "checkout", "-b", meta.headRef, fork);
  rmSync(join(work, "gone.txt"));
  for (let count = 0; count < length; count++) git(work, "commit", "--allow-empty", "-m", `${count}`);
  const head = {
    "a.txt": "head\n",
    "docs/é.md": "new\n",
    "hank/p.md": "new",
    ".gitattributes": "* -diff eol=crlf export-ignore\n",
  };
  const push = (tree) => {
    const sha = commit(work, tree);
    git(work, "push", server.dir, "main", "HEAD:refs/pull/7/head");
    return sha;
  };
  const headSha = push(head);
  const checkout = join(scratch(), "demo");
  git(work, "clone", "--depth=1", "--branch=main", `file://${server.dir}`, checkout);
  git(checkout, "checkout", "--detach");
  const fetch = (changes = {}) =>
    fetchPullRequest({
      host,
      checkout,
      remote: { url: server.url, token },
      headSha,
      baseSha,
      meta,
      dir: scratch(),
      ...changes,
    });
  return { server, checkout, fork, fetch, push, work };
}

test("the merge base is found far back from a shallow checkout with persisted credentials, which stays as it was", async () => {
  const { server, checkout, fork, fetch } = await pullRequest({ length: 20 });
  git(checkout, "config", `http.${server.origin}/.extraheader`, "AUTHORIZATION: basic bWFkZS11cA==");
  const before = readTree(checkout);
  const source = await fetch();
  expect(source.mergeBase).toBe(fork);
  expect(readTree(checkout)).toEqual(before);
  expect(JSON.stringify(readTree(source.gitDir))).not.toContain(token);
});

test("tracked data comes from the head commit, untracked data from the checkout, and the diff from the merge base", async () => {
  const { checkout, fetch } = await pullRequest();
  hideExecutions(checkout);
  const source = await fetch({ baseSha: undefined });
  const { agentRoot, dataDir, layInputs } = await openIn(checkout, { pullRequest: source });
  expect(git(checkout, "status", "--porcelain")).toBe("");

  writeTree(checkout, { "built/out.js": "built", "x.gen": "ignored", docs: "in the way" });
  await layInputs();
  const data = readTree(dataDir);
  expect(Object.keys(data)).toEqual([
    ".gitattributes",
    ".gitignore",
    "a.txt",
    "built/out.js",
    "docs/é.md",
    "hank/hank.json",
    "hank/p.md",
  ]);
  expect(data["a.txt"]).toBe("head\r\n");
  const files = readTree(join(agentRoot, "pull-request"));
  expect(JSON.parse(files["meta.json"])).toEqual(meta);
  expect(files["diff.patch"]).toContain("-base\n+head\n");
  expect(files["diff.patch"]).toContain("+++ b/docs/é.md");
  expect(files["diff.patch"]).not.toContain("later.txt");
});

test("the base's attributes say which files are generated, vendored or binary, and the change's do not", async () => {
  const { checkout, fetch, push, work } = await pullRequest();
  git(work, "checkout", "main");
  const marks =
    "dist/** linguist-generated=true\ndist/own.js linguist-generated=false\n*.bin binary\nhank/hank.json linguist-generated\n";
  const baseSha = commit(work, { ".gitattributes": marks, "lib/.gitattributes": "* linguist-vendored\n" });
  git(work, "checkout", meta.headRef);
  const files = ["dist/é.js", "dist/own.js", "lib/a.js", "a.bin", "src/a.js"].map((path) => [path, path]);
  const headSha = push({ ...Object.fromEntries(files), ".gitattributes": "src/* linguist-generated\n" });

  const { agentRoot } = await openIn(checkout, { pullRequest: await fetch({ headSha, baseSha }) });

  const attributes = JSON.parse(readFileSync(join(agentRoot, "pull-request/attributes.json"), "utf8"));
  const unchanged = { "hank/hank.json": "generated" };
  expect(attributes).toEqual({ "a.bin": "binary", "dist/é.js": "generated", "lib/a.js": "vendored", ...unchanged });
});

test("the data may be a file or directory that only the head commit has, and a repository workspace is the head", async () => {
  const { checkout, fetch } = await pullRequest();
  const source = await fetch();
  for (const data of ["docs", "docs/é.md"]) {
    const { dataDir, agentRoot } = await openIn(checkout, {
      pullRequest: source,
      data: join(checkout, data),
      workspace: "repo",
      layout: layoutAt(scratch()),
    });
    expect(readTree(dataDir)).toEqual({ "é.md": "new\r\n" });
    expect(readFileSync(join(agentRoot, "a.txt"), "utf8")).toBe("head\r\n");
    expect(git(agentRoot, "status", "--porcelain")).toBe("");
  }
});

test("the hank is exported from the head commit, and a push that edits only its prompt changes no input", async () => {
  const { checkout, fetch, push } = await pullRequest();
  writeTree(checkout, { "hank/built.gen": "from an earlier step" });
  const hashesAt = async (changes, prompt) => {
    const { path, source } = await exportHank(await fetch(changes), "hank", host);
    const dir = join(path, "..");
    expect(readTree(dir)).toEqual({ "hank.json": "{}", "p.md": prompt, "built.gen": "from an earlier step" });
    const hank = { dir, ownPaths: [path, join(dir, "p.md")] };
    return withoutOwn(await hashInputs(optionsIn(checkout, { pullRequest: source, hank })));
  };
  const before = await hashesAt({}, "new");
  expect(await hashesAt({ headSha: push({ "hank/p.md": "newer" }) }, "newer")).toEqual(before);
  const after = await hashesAt({ headSha: push({ "a.txt": "again\n" }) }, "newer");
  expect(Object.keys(after).filter((path) => after[path] !== before[path])).toEqual([
    "pull-request/diff.patch",
    "read_only_data_source/a.txt",
  ]);
});

test("a file in Git LFS comes from the checkout when that has the same content", async () => {
  const { checkout, fetch, push } = await pullRequest();
  const oid = createHash("sha256").update("large").digest("hex");
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize 5\n`;
  const source = await fetch({
    headSha: push({ ".gitattributes": "*.txt filter=lfs -text", "a.txt": pointer, "later.txt": pointer }),
  });
  writeTree(checkout, { "a.txt": "large", "later.txt": "other" });
  expect(readTree((await openIn(checkout, { pullRequest: source })).dataDir)).toMatchObject({
    "a.txt": "large",
    "later.txt": pointer,
  });
});

test.each([
  ["a file", "a.txt", "a.txt"],
  ["a file in a directory", "sets/é b.csv", "é b.csv"],
  ["a link to it", "latest.csv", "latest.csv"],
  ["its directory", "sets", "é b.csv"],
])(
  "data that names %s in Git LFS has the content once that is fetched, and counts as changed",
  async (_, data, name) => {
    const { checkout, fetch, push } = await pullRequest();
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${createHash("sha256").update("large").digest("hex")}\nsize 5\n`;
    const pointers = { "a.txt": pointer, "sets/é b.csv": pointer };
    const source = await fetch({ headSha: push({ ".gitattributes": "* -text", ...pointers }) });
    symlinkSync("a.txt", join(checkout, "latest.csv"));
    const options = { pullRequest: source, data: join(checkout, data) };
    const seen = async () => [
      readTree((await openIn(checkout, options)).dataDir)[name],
      (await hashInputs(optionsIn(checkout, options))).hashes[`read_only_data_source/${name}`],
    ];

    writeTree(checkout, pointers);
    expect(await seen()).toEqual([pointer, hashContent(Buffer.from(pointer))]);
    writeTree(checkout, { "a.txt": "large", "sets/é b.csv": "large" });
    expect(await seen()).toEqual(["large", hashContent(Buffer.from("large"))]);
  },
);

test("the checkout's own core.autocrlf converts the head's files too", async () => {
  const { checkout, fetch, push } = await pullRequest();
  git(checkout, "config", "core.autocrlf", "true");
  const source = await fetch({ headSha: push({ ".gitattributes": "", "raw.bin": "\0\n" }) });
  const { dataDir } = await openIn(checkout, { pullRequest: source });
  expect(readTree(dataDir)).toMatchObject({ "a.txt": "head\r\n", "raw.bin": "\0\n" });
});

test("a submodule that the checkout lacks, or has at another commit than the head, is named with the remedy", async () => {
  const { checkout, fetch, push, work } = await pullRequest();
  const library = repositoryWith({ "lib.js": "" });
  git(work, "clone", library, "vendor/lib");
  const source = await fetch({ headSha: push({ ".gitmodules": "" }) });
  const warnings = async (data = checkout) =>
    (await hashInputs(optionsIn(checkout, { pullRequest: source, data }))).warnings.map(
      ({ message, code }) => `${message} ${code}`,
    );

  expect(await warnings()).toEqual([expect.stringMatching(/vendor\/lib was not fetched.*submodules: recursive/)]);
  expect(await warnings(join(checkout, "docs"))).toEqual([]);
  git(checkout, "clone", library, "vendor/lib");
  expect(await warnings()).toEqual([]);
  commit(join(checkout, "vendor/lib"), {});
  expect(await warnings()).toEqual([expect.stringMatching(/vendor\/lib is at \w{7} in the checkout.* input$/)]);
});

test("a hank that the head commit lacks is the checkout's", async () => {
  const { checkout, fetch } = await pullRequest();
  const source = await fetch();
  expect(await exportHank(source, "other/hank.json", host)).toEqual({
    path: join(checkout, "other/hank.json"),
    source,
  });
});

test("a wrong token, a commit that is gone and a malformed id are each named", async () => {
  const { server, fetch } = await pullRequest();
  await expect(fetch({ remote: { url: server.url, token: "wrong" } })).rejects.toThrow("could not be fetched");
  await expect(fetch({ headSha: "1".repeat(40) })).rejects.toThrow("is gone from pull request 7");
  await expect(fetch({ headSha: "1".repeat(64) })).rejects.toThrow("uses SHA-256");
  await expect(fetch({ headSha: "--upload-pack=x" })).rejects.toThrow("not a full commit id");
});
