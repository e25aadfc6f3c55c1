import { expect, test } from "vitest";
import { failureOf, isKnownToPass, isOverflow } from "../../../src/agents/harness/failure.js";
import { modelNamed } from "./stage.js";

const model = modelNamed("pi/openai/gpt-5.5");

const gemini = (limit: string, quota: string) =>
  JSON.stringify({
    error: {
      message: `You exceeded your current quota.\n* Quota exceeded for metric: free_tier_requests, ${limit}, model: gemini-3.1-pro\nPlease retry in 25.4s.`,
      status: "RESOURCE_EXHAUSTED",
      details: [
        {
          "@type": "type.googleapis.com/google.rpc.QuotaFailure",
          violations: [{ quotaId: `Generate${quota}PerProject` }],
        },
      ],
    },
  });

test.each([
  [401, "nope", "fatal"],
  [400, '{"error":{"message":"API key not valid.","details":[{"reason":"API_KEY_INVALID"}]}}', "fatal"],
  [403, "The security token included in the request is invalid.", "fatal"],
  [402, "pay up", "fatal"],
  [400, "Your credit balance is too low to access the API", "fatal"],
  [429, '{"error":{"type":"insufficient_quota"}}', "fatal"],
  [429, "You exceeded your current quota, please check your plan and billing details", "rate-limit"],
  [400, '{"error":{"message":"Current cost: 10.2, Max: 10","type":"budget_exceeded"}}', "fatal"],
  [429, '{"error":{"message":"Current cost: 10.2, Max: 10","type":"budget_exceeded"}}', "fatal"],
  [429, '{"error":{"type":"rate_limit_error","details":{"error_code":"enforced_spend_limit_reached"}}}', "fatal"],
  [429, '{"error":{"code":"project_spend_limit_exceeded"}}', "fatal"],
  [429, '{"error":{"code":"credit_balance_exhausted"}}', "fatal"],
  [400, "You have reached your specified workspace API usage limits.", "fatal"],
  [403, "ExceededBudget: the team is over its cap", "fatal"],
  [429, "This key has used up its monthly quota", "fatal"],
  [412, "Team allowance depleted", "fatal"],
  [429, "Daily limit reached for this key", "fatal"],
  [400, '{"error":{"type":"invalid_request_error","message":"This organization has been disabled."}}', "fatal"],
  [400, "API key expired. Please renew the API key.", "fatal"],
  [403, '{"error":{"code":"account_suspended"}}', "fatal"],
  [400, "the key thinking.type must be enabled or disabled", "final"],
  [429, "Token budget per minute exceeded", "rate-limit"],
  [400, "thinking.budget_tokens exceeds max_tokens", "final"],
  [503, "retry budget exhausted at the load balancer", "api-error"],
  [429, "usage limit per minute", "rate-limit"],
  [429, gemini("limit: 0", "RequestsPerMinute"), "fatal"],
  [429, "Quota exceeded for metric: requests, limit: 0. Please retry in 20s.", "fatal"],
  [429, "Rate limit exceeded, limit: 0.5 requests a second", "rate-limit"],
  [undefined, gemini("limit: 0", "RequestsPerMinute"), "fatal"],
  [429, gemini("limit: 20", "RequestsPerDay"), "fatal"],
  [429, gemini("limit: 10", "RequestsPerMinute"), "rate-limit"],
  [429, '{"error":{"details":[{"reason":"RATE_LIMIT_EXCEEDED","metadata":{"quota_limit_value": "0"}}]}}', "fatal"],
  [429, "Too many tokens per day, please wait before trying again.", "fatal"],
  [
    429,
    "Rate limit reached on tokens per day (TPD): Limit 100000, Used 99990. Please try again in 7m12.5s",
    "rate-limit",
  ],
  [429, "Rate limit reached on tokens per day (TPD): Limit 100000, Used 99990. Please try again in 2h7m1s", "fatal"],
  [429, "Request too large for gpt-5.5 on tokens per min (TPM): Limit 30000, Requested 38324.", "final"],
  [429, "Rate limit reached on tokens per min (TPM): Limit 30000, Used 0, Requested 900.", "rate-limit"],
  [400, "limit: 0 is not a valid page size", "final"],
  [400, "timeout must be a number; rate limit is not a field", "final"],
  [400, "the tool credit_check has insufficient arguments", "final"],
  [403, "This model is not open to you", "final"],
  [404, "no such model", "final"],
  [408, "", "timeout"],
  [500, "the billing service saw an invalid api key", "api-error"],
  [504, "", "timeout"],
  [529, "Overloaded", "api-error"],
  [undefined, "API Error: 401 nope", "fatal"],
  [undefined, "400: bad", "final"],
  [undefined, "Rate limit reached: quota exhausted", "rate-limit"],
  [undefined, "Request timed out.", "timeout"],
  [undefined, "socket hang up after 401 bytes", "api-error"],
  [undefined, "ValidationException: bad field", "final"],
  [undefined, "Something new", "api-error"],
])("status %s with %j is %s", (status, text, expected) => {
  const { fatal, retriable, type } = failureOf({ status, text }, model);
  expect(fatal ? "fatal" : retriable ? type : "final").toBe(expected);
  expect(fatal && retriable).toBeFalsy();
});

