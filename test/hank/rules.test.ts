import { describe, expect, test } from "vitest";
import { RULES } from "../../src/hank/rules/table.js";
import { diagnosticsOf, load } from "./fixtures/fixture.js";
import { FIXTURES } from "./fixtures/index.js";
import { rulesManual } from "./fixtures/manual.js";

test("every rule has a fixture", () => {
  expect(FIXTURES.map(([id]) => id).sort()).toEqual(Object.keys(RULES).sort());
});

describe.each(FIXTURES)("%s", (id, { bad, marks, good }) => {
  test("is raised alone, on the text at fault, with a hint", () => {
    const { result, hank } = load(bad);
    expect(result.diagnostics).toMatchObject([
      { rule: id, excerpt: { marked: marks }, hint: expect.stringMatching(/\w/) },
    ]);
    expect(hank !== undefined).toBe(RULES[id].severity === "warning");
  });

  test("is not raised by a hank that is nearly the same", () => {
    expect(diagnosticsOf(good)).toEqual([]);
  });
});

test("docs/reference/rules.md says what the fixtures give", async () => {
  await expect(rulesManual()).toMatchFileSnapshot("../../docs/reference/rules.md");
});
