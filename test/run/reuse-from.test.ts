import { randomBytes } from "node:crypto";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createSecrets } from "../../src/base/gate/secrets.js";
import { OtherExecution } from "../../src/store/checkpoint/source.js";
import { hankOf, REMOTE, rehearsals, scripts, sidecar, statuses } from "../support/execution.js";
import { git } from "../support/files.js";
import { startGitServer } from "../support/git-server.js";
import { codon, command, loop } from "../support/hanks.js";
import { standIn } from "../support/stand-in.js";

const SAVED = { checkpointedFiles: ["*"] };
const QUICK = ["--isolation", "off"];
const MAIN = ["--remote", "origin.git", "--branch", "hank/main", ...QUICK];
const TOPIC = [...REMOTE, "--reuse-from", "hank/main", ...QUICK];

test("what is unchanged is copied from another branch, which stays as it was, and its approvals stay there", async () => {
  const project = rehearsals({
    ...hankOf(
      codon("plan", { ...SAVED, rigSetup: [command("echo set > rig.txt")], outputFiles: [{ copy: ["plan.md"] }] }),
      loop("map", 9, [codon("one", { ...SAVED, rigSetup: [command("true")], archiveOnSuccess: ["*.out"] })]),
      codon("sum", SAVED),
    ),
    ...sidecar({
      plan: { reads: [], approval: true },
      map: { parallel: true, each: "read_only_data_source/items/*", reads: [] },
    }),
    ...scripts({
      plan: "echo planned > plan.md",
      one: 'cat plan.md "$HANK_ITEM" > "$(basename "$HANK_ITEM").out"',
      sum: "cat ../rigArchive/*/*/*.out > sum",
    }),
    "data/items/a": "a\n",
    "data/items/b": "b\n",
  });
  await project.run("main", ...MAIN);
  await project.hank("approve", "-e", "main");
  await project.run("main", ...MAIN);
  const tipOfMain = () => git(project.cwd, "--git-dir=origin.git", "rev-parse", "hank/main");
  const before = tipOfMain();
  project.edit({ "data/items/b": "changed\n" });
  project.calls();

  const paused = await project.run("one", ...TOPIC);
  expect([paused.json.reason, project.calls()]).toEqual(["approval", []]);
  const { checkpoint } = paused.json.codons[0];
  expect(git(project.cwd, "--git-dir=origin.git", "show", `${checkpoint}:workspace/plan.md`)).toBe("planned");
  await project.hank("approve", ...REMOTE);
  const done = await project.run("two", ...TOPIC);
  expect([project.calls(), tipOfMain()]).toEqual([["one#1", "sum"], before]);
  expect(done.stderr).toMatch(/Reused 2 codons .*\(taken from hank\/main\)/);

  git(project.cwd, "--git-dir=origin.git", "branch", "-D", "hank/main");
  project.edit(scripts({ sum: "cat ../rigArchive/*/*/*.out > sum # again" }));
  await project.run("three", ...REMOTE, ...QUICK);
  expect([project.calls(), project.files("three")]).toEqual([["sum"], project.files("two")]);
  expect(project.files("three").workspace.sum).toBe("planned\na\nplanned\nchanged\n");
});

test("an execution directory serves too, but not for work that a person has asked for anew", async () => {
  const project = rehearsals({
    ...hankOf(codon("a", SAVED), codon("b", SAVED), codon("c")),
    ...scripts({ a: "echo a > a", b: "cat a > b", c: "" }),
  });
  const run = async (...flags: string[]) => {
    await project.run("x", "--reuse-from", "first", ...QUICK, ...flags);
    return project.calls();
  };
  await project.run("first", ...QUICK);
  project.calls();
  const planned = await project.plan("x", "--reuse-from", "first");
  expect(planned.json.steps.map(({ action }) => action)).toEqual(["reuse", "reuse", "reuse"]);
  expect([existsSync(join(project.cwd, "x")), await run()]).toEqual([false, []]);

  await project.hank("rollback", "a", "-e", "x");
  expect([await run("--until", "b"), await run()]).toEqual([["b"], ["c"]]);
  await project.hank("restart", "-e", "x");
  expect(await run()).toEqual(["a", "b", "c"]);
});

test("the shards of a matrix get only what the other branch lacks, and their rigs are checked", async () => {
  const project = rehearsals({
    ...hankOf(loop("map", 9, [codon("one", { ...SAVED, rigSetup: [command("true")] })])),
    ...sidecar({ map: { parallel: true, each: "read_only_data_source/*", reads: [] } }),
    ...scripts({ one: 'cp "$HANK_ITEM" .' }),
    "data/other.txt": "old",
  });
  await project.run("main", ...MAIN);
  project.edit({ "data/other.txt": "new" });
  project.calls();
  await project.run("split", ...TOPIC, "--split", "1");
  await project.run("shard", ...TOPIC, "--shard", "1");
  const { code, stderr } = await project.run("join", ...REMOTE, ...QUICK, "--join");
  expect(code, stderr).toBe(0);
  expect(project.calls()).toEqual(["one#1"]);
  expect(project.files("join").workspace).toMatchObject({ "input.txt": "input\n", "other.txt": "new" });
});

