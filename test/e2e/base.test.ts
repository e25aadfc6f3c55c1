import { join } from "node:path";
import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { git, scratch, writeTree } from "../support/files.js";
import { repositoryWith } from "../workspace/fixture.js";

test("--base reviews the work tree from any directory, and prints each finding with its line", async () => {
  const dir = repositoryWith({ "src/cart.js": "export const total = 1;\n", "docs/a.md": "A\n" });
  writeTree(dir, { "src/new.js": "// Parses.\nexport const parse = (text) => eval(text);\n" });
  const args = ["run", "builtin:pr-review", "--rehearse", "--base", "main", "--fail-on", "error"];
  const { code, stdout } = await hank(args, { cwd: join(dir, "docs") });
  expect(stdout).toMatch(/^\.\.\/src\/new\.js:2: error: eval .*\n {5}2 \| export const parse = /m);
  expect(code).toBe(1);
  expect(git(dir, "status", "--porcelain")).toBe("?? src/new.js");

  const outside = await hank(args, { cwd: scratch() });
  expect([outside.code, outside.stderr]).toEqual([2, expect.stringContaining("--base needs a git repository")]);
});
