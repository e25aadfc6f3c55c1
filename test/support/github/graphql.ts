import { createRequire } from "node:module";
import type { Resolvers } from "./routes.js";

const require = createRequire(import.meta.url);
let schema: unknown;

/**
 * Runs a query on GitHub's own schema, which checks the query, its variables and every value in the answer. As on
 * GitHub, a refusal is an entry of `errors` with a `type`. Any other error is a mistake, and is among the `problems`.
 */
export async function runGraphql(groups: Resolvers[], { query, variables }: Record<string, never>) {
  const { buildClientSchema, defaultFieldResolver, graphql } = require("graphql");
  schema ??= buildClientSchema((await import("@octokit/graphql-schema")).schema.json);
  const { data, errors = [] } = await graphql({
    schema,
    source: query,
    variableValues: variables,
    fieldResolver(parent, args, context, info) {
      const own = groups.map((group) => group[info.parentType.name]?.[info.fieldName]).find(Boolean);
      return (own ?? defaultFieldResolver)(parent, args, context, info);
    },
  });
  const listed = errors.map(({ message, path, originalError }) => ({ type: originalError?.type, path, message }));
  return {
    body: { data, ...(listed.length > 0 && { errors: listed }) },
    problems: listed.filter(({ type }) => !type).map(({ message }) => message),
  };
}