test("nothing is taken that was made under other conditions, or that holds one of this run's secrets", async () => {
  const project = rehearsals({
    ...hankOf(codon("a", SAVED)),
    ...scripts({ a: 'cat "$CALLS.text" > a' }),
    "log/calls.text": "made-up-token-1234",
  });
  const run = (machine: string, env: Record<string, string>) =>
    project.command("run", machine, ["--reuse-from", "first", "--pass-env", "NPM_TOKEN", ...QUICK], env);
  await project.run("first", ...QUICK);
  project.edit({ "log/calls.text": "harmless" });
  expect(statuses(await run("x", { NPM_TOKEN: "another-made-up-token" }))).toEqual({ a: "completed" });
  await run("y", { GITHUB_TOKEN: "made-up-token-1234" });
  expect(project.files("y").workspace.a).toBe("harmless");
});

test("a source that is missing, or not ours, is refused before any work; a damaged result is only run again", async () => {
  const project = rehearsals({ ...hankOf(codon("a", SAVED)), ...scripts({ a: "echo made > a" }) });
  const refusal = async (...flags: string[]) => (await project.run("x", ...QUICK, ...flags)).stderr;
  expect(await refusal(...TOPIC)).toMatch(/cannot reuse from hank\/main: the remote has no such branch.*ls-remote/s);
  expect(await refusal("--reuse-from", "./nowhere")).toContain("./nowhere is not an execution directory");
  expect(await refusal("--reuse-from", "hank/main")).toContain("there is no remote to look for such a branch on");
  expect(await refusal(...TOPIC, "--start-new")).toContain("does not go with --reuse-from");
  const origin = (...args: string[]) => git(project.cwd, "--git-dir=origin.git", ...args);
  origin("branch", "hank/main", origin("commit-tree", "-m", "By a person", origin("write-tree")));
  expect(await refusal(...TOPIC)).toMatch(/cannot reuse from hank\/main: commit \w+ was not made by hank/);
  expect(project.calls()).toEqual([]);

  await project.run("first", ...QUICK);
  const objects = join(project.cwd, "first/.hankweave/checkpoints.git");
  const blob = git(objects, "rev-parse", "HEAD:workspace/a");
  rmSync(join(objects, "objects", blob.slice(0, 2), blob.slice(2)));
  const { stderr, json } = await project.run("x", "--reuse-from", "first", ...QUICK);
  expect([stderr, json.codons[0].status]).toEqual([
    expect.stringContaining('the content of "a" is missing'),
    "completed",
  ]);
});

test("a codon that sees nothing beside the data is the same with it or without, and spend stays where it was", async () => {
  const listings: string[][] = [];
  const project = standIn(
    { ...hankOf(codon("blind"), codon("sees")), ...sidecar({ blind: { reads: [] } }) },
    ({ call, layout }) => {
      call(0.25);
      listings.push(readdirSync(layout.agentRoot).sort());
    },
  );
  const context = { "github/ci/test.log": "failed" };
  await project.run("first", { context });
  expect(listings).toEqual([["read_only_data_source"], ["github", "read_only_data_source"]]);
  const reuseFrom = [{ name: "first", at: { dir: join(project.cwd, "first") } }];
  const second = await project.run("second", {}, { reuseFrom, remote: undefined });
  expect([second.ran, second.totalCostUsd]).toEqual([["sees"], 0.25]);
});

test("a run that is no resume of the last one keeps its results, but not those that are never reused", async () => {
  const project = standIn(
    { ...hankOf(codon("kept"), codon("fetch"), codon("last")), ...sidecar({ fetch: { reuse: false } }) },
    ({ call }) => void call(0.4),
  );
  const ran = async (options: object) => (await project.run("x", options)).ran;
  expect(await ran({ maxCostUsd: 0.7 })).toEqual(["kept", "fetch"]);
  expect(await ran({ abandonsLast: true, maxCostUsd: 0 })).toEqual([]);
  expect(await ran({})).toEqual(["fetch", "last"]);
});

test("of another branch, only the files that are asked for are fetched", async () => {
  const origin = await startGitServer();
  const big = randomBytes(300_000).toString("base64");
  const project = rehearsals({
    ...hankOf(codon("a", SAVED)),
    ...scripts({ a: "cp read_only_data_source/big ." }),
    "data/big": big,
  });
  await project.run("main", "--remote", origin.url, "--branch", "hank/main", ...QUICK);

  const at = { url: origin.url, ref: "refs/heads/hank/main" };
  const source = new OtherExecution(
    { name: "main", at },
    { cwd: project.cwd, env: { PATH: process.env.PATH } },
    createSecrets(),
  );
  const sizes = await source.attempt(async (store) => {
    const tip = store.line.at(-1).sha;
    const file = await store.history.find(tip, "workspace/big");
    const before = await store.history.content(file, "big").catch(() => "not fetched");
    return [before, (await store.readFile(tip, "workspace/big", 1)).size];
  });
  source.close();
  expect(sizes).toEqual(["not fetched", big.length]);
});

test("a change to the repository that is taken from another execution is delivered whole", async () => {
  const project = rehearsals({
    ...hankOf(codon("a")),
    ...scripts({ a: "echo new > made; rm old" }),
    ...{ old: "old", ".gitignore": "log\norigin.git\n" },
  });
  git(project.cwd, "init", "--quiet");
  await project.run(".hank/first", "--workspace", "repo", "--until", "a", ...QUICK);
  const second = await project.run(".hank/x", "--workspace", "repo", "--reuse-from", ".hank/first", ...QUICK);
  expect(statuses(second)).toEqual({ a: "reused" });
  expect(["made", "old"].filter((path) => existsSync(join(project.cwd, path)))).toEqual(["made"]);
});
