import { expect, test } from "vitest";
import { readInputs, variableFor } from "../../../src/entry/action/inputs.js";

const read = (inputs: Record<string, string>) =>
  readInputs(Object.fromEntries(Object.entries(inputs).map(([name, value]) => [variableFor(name), value])));

test("values are read as people write them in YAML", () => {
  const inputs = read({
    hank: "hanks/a b\r\n\r\n  hanks/{c,d}\n!hanks/old\n",
    "pass-env": "NPM_TOKEN, DATABASE_URL\nREGION",
    comment: "False",
    "max-cost": " .5 ",
    "timeout-minutes": "",
  });
  expect(inputs).toMatchObject({
    hank: ["hanks/a b", "hanks/{c,d}", "!hanks/old"],
    "pass-env": ["NPM_TOKEN", "DATABASE_URL", "REGION"],
    comment: false,
    "max-cost": 0.5,
    "timeout-minutes": 330,
  });
});

test.each([
  ["comment", "nope", "true or false"],
  ["comment", "0", "true or false"],
  ["max-cost", "5$", "dollars above 0"],
  ["max-cost", "0", "dollars above 0"],
  ["max-cost", "-1", "dollars above 0"],
  ["max-cost", "1,5", "dollars above 0"],
  ["max-total-cost", "Infinity", "dollars above 0"],
  ["jobs", "2.5", "whole number"],
  ["mode", "Run", "use run, rehearse"],
  ["compat", "0.12", "0.11 or 0.13"],
])("%s: %s is refused by name", (name, value, remedy) => {
  expect(() => read({ [name]: value })).toThrow(`input "${name}" cannot be "${value}"`);
  expect(() => read({ [name]: value })).toThrow(remedy);
});

test("parameters are read as in a .env file, and an empty one keeps its default", () => {
  const params = '\ufeff# a note\r\n a = 1=2 \r\n\nb="x y"\nc=\nd="x" or "y"\ne=fix #12\n';
  expect(read({ params }).params).toStrictEqual({ a: "1=2", b: "x y", c: undefined, d: '"x" or "y"', e: "fix #12" });
  for (const line of ["a: 1", "- a=1", '{"a": "1=2"}'])
    expect(() => read({ params: line })).toThrow("write NAME=VALUE");
  expect(() => read({ params: "a=1\ra=2" })).toThrow("set twice");
  expect(() => read({ params: "a=1 # a note" })).toThrow("give a comment its own line");
  expect(read({ params: "a='1 # 2'" }).params).toEqual({ a: "1 # 2" });
});

test("every bad input is named at once", () => {
  expect(() => read({ comment: "nope", "max-cost": "5$" })).toThrow(/"max-cost".*\n.*"comment"/);
});

test("a value given in pass-env is refused without being repeated", () => {
  expect(() => read({ "pass-env": "NPM_TOKEN=made-up-value" })).toThrow(/^input "pass-env"(?!.*made-up).*only names/);
});