test.each([
  [400, '{"error":{"type":"invalid_request_error","message":"bad field"}}', true],
  [400, '{"error":{"status":"INVALID_ARGUMENT"}}', true],
  [404, "no such model", true],
  [429, '{"error":{"type":"rate_limit_error"}}', true],
  [529, "", true],
  [undefined, '{"type":"overloaded_error"}', true],
  [400, '{"error":{"type":"wallet_empty"}}', false],
  [429, "Kontingent aufgebraucht", false],
  [403, '{"error":{"type":"invalid_request_error","message":"Key limit exceeded"}}', false],
  [407, "", false],
  [undefined, "Sign in first", false],
])("status %s with %j is known to pass: %s", (status, text, expected) => {
  expect(isKnownToPass({ status, text })).toBe(expected);
});

test("an error that the provider calls final is not tried again", () => {
  expect(failureOf({ status: 429, text: "no", isFinal: true }, model).retriable).toBe(false);
});

test("a rejected key is named, and the provider's JSON is read for its message", () => {
  expect(failureOf({ status: 401, text: '{"error":{"message":"Bad \\"key\\""}}' }, model)).toMatchObject({
    message: 'openai rejected the key in OPENAI_API_KEY (HTTP 401: Bad "key")',
    remedy: expect.stringContaining("OPENAI_API_KEY"),
  });
});

test.each([
  ["7", "try again in 2 minutes", 7000],
  ["0.5", "", 500],
  ["Fri, 25 Dec 2026 14:00:00 GMT", "", undefined],
  [undefined, "retry-after: 30", 30_000],
  [undefined, "Retry after 500ms.", 500],
  [undefined, "Please try again in 2 minutes", 120_000],
  [undefined, "Please retry in 1.5s", 1500],
  [undefined, "Please try again in 7m12.5s", 432_500],
  [undefined, "try again in 90 minutes", undefined],
  [undefined, "try again in 3 fortnights", undefined],
  [undefined, "retry after 2026-12-25", undefined],
])("Retry-After %s with %j asks for a wait of %s ms", (retryAfter, text, expected) => {
  expect(failureOf({ status: 429, text, retryAfter }, model).retryAfterMs).toBe(expected);
});

test.each([
  [400, "prompt is too long: 210000 tokens > 200000 maximum", true],
  [400, "Your input exceeds the context window of this model", true],
  [400, "the request exceeds the available context size", true],
  [413, "", true],
  [413, "Too large for your tokens per minute", false],
  [undefined, "Claude's response exceeded the 32000 output token maximum", true],
  [429, "Too many tokens a minute: reduce the length of the messages", false],
  [400, "max_tokens must be positive", false],
])("status %s with %j is an overflow: %s", (status, text, expected) => {
  expect(isOverflow({ status, text })).toBe(expected);
});
