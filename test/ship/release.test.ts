import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, repoRoot, scratch, writeTree } from "../support/files.js";

function repository() {
  const [origin, work] = [scratch(), scratch()];
  git(origin, "init", "--bare");
  git(work, "init");
  return {
    /** Pushes an annotated tag, and runs the release's last step in a shallow checkout of it. */
    release(tag: string, { declared = tag.slice(1), built = tag.slice(1) } = {}) {
      writeTree(work, { "package.json": { version: declared }, "dist/cli.js": `console.log("${built}");` });
      git(work, "add", "-A");
      git(work, "commit", "-m", tag);
      git(work, "tag", "-m", tag, tag);
      git(work, "push", origin, tag);
      const cwd = scratch();
      git(cwd, "clone", "--depth=1", "--branch", tag, `file://${origin}`, ".");
      return spawnSync(join(repoRoot, ".github/move-major-tag"), [tag], { cwd, encoding: "utf8" });
    },
    releaseAt: (major: string) => git(origin, "tag", "--list", "--format=%(subject)", major),
  };
}

test("the major tag follows the newest release of its own line, and never goes back", () => {
  const { release, releaseAt } = repository();

  const seen = ["v1.9.0", "v1.10.0", "v1.9.1", "v2.0.0"].map((tag) => [release(tag).status, releaseAt("v1")]);

  expect(seen).toEqual([
    [0, "v1.9.0"],
    [0, "v1.10.0"],
    [0, "v1.10.0"],
    [0, "v1.10.0"],
  ]);
  expect(releaseAt("v2")).toBe("v2.0.0");
});

test.for([
  [{ declared: "1.0.0" }, "package.json has 1.0.0"],
  [{ built: "1.0.0" }, "dist/ was built as 1.0.0"],
] as const)("a tag that differs from %o moves nothing", ([versions, cause]) => {
  const { release, releaseAt } = repository();

  expect(release("v1.1.0", versions)).toMatchObject({ status: 1, stdout: expect.stringContaining(cause) });
  expect(releaseAt("v1")).toBe("");
});
