// Turns src/hank/schema/ into precompiled validators, and into the JSON Schemas that editors use.
import { mkdirSync, writeFileSync } from "node:fs";
import Ajv from "ajv";
import standaloneCode from "ajv/dist/standalone/index.js";
import { buildSync, transformSync } from "esbuild";

const outfile = "build/schemas.mjs";
buildSync({ entryPoints: ["src/hank/schema/index.ts"], bundle: true, format: "esm", outfile });
const { definitions, documents } = await import(`../../${outfile}`);

const rewrite = (schema, replacer) => JSON.parse(JSON.stringify(schema, replacer));

const forEditors = (schema) =>
  rewrite(schema, (key, value) => {
    if (key === "expected" || key === "isTag") return undefined;
    return value?.open ? { ...value, open: undefined, additionalProperties: undefined } : value;
  });

const publish = (name, schema) => {
  const document = { $schema: "http://json-schema.org/draft-07/schema#", ...forEditors(schema) };
  writeFileSync(`schemas/${name}.schema.json`, `${JSON.stringify(document, null, 2)}\n`);
};

mkdirSync("schemas", { recursive: true });
publish("hank", { ...documents.hank, definitions });
publish("hank.ci", documents.sidecar);
publish("case", documents.evalCase);

const OPTIONS = {
  code: { source: true },
  keywords: ["open", "expected", "isTag"],
  allErrors: true,
  allowUnionTypes: true,
  messages: false,
  // Each error names the schema that it broke, which src/hank/shape.ts words its message from.
  verbose: true,
  // Only "at least one character" is asked, which needs no count of code points.
  unicode: false,
  logger: false,
};

// Each validator is a file of its own, which is read only if a hank has such a document. So the hank's leaves out an
// inline sentinel, and the loader checks that with the sentinel's.
const all = { ...definitions, ...documents };
const names = ["hank", "sentinel", "settings", "sidecar", "evalCase"];

/** References are written out, because ajv copies the whole list of errors at each one, which takes quadratic time. */
function forAjv(key, value) {
  // A parameter has fields of these names, whose values are schemas.
  if ((key === "default" || key === "description") && !value?.type) return undefined;
  const name = value?.$ref?.replace("#/definitions/", "");
  return name === undefined ? value : name === "sentinel" || all[name];
}

mkdirSync("src/base/generated/libraries", { recursive: true });
for (const name of names) {
  const ajv = new Ajv(OPTIONS).addSchema(rewrite(all[name], forAjv), "format");
  const source = standaloneCode(ajv, { validate: "format" });
  writeFileSync(`src/base/generated/libraries/${name}-shape.cjs`, transformSync(source, { minify: true }).code);
}
writeFileSync(
  "src/base/generated/validators.cjs",
  names.map((name) => `exports.${name} = () => require("./libraries/${name}-shape.cjs").validate;\n`).join(""),
);
writeFileSync(
  "src/base/generated/validators.d.cts",
  `import type { ValidateFunction } from "ajv";\n${names.map((name) => `export function ${name}(): ValidateFunction;\n`).join("")}`,
);
