import type { Compat, Model } from "./hank.js";
import { KNOWN_PROVIDERS } from "./providers.js";
import { nearest, quote } from "./wording.js";

/** Explicit on purpose: with fuzzy matching, a typo would pick another model. */
export const SHORT_NAMES = new Map([
  ["haiku", "anthropic/claude-haiku-4-5"],
  ["sonnet", "anthropic/claude-sonnet-5-5"],
  ["opus", "anthropic/claude-opus-5-5"],
  ["claude-haiku", "anthropic/claude-haiku-4-5"],
  ["claude-sonnet", "anthropic/claude-sonnet-5-5"],
  ["claude-opus", "anthropic/claude-opus-5-5"],
  ["gemini-flash", "google/gemini-flash-latest"],
  ["gemini-pro", "google/gemini-pro-latest"],
  ["gpt-5.6", "openai/gpt-5.6-sol"],
  ["gpt-5.6-high", "openai/gpt-5.6-sol-high"],
  ["gpt-5.6-xhigh", "openai/gpt-5.6-sol-xhigh"],
]);

const MAKERS: [RegExp, string][] = [
  [/(^|\.)anthropic\./, "amazon-bedrock"],
  [/claude/, "anthropic"],
  [/gemini/, "google"],
  [/deepseek/, "deepseek"],
  [/^glm-/, "zai"],
  [/^kimi/, "moonshotai"],
  [/^(gpt-|o[134](-|$))/, "openai"],
  [/^grok-/, "xai"],
  [/^(mi|code|dev|magi|mini)stral-/, "mistral"],
  [/^minimax-/, "minimax"],
];

const CLAUDE_ON_CLOUDS = new Map([
  ["amazon-bedrock", /(^|\.)anthropic\./],
  ["google-vertex", /^claude-/],
]);

const PROVIDER_ALIASES = new Map([
  ["zhipuai", "zai"],
  ["z-ai", "zai"],
  ["moonshot", "moonshotai"],
  ["moonshot-ai", "moonshotai"],
]);

type Resolution = { model: Model } | { model?: undefined; problem: string; hint: string };

/** `declared` holds the providers that the hank's own `models` name. */
export function resolveModel(written: string, compat: Compat, declared: readonly string[] = []): Resolution {
  const name = written.trim();
  const full = fullName(name);
  const [, pi, provider, id] =
    /^(pi\/)?(?!pi\/)([^/\s]+)\/(\S+)$/.exec(compat === "0.11" ? (full ?? name) : name) ?? [];
  if (!provider || !id) return unresolved(name, full, compat);

  if (!KNOWN_PROVIDERS.includes(provider) && !declared.includes(provider)) {
    const meant = PROVIDER_ALIASES.get(provider) ?? misspeltProvider(provider);
    const problem = `names the unknown provider ${quote(provider)}`;
    if (meant) return { problem, hint: `did you mean ${quote(`${pi ?? ""}${meant}/${id}`)}?` };
    if (compat === "0.13") return { problem, hint: 'correct it, or describe the model under "models"' };
  }
  if (compat === "0.13" && full !== undefined && SHORT_NAMES.has(id) && !full.endsWith(`/${id}`)) {
    return unresolved(name, full, compat);
  }
  const isClaude = provider === "anthropic" || CLAUDE_ON_CLOUDS.get(provider)?.test(id);
  return { model: { written, harness: isClaude && !pi ? "claude" : "pi", provider, id } };
}

function misspeltProvider(provider: string): string | undefined {
  // Pi has regional twins, such as minimax-cn, and short names are too alike to guess between.
  const fitting = KNOWN_PROVIDERS.filter((known) => known.length > 4 || known === provider.toLowerCase());
  return provider.endsWith("-cn") ? undefined : nearest(provider, fitting);
}

/** What 0.11 reads a spelling as. */
function fullName(name: string): string | undefined {
  const [, forced, rest = name] = /^(pi|opencode)\/(.*)$/is.exec(name) ?? [];
  const pi = forced ? "pi/" : "";
  const slash = rest.indexOf("/");
  if (slash < 0) {
    const id = rest.toLowerCase();
    const maker = MAKERS.find(([pattern]) => pattern.test(id))?.[1];
    const full = SHORT_NAMES.get(id) ?? (maker && `${maker}/${id}`);
    return full ? pi + full : forced === "opencode" ? name : undefined;
  }
  const written = rest.slice(0, slash).toLowerCase();
  const provider = PROVIDER_ALIASES.get(written) ?? written;
  const id = rest.slice(slash + 1);
  const short = SHORT_NAMES.get(id.toLowerCase());
  if (short?.startsWith(`${provider}/`)) return pi + short;
  return `${pi}${provider}/${provider === "anthropic" ? id.toLowerCase() : id}`;
}

function unresolved(name: string, full: string | undefined, compat: Compat): Resolution {
  if (compat === "0.13" && full !== undefined && resolveModel(name, "0.11").model) {
    return { problem: "is a short name, which 0.13 refuses", hint: `write ${quote(full)}` };
  }
  const close = nearest(name, SHORT_NAMES.keys());
  const meant = close && (compat === "0.13" ? SHORT_NAMES.get(close) : close);
  const hint = meant ? `did you mean ${quote(meant)}?` : 'write provider/model, such as "anthropic/claude-haiku-4-5"';
  return { problem: "is not a known short name or a provider/model", hint };
}
