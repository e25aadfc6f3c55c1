/** The providers that we know, and the variables by which their own clients are told how to reach them. */

export interface LoginMethod {
  /** A `key` goes in whichever header the caller put its token in. The last three fetch a token of their own. */
  kind: "none" | "key" | "bearer" | "aws" | "federation" | "google" | "azure-cli";
  /** The variables that must all be set. The first names the login in messages. */
  needs: string[];
  optional?: string[];
}

export interface Provider {
  /** The start of its variables' names, as in `<prefix>_CUSTOM_HEADERS`. */
  prefix: string;
  /** The first that is set is used. */
  logins: LoginMethod[];
  /** Other variables that are read. Each entry lists the names of one setting, and the first that is set wins. */
  settings: string[][];
  /** Absent where the key proxy cannot stand in for the provider. `url` is the default of `variable`. */
  endpoint?: { variable: string; otherNames?: string[]; url?: string };
  /** Variables whose values are sent as headers. */
  headers?: Record<string, string>;
  /** What other programs read and we do not, besides the variables that start with `prefix`. */
  unread?: RegExp;
}

const key = (name: string): LoginMethod => ({ kind: "key", needs: [name] });
const bearer = (name: string): LoginMethod => ({ kind: "bearer", needs: [name] });

function proxied(prefix: string, url: string | undefined, differences: Partial<Provider> = {}): Provider {
  const endpoint = { variable: `${prefix}_BASE_URL`, url };
  return { prefix, logins: [key(`${prefix}_API_KEY`)], settings: [], endpoint, ...differences };
}

function direct(prefix: string, keyName: string | undefined, ...settings: string[]): Provider {
  return { prefix, logins: keyName ? [key(keyName)] : [], settings: settings.map((name) => [name]) };
}

const anthropic = proxied("ANTHROPIC", "https://api.anthropic.com", {
  logins: [
    key("ANTHROPIC_API_KEY"),
    bearer("ANTHROPIC_AUTH_TOKEN"),
    {
      kind: "federation",
      needs: ["ANTHROPIC_FEDERATION_RULE_ID", "ANTHROPIC_ORGANIZATION_ID"],
      optional: [
        ...["ANTHROPIC_SERVICE_ACCOUNT_ID", "ANTHROPIC_WORKSPACE_ID"],
        ...["ANTHROPIC_IDENTITY_TOKEN_FILE", "ANTHROPIC_IDENTITY_TOKEN"],
      ],
    },
  ],
  unread: /^CLAUDE_CODE_(OAUTH_TOKEN|CLIENT_(CERT|KEY)|USE_(BEDROCK|VERTEX|FOUNDRY|ANTHROPIC_AWS|GATEWAY))$/,
});

const bedrock: Provider = {
  prefix: "AWS_BEDROCK",
  logins: [
    bearer("AWS_BEARER_TOKEN_BEDROCK"),
    { kind: "aws", needs: ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], optional: ["AWS_SESSION_TOKEN"] },
  ],
  settings: [["AWS_REGION", "AWS_DEFAULT_REGION"]],
  endpoint: { variable: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", otherNames: ["ANTHROPIC_BEDROCK_BASE_URL"] },
  unread:
    /^(AWS_(PROFILE|WEB_IDENTITY_TOKEN_FILE|CONTAINER_CREDENTIALS_\w+|ENDPOINT_URL|USE_\w+_ENDPOINT|CA_BUNDLE)|CLAUDE_CODE_SKIP_BEDROCK_AUTH)$/,
};

