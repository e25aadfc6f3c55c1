import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { git, readTree, repoRoot, scratch } from "../support/files.js";
import { startModelServer, steps } from "../support/model-server.js";
import { lacks, tools } from "../support/tools.js";

const FIXTURES = join(repoRoot, "test/fixtures");

test.skipIf(lacks("claude")).each([
  ["branch", ["--remote", "origin.git", "--branch", "v2"]],
  ["execution directory", []],
])("a %s of version 2 goes on after its approval, and its recorded answers can be read", async (_, remote) => {
  const cwd = scratch();
  cpSync(join(FIXTURES, "version-1/approval/project"), cwd, { recursive: true });
  if (remote.length > 0) git(cwd, "clone", "--bare", join(FIXTURES, "version-2/branch.bundle"), "origin.git");
  else execFileSync("tar", ["-xzf", join(FIXTURES, "version-2/execution.tar.gz")], { cwd });
  const model = await startModelServer(steps({ bash: readFileSync(join(cwd, "h/rehearsal/publish.sh"), "utf8") }));
  const options = { cwd, env: { ...model.env, HANK_CLAUDE_PATH: tools.claude } };

  expect(await hank(["approve", "-e", "run", ...remote], options)).toMatchObject({ code: 0 });
  const { json, stderr } = await hank(["run", "h", "--data", "data", "--json", "-e", "run", ...remote], options);

  expect(
    json.codons.map(({ status }) => status),
    stderr,
  ).toEqual([...Array(5).fill("reused"), "completed"]);
  expect(json.warnings.filter((text) => !text.includes("isolation"))).toEqual([]);
  expect(readTree(join(cwd, "run/output"))["final.md"]).toBe("scope\nAY\nBEE\nSEA\nAY\nBEE\nSEA\nay\nbee\nsea\n");
  expect(readFileSync(join(cwd, "run/answers.jsonl"), "utf8").match(/"sealed"/g)).toHaveLength(12);
});
