import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readCases } from "../../src/hank/cases.js";
import { scratch } from "../support/files.js";

const one = (file, more = {}) => ({ "cases/a/case.json": file, "cases/a/data/x.js": "1\n2\n3\n", ...more });
const read = (tree, path = "cases") => readCases(path, scratch(tree));

test("cases are found at any depth and through links, once each, and named by their paths", () => {
  const file = { check: "true" };
  const cwd = scratch({
    ...one(file, { "cases/a/data/inner/case.json": "not a case" }),
    ...{ "cases/go/b/case.json": file, "cases/go/b/data/x": "", "cases/README.md": "", "cases/.git/data/x": "" },
    ...{ "elsewhere/case.json": file, "elsewhere/data/x": "" },
  });
  symlinkSync("../elsewhere", join(cwd, "cases/linked"));
  symlinkSync("..", join(cwd, "cases/go/up"));
  expect(readCases("cases", cwd).map(({ name }) => name)).toEqual(["a", "go/b", "linked"]);
  expect(readCases("cases/go/b", cwd).map(({ name }) => name)).toEqual(["b"]);
});

test("a case as Windows saves it is read, with its parameters as text and its paths in one form", () => {
  const file = { params: { depth: 2, terse: true }, findings: [{ path: "./x.js", line: 3 }] };
  const [found] = read(one(`\uFEFF${JSON.stringify(file, null, 2).replaceAll("\n", "\r\n")}`));
  expect(found).toMatchObject({ params: { depth: "2", terse: "true" }, findings: [{ path: "x.js", line: 3 }] });
  expect(found.pullRequest).toBeUndefined();
});

test("before/ alone makes a pull request, and a finding may be on a file that it deletes", () => {
  const [found] = read(one({ findings: [{ path: "gone.js", line: 1 }] }, { "cases/a/before/gone.js": "1\n" }));
  expect(found.pullRequest).toEqual({});
});

test.each([
  [{}, 'the cases, "cases", do not exist'],
  [{ cases: "" }, "are not a directory"],
  [{ "cases/README.md": "" }, 'there is no case in "cases"'],
  [{ "cases/a/Case.jsonc": "{}", "cases/a/data/x": "" }, "cases/a/case.json:1:1: the file does not exist"],
  [{ "cases/a/case.json": { check: "true" } }, "the case has no directory data/"],
  [one('{\n  "check": "true",\n}'), "cases/a/case.json:2:"],
  [one({}), "nothing says whether the case passes"],
  [one({ check: " " }), "nothing says whether the case passes"],
  [one({ chek: "true" }), '"check"'],
  [one({ judge: "It is polite." }), '"model", "rubric"'],
  [one({ findings: [{ path: "x.js", line: "2" }] }), "write 2 without quotes"],
  [one({ findings: [{ path: "data/x.js", line: 1 }] }), '"data/x.js" is not a file in data/'],
  [one({ findings: [{ path: "../case.json", line: 1 }] }), "is not a file in data/"],
  [one({ findings: [{ path: "x.js", line: 4 }] }), '"x.js" has only 3 lines'],
  [one({ findings: [{ path: "x.js", line: 3, endLine: 2 }] }), '"endLine" is before "line"'],
  [one({ findings: [], pullRequest: { title: "T" } }), "the pull request changes nothing"],
  [one({ findings: [], pullRequest: { added: ["y.js"] } }), '"y.js" is not a file in data/'],
  [one({ findings: [], pullRequest: { added: ["x.js"] } }, { "cases/a/before/x.js": "" }), "is not new"],
])("bad cases are refused with the cause: %#", (tree, cause) => {
  expect(() => read(tree)).toThrow(cause);
});

test("one refusal names every bad case", () => {
  expect(() => read(one({}, { "cases/b/case.json": "[", "cases/b/data/x": "" }))).toThrow(
    /^2 cases cannot be used.*cases\/a\/case.json.*cases\/b\/case.json/s,
  );
});
