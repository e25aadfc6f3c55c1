import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hideExecutions } from "../../src/base/files/repository.js";
import { openRepoCopy } from "../../src/workspace/repo-copy.js";
import { git, readTree, scratch, writeTree } from "../support/files.js";
import { openIn, optionsIn, repositoryWith } from "./fixture.js";

const PROJECT = {
  "src/a.js": "1\n",
  "old.js": "2\n",
  "dos.txt": "a\r\n",
  ".gitignore": "deps/\n",
  "deps/lib": "3",
  ".gitattributes": "* text=auto\n",
};
const EDITS = String.raw`echo more >> src/a.js; rm old.js; printf 'b\r\n' >> dos.txt; printf '\0\1' > 'new é.bin'; echo x > --all
  chmod +x src/a.js; echo ignored > deps/new`;
const open = (cwd) => openIn(cwd, { workspace: "repo", data: { text: "" } });
const changed = (patch) =>
  git(scratch({ patch }), "apply", "--numstat", "-z", "patch")
    .split("\0")
    .slice(0, -1)
    .map((line) => line.split("\t")[2]);
const workFiles = (root) =>
  Object.entries(readTree(root)).filter(([path]) => !/^(\.git|\.hank|deps|read_only_data_source)\//.test(path));

test("the workspace starts as the work tree, with ignored files and a clean history without credentials", async () => {
  const cwd = repositoryWith(PROJECT);
  git(cwd, "config", "http.extraheader", "Authorization: made-up");
  writeTree(cwd, { "src/a.js": "uncommitted\n", ".git/info/exclude": "private*\n", "private [1]": "" });
  const { repo, agentRoot, sh } = await open(cwd);
  expect(readTree(agentRoot)).toMatchObject({ "src/a.js": "uncommitted\n", "deps/lib": "3", "private [1]": "" });
  expect(
    await sh("git status --porcelain && git log --format=%s && git commit -q --allow-empty -m mine"),
  ).toMatchObject({ stdout: "Base\n", code: 0 });
  expect(readFileSync(join(agentRoot, ".git/config"), "utf8")).not.toContain("made-up");
  expect((await repo.change()).patch).toHaveLength(0);
});

test("the change is the same whether or not the agent committed it, and is applied to the checkout", async () => {
  const [here, there] = [repositoryWith(PROJECT), repositoryWith(PROJECT)];
  const first = await open(here);
  await first.sh(`${EDITS}; git add -A; git commit -m "The agent's own commit"`);
  const patch = (await first.repo.change()).patch;
  expect(changed(patch)).toEqual(["--all", "dos.txt", "new é.bin", "old.js", "src/a.js"]);

  const second = await open(there);
  await second.sh(EDITS);
  expect((await second.repo.change()).patch).toEqual(patch);

  expect(await second.repo.applyToCheckout()).toBeUndefined();
  expect(await second.repo.applyToCheckout()).toBeUndefined();
  expect(workFiles(there)).toEqual(workFiles(first.agentRoot));
  expect(statSync(join(there, "src/a.js")).mode & 0o100).toBe(0o100);
});

test("a change that does not apply leaves the checkout alone, and says why", async () => {
  const cwd = repositoryWith(PROJECT);
  hideExecutions(cwd);
  const { repo, sh } = await open(cwd);
  await sh(EDITS);
  writeTree(cwd, { "src/a.js": "the user's edit\n" });
  expect(await repo.applyToCheckout()).toContain("src/a.js");
  expect(git(cwd, "status", "--porcelain")).toBe(" M src/a.js");
});

test("no hook, filter or monitor that an agent set up is run, and a nested repository is no part of the change", async () => {
  const { repo, sh, agentRoot } = await open(repositoryWith(PROJECT));
  const ran = join(scratch(), "ran");
  await sh(`git init -q clone && touch clone/a && git -C clone add a && git -C clone -c user.name=a -c user.email=a@b commit -qm a
    for dir in . clone; do
      git -C $dir config core.fsmonitor 'touch ${ran}'; git -C $dir config filter.x.clean 'touch ${ran}'
    done
    echo '* filter=x' > .gitattributes`);
  expect(changed((await repo.change()).patch)).toEqual([".gitattributes"]);
  expect([existsSync(ran), existsSync(join(agentRoot, "clone/a"))]).toEqual([false, true]);
});

test("a directory that became a link is recorded as a link, and nothing is read or written behind it", async () => {
  const { repo, sh } = await open(repositoryWith(PROJECT));
  const outside = scratch({ "a.js": "private" });
  await sh(`rm -r src; ln -s ${outside} src`);
  const patch = (await repo.change()).patch;
  expect(changed(patch)).toEqual(["src", "src/a.js"]);
  expect(String(patch)).not.toContain("+private");
  expect(readTree(outside)).toEqual({ "a.js": "private" });
});

test("an agent cannot put files among the checkout's executions by unignoring them", async () => {
  const { repo, sh } = await open(repositoryWith(PROJECT));
  await sh("echo '!.hank/' >> .gitignore; mkdir .hank; ln -s elsewhere .hank/other");
  expect(changed((await repo.change()).patch)).toEqual([".gitignore"]);
});

test("it is refused outside a repository", async () => {
  await expect(open(scratch())).rejects.toThrow("--workspace repo needs a git repository");
});

test("each of thousands of ignored files counts in their hash, and their times do not", async () => {
  const many = Object.fromEntries(Array.from({ length: 4100 }, (_, at) => [`deps/${10_000 + at}`, ""]));
  const cwd = repositoryWith({ ".gitignore": "deps/\n", ...many });
  const repo = openRepoCopy(optionsIn(cwd, { workspace: "repo" }));
  const hashes = [];
  for (const edit of [{}, { "deps/14099": "new" }, { "deps/10000": "new" }, { "deps/10000": "", "deps/14099": "" }]) {
    writeTree(cwd, edit);
    hashes.push(await repo.hashIgnored(new Set([".gitignore"])));
  }
  expect(hashes.map((hash) => hashes.indexOf(hash))).toEqual([0, 1, 2, 0]);
});
