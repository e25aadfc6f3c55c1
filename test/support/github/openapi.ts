/** Holds the stand-in's REST traffic to GitHub's own description of its API. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Ajv } from "ajv";

type Schema = Record<string, never>;

const ajv = new Ajv({ strict: false, validateFormats: false, validateSchema: false, code: { optimize: false } });
const resolved = new Map<string, Schema>();
let description: Schema | undefined;

/** The package's entry point would load all ten descriptions, which take 400 MB. */
function api(): Schema {
  const file = createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json");
  description ??= JSON.parse(readFileSync(file, "utf8"));
  return description;
}

/** Follows every `$ref`, and spells OpenAPI's `nullable` as JSON Schema does. */
function plain(node): Schema {
  if (Array.isArray(node)) return node.map(plain);
  if (typeof node !== "object" || node === null) return node;
  if (typeof node.$ref === "string") {
    const target = () => node.$ref.split("/").reduce((parent, key) => (key === "#" ? api() : parent[key]), undefined);
    if (!resolved.has(node.$ref)) resolved.set(node.$ref, plain(target()));
    return resolved.get(node.$ref);
  }
  const { nullable, example, examples, ...rest } = node;
  const schema = Object.fromEntries(Object.entries(rest).map(([key, value]) => [key, plain(value)]));
  return nullable === true ? { anyOf: [{ type: "null" }, schema] } : schema;
}

const variantsOf = (schema: Schema): Schema[] =>
  [...(schema.allOf ?? []), ...(schema.anyOf ?? []), ...(schema.oneOf ?? [])].flatMap(variantsOf).concat(schema);

function* problemsWith(schema: Schema, value: unknown, at: string): Generator<string> {
  const validate = ajv.compile(schema);
  if (!validate(value)) yield ajv.errorsText(validate.errors, { dataVar: at });
  yield* undeclared(schema, value, at);
}

/** GitHub's schemas allow further fields, so they alone would pass a misspelt or invented one. */
function* undeclared(schema: Schema, value: unknown, at: string): Generator<string> {
  if (typeof value !== "object" || value === null) return;
  const variants = variantsOf(schema);
  const isList = Array.isArray(value);
  if (!isList && variants.every(({ properties = {} }) => Object.keys(properties).length === 0)) return;
  for (const [key, item] of Object.entries(value)) {
    const anyOf = variants.flatMap((variant) => (isList ? variant.items : variant.properties?.[key]) ?? []);
    if (anyOf.length > 0) yield* undeclared({ anyOf }, item, `${at}/${key}`);
    else if (!isList) yield `${at}/${key} is not a field of the API`;
  }
}

/** Adds the required fields that a route left out, so that a route states only those that matter. */
function filled(schema: Schema, value): unknown {
  const choices = schema.anyOf ?? schema.oneOf;
  if (value === null) return null;
  if (choices && value === undefined) return filled(choices[0], value);
  if (choices)
    return filled(
      choices.find(({ type }) => type !== "null"),
      value,
    );
  if (schema.allOf) return schema.allOf.reduce((partial, part) => filled(part, partial), value);
  if (schema.type === "array") return (value ?? []).map((item) => filled(schema.items, item));
  if (schema.type === "object" || schema.properties) {
    const keys = new Set([...(schema.required ?? []), ...Object.keys(value ?? {})]);
    return Object.fromEntries([...keys].map((key) => [key, filled(schema.properties?.[key] ?? {}, value?.[key])]));
  }
  return value ?? schema.enum?.[0] ?? { string: "", integer: 0, number: 0, boolean: false }[schema.type] ?? null;
}

const operations = new Map<string, Schema>();
const jsonOf = (part): Schema | undefined => part?.content?.["application/json"]?.schema;

/** `route` is as the description spells it, such as `GET /repos/{owner}/{repo}/pulls/{pull_number}`. */
export function operationAt(route: string) {
  const [method, path] = route.split(" ");
  const written = api().paths[path]?.[method.toLowerCase()];
  if (!written) throw new Error(`${route} is not in GitHub's API`);
  if (!operations.has(route)) operations.set(route, plain(written));
  const { parameters = [], requestBody, responses } = operations.get(route);

  return {
    checkRequest(query: URLSearchParams, body: unknown): string[] {
      const inQuery = [...query].flatMap(([name, text]) => {
        const schema = parameters.find((parameter) => parameter.in === "query" && parameter.name === name)?.schema;
        if (!schema) return [`?${name} is not a parameter of the API`];
        return [...problemsWith(schema, /integer|boolean/.test(schema.type) ? JSON.parse(text) : text, `?${name}`)];
      });
      const schema = jsonOf(requestBody);
      if (body === undefined) return requestBody?.required ? [...inQuery, "the body is missing"] : inQuery;
      return [...inQuery, ...(schema ? problemsWith(schema, body, "request") : ["the API takes no body here"])];
    },
    /** The whole answer, and what is wrong with it. Any operation can fail in ways that it does not list. */
    completeResponse(status: number, partial: unknown): { body: unknown; problems: string[] } {
      if (status >= 400) return { body: partial, problems: [] };
      const schema = jsonOf(responses[status]);
      if (!schema) return { body: partial, problems: responses[status] ? [] : [`the API never answers ${status}`] };
      const body = filled(schema, JSON.parse(JSON.stringify(partial)));
      return { body, problems: [...problemsWith(schema, body, "response")] };
    },
  };
}
