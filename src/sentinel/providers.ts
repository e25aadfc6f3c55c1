import type { JSONValue, LanguageModel } from "ai";
import type { Model } from "../hank/hank.js";
import type { Lease } from "../harness/gateway.js";
import { UserError } from "../user-error.js";

export interface Connection {
  model: LanguageModel;
  providerOptions?: Record<string, Record<string, JSONValue>>;
  /** The API can be asked for JSON, but not told its shape, so the prompt must. */
  needsSchemaInPrompt?: boolean;
}

/** A client for the model behind a lease. Each provider's package is loaded only when a sentinel names it. */
export async function connect(model: Model, id: string, effort: string | undefined, lease: Lease): Promise<Connection> {
  if (!lease.proxied) return connectDirectly(model, id, lease.credentials);
  const at = (version: string): { baseURL: string; apiKey: string } => ({
    baseURL: lease.baseUrl + version,
    apiKey: lease.token,
  });
  switch (model.provider) {
    case "anthropic": {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      return { model: createAnthropic(at("/v1"))(id) };
    }
    case "google": {
      const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
      return { model: createGoogleGenerativeAI(at("/v1beta"))(id) };
    }
    case "openai": {
      const { createOpenAI } = await import("@ai-sdk/openai");
      // Strict mode refuses a schema with an optional field. We check the reply ourselves.
      const openai = { strictJsonSchema: false, store: false, reasoningEffort: effort ?? null };
      return { model: createOpenAI(at("/v1"))(id), providerOptions: { openai } };
    }
    default: {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      const provider = createOpenAICompatible({
        name: "compatible",
        ...at(model.provider === "deepseek" ? "" : "/v1"),
      });
      const providerOptions = effort ? { compatible: { reasoningEffort: effort } } : undefined;
      return { model: provider(id), providerOptions, needsSchemaInPrompt: true };
    }
  }
}

async function connectDirectly(model: Model, id: string, credentials: Record<string, string>): Promise<Connection> {
  if (model.provider !== "amazon-bedrock") {
    throw new UserError(
      `sentinels cannot call ${model.provider}`,
      "use anthropic, openai, google, amazon-bedrock or a provider with an OpenAI-compatible API",
    );
  }
  const { createAmazonBedrock } = await import("@ai-sdk/amazon-bedrock");
  const bedrock = createAmazonBedrock({
    region: credentials.AWS_REGION ?? "us-east-1",
    baseURL: credentials.AWS_ENDPOINT_URL_BEDROCK_RUNTIME,
    // An empty key keeps the client from looking for one in our own environment.
    apiKey: credentials.AWS_BEARER_TOKEN_BEDROCK ?? "",
    accessKeyId: credentials.AWS_ACCESS_KEY_ID,
    secretAccessKey: credentials.AWS_SECRET_ACCESS_KEY,
    sessionToken: credentials.AWS_SESSION_TOKEN,
  });
  return { model: bedrock(id) };
}
