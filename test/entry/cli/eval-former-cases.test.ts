// The cases that a change edits or removes are also scored as they were.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, writeTree } from "../../support/files.js";
import { caseOf, project } from "./eval-project.js";

const GATE = ["--against", "HEAD", "--fail-on-regression"];
const withParams = (params: object) => ({ "h/hank.ci.json": { version: 1, params } });

test("a change cannot pass by deleting or weakening the case that it breaks, but cases can change by themselves", async () => {
  const wanting = (name: string, word: string) => caseOf(name, { check: `grep ${word} out.txt` });
  const {
    cwd,
    edit,
    eval: evaluate,
  } = project(
    { a: "echo one two three > out.txt" },
    {
      ...wanting("gone", "one"),
      ...wanting("weak", "two"),
      ...wanting("moved", "three"),
      ...caseOf("bad", { check: 1 }),
    },
  );
  git(cwd, "rm", "-r", "cases/gone", "cases/bad");
  git(cwd, "mv", "cases/moved", "cases/renamed");
  writeTree(cwd, wanting("weak", "."));
  const alone = await evaluate(...GATE);
  expect([alone.code, alone.calls, alone.json.changedCases], alone.stderr).toEqual([0, ["a", "a"], ["gone", "weak"]]);
  expect(alone.stderr).toMatch(/Both sides are the same hank.*\nThe change edits or removes 2 cases: gone, weak/);

  edit("a", "echo three > out.txt");
  const { code, calls, json } = await evaluate(...GATE);
  expect([code, json.passRate, json.message]).toEqual([1, 1, "the change broke weak as in HEAD, gone as in HEAD"]);
  // Both sides of "gone", and the new side of the others. The two versions of "weak" share a run.
  expect(calls).toHaveLength(4);
});

test("that holds for cases that share their data and their check by links", async () => {
  const shared = { "fixtures/input.txt": "x", "checks/test.sh": "grep two out.txt" };
  const cases = { ...caseOf("gone", { check: "grep one out.txt" }, {}), ...caseOf("weak", { check: "sh test.sh" }) };
  const { cwd, edit, eval: evaluate } = project({ a: "echo one two > out.txt" }, { ...shared, ...cases });
  symlinkSync("../../fixtures", join(cwd, "cases/gone/data"));
  symlinkSync("../../checks", join(cwd, "cases/weak/check"));
  git(cwd, "add", ".");
  git(cwd, "commit", "-m", "Link");
  expect((await evaluate(...GATE)).json.changedCases).toEqual([]);

  edit("a", "echo three > out.txt");
  git(cwd, "rm", "-r", "cases/gone");
  writeTree(cwd, { "checks/test.sh": "true" });

  expect((await evaluate(...GATE)).json.message).toBe("the change broke weak as in HEAD, gone as in HEAD");
});

test("and for the only case that uses a parameter's default", async () => {
  const cases = {
    ...caseOf("french", { params: { language: "fr" }, check: "grep fr out.txt" }),
    ...caseOf("plain", { check: "grep en out.txt" }),
  };
  const files = { ...withParams({ language: { default: "en" } }), ...cases };
  const { cwd, eval: evaluate } = project({ a: "echo $HANK_PARAM_LANGUAGE > out.txt" }, files);
  writeTree(cwd, withParams({ language: { default: "xx" } }));
  git(cwd, "rm", "-r", "cases/plain");

  expect((await evaluate(...GATE)).json).toMatchObject({
    message: "the change broke plain as in HEAD",
    isSameHank: false,
  });
});

test("a former case that the hank now refuses is broken, and the others are scored", async () => {
  const depths = (...choices: string[]) => withParams({ depth: { default: "quick", choices } });
  const cases = {
    ...caseOf("one", { check: "true" }),
    ...caseOf("deep", { params: { depth: "deep" }, check: "true" }),
  };
  const { cwd, eval: evaluate } = project({ a: "" }, { ...depths("quick", "deep"), ...cases });
  writeTree(cwd, depths("quick", "thorough"));
  git(cwd, "rm", "-r", "cases/deep");

  const { json } = await evaluate(...GATE);

  expect([json.passRate, json.message]).toEqual([1, "the change broke deep as in HEAD"]);
  expect(json.cases[1].samples[1][0].reasons).toEqual([expect.stringContaining('"depth" cannot be "deep"')]);
});
