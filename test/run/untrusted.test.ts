// Anyone who can push can change a result on the branch.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hankOf, REMOTE, rehearsals, scripts } from "../support/execution.js";
import { git } from "../support/files.js";
import { codon } from "../support/hanks.js";

/** A branch whose finished codon `a` has these changes, and whose `b` is still to run. */
async function forged(changesOf: (file: object) => unknown[]) {
  const project = rehearsals({ ...hankOf(codon("a", { checkpointedFiles: ["f"] })), ...scripts({ a: "echo 1 > f" }) });
  const { checkpoint } = (await project.run("x", ...REMOTE)).json.codons[0];
  const origin = join(project.cwd, "origin.git");
  const piped = (input: string, ...args: string[]) =>
    execFileSync("git", args, { cwd: origin, input, encoding: "utf8" }).trim();
  const step = JSON.parse(git(origin, "show", `${checkpoint}:step.json`));
  step.result.writes[0].changes = changesOf(step.result.writes[0].changes[0][1]);
  const blob = piped(JSON.stringify(step), "hash-object", "-w", "--stdin");
  const tree = piped(`${git(origin, "ls-tree", checkpoint).replace(/\w{40}(?=\tstep.json)/, blob)}\n`, "mktree");
  const message = git(origin, "log", "-1", "--format=%B", checkpoint);
  git(
    origin,
    "update-ref",
    "refs/heads/hank/test",
    git(origin, "commit-tree", "-m", message, "-p", `${checkpoint}^`, tree),
  );
  project.edit(hankOf(codon("a", { checkpointedFiles: ["f"] }), codon("b")));
  return project;
}

const link = (target: string) => ({ kind: "link", id: "0".repeat(40), mode: 0o777, size: 1, target });

test.each<[string, (file: object) => unknown[]]>([
  ["a path that climbs out", (file) => [["workspace/../../escape", file]]],
  ["a path in HOME", (file) => [["home/.bashrc", file]]],
  ["a path in .git", (file) => [["workspace/a/.git/config", file]]],
  ["a path in the data", (file) => [["workspace/read_only_data_source/input.txt", file]]],
  ["an id that is a path", (file) => [["workspace/f", { ...file, id: "../../../../data/input.txt" }]]],
  ["an absolute link", () => [["workspace/l", link("/etc")]]],
  ["a link that climbs out", () => [["workspace/d/l", link("../..")]]],
  [
    "a link that climbs out through another",
    () => [
      ["workspace/here", link(".")],
      ["workspace/l", link("here/..")],
    ],
  ],
])("a result with %s is refused, and --start-new goes on", async (_, changesOf) => {
  const project = await forged(changesOf);
  expect(await project.run("y", ...REMOTE)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/step.json is damaged.*--start-new/s),
  });
  expect(existsSync(join(project.cwd, "escape"))).toBe(false);
  expect((await project.run("y", ...REMOTE, "--start-new")).code).toBe(0);
});

test("a result cannot write through a link of its own", async () => {
  const project = await forged((file) => [
    ["workspace/l", link("read_only_data_source")],
    ["workspace/l/input.txt", file],
  ]);
  await project.run("y", ...REMOTE);
  expect(project.files("y").workspace).toEqual({ "l/input.txt": "1\n", "read_only_data_source/input.txt": "input\n" });
});
