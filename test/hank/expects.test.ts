import { expect, test } from "vitest";
import { codon, loop } from "../support/hanks.js";
import { beside, diagnosticsOf, hankOf, load, rulesOf } from "./fixtures/fixture.js";

const expecting = (expects, ...steps) =>
  beside(hankOf(...steps), { "hank.ci.json": { version: 1, steps: { a: { expects } } } });
const saving = codon("a", { checkpointedFiles: ["a.json"] });
const withSchema = (files) => beside(expecting({ schemas: { "a.json": "a.schema.json" } }, saving), files);

test("the resolved codon holds the schemas themselves, and expects their files", () => {
  const { hank } = load(withSchema({ "a.schema.json": '\ufeff{ "type": "array" }\r\n' }));
  expect(hank.steps[0].ci.expects).toEqual({
    files: ["a.json"],
    schemas: { "a.json": { type: "array" } },
    maxAttempts: 2,
  });
});

test.each([
  [{ "a.shema.json": {} }, /does not exist did you mean "a.shema.json"/],
  [{ "a.schema.json": '{ "type": "array", }' }, /comma/],
  [{ "a.schema.json": "[]" }, /not an object/],
  [{ "a.schema.json": { requried: ["a"] } }, /unknown keyword: "requried"/],
  [{ "a.schema.json": { properties: { a: { required: true } } } }, /\/properties\/a\/required must be array/],
  ...["http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2019-09/schema"].map(($schema) => [
    { "a.schema.json": { $schema, items: { items: { type: "strng" } } } },
    /\/items\/items\/type must be equal to one of the allowed values: array/,
  ]),
  [{ "a.schema.json": { pattern: "(" } }, /Invalid regular expression/],
  [{ "a.schema.json": { format: "emial" } }, /unknown format "emial"/],
  [{ "a.schema.json": { $ref: "other.json" } }, /other.json.* only point into the same file/],
  [{ "a.schema.json": { $schema: "http://json-schema.org/draft-04/schema#" } }, /use draft 7/],
])("the schema %j is refused with its cause", (files, words) => {
  const [{ rule, message, hint }, ...rest] = diagnosticsOf(withSchema(files));
  expect([rule, `${message} ${hint}`, rest]).toEqual(["expects-schema-invalid", expect.stringMatching(words), []]);
});

test.each([
  ["out/a.md", [codon("z", { checkpointedFiles: ["out/**"] }), codon("a")], []],
  ["out/a.md", [codon("a"), codon("z", { checkpointedFiles: ["out/**"] })], ["expects-not-saved"]],
  ["out/a.md", [codon("a", { checkpointedFiles: ["out/**", "!**/*.md"] })], ["expects-not-saved"]],
  ["out/a.md", [codon("a", { outputFiles: [{ copy: ["out"] }] })], []],
  ["out/a.md", [loop("l", 1, [codon("a")], { archiveOnSuccess: ["out/*"] })], []],
  ["out", [codon("a", { checkpointedFiles: ["out/*.md"] })], []],
  ["out/*.{md,txt}", [codon("a", { checkpointedFiles: ["out/*.md"] })], []],
  ["out/*.md", [codon("a", { checkpointedFiles: ["notes/*.md"] })], ["expects-not-saved"]],
  ["../a.md", [codon("a")], ["sidecar-path-unsafe"]],
])("expecting %s of %j", (file, steps, rules) => {
  expect(rulesOf(expecting({ files: [file] }, ...steps))).toEqual(rules);
});
