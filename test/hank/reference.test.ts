import { expect, test } from "vitest";
import { definitions } from "../../src/hank/schema/index.js";
import { codon } from "../support/hanks.js";
import { hankOf, load } from "./fixtures/fixture.js";
import { allFields, fieldsOf, referenceManual } from "./fixtures/reference.js";

test("docs/reference/hank.md says what the schema does", async () => {
  await expect(referenceManual()).toMatchFileSnapshot("../../docs/reference/hank.md");
});

test("every field is described, unless its value only names a kind", () => {
  const bare = allFields().filter(
    ({ schema, isLeaf }) => isLeaf && !schema.description && !schema.const && !schema.isTag,
  );
  expect(bare.map(({ name }) => name)).toEqual([]);
});

test("the defaults that it shows are those that a codon gets", () => {
  const [resolved] = load(hankOf(codon("a"))).hank.steps;
  const shown = fieldsOf(definitions.codon).filter(({ schema }) => schema.default !== undefined);
  expect(shown.length).toBeGreaterThan(4);
  for (const { name, schema } of shown) expect(resolved).toHaveProperty(name, schema.default);
});
