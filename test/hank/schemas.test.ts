import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { repoRoot } from "../support/files.js";
import { FIXTURES } from "./fixtures/index.js";

const published = (name: string) =>
  new Ajv({ allowUnionTypes: true }).compile(
    JSON.parse(readFileSync(join(repoRoot, `schemas/${name}.schema.json`), "utf8")),
  );

test.each([
  ["hank", ["unknown-field", "invalid-field", "nested-loop"]],
  ["hank.ci", ["sidecar-invalid"]],
])("the published %s schema refuses only what has the wrong shape", (name, rules) => {
  const accepts = published(name);
  const isRefused = ({ files }) => {
    const body = files[`${name}.json`];
    return typeof body === "object" && !accepts(JSON.parse(JSON.stringify(body)));
  };
  expect(FIXTURES.filter(([, { good }]) => isRefused(good))).toEqual([]);
  expect(FIXTURES.filter(([, { bad }]) => isRefused(bad)).map(([id]) => id)).toEqual(rules);
});

test("the manual has every sidecar option", () => {
  const page = readFileSync(join(repoRoot, "docs/reference/sidecar.md"), "utf8");
  const { properties } = published("hank.ci").schema.properties.steps.additionalProperties;
  expect(Object.keys(properties).filter((option) => !new RegExp(`^\\|[^|]* \`${option}`, "m").test(page))).toEqual([]);
});
