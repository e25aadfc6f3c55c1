import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadHank } from "../../src/hank/load.js";
import { scratch } from "../support/files.js";
import { codon, copy } from "../support/hanks.js";

/** A hank in `repo/hanks/old`, with a file beside it, one outside the repository, and links to both. */
function load(fields, { top = {}, compat = "0.9", git = true, from = "repo", path = "hanks/old" } = {}) {
  const root = scratch({
    "outside.md": "Not the hank's.",
    ...(git && { "repo/.git/HEAD": "ref: refs/heads/main" }),
    "repo/hanks/shared/style.md": "Be brief.",
    "repo/hanks/old/hank.json": { ...top, hank: [codon("a", fields)] },
  });
  const links = { near: "../shared", far: "../../..", git: "../../.git" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, "repo/hanks/old", name));
  symlinkSync("hanks/old", join(root, "repo/alias"));
  const { hank, result } = loadHank(path, { cwd: join(root, from), env: {}, compat: compat || undefined });
  return { root, hank, diagnostics: result.diagnostics };
}

test.each([
  ["../shared", {}],
  ["near", {}],
  ["../shared", { git: false }],
  ["../shared", { from: "repo/hanks/old", path: "." }],
  ["../shared", { path: "alias" }],
  ["../shared", { compat: "", top: { $schema: "https://unpkg.com/hankweave@0.5.7/schemas/hank.schema.json" } }],
])("under 0.9 a hank may use %s (%j)", (shared, options) => {
  const { root, hank } = load({ appendSystemPromptFile: `${shared}/style.md`, rigSetup: [copy(shared, "s")] }, options);
  expect(hank).toMatchObject({
    compat: "0.11",
    steps: [{ systemPrompt: "Be brief.", rigSetup: [{ from: join(root, "repo/hanks/shared") }] }],
  });
});

test.each([
  ["../../../outside.md", {}, "path-escapes", "out of the repository"],
  ["far/outside.md", {}, "path-symlink", "out of the repository"],
  ["../../../outside.md", { git: false }, "path-escapes", "out of the current directory"],
  ["../shared/style.md", { git: false, from: "repo/hanks/old", path: "." }, "path-escapes", "the current directory"],
  ["../../.git/HEAD", {}, "path-git-metadata", "git's own files"],
  ["git/HEAD", {}, "path-git-metadata", "git's own files"],
])("but not %s (%j)", (appendSystemPromptFile, options, rule, words) => {
  expect(load({ appendSystemPromptFile }, options).diagnostics).toMatchObject([
    { rule, message: expect.stringContaining(words) },
  ]);
});

test("nor copy a directory that holds the hank, and with it .git and the executions", () => {
  expect(load({ rigSetup: [copy("../..", "all")] }).diagnostics).toMatchObject([{ rule: "copy-source-is-hank-dir" }]);
});

test.each(["", "https://unpkg.com/hankweave@0.10.0/x.json", "https://unpkg.com/hankweave@latest/x.json"])(
  "with the $schema %j, the hint names 0.9 only where that would help",
  ($schema) => {
    const hint = (appendSystemPromptFile) =>
      load({ appendSystemPromptFile }, { compat: "", top: { $schema } }).diagnostics[0].hint;
    expect(hint("../shared/style.md")).toContain("--compat 0.9");
    expect(hint("near/style.md")).toContain("--compat 0.9");
    expect(hint("../../../outside.md")).not.toContain("0.9");
  },
);
