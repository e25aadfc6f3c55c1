import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { writeTree } from "../support/files.js";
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

test("a problem that was mended and comes back gets a new issue", () => {
  const { cwd, read, readJson } = copyOf("audit", { "read_only_data_source/a.md": "TODO" });
  function night(...quotes: string[]) {
    const problems = quotes.map((quote) => ({ quote, problem: "Unfinished." }));
    writeTree(cwd, { "problems/read_only_data_source/a.md.json": JSON.stringify(problems) });
    execFileSync(process.execPath, ["hank/scripts/compare.mjs"], { cwd });
    writeTree(cwd, { "previous/known.json": read("known.json") });
    return readJson("posts.json").map(({ issue }) => issue.key);
  }
  const keys = [night("TODO"), night("TODO"), night(), night("TODO")];
  expect([keys.map(({ length }) => length), new Set(keys.flat()).size]).toEqual([[1, 0, 0, 1], 2]);
});
