import type { Environment } from "../host.js";
import type { Model } from "./hank.js";

interface Provider {
  /** Each entry is a set of variables that is enough by itself. */
  keys: string[][];
  /** Other variables that the provider's clients read. */
  settings: string[];
  /** Absent where the key proxy cannot stand in for the provider. `url` is the default of `variable`. */
  endpoint?: { variable: string; url?: string };
  /** Kinds of credential that other programs take and we do not. */
  unsupported: string[];
}

/** Who uses a credential. A sentinel prefers `HANKWEAVE_SENTINEL_<NAME>`, and an agent its codon's `env`. */
export type Holder = { kind: "sentinel" } | { kind: "agent"; codonEnv: Record<string, string> };

function proxied(prefix: string, url: string | undefined, differences: Partial<Provider> = {}): Provider {
  const endpoint = { variable: `${prefix}_BASE_URL`, url };
  return { keys: [[`${prefix}_API_KEY`]], settings: [], endpoint, unsupported: [], ...differences };
}

function direct(keys: string[][], settings: string[] = [], unsupported: string[] = []): Provider {
  return { keys, settings, unsupported };
}

const PROVIDERS = new Map<string, Provider>(
  Object.entries({
    anthropic: proxied("ANTHROPIC", "https://api.anthropic.com", {
      unsupported: ["CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_OAUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN"],
    }),
    openai: proxied("OPENAI", "https://api.openai.com/v1"),
    google: proxied("GEMINI", "https://generativelanguage.googleapis.com", { unsupported: ["GOOGLE_API_KEY"] }),
    openrouter: proxied("OPENROUTER", "https://openrouter.ai/api/v1"),
    baseten: proxied("BASETEN", "https://inference.baseten.co/v1"),
    cerebras: proxied("CEREBRAS", "https://api.cerebras.ai/v1"),
    deepseek: proxied("DEEPSEEK", "https://api.deepseek.com"),
    fireworks: proxied("FIREWORKS", "https://api.fireworks.ai/inference/v1"),
    groq: proxied("GROQ", "https://api.groq.com/openai/v1"),
    huggingface: proxied("HF", "https://router.huggingface.co/v1", { keys: [["HF_TOKEN"]] }),
    "kimi-coding": proxied("KIMI", "https://api.kimi.com/coding/v1"),
    meta: proxied("META", "https://api.meta.ai/v1"),
    minimax: proxied("MINIMAX", "https://api.minimax.io/anthropic"),
    mistral: proxied("MISTRAL", "https://api.mistral.ai"),
    moonshotai: proxied("MOONSHOT", "https://api.moonshot.ai/v1"),
    nvidia: proxied("NVIDIA", "https://integrate.api.nvidia.com/v1"),
    opencode: proxied("OPENCODE", "https://opencode.ai/inference"),
    "opencode-go": proxied("OPENCODE_GO", "https://opencode.ai/inference/go", { keys: [["OPENCODE_API_KEY"]] }),
    together: proxied("TOGETHER", "https://api.together.ai/v1"),
    "vercel-ai-gateway": proxied("AI_GATEWAY", "https://ai-gateway.vercel.sh"),
    xai: proxied("XAI", "https://api.x.ai/v1"),
    xiaomi: proxied("XIAOMI", "https://api.xiaomimimo.com/v1"),
    zai: proxied("ZAI", "https://api.z.ai/api/coding/paas/v4"),
    "amazon-bedrock": direct(
      [["AWS_BEARER_TOKEN_BEDROCK"], ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]],
      ["AWS_SESSION_TOKEN", "AWS_REGION", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"],
      ["AWS_PROFILE", "AWS_WEB_IDENTITY_TOKEN_FILE"],
    ),
    azure: direct(
      [["AZURE_OPENAI_API_KEY"]],
      ["AZURE_OPENAI_BASE_URL", "AZURE_OPENAI_RESOURCE_NAME", "AZURE_OPENAI_API_VERSION"],
    ),
    "cloudflare-ai-gateway": direct([["CLOUDFLARE_API_KEY"]], ["CLOUDFLARE_ACCOUNT_ID", "CLOUDFLARE_GATEWAY_ID"]),
    "cloudflare-workers-ai": direct([["CLOUDFLARE_API_KEY"]], ["CLOUDFLARE_ACCOUNT_ID"]),
    "github-copilot": direct([["COPILOT_GITHUB_TOKEN"]]),
    "google-vertex": direct([["GOOGLE_CLOUD_API_KEY"]], [], ["GOOGLE_APPLICATION_CREDENTIALS"]),
    // These two work only through a login that Pi has stored.
    "google-ai-ultra": direct([]),
    "openai-codex": direct([]),
  }),
);

