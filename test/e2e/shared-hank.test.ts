import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { git, readTree, scratch } from "../support/files.js";
import { startGitServer } from "../support/git-server.js";
import { publisherTo } from "../support/hank-repository.js";
import { codon, copy, loop } from "../support/hanks.js";
import { startProject } from "../support/project.js";
import { runStep } from "../support/step.js";
import { statuses } from "../support/workbench.js";

const PASSWORD = "made-up-password-3e8a1c55";
const saved = { checkpointedFiles: ["*.txt"] };

test("every command takes an address, and a resume after the ref has moved says so and redoes what changed", async () => {
  const server = await startGitServer({ token: PASSWORD });
  const publish = publisherTo(server.dir);
  const steps = [codon("a", saved), codon("b", { ...saved, rigSetup: [copy("word.txt", "word.txt")] }), codon("c")];
  const first = publish({
    "h/hank.json": { requirements: { env: ["SITE"] }, hank: steps },
    "h/word.txt": "old",
    "h/rehearsal/c.sh": "grep new word.txt",
  });
  const address = `${server.url.replace("//", `//x-access-token:${PASSWORD}@`)}#main:h`;
  const [cwd, TMPDIR] = [
    scratch({ "data/a.txt": "a", "cases/one/data/a.txt": "a", "cases/one/case.json": { check: "test -s word.txt" } }),
    scratch(),
  ];
  let printed = "";
  async function cli(...args: string[]) {
    const result = await hank(args, { cwd, env: { TMPDIR, SITE: "staging" } });
    printed += result.stdout + result.stderr;
    return result;
  }
  const flags = ["--rehearse", "--data", "data", "--json", "--pass-env", "SITE"];

  expect((await cli("validate", address)).stdout).toMatch(new RegExp(`hank-ref-can-move.*${first}`, "s"));
  expect((await cli("plan", address)).stderr).toContain("add --pass-env SITE");
  expect((await cli("prompt", address, "a", ...flags)).json.prompt).toContain("Do a.");
  const failed = await cli("run", address, ...flags);
  expect(failed.json).toMatchObject({ codon: "c", hankOrigin: { ref: "main", commit: first, path: "h/hank.json" } });

  const second = publish({ "h/word.txt": "new" });
  const resumed = await cli(address.replace("#main:h", "#main/h"), ...flags);

  expect(statuses(resumed)).toEqual(["a reused", "b completed", "c completed"]);
  expect(resumed.json.warnings.join()).toContain(`has moved from ${first.slice(0, 7)} to ${second.slice(0, 7)}`);
  const compared = await cli("eval", address, "--cases", "cases", "--against", first, ...flags.slice(3), "--rehearse");
  expect(compared.stderr).toMatch(/Passed +0 of 1 +1 of 1/);
  expect(printed + JSON.stringify(readTree(cwd))).not.toContain(PASSWORD);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test("the Action fetches with its token, names the commit, and does not split a matrix over two", async () => {
  const project = await startProject({ base: { "items/1.md": "1", "items/2.md": "2" } });
  const dir = join(project.origin.dir, "../hanks.git");
  git(".", "init", "--quiet", "--bare", dir);
  const publish = publisherTo(dir);
  const first = publish({
    "hank.json": { hank: [loop("all", 5, [codon("a")])] },
    "hank.ci.json": { version: 1, steps: { all: { parallel: true, each: "read_only_data_source/items/*" } } },
    "rehearsal/a.sh": "true",
  });
  const step = (inputs: object) =>
    runStep(project, { with: { hank: "github:acme/hanks#main", rehearse: "true", jobs: "1", ...inputs } });

  const split = await step({ mode: "split" });
  expect([split.code, split.outputs.matrix], split.log).toEqual([0, '{"shard":[1]}']);
  expect(project.github.posted()[0].body).toMatch(new RegExp(`Hank from .*/acme/hanks at ${first.slice(0, 7)}`));

  publish({ "rehearsal/a.sh": "false" });
  const moved = await step({ shard: "1" });
  expect([moved.code, moved.log]).toEqual([1, expect.stringMatching(new RegExp(`since the split.*${first}`))]);
  const pinned = await step({ shard: "1", hank: `github:acme/hanks#${first}` });
  expect([pinned.code, pinned.codons()], pinned.log).toEqual([0, { "a#0": "completed", "a#1": "completed" }]);

  project.push({ "cases/one/data/items/1.md": "1", "cases/one/case.json": { check: "true" } });
  const scored = await step({ mode: "eval", cases: "cases", hank: `github:acme/hanks#${first}` });
  expect(scored.outputs["pass-rate"], scored.log).toBe("1");

  const validated = await step({ mode: "validate", rehearse: "false", strict: "true" });
  expect([validated.outputs.status, validated.summary]).toEqual([
    "invalid",
    expect.stringContaining("hank-ref-can-move"),
  ]);
});
