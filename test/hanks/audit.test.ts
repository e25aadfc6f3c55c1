import { expect, test } from "vitest";
import { copyOf, idsWith } from "./rehearse.js";

test("a problem that has only moved is not new, and a file that is unchanged is not audited again", async () => {
  const { rehearse, read, readJson, edit } = copyOf("audit");
  await rehearse();
  expect(read("run/output/new.md")).toContain("- `docs/install.md:5`: This is unfinished.");

  edit("data/docs/install.md", "# Install", "# Install\n\nOn macOS: TODO");
  expect(idsWith("completed", (await rehearse()).json)).toEqual(["audit#0", "compare"]);
  expect(read("run/output/new.md")).toMatch(/^# 1 new problem .*\n\n- `docs\/install.md:3`.*\n\n.*still stand: 1\.\n$/);

  edit("data/docs/install.md", "On macOS: TODO", "");
  await rehearse();
  expect(readJson("run/agentRoot/posts.json")).toEqual([]);
});