const vertex: Provider = {
  prefix: "GOOGLE_VERTEX",
  logins: [key("GOOGLE_CLOUD_API_KEY"), { kind: "google", needs: ["GOOGLE_APPLICATION_CREDENTIALS"] }],
  settings: [
    ["GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "ANTHROPIC_VERTEX_PROJECT_ID"],
    ["GOOGLE_CLOUD_LOCATION", "CLOUD_ML_REGION"],
  ],
  endpoint: { variable: "GOOGLE_VERTEX_BASE_URL", otherNames: ["ANTHROPIC_VERTEX_BASE_URL"] },
  headers: { GOOGLE_CLOUD_QUOTA_PROJECT: "x-goog-user-project" },
  unread: /^(CLOUDSDK_AUTH_ACCESS_TOKEN|VERTEX_REGION_\w+|CLAUDE_CODE_SKIP_VERTEX_AUTH)$/,
};

const azure: Provider = {
  prefix: "AZURE_OPENAI",
  logins: [key("AZURE_OPENAI_API_KEY"), bearer("AZURE_OPENAI_AD_TOKEN"), { kind: "azure-cli", needs: [] }],
  settings: [["AZURE_OPENAI_RESOURCE_NAME"], ["AZURE_OPENAI_API_VERSION"]],
  endpoint: { variable: "AZURE_OPENAI_BASE_URL", otherNames: ["AZURE_OPENAI_ENDPOINT"] },
  unread: /^OPENAI_API_VERSION$/,
};

const PROVIDERS = new Map<string, Provider>(
  Object.entries({
    anthropic,
    openai: proxied("OPENAI", "https://api.openai.com/v1", {
      headers: { OPENAI_ORG_ID: "openai-organization", OPENAI_PROJECT_ID: "openai-project" },
    }),
    google: proxied("GEMINI", undefined, {
      endpoint: {
        variable: "GEMINI_BASE_URL",
        otherNames: ["GOOGLE_GEMINI_BASE_URL"],
        url: "https://generativelanguage.googleapis.com",
      },
      unread: /^GOOGLE_(API_KEY|GENAI_\w+)$/,
    }),
    openrouter: proxied("OPENROUTER", "https://openrouter.ai/api/v1"),
    baseten: proxied("BASETEN", "https://inference.baseten.co/v1"),
    cerebras: proxied("CEREBRAS", "https://api.cerebras.ai/v1"),
    deepseek: proxied("DEEPSEEK", "https://api.deepseek.com"),
    fireworks: proxied("FIREWORKS", "https://api.fireworks.ai/inference/v1"),
    groq: proxied("GROQ", "https://api.groq.com/openai/v1"),
    huggingface: proxied("HF", "https://router.huggingface.co/v1", { logins: [key("HF_TOKEN")] }),
    "kimi-coding": proxied("KIMI", "https://api.kimi.com/coding/v1"),
    meta: proxied("META", "https://api.meta.ai/v1"),
    minimax: proxied("MINIMAX", "https://api.minimax.io/anthropic"),
    mistral: proxied("MISTRAL", "https://api.mistral.ai"),
    moonshotai: proxied("MOONSHOT", "https://api.moonshot.ai/v1"),
    nvidia: proxied("NVIDIA", "https://integrate.api.nvidia.com/v1"),
    opencode: proxied("OPENCODE", "https://opencode.ai/inference"),
    "opencode-go": proxied("OPENCODE_GO", "https://opencode.ai/inference/go", { logins: [key("OPENCODE_API_KEY")] }),
    together: proxied("TOGETHER", "https://api.together.ai/v1"),
    "vercel-ai-gateway": proxied("AI_GATEWAY", "https://ai-gateway.vercel.sh"),
    xai: proxied("XAI", "https://api.x.ai/v1"),
    xiaomi: proxied("XIAOMI", "https://api.xiaomimimo.com/v1"),
    zai: proxied("ZAI", "https://api.z.ai/api/coding/paas/v4"),
    "amazon-bedrock": bedrock,
    azure,
    "google-vertex": vertex,
    "cloudflare-ai-gateway": direct(
      "CLOUDFLARE",
      "CLOUDFLARE_API_KEY",
      "CLOUDFLARE_ACCOUNT_ID",
      "CLOUDFLARE_GATEWAY_ID",
    ),
    "cloudflare-workers-ai": direct("CLOUDFLARE", "CLOUDFLARE_API_KEY", "CLOUDFLARE_ACCOUNT_ID"),
    "github-copilot": direct("COPILOT", "COPILOT_GITHUB_TOKEN"),
    // These two work only through a subscription's login.
    "google-ai-ultra": direct("GOOGLE_AI_ULTRA", undefined),
    "openai-codex": direct("OPENAI_CODEX", undefined),
  }),
);

export const KNOWN_PROVIDERS: readonly string[] = [...PROVIDERS.keys()];

/** Any name that we do not know stands for an OpenAI-compatible server at `<NAME>_BASE_URL`, whose key is optional. */
export function providerNamed(name: string): Provider {
  const prefix = name.toUpperCase().replace(/[^A-Z0-9]/g, "_");
  const logins: LoginMethod[] = [key(`${prefix}_API_KEY`), { kind: "none", needs: [] }];
  return PROVIDERS.get(name) ?? proxied(prefix, undefined, { logins });
}
