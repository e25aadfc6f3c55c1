// Turns src/hank/schema/ into precompiled validators, and into the JSON Schemas that editors use.
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import Ajv from "ajv";
import standaloneCode from "ajv/dist/standalone/index.js";

const compile = ["--ignoreConfig", "--noCheck", "--module", "nodenext", "--rootDir", "src", "--outDir", "build"];
execFileSync("node_modules/.bin/tsc", [...compile, "src/hank/schema/index.ts"], { stdio: "inherit" });
const { definitions, documents } = await import("../../build/hank/schema/index.js");

const rewrite = (schema, replacer) => JSON.parse(JSON.stringify(schema, replacer));

const forEditors = (schema) =>
  rewrite(schema, (key, value) => {
    if (key === "expected") return undefined;
    return value?.open ? { ...value, open: undefined, additionalProperties: undefined } : value;
  });

const publish = (name, schema) => {
  const document = { $schema: "http://json-schema.org/draft-07/schema#", ...forEditors(schema) };
  writeFileSync(`schemas/${name}.schema.json`, `${JSON.stringify(document, null, 2)}\n`);
};

mkdirSync("schemas", { recursive: true });
publish("hank", { ...documents.hank, definitions });
publish("hank.ci", documents.sidecar);

const ajv = new Ajv({
  code: { source: true },
  keywords: ["open", "expected"],
  allErrors: true,
  allowUnionTypes: true,
  inlineRefs: false,
  messages: false,
  verbose: true,
  // Only "at least one character" is asked, which needs no count of code points.
  unicode: false,
  logger: false,
});
const bare = (key, value) => (key === "description" && typeof value === "string" ? undefined : value);
ajv.addSchema(rewrite({ definitions: { ...definitions, ...documents } }, bare), "format");

const names = ["hank", "sentinel", "settings", "sidecar"];
const exported = Object.fromEntries(names.map((name) => [name, `format#/definitions/${name}`]));
writeFileSync("src/generated/validators.cjs", standaloneCode(ajv, exported));
writeFileSync(
  "src/generated/validators.d.cts",
  `import type { ValidateFunction } from "ajv";\n${names.map((name) => `export const ${name}: ValidateFunction;\n`).join("")}`,
);
