import { expect, test } from "vitest";
import { credentialProblem } from "../../src/hank/access.js";
import { credentialValue, isModelCredential } from "../../src/hank/credentials.js";

const problem = (provider: string, env: Record<string, string>) =>
  credentialProblem({ written: `${provider}/m`, harness: "pi", provider, id: "m" }, env)?.message;

test.each([
  ["anthropic", { ANTHROPIC_API_KEY: "k\n" }],
  ["openai", { HANKWEAVE_OPENAI_API_KEY: "k" }],
  ["amazon-bedrock", { AWS_ACCESS_KEY_ID: "i", AWS_SECRET_ACCESS_KEY: "s" }],
  ["ollama", { OLLAMA_BASE_URL: "http://localhost:11434/v1" }],
])("%s can be called with %j", (provider, env) => {
  expect(problem(provider, env)).toBeUndefined();
});

test.each([
  ["anthropic", { ANTHROPIC_API_KEY: " " }, "needs ANTHROPIC_API_KEY; it is not set"],
  ["anthropic", { ANTHROPIC_API_KEY: "k", HANKWEAVE_ANTHROPIC_API_KEY: "unset" }, "it is not set"],
  ["anthropic", { CLAUDE_CODE_OAUTH_TOKEN: "t" }, "CLAUDE_CODE_OAUTH_TOKEN is set, but is refused: the terms"],
  ["anthropic", { ANTHROPIC_API_KEY: "sk-ant-oat01-made-up" }, "OAuth"],
  ["anthropic", { ANTHROPIC_API_KEY: "Bearer k" }, "holds a space"],
  ["google", { GOOGLE_API_KEY: "k" }, "needs GEMINI_API_KEY; GOOGLE_API_KEY is set"],
  ["amazon-bedrock", { AWS_ACCESS_KEY_ID: "i", AWS_PROFILE: "p" }, "AWS_PROFILE is set"],
  ["openai", { OPENAI_API_KEY: "k", OPENAI_BASE_URL: "localhost:8080" }, "OPENAI_BASE_URL is not an http"],
  ["openai-codex", {}, "login"],
  ["constructor", {}, "CONSTRUCTOR_BASE_URL is not set"],
])("%s cannot be called with %j: %s", (provider, env, message) => {
  expect(problem(provider, env)).toContain(message);
});

test("a holder's own key beats the mapped one, which beats the plain one", () => {
  const env = { K: "plain", HANKWEAVE_K: "mapped", HANKWEAVE_SENTINEL_K: "sentinel" };
  expect(credentialValue("K", env, { kind: "sentinel" })).toBe("sentinel");
  expect(credentialValue("K", env, { kind: "agent", codonEnv: { K: "codon" } })).toBe("codon");
  expect(credentialValue("K", env, { kind: "agent", codonEnv: {} })).toBe("mapped");
});

test("keys and base URLs are model credentials under any prefix, and other services' keys are not", () => {
  const ours = ["OPENAI_API_KEY", "HANKWEAVE_GEMINI_BASE_URL", "HANKWEAVE_SENTINEL_GROQ_API_KEY", "AWS_SESSION_TOKEN"];
  expect([...ours, "STRIPE_API_KEY", "AWS_REGION", "PATH"].filter(isModelCredential)).toEqual(ours);
});
