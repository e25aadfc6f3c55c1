import { expect, test } from "vitest";
import { resolveModel } from "../../src/hank/models.js";

test.each([
  ["haiku", "claude anthropic claude-haiku-4-5"],
  [" Sonnet ", "claude anthropic claude-sonnet-5-5"],
  ["anthropic/opus", "claude anthropic claude-opus-5-5"],
  ["claude-sonnet-4-5", "claude anthropic claude-sonnet-4-5"],
  ["pi/haiku", "pi anthropic claude-haiku-4-5"],
  ["pi/anthropic/claude-haiku-4-5", "pi anthropic claude-haiku-4-5"],
  ["openai/gpt-5.6-xhigh", "pi openai gpt-5.6-sol-xhigh"],
  ["deepseek-v4-flash", "pi deepseek deepseek-v4-flash"],
  ["z-ai/glm-5", "pi zai glm-5"],
  ["pi/baseten/deepseek-ai/DeepSeek-V4-Pro", "pi baseten deepseek-ai/DeepSeek-V4-Pro"],
  ["openrouter/anthropic/claude-haiku-4.5", "pi openrouter anthropic/claude-haiku-4.5"],
  ["opencode/google/gemini-2.5-pro", "pi google gemini-2.5-pro"],
  ["amazon-bedrock/us.anthropic.claude-haiku-4-5", "claude amazon-bedrock us.anthropic.claude-haiku-4-5"],
  ["amazon-bedrock/amazon.nova-pro", "pi amazon-bedrock amazon.nova-pro"],
  ["anthropic/claude-not-out-yet", "claude anthropic claude-not-out-yet"],
])("0.11 reads %j as %s", (written, expected) => {
  const { harness, provider, id } = resolveModel(written, "0.11").model;
  expect(`${harness} ${provider} ${id}`).toBe(expected);
});

test.each(["", "pi/", "anthropic/", "/x", "hiaku", "anthropic/claude haiku", "opnai/gpt-5"])(
  "%j never picks a model",
  (written) => {
    expect(resolveModel(written, "0.11").model).toBeUndefined();
  },
);

test.each([
  ["haiku", "anthropic/claude-haiku-4-5"],
  ["anthropic/haiku", "anthropic/claude-haiku-4-5"],
  ["deepseek-v4-flash", "deepseek/deepseek-v4-flash"],
  ["pi/gpt-5.6", "pi/openai/gpt-5.6-sol"],
  ["zhipuai/glm-5", "zai/glm-5"],
  ["Anthropic/claude-haiku-4-5", "anthropic/claude-haiku-4-5"],
])("0.13 refuses %s and offers %s", (written, full) => {
  expect(resolveModel(written, "0.13")).toMatchObject({ hint: expect.stringContaining(`"${full}"`) });
  expect(resolveModel(full, "0.13").model).toBeDefined();
});
