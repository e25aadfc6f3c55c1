import { join } from "node:path";
import { expect, test } from "vitest";
import { hank } from "../support/cli.js";
import { readTree, repoRoot, scratch } from "../support/files.js";

test("the second editor builds on the first one's archived revision", async () => {
  const cwd = scratch();

  const { code } = await hank(["run", join(repoRoot, "hanks/revise-loop"), "--rehearse", "--execution", "run"], {
    cwd,
  });

  expect(code).toBe(0);
  const first = readTree(join(cwd, "run/rigArchive/revise-0/edit-0/current-project"));
  const second = readTree(join(cwd, "run/rigArchive/revise-1/edit-1/current-project"));
  expect(first["history.txt"]).toBe("0: first draft\n1: cut filler words (3 edits)\n");
  expect(second["history.txt"]).toBe(`${first["history.txt"]}2: shortened roundabout phrases (6 edits)\n`);
  expect(first["draft.md"]).toContain("they will be slow due to the fact that they");
  expect(second["draft.md"]).toContain("they will be slow because they");
});