export const KNOWN_PROVIDERS: readonly string[] = [...PROVIDERS.keys()];

/** Any name that we do not know stands for an OpenAI-compatible server at `<NAME>_BASE_URL`, whose key is optional. */
export function providerNamed(name: string): Provider {
  const prefix = name.toUpperCase().replace(/[^A-Z0-9]/g, "_");
  return PROVIDERS.get(name) ?? proxied(prefix, undefined, { keys: [[`${prefix}_API_KEY`], []] });
}

/** The variables that hold a provider's secrets. */
export function keyVariables(provider: string): string[] {
  const { keys, settings } = providerNamed(provider);
  return [...keys.flat(), ...settings.filter((name) => name.endsWith("_TOKEN"))];
}

const CREDENTIALS = new Set(
  [...PROVIDERS].flatMap(([name, { endpoint, unsupported }]) => [
    ...keyVariables(name),
    ...(endpoint ? [endpoint.variable] : []),
    ...unsupported.filter((variable) => variable.endsWith("_TOKEN")),
  ]),
);

const unprefixed = (name: string): string => name.replace(/^HANKWEAVE_(SENTINEL_)?/, "");

/** A provider's key or base URL, under a `HANKWEAVE_` or `HANKWEAVE_SENTINEL_` prefix too. */
export function isModelCredential(name: string): boolean {
  return CREDENTIALS.has(unprefixed(name));
}

/** A model credential that also opens other services, so a rig may be given it on purpose. */
export function hasOtherUses(name: string): boolean {
  return /^(AWS_(ACCESS|SECRET|SESSION)_|HF_TOKEN$|CLOUDFLARE_)/.test(unprefixed(name));
}

/** The value that a holder gets for a variable. Blank counts as unset, as a missing secret does in a workflow. */
export function credentialValue(name: string, env: Environment, holder?: Holder): string | undefined {
  const own = holder?.kind === "sentinel" ? env[`HANKWEAVE_SENTINEL_${name}`] : holder?.codonEnv[name];
  const value = [own, env[`HANKWEAVE_${name}`], env[name]].map((candidate) => candidate?.trim()).find(Boolean);
  return value === "unset" ? undefined : value;
}

interface CredentialProblem {
  message: string;
  remedy: string;
}

/** Why `model` cannot be called with this environment. It never quotes a value. */
export function credentialProblem(model: Model, env: Environment, holder?: Holder): CredentialProblem | undefined {
  const { keys, endpoint, unsupported } = providerNamed(model.provider);
  const value = (name: string): string | undefined => credentialValue(name, env, holder);
  const subject = `Model "${model.written}"`;
  if (keys.length === 0) {
    return {
      message: `${subject} needs a stored ${model.provider} login, which is not supported`,
      remedy: "use a provider that takes an API key",
    };
  }

  const wanted = keys.map((names) => names.join(" with ")).join(", or ");
  const usable = keys.find((names) => names.every(value));
  if (!usable) {
    const other = unsupported.find(value);
    const instead = other ? `${other} is set, but that kind of credential is not supported` : "it is not set";
    return {
      message: `${subject} needs ${wanted}; ${instead}`,
      remedy: `set ${wanted} (in a workflow, under the step's env), or rehearse the hank, which needs no key`,
    };
  }

  const garbled = usable.find((name) => /[^\x21-\x7e]/.test(value(name) ?? ""));
  if (garbled) {
    return {
      message: `${garbled} holds a space, a line break or a character that no key has`,
      remedy: `set ${garbled} to the key alone`,
    };
  }
  if (model.provider === "anthropic" && value("ANTHROPIC_API_KEY")?.startsWith("sk-ant-oat")) {
    return {
      message: "ANTHROPIC_API_KEY holds a subscription (OAuth) token; that kind of credential is not supported",
      remedy: "set ANTHROPIC_API_KEY to an API key from the Anthropic Console",
    };
  }

  if (!endpoint) return undefined;
  const url = value(endpoint.variable) ?? endpoint.url;
  if (url === undefined) {
    return {
      message: `${subject} names the unknown provider "${model.provider}", and ${endpoint.variable} is not set`,
      remedy: `correct the provider's name, or set ${endpoint.variable} to an OpenAI-compatible server`,
    };
  }
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    return {
      message: `${endpoint.variable} is not an http or https URL`,
      remedy: `set ${endpoint.variable} to a URL such as ${endpoint.url ?? "http://localhost:11434/v1"}`,
    };
  }
  return undefined;
}
